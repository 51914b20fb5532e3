// Projects the nodes of each part of a tree's level on the line between the two ends of its split.
// tree.cl says how the trees grow.

#define ROW_LANES 8

// ROW_LANES work-items take a place of the order. Its key sorts as its projection does.
kernel void project_parts(NODES_PARAMETERS, LEVEL_PARAMETERS, global const Split *splits,
                          global uint *keys) {
    local float2 sums[GROUP];
    const Nodes nodes = NODES;
    const uint place = min(get_global_id(0) / ROW_LANES, (size_t)total - 1), node = order[place];
    const Split split = splits[parts + (((ulong)place + 1) * parts - 1) / total];
    const float factor = score_factor(&nodes, node);
    const float2 end_factors = {score_factor(&nodes, split.ends[0]),
                                score_factor(&nodes, split.ends[1])};
    float2 sum = 0;
    for (uint d = LANE % ROW_LANES * 4; d < dim; d += ROW_LANES * 4) {
        const float4 values = times_factor(stored_four(&nodes, node, d), factor);
        const float4 one = times_factor(stored_four(&nodes, split.ends[0], d), end_factors.x);
        const float4 other = times_factor(stored_four(&nodes, split.ends[1], d), end_factors.y);
        sum =
            (float2)(add_four_squares(values, one, sum.x), add_four_squares(values, other, sum.y));
    }
    sums[LANE] = sum;
    group_sync();
    if (get_global_id(0) != (size_t)place * ROW_LANES)
        return;
    for (uint lane = 1; lane < ROW_LANES; lane++)
        sum += sums[LANE + lane];
    keys[place] = key_of(sum.x - sum.y);
}
