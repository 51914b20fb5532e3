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

// In the GPU shape a work-group takes a part. It loads the arcs' products to local memory,
// neighbouring items taking neighbouring arcs, and finds their prefix sums. A row's sum is then the
// difference of two.
#define ITEM_ARCS 7 // odd, so that neighbouring items' runs start in different banks
#define TEAM 16     // its square is GROUP

// Each level has the sums that come before an entry, within one entry of the next level.
typedef struct {
    long arcs[GROUP * ITEM_ARCS], items[GROUP], teams[TEAM];
} PrefixSums;

long scan_run(local long *values, uint count) {
    long sum = 0;
    for (uint i = 0; i < count; i++) {
        const long value = values[i];
        values[i] = sum;
        sum += value;
    }
    return sum;
}

long sum_before(local const PrefixSums *sums, uint arc) {
    return sums->arcs[arc] + sums->items[arc / ITEM_ARCS] + sums->teams[arc / ITEM_ARCS / TEAM];
}

// On a GPU a part has fewer steps than the group has places, so that the last place has the total.
kernel void spmv_by_parts(global const ulong *offsets, global const uint *targets,
                          global const long *factors, ulong arcs, ulong parts, uint steps,
                          global const uint *start_rows, global const long *values,
                          global long *sums, global long *carries) {
#if GPU_SHAPE
    local PrefixSums prefix;
    const ulong part = get_group_id(0);
    const uint item = get_local_id(0), first_row = start_rows[part], end_row = start_rows[part + 1];
    const ulong first = part * steps - first_row;
    const uint count = min((part + 1) * steps - end_row, arcs) - first;
    long products[ITEM_ARCS];
#pragma unroll
    for (uint i = 0; i < ITEM_ARCS; i++)
        products[i] = i * GROUP + item < count ? values[targets[first + i * GROUP + item]] : 0;
#pragma unroll
    for (uint i = 0; i < ITEM_ARCS; i++) {
        const uint arc = i * GROUP + item;
        prefix.arcs[arc] =
            factors && arc < count ? 4 * mul_hi(products[i], factors[first + arc]) : products[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    prefix.items[item] = scan_run(prefix.arcs + item * ITEM_ARCS, ITEM_ARCS);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < TEAM)
        prefix.teams[item] = scan_run(prefix.items + item * TEAM, TEAM);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0)
        scan_run(prefix.teams, TEAM);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint row = first_row + item; row <= end_row; row += GROUP) {
        const long before = sum_before(&prefix, max(offsets[row], first) - first);
        if (row < end_row)
            sums[row] = sum_before(&prefix, offsets[row + 1] - first) - before;
        else
            carries[part] = sum_before(&prefix, count) - before;
    }
#else
    const ulong part = get_global_id(0);
    if (part >= parts)
        return;
    const uint end_row = start_rows[part + 1];
    ulong arc = part * steps - start_rows[part];
    for (uint row = start_rows[part]; row < end_row; arc = offsets[++row])
        sums[row] = sum_arcs(targets, factors, arc, offsets[row + 1], values);
    carries[part] =
        sum_arcs(targets, factors, arc, min((part + 1) * steps - end_row, arcs), values);
#endif
}

// The last part has no carry, and no row for one.
kernel void spmv_add_carries(ulong parts, global const uint *start_rows, global const long *carries,
                             global ulong *sums) {
    const ulong part = get_global_id(0);
    if (part + 1 < parts)
        add_to_total(sums + start_rows[part + 1], carries[part]);
}
