// The routines of one type. every_type.c includes this once for each.

#if defined(__AVX512BW__) && BITS >= 32
#include "primitives/routines/lanes_avx512.h"
#elif defined(__AVX2__) && BITS >= 32
#include "primitives/routines/lanes_avx2.h"
#endif

// Each header may use those above it.
// clang-format off
#include "primitives/routines/arithmetic.h"
#include "primitives/routines/folds.h"
#include "primitives/routines/scans.h"
#include "primitives/routines/rearrange.h"
#include "primitives/routines/replicate.h"
#include "primitives/routines/sort.h"
#include "primitives/routines/lookup.h"
// clang-format on

static void PER_TYPE(add_routines)(Routines *routines, ArrayType type) {
    static Routine *const own[OP_COUNT] = {
        [OP_ADD] = PER_TYPE(add),
        [OP_SUBTRACT] = PER_TYPE(subtract),
        [OP_MULTIPLY] = PER_TYPE(multiply),
        [OP_LESS] = PER_TYPE(less),
        [OP_EQUAL] = PER_TYPE(equal),
#if defined(FLOATING)
        [OP_DIVIDE] = PER_TYPE(divide),
        [OP_SQRT] = PER_TYPE(square_root),
#endif
        [OP_OUTER] = PER_TYPE(outer),
        [OP_SUM] = PER_TYPE(sum),
        [OP_MAX] = PER_TYPE(max),
        [OP_ARGMIN] = PER_TYPE(argmin),
        [OP_SCAN_SUM] = PER_TYPE(scan_sum),
        [OP_SCAN_MAX] = PER_TYPE(scan_max),
        [OP_SELECT] = PER_TYPE(select),
        [OP_REVERSE] = PER_TYPE(reverse),
        [OP_RESHAPE] = PER_TYPE(reshape),
        [OP_TRANSPOSE] = PER_TYPE(transpose),
        [OP_COMPRESS] = PER_TYPE(compress),
        [OP_REPLICATE] = PER_TYPE(replicate),
        [OP_SORT] = PER_TYPE(sort),
        [OP_GRADE] = PER_TYPE(grade),
        [OP_MEMBER] = PER_TYPE(look_up),
        [OP_INDEX_OF] = PER_TYPE(look_up),
        [OP_DEDUPLICATE] = PER_TYPE(deduplicate),
        [OP_CLASSIFY] = PER_TYPE(classify),
        [OP_BINS] = PER_TYPE(bins),
    };
    for (size_t op = 0; op < OP_COUNT; op++)
        if (own[op])
            routines->of[op][type] = own[op];
}

#undef KIND
#undef VALUE
#undef BITS
#undef WIDE
#undef WIDER
#undef FLOATING
#undef SUFFIX
