// Cuts each part of a tree's level at its median key (see tree.cl).
//
// A radix selection finds the median, a digit at a time from the highest. A stable partition then
// moves the nodes. Both cut a part into `slices`, each for one work-group, so that even the first
// level fills the device.

// What is known of a part's median: its leading digits, and its rank among the keys that have them.
typedef struct {
    uint digits, rank;
} Median;

typedef struct {
    uint part, first, end;
} Slice;

Slice slice_of_group(uint total, uint parts, uint slices) {
    const uint part = get_group_id(0) / slices, slice = get_group_id(0) % slices;
    const uint start = part_start(part, parts, total);
    const uint count = part_start(part + 1, parts, total) - start;
    return (Slice){part, start + part_start(slice, slices, count),
                   start + part_start(slice + 1, slices, count)};
}

// How many of some keys are below the median, and how many equal it.
uint2 compare_keys(global const uint *keys, uint first, uint end, uint step, uint median) {
    uint2 counts = 0;
    for (uint i = first; i < end; i += step)
        counts += (uint2)(keys[i] < median, keys[i] == median);
    return counts;
}

kernel void start_order(global uint *order, uint total) {
    if (get_global_id(0) < total)
        order[get_global_id(0)] = get_global_id(0);
}

// A work-item a part. The host drew its ends as places in the part, and they become nodes.
kernel void start_splits(LEVEL_PARAMETERS, global Split *splits, global Median *medians) {
    const uint part = get_global_id(0), start = part_start(part, parts, total);
    if (part >= parts)
        return;
    global uint *ends = splits[parts + part].ends;
    ends[0] = order[start + ends[0]];
    ends[1] = order[start + ends[1]];
    medians[part] = (Median){0, part_start(2 * part + 1, 2 * parts, total) - start};
}

// Adds to a part's histogram the digit at `shift` of each key that may still be its median.
kernel void count_digits(global const uint *keys, uint total, uint parts, uint slices, uint shift,
                         global const Median *medians, global uint *histograms) {
    local uint counts[DIGITS];
    const Slice slice = slice_of_group(total, parts, slices);
    const uint leading = medians[slice.part].digits;
    FOR_SHARE (digit, DIGITS) {
        counts[digit] = 0;
    }
    group_sync();
    FOR_SHARE (i, slice.end - slice.first) {
        const uint digits = keys[slice.first + i] >> shift;
        group_add(counts + digits % DIGITS, digits / DIGITS == leading);
    }
    group_sync();
    FOR_SHARE (digit, DIGITS) {
        if (counts[digit] > 0)
            atomic_add(histograms + (size_t)slice.part * DIGITS + digit, counts[digit]);
    }
}

// A group a part, and a work-item for every four digits. Finds the median's next digit, and clears
// the histogram.
kernel void choose_digit(global Median *medians, global uint4 *histograms) {
    local uint sums[GROUP];
    // PoCL 7.1 may repeat a load after the barrier. So the median is copied, and the histogram is
    // cleared last.
    local Median median;
    if (LANE == 0)
        median = medians[get_group_id(0)];
    const uint4 counts = histograms[get_global_id(0)];
    sums[LANE] = counts.x + counts.y + counts.z + counts.w;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint below = 0;
#pragma unroll 4
    for (uint lane = 0; lane < GROUP; lane++)
        below += lane < LANE ? sums[lane] : 0;
    const uint each[] = {counts.x, counts.y, counts.z, counts.w};
#pragma unroll
    for (uint i = 0; i < 4; i++) {
        if (median.rank >= below && median.rank < below + each[i])
            medians[get_group_id(0)] =
                (Median){median.digits * DIGITS + 4 * LANE + i, median.rank - below};
        below += each[i];
    }
    histograms[get_global_id(0)] = 0;
}

kernel void compare_slices(global const uint *keys, uint total, uint parts, uint slices,
                           global const Median *medians, global uint2 *slice_counts) {
    local uint2 counts[GROUP];
    const Slice slice = slice_of_group(total, parts, slices);
    counts[LANE] =
        compare_keys(keys, slice.first + LANE, slice.end, GROUP, medians[slice.part].digits);
    group_sync();
    if (LANE > 0)
        return;
    uint2 sum = 0;
#pragma unroll 4
    for (uint lane = 0; lane < GROUP; lane++)
        sum += counts[lane];
    slice_counts[get_group_id(0)] = sum;
}

// A work-item takes a run of its group's slice. Of the keys that equal the median, the first go
// left, as many as its rank.
kernel void partition_slices(LEVEL_PARAMETERS, global const uint *keys, uint slices,
                             global const Median *medians, global const uint2 *slice_counts,
                             global uint *next_order, global Split *splits) {
    local uint2 in_earlier_slices[GROUP], in_run[GROUP];
    const Slice slice = slice_of_group(total, parts, slices);
    const Median median = medians[slice.part];
    const uint run = (slice.end - slice.first + GROUP - 1) / GROUP;
    const uint first = slice.first + LANE * run, end = min(first + run, slice.end);
    uint2 before = 0;
    FOR_SHARE (i, get_group_id(0) % slices) {
        before += slice_counts[slice.part * slices + i];
    }
    in_earlier_slices[LANE] = before;
    in_run[LANE] = compare_keys(keys, first, end, 1, median.digits);
    group_sync();
    before = 0;
#pragma unroll 4
    for (uint lane = 0; lane < GROUP; lane++)
        before += in_earlier_slices[lane] + (lane < LANE ? in_run[lane] : 0);

    uint left = part_start(slice.part, parts, total) + before.x + min(before.y, median.rank);
    uint right = part_start(2 * slice.part + 1, 2 * parts, total) + first - left;
    for (uint i = first, equal = before.y; i < end; i++) {
        const bool goes_left =
            keys[i] < median.digits || (keys[i] == median.digits && equal++ < median.rank);
        next_order[goes_left ? left++ : right++] = order[i];
    }
    if (LANE == 0 && get_group_id(0) % slices == 0)
        splits[parts + slice.part].threshold = projection_of(median.digits);
}
