// The fused scan in its GPU shape. "Fused" means that scores are filtered while still in registers.
//
// A work-group takes one task of up to GPU_TILE pairs, and goes through its rows GPU_TILE at a
// time. Dimensions pass through local memory in slabs, and each of the 256 work-items holds 4 x 4
// scores. A work-item measures its own survivors exactly, and then one work-item for each pair
// moves them to the pair's heap. The kernel takes 26 KiB of local memory.

#define SLAB 16
#define SIDE (GPU_TILE / 4)
#define SLAB_PITCH (SIDE + 1) // in float4s; the odd one spreads the transposing stores over banks

typedef struct {
    float4 queries[SLAB][SLAB_PITCH], points[SLAB][SLAB_PITCH];
    float distances[GPU_TILE][GPU_TILE]; // [row][pair], valid where `survivors` has the bit
    uint survivors[GPU_TILE][GPU_TILE / 32];
    uint query_of[GPU_TILE];
    Limits limits[GPU_TILE];
} Shared;

// Neighbouring items read neighbouring dimensions. What lies past the end reads as 0.
void load_slabs(const Scan *scan, local Shared *shared, global const float *centred_queries,
                global const float *centre, uint first_row, uint row_count, uint first_dim) {
    const uint level = get_local_id(0) % SLAB, d = first_dim + level, dim = scan->dim;
    for (uint i = get_local_id(0) / SLAB; i < GPU_TILE; i += GPU_GROUP / SLAB) {
        float query = 0, point = 0;
        if (d < dim)
            query = centred_queries[(size_t)shared->query_of[i] * dim + d];
        if (d < dim && i < row_count)
            point =
                scaled(load_value(scan->points.values, (size_t)(first_row + i) * dim + d, POINTS),
                       scale_of(scan->points, first_row + i)) -
                centre[d];
        ((local float *)shared->queries[level])[i] = query;
        ((local float *)shared->points[level])[i] = point;
    }
}

// One bit for each of four scores that survives.
uint surviving_bits(float4 scores, float limit) {
    const int4 bits = ~(scores > limit) & (int4)(1, 2, 4, 8);
    return bits.x | bits.y | bits.z | bits.w;
}

void collect_survivors(const Scan *scan, local Shared *shared, Collector *collector,
                       uint first_row) {
    const uint position = get_local_id(0);
    for (uint word = 0; word < GPU_TILE / 32; word++) {
        for (uint bits = shared->survivors[position][word]; bits; bits &= bits - 1) {
            const uint row = word * 32 + 31 - clz(bits & -bits);
            collector_offer(scan, collector, first_row + row, shared->distances[row][position]);
        }
        shared->survivors[position][word] = 0;
    }
    shared->limits[position] = collector->limits;
}

kernel __attribute__((reqd_work_group_size(GPU_GROUP, 1, 1))) void
scan_gpu(SCAN_PARAMETERS, global const float *centred_queries, global const float *centre,
         global const Task *tasks, global const uint *pairs) {
    local Shared shared;
    const Scan scan = SCAN;
    const Task task = tasks[get_group_id(0)];
    const uint item = get_local_id(0), across = item % SIDE, down = item / SIDE;

    // Spare positions repeat the last pair, and rank nothing.
    Collector collector = {0};
    if (item < GPU_TILE) {
        collector = collector_start(&scan, task_pair(task, pairs, min(item, task.pair_count - 1)));
        shared.query_of[item] = collector.query;
        shared.limits[item] = collector.limits;
        for (uint word = 0; word < GPU_TILE / 32; word++)
            shared.survivors[item][word] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint first_row = task.first_row; first_row < task.end_row; first_row += GPU_TILE) {
        const uint row_count = min((uint)GPU_TILE, task.end_row - first_row);
        // Oclgrind gets min() of a vector and a scalar wrong, so both are vectors.
        const uint4 rows =
            first_row + min(4 * across + (uint4)(0, 1, 2, 3), (uint4)(row_count - 1));
        const float4 biases = (float4)(points_biases[rows.x], points_biases[rows.y],
                                       points_biases[rows.z], points_biases[rows.w]);
        float4 scores[4] = {biases, biases, biases, biases};
        for (uint first_dim = 0; first_dim < dim; first_dim += SLAB) {
            load_slabs(&scan, &shared, centred_queries, centre, first_row, row_count, first_dim);
            barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
            for (uint level = 0; level < SLAB; level++) {
                const float4 queries = shared.queries[level][down],
                             points = shared.points[level][across];
                scores[0] -= queries.x * points;
                scores[1] -= queries.y * points;
                scores[2] -= queries.z * points;
                scores[3] -= queries.w * points;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }

#pragma unroll
        for (uint i = 0; i < 4; i++)
            if (scan.scores && 4 * down + i < task.pair_count && 4 * across < row_count)
                *(global float4 *)score_at(&scan, shared.query_of[4 * down + i],
                                           first_row + 4 * across) = scores[i];

        const uint least = least_id(&scan, rows.x, rows.w + 1);
        uint bits = 0;
#pragma unroll
        for (uint i = 0; i < 4; i++)
            bits |= surviving_bits(scores[i], limit_for(shared.limits[4 * down + i], least))
                    << 4 * i;
        for (; bits; bits &= bits - 1) {
            const uint bit = 31 - clz(bits & -bits), position = 4 * down + bit / 4,
                       row = 4 * across + bit % 4;
            if (position >= task.pair_count || row >= row_count)
                continue;
            shared.distances[row][position] = row_distance(
                scan.points, first_row + row, scan.queries, shared.query_of[position], dim);
            atomic_or(&shared.survivors[position][row / 32], 1u << row % 32);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        // The next slab's barriers come before anyone reads or writes this again.
        if (item < task.pair_count)
            collect_survivors(&scan, &shared, &collector, first_row);
    }
    if (item < task.pair_count)
        collector_finish(&scan, &collector);
}
