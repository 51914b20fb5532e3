// Sort, grade and bins, for one_type.h. Small integers are counted; the rest go through the radix
// sort of the indices and graphs, as unsigned keys of the same order.

#if defined(__AVX2__) && BITS >= 32
#include "primitives/routines/quicksort.h"
#endif

static const UNSIGNED OWN(SIGN) = (UNSIGNED)1 << (BITS - 1);

INLINE UNSIGNED OWN(key_of)(VALUE value) {
#if defined(FLOATING)
    UNSIGNED bits;
    value += 0; // which makes -0 the same as 0
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (-(bits >> (BITS - 1)) | OWN(SIGN));
#else
    return (UNSIGNED)((UNSIGNED)value ^ OWN(SIGN));
#endif
}

INLINE VALUE OWN(value_of)(UNSIGNED key) {
    UNSIGNED bits = (UNSIGNED)(key ^ OWN(SIGN));
#if defined(FLOATING)
    bits = key & OWN(SIGN) ? bits : ~key;
#endif
    VALUE value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#if BITS <= 16
enum { OWN(KEYS) = 1 << BITS };

static void OWN(sort_by_counting)(const VALUE *x, size_t count, uint32_t *counts, VALUE *results) {
    const VALUE *end = results + count;
    memset(counts, 0, OWN(KEYS) * sizeof *counts);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        counts[OWN(key_of)(x[i])]++;
    for (size_t key = 0; key < OWN(KEYS); key++)
        results = OWN(fill)(results, OWN(value_of)((UNSIGNED)key), counts[key], end);
}
#endif

static bool OWN(sort)(const Call *call, Array *out) {
    const VALUE *x = call->x.values;
    VALUE *results = out->values;
    const size_t count = out->count;
#if BITS <= 16
    if (count >= OWN(KEYS) / 4) {
        OWN(sort_by_counting)(x, count, call->scratch, results);
        return true;
    }
#elif defined(__AVX2__)
    if (OWN(quicksort)(x, count, results, call->scratch, 2 * (size_t)bits_below(count)))
        return true;
#endif
    uint64_t *words = call->scratch;
    for (size_t i = 0; i < count; i++)
        words[i] = OWN(key_of)(x[i]);
    words = radix_sort(words, words + count, count, 0, BITS);
    for (size_t i = 0; i < count; i++)
        results[i] = OWN(value_of)((UNSIGNED)words[i]);
    return true;
}

// Sorts each run of words that tie by the lower half of their keys.
INLINE void OWN(break_ties)(const VALUE *x, uint64_t *words, size_t count, uint64_t *spare) {
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && words[end] >> 32 == words[first] >> 32)
            end++;
        if (end - first == 1)
            continue;
        for (uint64_t *word = words + first; word < words + end; word++)
            *word = (uint64_t)OWN(key_of)(x[(uint32_t)*word]) << 32 | (uint32_t)*word;
        memmove(words + first, radix_sort(words + first, spare, end - first, 32, 64),
                (end - first) * sizeof *words);
    }
}

// A word holds a place, and above it the upper 32 bits of the key.
static bool OWN(grade)(const Call *call, Array *out) {
    const VALUE *x = call->x.values;
    int32_t *places = out->values;
    const size_t count = out->count;
#if BITS <= 16
    if (count >= OWN(KEYS) / 4) {
        int32_t *labels = call->scratch;
        for (size_t i = 0; i < count; i++)
            labels[i] = OWN(key_of)(x[i]);
        groups_fill(&(Groups){(uint32_t *)labels + count, places, OWN(KEYS)}, labels, count);
        return true;
    }
#endif
    enum { LOW = BITS > 32 ? BITS - 32 : 0 };
    uint64_t *const room = call->scratch;
    for (size_t i = 0; i < count; i++)
        room[i] = (uint64_t)OWN(key_of)(x[i]) >> LOW << 32 | i;
    uint64_t *words = radix_sort(room, room + count, count, 32, 32 + BITS - LOW);
    if (LOW > 0)
        OWN(break_ties)(x, words, count, words == room ? room + count : room);
    for (size_t i = 0; i < count; i++)
        places[i] = (int32_t)words[i];
    return true;
}

// The searches take their steps together, so that their loads overlap, and none branches.
INLINE void OWN(search_together)(const VALUE *table, size_t size, const VALUE *x, size_t count,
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
// Looks up the bin of each of the type's values, which is a running sum of the bounds' counts.
static void OWN(bins_by_table)(const Call *call, int32_t *restrict results) {
    const VALUE *x = call->x.values, *bounds = call->y.values;
    uint32_t *bins = memset(call->scratch, 0, (OWN(KEYS) + 1) * sizeof *bins);
    for (size_t i = 0; i < call->y.count; i++)
        bins[OWN(key_of)(bounds[i]) + 1]++;
    running_sums_32(bins, OWN(KEYS), bins);
#pragma GCC unroll 4
    for (size_t i = 0, count = call->x.count; i < count; i++) {
        uint32_t bin = bins[OWN(key_of)(x[i])];
        OPAQUE(bin);
        results[i] = (int32_t)bin;
    }
}
#endif

static bool OWN(bins)(const Call *call, Array *out) {
    enum { TOGETHER = 8 };
    const VALUE *x = call->x.values, *table = call->y.values;
    int32_t *results = out->values;
#if BITS <= 16
    if (8 * out->count >= OWN(KEYS) + call->y.count) {
        OWN(bins_by_table)(call, results);
        return true;
    }
#endif
    size_t done = 0;
    for (; done + TOGETHER <= out->count; done += TOGETHER)
        OWN(search_together)(table, call->y.count, x + done, TOGETHER, results + done);
    for (; done < out->count; done++)
        OWN(search_together)(table, call->y.count, x + done, 1, results + done);
    return true;
}
