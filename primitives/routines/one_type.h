// The routines of one type. every_type.c includes this once for each.

#if defined(__AVX512BW__) && BITS >= 32
#include "primitives/routines/lanes_avx512.h"
#elif defined(__AVX2__) && BITS >= 32
#include "primitives/routines/lanes_avx2.h"
#endif

// Each may use those above it.
// clang-format off
#include "primitives/routines/arithmetic.h"
#include "primitives/routines/folds.h"
#include "primitives/routines/scans.h"
#include "primitives/routines/moves.h"
#include "primitives/routines/replicate.h"
#include "primitives/routines/sort.h"
#include "primitives/routines/lookup.h"
// clang-format on

static void OWN(enlist)(Routines *routines, ArrayType type) {
    static Routine *const own[OP_COUNT] = {
        [OP_ADD] = OWN(add),
        [OP_SUBTRACT] = OWN(subtract),
        [OP_MULTIPLY] = OWN(multiply),
        [OP_LESS] = OWN(less),
        [OP_EQUAL] = OWN(equal),
#if defined(FLOATING)
        [OP_DIVIDE] = OWN(divide),
        [OP_SQRT] = OWN(square_root),
#endif
        [OP_OUTER] = OWN(outer),
        [OP_SUM] = OWN(sum),
        [OP_MAX] = OWN(max),
        [OP_ARGMIN] = OWN(argmin),
        [OP_SCAN_SUM] = OWN(scan_sum),
        [OP_SCAN_MAX] = OWN(scan_max),
        [OP_SELECT] = OWN(select),
        [OP_REVERSE] = OWN(reverse),
        [OP_RESHAPE] = OWN(reshape),
        [OP_TRANSPOSE] = OWN(transpose),
        [OP_COMPRESS] = OWN(compress),
        [OP_REPLICATE] = OWN(replicate),
        [OP_SORT] = OWN(sort),
        [OP_GRADE] = OWN(grade),
        [OP_MEMBER] = OWN(look_up),
        [OP_INDEX_OF] = OWN(look_up),
        [OP_DEDUPLICATE] = OWN(deduplicate),
        [OP_CLASSIFY] = OWN(classify),
        [OP_BINS] = OWN(bins),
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
