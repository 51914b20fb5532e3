// Sort, grade (argsort) and bins (searchsorted), for one_type.h. Long arrays of small integers use
// a counting sort. On x86, sort uses a vectorised quicksort for 4- and 8-byte values. Everything
// else is turned into unsigned keys of the same order, for the radix sort of base/radix.h.

#if defined(__AVX2__) && BITS >= 32
#include "primitives/routines/quicksort.h"
#endif

static const UNSIGNED PER_TYPE(SIGN) = (UNSIGNED)1 << (BITS - 1);

INLINE UNSIGNED PER_TYPE(key_of)(VALUE value) {
#if defined(FLOATING)
    UNSIGNED bits;
    value += 0; // which makes -0 the same as 0
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (-(bits >> (BITS - 1)) | PER_TYPE(SIGN));
#else
    return (UNSIGNED)((UNSIGNED)value ^ PER_TYPE(SIGN));
#endif
}

INLINE VALUE PER_TYPE(value_of)(UNSIGNED key) {
    UNSIGNED bits = (UNSIGNED)(key ^ PER_TYPE(SIGN));
#if defined(FLOATING)
    bits = key & PER_TYPE(SIGN) ? bits : ~key;
#endif
    VALUE value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#if BITS <= 16
enum { PER_TYPE(KEYS) = 1 << BITS };

static void PER_TYPE(sort_by_counting)(const VALUE *x, size_t count, uint32_t *counts,
                                       VALUE *results) {
    const VALUE *end = results + count;
    memset(counts, 0, PER_TYPE(KEYS) * sizeof *counts);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        counts[PER_TYPE(key_of)(x[i])]++;
    for (size_t key = 0; key < PER_TYPE(KEYS); key++)
        results = PER_TYPE(fill)(results, PER_TYPE(value_of)((UNSIGNED)key), counts[key], end);
}
#endif

static bool PER_TYPE(sort)(const PrimitiveCall *call, Array *out) {
    const VALUE *x = call->x.values;
    VALUE *results = out->values;
    const size_t count = out->count;
#if BITS <= 16
    if (count >= PER_TYPE(KEYS) / 4) {
        PER_TYPE(sort_by_counting)(x, count, call->scratch, results);
        return true;
    }
#elif defined(__AVX2__)
    if (PER_TYPE(quicksort)(x, count, results, call->scratch, 2 * (size_t)bits_below(count)))
        return true;
#endif
    uint64_t *words = call->scratch;
    for (size_t i = 0; i < count; i++)
        words[i] = PER_TYPE(key_of)(x[i]);
    words = radix_sort(words, words + count, count, 0, BITS);
    for (size_t i = 0; i < count; i++)
        results[i] = PER_TYPE(value_of)((UNSIGNED)words[i]);
    return true;
}

// Sorts each run of words whose keys have the same upper half by the keys' lower half.
INLINE void PER_TYPE(break_ties)(const VALUE *x, uint64_t *words, size_t count, uint64_t *spare) {
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && words[end] >> 32 == words[first] >> 32)
            end++;
        if (end - first == 1)
            continue;
        for (uint64_t *word = words + first; word < words + end; word++)
            *word = (uint64_t)PER_TYPE(key_of)(x[(uint32_t)*word]) << 32 | (uint32_t)*word;
        memmove(words + first, radix_sort(words + first, spare, end - first, 32, 64),
                (end - first) * sizeof *words);
    }
}

// Sorts words that have an index in their low half, and up to 32 high bits of the key above it.
static bool PER_TYPE(grade)(const PrimitiveCall *call, Array *out) {
    const VALUE *x = call->x.values;
    int32_t *places = out->values;
    const size_t count = out->count;
#if BITS <= 16
    if (count >= PER_TYPE(KEYS) / 4) {
        int32_t *labels = call->scratch;
        for (size_t i = 0; i < count; i++)
            labels[i] = PER_TYPE(key_of)(x[i]);
        groups_fill(&(Groups){(uint32_t *)labels + count, places, PER_TYPE(KEYS)}, labels, count);
        return true;
    }
#endif
    enum { LOW = BITS > 32 ? BITS - 32 : 0 };
    uint64_t *const scratch = call->scratch;
    for (size_t i = 0; i < count; i++)
        scratch[i] = (uint64_t)PER_TYPE(key_of)(x[i]) >> LOW << 32 | i;
    uint64_t *words = radix_sort(scratch, scratch + count, count, 32, 32 + BITS - LOW);
    if (LOW > 0)
        PER_TYPE(break_ties)(x, words, count, words == scratch ? scratch + count : scratch);
    for (size_t i = 0; i < count; i++)
        places[i] = (int32_t)words[i];
    return true;
}

// Runs several branchless binary searches in step, so that their loads overlap.
INLINE void PER_TYPE(search_together)(const VALUE *table, size_t size, const VALUE *x, size_t count,
                                      int32_t *results) {
    enum { MOST = 8 };
    const VALUE *lows[MOST];
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        lows[i] = table;
    for (; size > 1; size -= size / 2) {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++) {
            const VALUE *middle = lows[i] + size / 2;
            OPAQUE(middle); // or the compiler would rather branch, or gather
            lows[i] = *middle < x[i] ? middle : lows[i];
        }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        results[i] = (int32_t)(lows[i] - table + (*lows[i] < x[i]));
}

#if BITS <= 16
// Makes a table of the bin of every value of the type, as prefix sums of the bounds' counts.
static void PER_TYPE(bins_by_table)(const PrimitiveCall *call, int32_t *restrict results) {
    const VALUE *x = call->x.values, *bounds = call->y.values;
    uint32_t *bins = memset(call->scratch, 0, (PER_TYPE(KEYS) + 1) * sizeof *bins);
    for (size_t i = 0; i < call->y.count; i++)
        bins[PER_TYPE(key_of)(bounds[i]) + 1]++;
    prefix_sums_32(bins, PER_TYPE(KEYS), bins);
#pragma GCC unroll 4
    for (size_t i = 0, count = call->x.count; i < count; i++) {
        uint32_t bin = bins[PER_TYPE(key_of)(x[i])];
        OPAQUE(bin);
        results[i] = (int32_t)bin;
    }
}
#endif

static bool PER_TYPE(bins)(const PrimitiveCall *call, Array *out) {
    enum { TOGETHER = 8 };
    const VALUE *x = call->x.values, *table = call->y.values;
    int32_t *results = out->values;
#if BITS <= 16
    if (8 * out->count >= PER_TYPE(KEYS) + call->y.count) {
        PER_TYPE(bins_by_table)(call, results);
        return true;
    }
#endif
    size_t done = 0;
    for (; done + TOGETHER <= out->count; done += TOGETHER)
        PER_TYPE(search_together)(table, call->y.count, x + done, TOGETHER, results + done);
    for (; done < out->count; done++)
        PER_TYPE(search_together)(table, call->y.count, x + done, 1, results + done);
    return true;
}
