// Prepares uploaded rows for the scan's filter: each row's bias, and a centred float32 copy of the
// rows that a product reads. The rows' type is POINTS, even if they are to serve as queries.

// One work-item a row. Unless `scales_at` is 0, the scales were uploaded with the values, from that
// word on, and are first put in their place.
kernel void compute_biases(global const void *values, global Scale *scales, uint scales_at,
                           uint count, global const float *centre, uint dim, float slack,
                           global float *biases) {
    const uint row = get_global_id(0);
    if (row >= count)
        return;
    if (scales_at)
        scales[row] = vload4(row, (global const float *)values + scales_at);
    const Rows rows = {values, scales, 0};
    const Scale scale = scale_of(rows, row);
    float squared_norm = 0;
    for (uint d = 0; d < dim; d++) {
        const float value =
            scaled(load_value(values, (size_t)row * dim + d, POINTS), scale) - centre[d];
        squared_norm += value * value;
    }
    biases[row] = bias_from_norm(squared_norm, slack);
}

// One work-item a value, of `count` rows from `first` on.
kernel void centre_rows(ROWS_PARAMETERS(rows), uint first, uint count, global const float *centre,
                        uint dim, global float *centred) {
    const uint item = get_global_id(0), row = item / dim, d = item % dim;
    if (row >= count)
        return;
    const Rows rows = ROWS(rows);
    centred[item] = scaled_value(rows, first + row, d, dim, POINTS) - centre[d];
}
