#include "kernels/cpu/kernels.h"

#include <sys/auxv.h>

const char *const isa_names[ISA_COUNT + 1] = {"auto", "plain", "avx2", "avx512", "neon", NULL};

bool isa_supported(Isa isa) {
#if defined(ANNGRID_EMULATE_AVX512) // a test build, in which SIMDe stands in for the processor
    if (isa == ISA_AVX512)
        return true;
#endif
#if defined(__x86_64__)
    if (isa == ISA_AVX2) // every processor with these two has F16C as well
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("fma");
#elif defined(__aarch64__)
    if (isa == ISA_NEON)
        return true;
#endif
    return isa == ISA_PLAIN;
}

Isa isa_best(Isa cap) {
    if (cap == ISA_NEON && !isa_supported(ISA_NEON))
        return ISA_PLAIN;
    Isa isa = cap == ISA_AUTO ? ISA_COUNT - 1 : cap;
    while (!isa_supported(isa))
        isa--;
    return isa;
}

CpuKernels cpu_kernels(Isa isa) {
    CpuKernels kernels;
    cpu_kernels_plain(&kernels);
    code_kernels_plain(&kernels.codes);
#if defined(__x86_64__)
    if (isa >= ISA_AVX2 && isa_supported(ISA_AVX2)) {
        cpu_kernels_avx2(&kernels);
        cpu_kernels_avx2_int16(&kernels);
        cpu_kernels_avx2_pack(&kernels);
        cpu_kernels_avx2_rows(&kernels);
        code_kernels_avx2(&kernels.codes);
    }
    if (isa == ISA_AVX512)
        cpu_kernels_avx512(&kernels);
#if !defined(ANNGRID_EMULATE_AVX512) // SIMDe lacks masked loads
    if (isa == ISA_AVX512)
        cpu_kernels_avx512_selection(&kernels);
#endif
#elif defined(__aarch64__)
    if (isa == ISA_NEON)
        cpu_kernels_neon(&kernels);
    if (isa == ISA_NEON && getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        code_kernels_neon(&kernels.codes);
#else
    (void)isa;
#endif
    return kernels;
}
