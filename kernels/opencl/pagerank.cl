// The end of one PageRank iteration: turns the sums of the sparse product into new ranks, and into
// the share of its rank that each vertex passes along an arc. All of it is in the fixed point of
// analytics/spmv.h, so sums do not depend on their order. `damping` is in units of 2^-64.

// Adds to two totals: the change of the ranks, and the ranks of the vertices without out-arcs.
// `loop_fractions` is null, or has the part of each rank that takes a self-loop. The device has the
// rows from the vertex `first` on, and only `contributions` covers all vertices.
kernel void pagerank_update(global const ulong *out_offsets, global const ulong *loop_fractions,
                            uint first, uint rows, global const ulong *sums, ulong base,
                            ulong damping, global ulong *ranks, global ulong *contributions,
                            global ulong *totals) {
    ulong change = 0, dangling = 0;
    FOR_OWN (row, rows) {
        const ulong looped = loop_fractions ? mul_hi(2 * ranks[row], 2 * loop_fractions[row]) : 0;
        const ulong rank = base + mul_hi(damping, sums[row] + looped);
        const ulong out_degree = out_offsets[row + 1] - out_offsets[row];
        change += max(rank, ranks[row]) - min(rank, ranks[row]);
        dangling += out_degree ? 0 : rank;
        ranks[row] = rank;
        contributions[first + row] = rank / max(out_degree, 1UL);
    }
    add_to_common_total(totals, change);
    add_to_common_total(totals + 1, dangling);
}
