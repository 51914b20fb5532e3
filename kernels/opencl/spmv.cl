// The product of a graph's matrix and a vector, in a fixed point of 62 bits.
//
// One form gives each row to a work-item. The other is merge-based (Merrill and Garland, 2016): it
// cuts the list of all arcs and row ends into even parts, so that uneven rows still make even work,
// at the cost of a launch that adds the carries of rows that were cut. See analytics/spmv.h.

long sum_arcs(global const uint *targets, global const long *factors, ulong first, ulong end,
              global const long *values) {
    long sum = 0;
    if (factors) {
        for (ulong arc = first; arc < end; arc++)
            sum += mul_hi(values[targets[arc]], factors[arc]);
        return 4 * sum;
    }
    for (ulong arc = first; arc < end; arc++)
        sum += values[targets[arc]];
    return sum;
}

kernel void spmv_by_rows(global const ulong *offsets, global const uint *targets,
                         global const long *factors, uint rows, global const long *values,
                         global long *sums) {
    const uint row = get_global_id(0);
    if (row < rows)
        sums[row] = sum_arcs(targets, factors, offsets[row], offsets[row + 1], values);
}

// Finds the row in which each part starts, and in which the last ends.
kernel void spmv_cut_path(global const ulong *offsets, uint rows, ulong parts, uint steps,
                          global uint *start_rows) {
    const ulong part = get_global_id(0);
    if (part > parts)
        return;
    uint low = 0, high = rows;
    while (low < high) {
        const uint middle = rhadd(low, high);
        if (offsets[middle] + middle <= part * steps)
            low = middle;
        else
            high = middle - 1;
    }
    start_rows[part] = low;
}

kernel void spmv_by_parts(global const ulong *offsets, global const uint *targets,
                          global const long *factors, ulong arcs, ulong parts, uint steps,
                          global const uint *start_rows, global const long *values,
                          global long *sums, global long *carries) {
    const ulong part = get_global_id(0);
    if (part >= parts)
        return;
    const uint end_row = start_rows[part + 1];
    ulong arc = part * steps - start_rows[part];
    for (uint row = start_rows[part]; row < end_row; arc = offsets[++row])
        sums[row] = sum_arcs(targets, factors, arc, offsets[row + 1], values);
    carries[part] =
        sum_arcs(targets, factors, arc, min((part + 1) * steps - end_row, arcs), values);
}

// The last part has no carry, and no row for one.
kernel void spmv_add_carries(ulong parts, global const uint *start_rows, global const long *carries,
                             global ulong *sums) {
    const ulong part = get_global_id(0);
    if (part + 1 < parts)
        add_to_total(sums + start_rows[part + 1], carries[part]);
}
