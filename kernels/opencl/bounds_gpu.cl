// Elkan's bounds in the GPU shape, first half: finds the candidates, which bounds_tiles.cl
// measures.
//
// A row's bounds lie side by side, and its key holds an upper bound on the distance to its own
// centroid. Its candidates are a mask with a bit for each centroid. A row is open if it has a
// candidate other than its own centroid, and otherwise keeps its label without being read.
//
// The same steps follow a scan, whose scores serve as bounds of centroids that have not moved.

// The most by which a distance is rounded, here or in row_distance(): relatively, and beyond that.
float relative_rounding(const Elkan *elkan) {
    return (24 + elkan->dim / 128) * FLT_EPSILON;
}

#define ABSOLUTE_ROUNDING (COSINE ? 8 * FLT_EPSILON : 1e-16f)

float bound_above(const Elkan *elkan, float distance) {
    return distance * (1 + relative_rounding(elkan)) + ABSOLUTE_ROUNDING;
}

// A distance is infinite as soon as its square overflows.
float bound_below(const Elkan *elkan, float distance) {
    return fmin(distance, 1e19f) * (1 - relative_rounding(elkan)) - ABSOLUTE_ROUNDING;
}

// A centroid whose lower bound is beyond this is sure to be measured as farther than one that has
// this upper bound, since each measurement rounds once.
float limit_above(const Elkan *elkan, float upper) {
    return bound_above(elkan, bound_above(elkan, upper));
}

// Under cosine a zero vector is at a right angle to everything, whatever its values suggest.
bool has_no_angle(const Elkan *elkan, uint row, uint centroid) {
    return scale_of(elkan->rows, row).y == 0 || scale_of(elkan->centroids, centroid).y == 0;
}

uint mask_words(const Elkan *elkan) {
    return (elkan->clusters + 31) / 32;
}

// A word has eight runs of four centroids. The runs of neighbouring words are neighbours, so that
// the work-items of those words read their bounds together.
uint centroid_of_bit(const Elkan *elkan, uint word, uint bit) {
    return 4 * (bit / 4 * mask_words(elkan) + word) + bit % 4;
}

global float *bound_at(const Elkan *elkan, uint row, uint centroid) {
    return elkan->bounds + (size_t)row * ((elkan->clusters + 15) / 16 * 16) + centroid;
}

INLINE int4 real_centroids(const Elkan *elkan, uint first) {
    return first + (uint4)(0, 1, 2, 3) < elkan->clusters;
}

// What a row has stored for the centroids of a word. Those past the last are infinitely far.
INLINE void load_word(const Elkan *elkan, uint row, uint word, float4 runs[8]) {
#pragma unroll
    for (uint run = 0; run < 8; run++) {
        const uint first = centroid_of_bit(elkan, word, 4 * run);
        const float4 stored = *(global const float4 *)bound_at(
            elkan, row, first < elkan->clusters ? first : 4 * word);
        runs[run] = select((float4)INFINITY, stored, real_centroids(elkan, first));
    }
}

// One word of a row's candidates. If the centroids have moved, it stores the lowered bounds.
INLINE uint find_candidates(const Elkan *elkan, uint row, uint word, float limit) {
    float4 runs[8];
    load_word(elkan, row, word, runs);
    uint mask = 0;
#pragma unroll
    for (uint run = 0; run < 8; run++) {
        const uint first = centroid_of_bit(elkan, word, 4 * run);
        if (first >= elkan->clusters)
            continue;
        const float4 lower = current_four(elkan, row, first, runs[run]);
        if (elkan->moves && any(lower != runs[run]))
            *(global float4 *)bound_at(elkan, row, first) = lower;
        mask |= joined_bits(~(lower > limit) & real_centroids(elkan, first) & (int4)(1, 2, 4, 8))
                << 4 * run;
    }
    return mask;
}

// The row's key, with its upper bound raised by its centroid's move.
Key moved_key(const Elkan *elkan, uint row) {
    const Key key = elkan->nearest[row];
    const float move = elkan->moves[(uint)key];
    return move > 0 ? make_key((key_distance(key) + move) * (1 + 2 * FLT_EPSILON), (uint)key) : key;
}

