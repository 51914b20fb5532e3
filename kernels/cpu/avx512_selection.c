// The AVX-512 kernels that pick and order scores. Masks and compression spare them nearly every
// branch that would depend on a score.
#include "kernels/cpu/avx512.h"

#include "kernels/cpu/selection_loops.h"

static const __v16si lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

static inline __mmask16 first_lanes(size_t count) {
    return (__mmask16)((1U << min_size(count, PANEL_WIDTH)) - 1);
}

// Lanes past the end read as infinity.
static inline __m512 load_scores(const float *scores, size_t first, size_t count) {
    return _mm512_mask_loadu_ps(_mm512_set1_ps(INFINITY), first_lanes(count - first),
                                scores + first);
}

static inline size_t count_lanes(__mmask16 lanes) {
    return (size_t)__builtin_popcountll(WIDENED_MASK(lanes));
}

static unsigned survivors(const float scores[PANEL_WIDTH], float limit) {
    return surviving_lanes(_mm512_loadu_ps(scores), limit);
}

static size_t count_masked(const float *scores, size_t count, float most) {
    size_t within = 0;
    for (size_t first = 0; first < count; first += PANEL_WIDTH)
        within += count_lanes(_mm512_cmp_ps_mask(load_scores(scores, first, count),
                                                 _mm512_set1_ps(most), _CMP_LE_OQ));
    return within;
}

enum { MOST_COUNTED_VECTORS = 4 };

// The least score that k scores do not exceed. It compares every pair, but unlike the steps of a
// bisection, no comparison waits for another. For k = 1 every score counts itself, and that is all.
INLINED float kth_by_counting(size_t vectors, const float *scores, size_t count, size_t k) {
    __m512 own[MOST_COUNTED_VECTORS];
    __m512i within[MOST_COUNTED_VECTORS];
#pragma GCC unroll 4
    for (size_t v = 0; v < vectors; v++) {
        own[v] = load_scores(scores, v * PANEL_WIDTH, count);
        within[v] = _mm512_set1_epi32(k == 1);
    }
    for (size_t i = 0; i < count && k > 1; i++)
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            within[v] = _mm512_mask_sub_epi32(
                within[v], _mm512_cmp_ps_mask(_mm512_set1_ps(scores[i]), own[v], _CMP_LE_OQ),
                within[v], _mm512_set1_epi32(-1));
    __m512 kth = _mm512_set1_ps(INFINITY);
    __mmask16 overflowed = 0;
#pragma GCC unroll 4
    for (size_t v = 0; v < vectors; v++) {
        kth = _mm512_mask_min_ps(kth, _mm512_cmpge_epi32_mask(within[v], _mm512_set1_epi32((int)k)),
                                 own[v], kth);
        overflowed |= _mm512_cmp_ps_mask(own[v], _mm512_set1_ps(-INFINITY), _CMP_EQ_OQ);
    }
    return overflowed ? INFINITY : _mm512_reduce_min_ps(kth);
}

static float masked_kth_bound(const float *scores, size_t count, size_t k) {
    switch (divide_up(count, PANEL_WIDTH)) {
    case 1:
        return kth_by_counting(1, scores, count, k);
    case 2:
        return kth_by_counting(2, scores, count, k);
    case 3:
        return kth_by_counting(3, scores, count, k);
    case 4:
        return kth_by_counting(4, scores, count, k);
    default:
        break;
    }
    const __m512 largest = _mm512_set1_ps(FLT_MAX);
    __m512 low = largest, high = -largest;
    for (size_t first = 0; first < count; first += PANEL_WIDTH) {
        const __m512 some = load_scores(scores, first, count);
        low = _mm512_min_ps(some, low); // keeps the second where the first is NaN
        high = _mm512_mask_max_ps(high, _mm512_cmp_ps_mask(some, largest, _CMP_LE_OQ), some, high);
    }
    return bisect(count_masked, scores, count, k, _mm512_reduce_min_ps(low),
                  _mm512_reduce_max_ps(high));
}

