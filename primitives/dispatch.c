#include "primitives/routine.h"

void routines_for(Isa isa, Routines *routines) {
    *routines = (Routines){0};
    routines_of_engine(routines);
    routines_plain(routines);
#if defined(__x86_64__)
    if (isa >= ISA_AVX2 && __builtin_cpu_supports("popcnt"))
        routines_avx2(routines);
    // Small integers need more of AVX-512 than the indices do.
    if (isa == ISA_AVX512 && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        routines_avx512(routines);
#else
    (void)isa; // plain C is compiled to NEON
#endif
}
