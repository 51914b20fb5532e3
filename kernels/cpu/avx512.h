// What the AVX-512 files share. A test build runs them through SIMDe, on any processor.
#pragma once

#include "base/opaque.h"
#include "kernels/cpu/kernels.h"

#if defined(ANNGRID_EMULATE_AVX512)
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_FLOAT32_TYPE float // or it pastes literals together, which the linter blames on us
#include <simde/x86/avx512.h>
#define HAS_VNNI true
#else
#include <immintrin.h>
#define HAS_VNNI __builtin_cpu_supports("avx512vnni")
#endif

static inline unsigned surviving_lanes(__m512 scores, float limit) {
    return 0xffffU ^ WIDENED_MASK(_mm512_cmp_ps_mask(scores, _mm512_set1_ps(limit), _CMP_GT_OQ));
}