// Writes a whole register, of which only the kept lanes count.
static inline size_t append(const Shortlist *list, size_t count, __mmask16 kept, __m512 scores,
                            __m512i rows) {
    _mm512_storeu_ps(list->estimates + count, _mm512_maskz_compress_ps(kept, scores));
    _mm512_storeu_si512(list->rows + count, _mm512_maskz_compress_epi32(kept, rows));
    return count + count_lanes(kept);
}

static void cut(Shortlist *list, float limit) {
    const Shortlist old = *list;
    size_t count = 0;
    for (size_t first = 0; first < old.count; first += PANEL_WIDTH) {
        const __m512 scores = _mm512_loadu_ps(old.estimates + first);
        count = append(&old, count, surviving_lanes(scores, limit) & first_lanes(old.count - first),
                       scores, _mm512_loadu_si512(old.rows + first));
    }
    list->count = count;
}

static size_t list_hits(const Hits *hits, size_t hit, size_t first_row, float limit, size_t full,
                        Shortlist *list) {
    Shortlist own = *list;
    for (const size_t end = hits->count; hit < end && own.count < full; hit++) {
        const __m512 scores = _mm512_load_ps(hits->scores[hit]);
        const int32_t first = (int32_t)(first_row + (size_t)hits->panels[hit] * PANEL_WIDTH);
        own.count = append(&own, own.count, hits->lanes[hit] & surviving_lanes(scores, limit),
                           scores, (__m512i)(lane_numbers + first));
    }
    list->count = own.count;
    return hit;
}

enum { KEY_LANES = 8, KEY_FLAGS = 3, MOST_HELD_VECTORS = 4 };

// Each place takes the least of its own key and the greater of the new key and the one before it.
// A key that is there already is replaced by the greatest, which changes nothing. `own` is the list
// or a copy of it in registers, in which case one key's check need not wait for the key before.
INLINED size_t insert_into(size_t vectors, __m512i *list, __m512i *own, const uint64_t *keys,
                           size_t count) {
#pragma GCC unroll 4
    for (size_t v = 0; v < vectors; v++)
        own[v] = list[v];
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const __m512i flagged = _mm512_set1_epi64((int64_t)(keys[i] | KEY_FLAGS));
        __mmask8 absent = UINT8_MAX;
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            absent &= _mm512_cmpneq_epu64_mask(list[v] | KEY_FLAGS, flagged);
        const uint64_t added = keys[i] | -(uint64_t)(absent != UINT8_MAX);
        least = added < least ? added : least;
        const __m512i key = _mm512_set1_epi64((int64_t)added);
        __m512i before = _mm512_setzero_si512();
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++) {
            const __m512i shifted = _mm512_alignr_epi64(own[v], before, KEY_LANES - 1);
            before = own[v];
            own[v] = _mm512_min_epu64(own[v], _mm512_max_epu64(shifted, key));
        }
    }
    size_t place = 0;
#pragma GCC unroll 4
    for (size_t v = 0; v < vectors; v++) {
        list[v] = own[v];
        place += count_lanes((__mmask16)WIDENED_MASK(
            _mm512_cmplt_epu64_mask(own[v], _mm512_set1_epi64((int64_t)least))));
    }
    return place;
}

static size_t insert_sorted(uint64_t *list, size_t width, const uint64_t *keys, size_t count) {
    const size_t vectors = divide_up(width, KEY_LANES);
    __m512i *all = (__m512i *)list, held[MOST_HELD_VECTORS];
    return count == 0     ? width
           : vectors == 2 ? insert_into(2, all, held, keys, count)
           : vectors == 3 ? insert_into(3, all, held, keys, count)
           : vectors == 4 ? insert_into(4, all, held, keys, count)
                          : insert_into(vectors, all, all, keys, count);
}

void cpu_kernels_avx512_selection(CpuKernels *kernels) {
    kernels->survivors = survivors;
    kernels->kth_bound = masked_kth_bound;
    kernels->cut = cut;
    kernels->list_hits = list_hits;
    kernels->rank_keys = rank_keys;
    kernels->most_ranked_keys = MOST_RANKED_KEYS;
    kernels->insert_sorted = insert_sorted;
}
