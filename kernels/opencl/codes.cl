// Finds the nearest centroid to each product-quantised row, without decoding the rows.
//
// Centroids come in blocks. For each block, one kernel tabulates the squared distance from every
// codeword to the centroids, within the codeword's subspace. The other adds up one line of that
// table for each subspace of a row. A block is `eights` float8s wide, both in its panel of
// centroids and in a line of its table. clustering/variants/pq_scan.c launches them.

// One work-item for eight centroids and one codeword of one subspace.
kernel void tabulate_codewords(global const float *book, uint words, uint dim, uint subspaces,
                               float factor, global const float8 *panel, uint eights,
                               global float8 *table) {
    const uint item = get_global_id(0), line = item / eights, subspace = line / words;
    if (subspace >= subspaces)
        return;
    global const float *word = book + line % words * dim;
    const uint end = (ulong)(subspace + 1) * dim / subspaces;
    float8 sums = 0;
    for (uint d = subspace * dim / subspaces; d < end; d++) {
        const float8 differences = panel[d * eights + item % eights] - word[d] * factor;
        sums += differences * differences;
    }
    table[item] = sums;
}

// One work-item a row. The block starts at the centroid `first`, and improves on those before it.
kernel void look_up_codes(global const uchar *codes, uint count, uint subspaces, uint words,
                          global const float8 *table, uint eights, uint first, global int *labels,
                          global float *distances) {
    const uint row = get_global_id(0);
    if (row >= count)
        return;
    global const uchar *code = codes + (size_t)row * subspaces;
    int label = first ? labels[row] : 0;
    float least = first ? distances[row] : INFINITY;
    for (uint eight = 0; eight < eights; eight++) {
        float8 sums = 0;
        for (uint subspace = 0; subspace < subspaces; subspace++)
            sums += table[(subspace * words + code[subspace]) * eights + eight];
        if (!any(sums < least))
            continue;
        float lanes[8];
        vstore8(sums, 0, lanes);
        for (uint lane = 0; lane < 8; lane++) {
            if (lanes[lane] < least) {
                least = lanes[lane];
                label = first + eight * 8 + lane;
            }
        }
    }
    labels[row] = label;
    distances[row] = least;
}
