// PageRank, in the fixed point of analytics/product.h. `damping` counts 2^-64.

// Adds to the totals of the change, and of the ranks with no way out. `stays` is null,
// or has the part of each rank that takes a self-loop.
kernel void pagerank_update(global const ulong *ways_out, global const ulong *stays, uint vertices,
                            uint span, global const ulong *sums, ulong base, ulong damping,
                            global ulong *ranks, global ulong *shares, global ulong *totals) {
    ulong change = 0, dangling = 0;
    FOR_SPAN (vertex, span, vertices) {
        const ulong looped = stays ? mul_hi(2 * ranks[vertex], 2 * stays[vertex]) : 0;
        const ulong rank = base + mul_hi(damping, sums[vertex] + looped);
        const ulong ways = ways_out[vertex + 1] - ways_out[vertex];
        change += max(rank, ranks[vertex]) - min(rank, ranks[vertex]);
        dangling += ways ? 0 : rank;
        ranks[vertex] = rank;
        shares[vertex] = rank / max(ways, 1UL);
    }
    tally(totals, change);
    tally(totals + 1, dangling);
}
