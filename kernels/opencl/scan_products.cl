// Turns the products of CLBlast's SGEMM into the minima that select.cl reads. `products` is rows x
// queries, so that neighbouring work-items read neighbouring values. One work-item takes one query
// and one of the `pitch` blocks of rows.
kernel void scan_products(SCAN_PARAMETERS, global const float *products, uint first_row,
                          uint row_count, uint block_rows, global float *minima, uint pitch) {
    const uint query = get_global_id(0) % query_count, block = get_global_id(0) / query_count;
    if (block >= pitch)
        return;
    const Scan scan = SCAN;
    float least = INFINITY;
    for (uint i = block * block_rows; i < min((block + 1) * block_rows, row_count); i++) {
        const float score =
            fmax(points_biases[first_row + i] - products[i * query_count + query], -FLT_MAX);
        if (scan.scores)
            *score_at(&scan, query, first_row + i) = score;
        least = fmin(least, score);
    }
    minima[query * pitch + block] = least;
}
