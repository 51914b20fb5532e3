// Finds the nearest centroid to each product-quantised row, without decoding the rows.
//
// Centroids come in blocks. For each block, one kernel tabulates the squared distance from every
// codeword to the centroids, within the codeword's subspace. The next adds up one line of that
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

// `lanes` work-items a row, which take turns at the eights, so that on a GPU they read a line of
// the table together. Each lane has its own labels and distances, of `count` rows. The block starts
// at the centroid `first`, and improves on those before it.
kernel void look_up_codes(global const uchar *codes, uint count, uint first_row, uint end_row,
                          uint lanes, uint subspaces, uint words, global const float8 *table,
                          uint eights, uint first, global int *labels, global float *distances) {
    const uint row = first_row + get_global_id(0) / lanes, lane = get_global_id(0) % lanes;
    if (row >= end_row)
        return;
    global const uchar *code = codes + (size_t)row * subspaces;
    const size_t place = (size_t)lane * count + row;
    int label = first ? labels[place] : 0;
    float least = first ? distances[place] : INFINITY;
    for (uint eight = lane; eight < eights; eight += lanes) {
        float8 sums = 0;
        for (uint subspace = 0; subspace < subspaces; subspace++)
            sums += table[(subspace * words + code[subspace]) * eights + eight];
        if (!any(sums < least))
            continue;
        float each[8];
        vstore8(sums, 0, each);
#pragma unroll
        for (uint i = 0; i < 8; i++) {
            if (each[i] < least) {
                least = each[i];
                label = first + eight * 8 + i;
            }
        }
    }
    labels[place] = label;
    distances[place] = least;
}

// One work-item a row. Leaves in the first lane the nearest of all, with ties going to the lower
// label.
kernel void join_lanes(uint count, uint lanes, global int *labels, global float *distances) {
    const uint row = get_global_id(0);
    if (row >= count)
        return;
    int label = labels[row];
    float least = distances[row];
    for (uint lane = 1; lane < lanes; lane++) {
        const size_t place = (size_t)lane * count + row;
        if (distances[place] < least || (distances[place] == least && labels[place] < label)) {
            least = distances[place];
            label = labels[place];
        }
    }
    labels[row] = label;
    distances[row] = least;
}
