// Sums the rows of each cluster, for the update step of k-means.
//
// Rows are grouped by label, each group is cut into segments, and a work-item sums a segment in
// order. That needs no float atomics, and gives the same bits in every run. A cluster whose members
// have not changed need not be summed again. A row's label is the id in its key.

// One work-item a row. Marks the clusters that it has left and joined since it was in `summed`.
kernel void note_changes(global const Key *labels, uint count, global uint *summed,
                         global uint *changed) {
    const uint row = get_global_id(0);
    if (row >= count || summed[row] == (uint)labels[row])
        return;
    atomic_or(&changed[summed[row]], 1);
    summed[row] = (uint)labels[row];
    atomic_or(&changed[summed[row]], 1);
}

// Up to eight values from `d` on; what lies past the row's end reads as 0.
float8 load_up_to_eight(global const void *row, uint d, uint dim) {
    if (d + 8 <= dim)
        return load_eight(row, d, QUERIES);
    float rest[8] = {0};
    for (uint i = 0; d + i < dim; i++)
        rest[i] = load_value(row, d + i, QUERIES);
    return vload8(0, rest);
}

// One work-item for eight dimensions of a segment, which is a range of `members`. It writes their
// sums and then what those rounded away. `weight` is a power of two that keeps a sum finite.
kernel void sum_segments(ROWS_PARAMETERS(rows), uint dim, global const uint *members,
                         global const uint2 *segments, uint segment_count, float weight,
                         global float16 *sums) {
    const uint item = get_global_id(0), eights = (dim + 7) / 8, d = item % eights * 8;
    if (item / eights >= segment_count)
        return;
    const Rows rows = ROWS(rows);
    const uint2 segment = segments[item / eights];
    float8 sum = 0, lost = 0;
    for (uint i = segment.x; i < segment.y; i++) {
        const Scale scale = scale_of(rows, members[i]);
        const float8 values =
            load_up_to_eight(row_values(rows, members[i], dim, QUERIES), d, dim) * scale.x;
        add_products(values, (float8)(scale.y * weight), &sum, &lost);
        if (COSINE)
            lost += values * (scale.z * weight);
    }
    sums[item] = (float16)(sum, lost);
}