// After the centroids have moved. One work-item for each word of each row.
kernel void lower_bounds(ELKAN_PARAMETERS, global uint *masks) {
    const Elkan elkan = ELKAN;
    const uint item = get_global_id(0), row = item / mask_words(&elkan);
    if (row < row_count)
        masks[item] = find_candidates(&elkan, row, item % mask_words(&elkan),
                                      limit_above(&elkan, key_distance(moved_key(&elkan, row))));
}

// The least score in a word, and its centroid. A score that is NaN counts as the least possible.
INLINE float least_in_word(const Elkan *elkan, uint row, uint word, uint *centroid) {
    float4 runs[8];
    load_word(elkan, row, word, runs);
    float least = INFINITY;
    uint least_bit = 0;
#pragma unroll
    for (uint bit = 0; bit < 32; bit++) {
        const float4 run = runs[bit / 4];
        const float2 pair = bit & 2 ? run.hi : run.lo;
        const float score = fmax(bit & 1 ? pair.y : pair.x, -INFINITY);
        least_bit = score < least ? bit : least_bit;
        least = fmin(least, score);
    }
    *centroid = centroid_of_bit(elkan, word, least_bit);
    return least;
}

// After a scan. One work-item for each word of each row, which gets the least of its scores.
kernel void find_least_scores(ELKAN_PARAMETERS, global uint *masks) {
    const Elkan elkan = ELKAN;
    const uint item = get_global_id(0), row = item / mask_words(&elkan);
    uint centroid;
    if (row < row_count)
        masks[item] = as_uint(least_in_word(&elkan, row, item % mask_words(&elkan), &centroid));
}

// A score gives away the slack's share of both squared norms, and rounds by no more than that.
float upper_from_score(const Elkan *elkan, uint row, uint centroid, float score) {
    const float bias = elkan->rows.biases[row], biases = bias + elkan->centroids.biases[centroid];
    const float halved = score + bias + 2.5f * elkan->slack * biases;
    if (has_no_angle(elkan, row, centroid))
        return bound_above(elkan, M_SQRT2_F);
    return isfinite(halved) ? bound_above(elkan, sqrt(2 * fmax(halved, 0))) : INFINITY;
}

// Takes the centroid with the least score as the row's own, and replaces each word's least score by
// its candidates. Most words are ruled out by that score alone.
Key choose_by_scores(const Elkan *elkan, uint row, global uint *mask) {
    uint best_word = 0, own;
    float least = INFINITY;
    for (uint word = 0; word < mask_words(elkan); word++) {
        best_word = as_float(mask[word]) < least ? word : best_word;
        least = fmin(least, as_float(mask[word]));
    }
    least_in_word(elkan, row, best_word, &own);
    const float upper = upper_from_score(elkan, row, own, least), limit = limit_above(elkan, upper);
    for (uint word = 0; word < mask_words(elkan); word++)
        mask[word] = current_four(elkan, row, 0, as_float(mask[word])).x > limit
                         ? 0
                         : find_candidates(elkan, row, word, limit);
    return make_key(upper, own);
}

// One work-item a row. Gives an open row its label as a key to be sorted by, and any other row the
// label after the last.
kernel void mark_open_rows(ELKAN_PARAMETERS, global uint *masks, global ulong *sort_keys) {
    const uint row = get_global_id(0);
    if (row >= row_count)
        return;
    const Elkan elkan = ELKAN;
    const uint words = mask_words(&elkan);
    global uint *mask = masks + (size_t)row * words;
    const Key key = moves ? moved_key(&elkan, row) : choose_by_scores(&elkan, row, mask);
    const uint own = (uint)key;
    mask[own / 4 % words] |= 1u << (own / 4 / words * 4 + own % 4);
    uint candidates = 0;
    for (uint word = 0; word < words; word++)
        candidates += popcount(mask[word]);
    nearest[row] = key;
    sort_keys[row] = candidates > 1 || isinf(key_distance(key)) ? own : clusters;
}
