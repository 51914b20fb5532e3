// Fills the table of routines for an instruction set that the processor has.
#include "primitives/routine.h"

void routines_for(Isa isa, Routines *routines) {
    *routines = (Routines){0};
    routines_wrappers(routines);
    routines_plain(routines);
#if defined(__x86_64__)
    if (isa >= ISA_AVX2 && __builtin_cpu_supports("popcnt"))
        routines_avx2(routines);
    // Routines on small integers need more AVX-512 extensions than the indices' kernels do.
    if (isa == ISA_AVX512 && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        routines_avx512(routines);
#else
    (void)isa; // plain C is compiled to NEON
#endif
}
