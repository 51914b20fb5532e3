// The fused scan in its CPU shape. "Fused" means that scores are filtered while still in registers.
//
// Each work-item is a thread that draws tasks of up to CPU_TASK_PAIRS pairs. It packs a block of
// rows into dimension-major panels of 16 in its own scratch memory, and passes over the panels with
// 6 queries at a time. Packing is paid once a block, so the scan is fastest with many queries.

#define TILE_QUERIES 6

// A panel is `dim` columns and then the biases. The last is padded with copies of the last row.
void pack_panel(const Scan *scan, global const float *centre, uint first_row, uint end_row,
                global float16 *panel) {
    const uint dim = scan->dim;
    global float *out = (global float *)panel;
    for (uint lane = 0; lane < 16; lane++) {
        const uint row = min(first_row + lane, end_row - 1);
        const Scale scale = scale_of(scan->points, row);
        global const void *values = row_values(scan->points, row, dim, POINTS);
        for (size_t d = 0; d < dim; d++)
            out[16 * d + lane] = scaled(load_value(values, d, POINTS), scale) - centre[d];
        out[16 * dim + lane] = first_row + lane < end_row ? scan->points.biases[row] : INFINITY;
    }
}

INLINE int8 lanes_above(float16 scores, float limit) {
    return (scores.lo > limit) & (scores.hi > limit);
}

INLINE bool all_lanes(int8 lanes) {
    const long4 wide = as_long4(lanes);
    const long2 halves = wide.lo & wide.hi;
    return (halves.x & halves.y) == -1;
}

INLINE uint surviving_lanes(float16 scores, float limit) {
    const int8 weights = (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    const int8 bits = (~(scores.lo > limit) & weights) | (~(scores.hi > limit) & weights << 8);
    const int4 fours = bits.lo | bits.hi;
    const int2 twos = fours.lo | fours.hi;
    return twos.x | twos.y;
}

// Out of line, so that it takes no registers from the tile.
__attribute__((noinline)) void rank_tile(const Scan *scan, Collector *collectors, uint count,
                                         const float16 *scores, uint first_row, uint end_row) {
    const uint real_lanes = (1u << min(16u, end_row - first_row)) - 1;
    const uint least = least_id(scan, first_row, min(first_row + 16, end_row));
    for (uint q = 0; q < count; q++) {
        const float limit = limit_for(collectors[q].limits, least);
        for (uint lanes = surviving_lanes(scores[q], limit) & real_lanes; lanes;
             lanes &= lanes - 1) {
            const uint lane = 31 - clz(lanes & -lanes);
            collector_consider(scan, &collectors[q], first_row + lane,
                               ((const float *)&scores[q])[lane]);
        }
    }
}

// A short tile is padded with copies of its last query.
void scan_tile(const Scan *scan, global const float *centred_queries, Collector *collectors,
               uint count, global const float16 *panel, uint first_row, uint end_row) {
    const size_t dim = scan->dim;
    global const float *queries[TILE_QUERIES];
#pragma unroll
    for (uint q = 0; q < TILE_QUERIES; q++)
        queries[q] = centred_queries + collectors[min(q, count - 1)].query * dim;

    for (uint row = first_row; row < end_row; row += 16, panel += dim + 1) {
        float16 scores[TILE_QUERIES];
#pragma unroll
        for (uint q = 0; q < TILE_QUERIES; q++)
            scores[q] = panel[dim];
        for (size_t d = 0; d < dim; d++) {
            const float16 column = panel[d];
#pragma unroll
            for (uint q = 0; q < TILE_QUERIES; q++)
                scores[q] -= queries[q][d] * column;
        }
        if (scan->scores) {
#pragma unroll
            for (uint q = 0; q < TILE_QUERIES; q++)
                *(global float16 *)score_at(scan, collectors[min(q, count - 1)].query, row) =
                    scores[q];
        }
        int8 above = -1;
#pragma unroll
        for (uint q = 0; q < TILE_QUERIES; q++)
            above &= lanes_above(scores[q], collectors[min(q, count - 1)].limits.any);
        if (all_lanes(above))
            continue;
        const float16 stored[TILE_QUERIES] = {scores[0], scores[1], scores[2],
                                              scores[3], scores[4], scores[5]};
        rank_tile(scan, collectors, count, stored, row, end_row);
    }
}

kernel void scan_cpu(SCAN_PARAMETERS, global const float *centred_queries,
                     global const float *centre, global const Task *tasks, global const uint *pairs,
                     uint task_count, global uint *next_task, global float16 *scratch,
                     uint block_panels) {
    const Scan scan = SCAN;
    global float16 *panels = scratch + get_global_id(0) * block_panels * (dim + 1);
    Collector collectors[CPU_TASK_PAIRS];
    for (uint drawn = atomic_inc(next_task); drawn < task_count; drawn = atomic_inc(next_task)) {
        const Task task = tasks[drawn];
        for (uint i = 0; i < task.pair_count; i++)
            collectors[i] = collector_start(&scan, task_pair(task, pairs, i));
        for (uint first_row = task.first_row; first_row < task.end_row;
             first_row += 16 * block_panels) {
            const uint end_row = min(first_row + 16 * block_panels, task.end_row);
            for (uint p = 0; first_row + 16 * p < end_row; p++)
                pack_panel(&scan, centre, first_row + 16 * p, end_row, panels + p * (dim + 1));
            for (uint i = 0; i < task.pair_count; i += TILE_QUERIES)
                scan_tile(&scan, centred_queries, collectors + i,
                          min((uint)TILE_QUERIES, task.pair_count - i), panels, first_row, end_row);
        }
        for (uint i = 0; i < task.pair_count; i++)
            collector_finish(&scan, &collectors[i]);
    }
}
