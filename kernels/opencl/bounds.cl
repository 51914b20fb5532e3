// The assignment step of k-means with Elkan's lower bounds (Elkan, 2003).
//
// Each row keeps a lower bound on its distance to every centroid. When a centroid moves, its bounds
// fall by that much. Only a centroid whose bound is within the row's distance to its own centroid
// is a candidate, and has to be measured. That saves most distances once the centroids move little,
// and costs one float for each row and centroid.
//
// The rows are a scan's queries, and the centroids its points. The bounds lie in the batch's
// `scores`. A scan leaves its filter's scores there, which `raw` marks, and they become bounds when
// next read.

#define MOST_CANDIDATES 32

typedef struct {
    global const float16 *values;
    global const float16 *moves; // of the centroids, since the values were written
    uint raw, clusters;
} Bounds;

// The inverse of limit_from_distance(). A score that is NaN bounds nothing.
float16 bounds_from_scores(const Scan *scan, uint row, float16 scores) {
    const float16 halves = scores + scan->queries.biases[row] - 4 * FLT_MIN * scan->dim;
    return sqrt(fmax(halves, (float16)0) * (2 / (1 + scan->slack)));
}

// A row's bounds for a panel of 16 centroids. The bound of a centroid that has not moved stays as
// it is, so that repeated rounding does not lower it.
float16 current_bounds(const Scan *scan, const Bounds *bounds, uint row, uint panel) {
    float16 lower = bounds->values[(size_t)panel * scan->query_count + row];
    if (bounds->raw)
        lower = bounds_from_scores(scan, row, lower);
    const float16 moves = bounds->moves[panel];
    return select(lower, (lower - moves) * (1 - 2 * FLT_EPSILON), moves > 0);
}

// A centroid whose bound is beyond this is sure to be measured as farther than the best.
float pruning_limit(const Scan *scan, Key best) {
    return key_distance(best) * (1 + scan->slack) + (COSINE ? 8 * FLT_EPSILON : 4 * FLT_MIN);
}

// One bit for each centroid of a panel, other than the row's own, that may be the nearest.
uint candidate_lanes(const Scan *scan, const Bounds *bounds, uint panel, float16 lower, Key best) {
    const uint real = (1u << min(16u, bounds->clusters - 16 * panel)) - 1;
    const uint own = (uint)best / 16 == panel ? 1u << (uint)best % 16 : 0;
    return surviving_lanes(lower, pruning_limit(scan, best)) & real & ~own;
}

// Tests the move's bits, since a device may read a tiny float as 0.
bool own_centroid_moved(const Bounds *bounds, Key best) {
    return ((global const uint *)bounds->moves)[(uint)best] != 0;
}

Key measure_centroid(const Scan *scan, uint row, uint centroid) {
    return make_key(row_distance(scan->points, centroid, scan->queries, row, scan->dim), centroid);
}

// One work-item for every `step`th row. Counts the candidates, from which the host estimates
// whether the bounds are cheaper than a scan.
kernel void count_candidates(SCAN_PARAMETERS, global const float16 *moves, uint raw, uint clusters,
                             uint step, global uint *total) {
    const size_t row = get_global_id(0) * step;
    if (row >= query_count)
        return;
    const Scan scan = SCAN;
    const Bounds bounds = {(global const float16 *)scan.scores, moves, raw, clusters};
    const Key own = measure_centroid(&scan, row, (uint)best[row]);
    uint count = 0;
    for (uint panel = 0; 16 * panel < clusters; panel++)
        count += popcount(candidate_lanes(&scan, &bounds, panel,
                                          current_bounds(&scan, &bounds, row, panel), own));
    atomic_add(total, count);
}

// One work-item a row. The candidates are listed first and measured together, which keeps the
// work-items of a GPU in step. `nearest` is the batch's `best`.
kernel void assign_with_bounds(SCAN_PARAMETERS, global const float16 *moves, uint raw,
                               uint clusters, uint first_row, uint end_row, global Key *nearest,
                               global uint *evaluations) {
    const uint row = first_row + get_global_id(0);
    if (row >= end_row)
        return;
    const Scan scan = SCAN;
    const Bounds bounds = {(global const float16 *)scan.scores, moves, raw, clusters};
    Key key = nearest[row];
    uint measured = own_centroid_moved(&bounds, key);
    if (measured)
        key = measure_centroid(&scan, row, (uint)key);
    for (uint panel = 0; 16 * panel < clusters;) {
        uint candidates[MOST_CANDIDATES], count = 0;
        for (; 16 * panel < clusters && count + 16 <= MOST_CANDIDATES; panel++) {
            const float16 lower = current_bounds(&scan, &bounds, row, panel);
            *(global float16 *)score_at(&scan, row, 16 * panel) = lower;
            for (uint lanes = candidate_lanes(&scan, &bounds, panel, lower, key); lanes;
                 lanes &= lanes - 1)
                candidates[count++] = 16 * panel + 31 - clz(lanes & -lanes);
        }
        for (uint i = 0; i < count; i++) {
            global float *lower = score_at(&scan, row, candidates[i]);
            if (*lower > pruning_limit(&scan, key))
                continue;
            const Key other = measure_centroid(&scan, row, candidates[i]);
            *lower = fmin(key_distance(other), FLT_MAX) * (1 - slack);
            key = min(key, other);
            measured++;
        }
    }
    nearest[row] = key;
    if (measured)
        atomic_add(evaluations, measured);
}
