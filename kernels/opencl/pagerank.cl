// The end of one PageRank iteration: turns the sums of the sparse product into new ranks, and into
// the share of its rank that each vertex passes along an arc. All of it is in the fixed point of
// analytics/spmv.h, so sums do not depend on their order. `damping` is in units of 2^-64.

// Adds to two totals: the change of the ranks, and the ranks of the vertices without out-arcs.
// `loop_fractions` is null, or has the part of each rank that takes a self-loop.
kernel void pagerank_update(global const ulong *out_offsets, global const ulong *loop_fractions,
                            uint vertices, uint span, global const ulong *sums, ulong base,
                            ulong damping, global ulong *ranks, global ulong *contributions,
                            global ulong *totals) {
    ulong change = 0, dangling = 0;
    FOR_SPAN (vertex, span, vertices) {
        const ulong looped =
            loop_fractions ? mul_hi(2 * ranks[vertex], 2 * loop_fractions[vertex]) : 0;
        const ulong rank = base + mul_hi(damping, sums[vertex] + looped);
        const ulong out_degree = out_offsets[vertex + 1] - out_offsets[vertex];
        change += max(rank, ranks[vertex]) - min(rank, ranks[vertex]);
        dangling += out_degree ? 0 : rank;
        ranks[vertex] = rank;
        contributions[vertex] = rank / max(out_degree, 1UL);
    }
    add_to_total(totals, change);
    add_to_total(totals + 1, dangling);
}
