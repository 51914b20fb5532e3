// The selection that follows CLBlast's SGEMM. `products` is rows x queries, so that neighbouring
// work-items read neighbouring values. One work-item a pair; slot s takes every slots-th row.
kernel void scan_products(SCAN_PARAMETERS, global const float *products, uint first_row,
                          uint row_count, uint slots) {
    const uint pair = get_global_id(0);
    if (pair >= slots * query_count)
        return;
    const Scan scan = SCAN;
    Collector collector = collector_start(&scan, pair);
    for (uint i = pair / query_count; i < row_count; i += slots) {
        const float score =
            points_biases[first_row + i] - products[i * query_count + collector.query];
        if (scan.scores)
            *score_at(&scan, collector.query, first_row + i) = score;
        collector_consider(&scan, &collector, first_row + i, score);
    }
    collector_finish(&scan, &collector);
}
