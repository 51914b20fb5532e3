// Elkan's bounds in the CPU shape: a work-item takes a row, and measures its candidates one by one.
// The bounds lie in panels of 16 centroids, as the scan's CPU shape leaves its scores.

#define MOST_CANDIDATES 32

global float16 *panel_at(const Elkan *elkan, uint row, uint panel) {
    return (global float16 *)elkan->bounds + (size_t)panel * elkan->row_count + row;
}

float16 current_panel(const Elkan *elkan, uint row, uint panel) {
    return current_sixteen(elkan, row, 16 * panel, *panel_at(elkan, row, panel));
}

// A centroid whose bound is beyond this is sure to be measured as farther than the best.
float pruning_limit(const Elkan *elkan, Key best) {
    return key_distance(best) * (1 + elkan->slack) + (COSINE ? 8 * FLT_EPSILON : 4 * FLT_MIN);
}

// One bit for each centroid of a panel, other than the row's own, that may be the nearest.
uint candidate_lanes(const Elkan *elkan, uint panel, float16 lower, Key best) {
    const uint real = (1u << min(16u, elkan->clusters - 16 * panel)) - 1;
    const uint own = (uint)best / 16 == panel ? 1u << (uint)best % 16 : 0;
    const int16 weights = (int16)1 << (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const float limit = pruning_limit(elkan, best);
    const int8 ruled_out = ((lower.lo > limit) & weights.lo) | ((lower.hi > limit) & weights.hi);
    return ~joined_bits(ruled_out.lo | ruled_out.hi) & real & ~own;
}

// Tests the move's bits, since a device may read a tiny float as 0.
bool own_centroid_moved(const Elkan *elkan, Key best) {
    return ((global const uint *)elkan->moves)[(uint)best] != 0;
}

// One work-item for every `step`th row. Counts the candidates, from which the host estimates
// whether the bounds are cheaper than a scan.
kernel void count_candidates(ELKAN_PARAMETERS, uint step, global uint *total) {
    const size_t row = get_global_id(0) * step;
    if (row >= row_count)
        return;
    const Elkan elkan = ELKAN;
    const Key own = measure_centroid(&elkan, row, (uint)nearest[row]);
    uint count = 0;
    for (uint panel = 0; 16 * panel < clusters; panel++)
        count += popcount(candidate_lanes(&elkan, panel, current_panel(&elkan, row, panel), own));
    atomic_add(total, count);
}

// One work-item a row.
kernel void assign_with_bounds(ELKAN_PARAMETERS, uint first_row, uint end_row,
                               global uint *evaluations) {
    const uint row = first_row + get_global_id(0);
    if (row >= end_row)
        return;
    const Elkan elkan = ELKAN;
    Key key = nearest[row];
    uint measured = own_centroid_moved(&elkan, key);
    if (measured)
        key = measure_centroid(&elkan, row, (uint)key);
    for (uint panel = 0; 16 * panel < clusters;) {
        uint candidates[MOST_CANDIDATES], count = 0;
        for (; 16 * panel < clusters && count + 16 <= MOST_CANDIDATES; panel++) {
            const float16 lower = current_panel(&elkan, row, panel);
            *panel_at(&elkan, row, panel) = lower;
            for (uint lanes = candidate_lanes(&elkan, panel, lower, key); lanes; lanes &= lanes - 1)
                candidates[count++] = 16 * panel + lowest_bit(lanes);
        }
        for (uint i = 0; i < count; i++) {
            const uint centroid = candidates[i];
            global float *lower =
                (global float *)panel_at(&elkan, row, centroid / 16) + centroid % 16;
            if (*lower > pruning_limit(&elkan, key))
                continue;
            const Key other = measure_centroid(&elkan, row, centroid);
            *lower = fmin(key_distance(other), FLT_MAX) * (1 - slack);
            key = min(key, other);
            measured++;
        }
    }
    nearest[row] = key;
    if (measured)
        atomic_add(evaluations, measured);
}
