// Groups items by label with a stable counting sort: see group.h.
//
// The items are cut into chunks. The first kernel counts each chunk's labels, the second turns the
// counts into places, and the third writes each item to its place, so the order is the same in
// every run. `places` has a row for each chunk and a column for each group. In the CPU shape a
// work-item takes a chunk, and in the GPU shape a work-group of TOGETHER does.

// Counts that are read before any is replaced, so that their reads overlap.
#define READ_AHEAD 16

// One work-item a chunk.
kernel void count_labels(global const ulong *keys, uint count, uint chunk_items, uint groups,
                         global uint *places) {
    const uint chunk = get_global_id(0), first = chunk * chunk_items;
    if (first >= count)
        return;
    places += chunk * groups;
    for (uint group = 0; group < groups; group++)
        places[group] = 0;
    for (uint item = first; item < min(first + chunk_items, count); item++)
        places[(uint)keys[item]]++;
}

// One work-item a group. Turns each chunk's count into its first place within the group.
kernel void total_labels(global uint *places, uint chunks, uint groups, global uint *sizes) {
    const uint group = get_global_id(0);
    if (group >= groups)
        return;
    uint total = 0;
    for (uint chunk = 0; chunk < chunks; chunk += READ_AHEAD) {
        uint counts[READ_AHEAD];
#pragma unroll
        for (uint i = 0; i < READ_AHEAD; i++)
            counts[i] = chunk + i < chunks ? places[(chunk + i) * groups + group] : 0;
#pragma unroll
        for (uint i = 0; i < READ_AHEAD; i++) {
            if (chunk + i < chunks)
                places[(chunk + i) * groups + group] = total;
            total += counts[i];
        }
    }
    sizes[group] = total;
}

// One work-item a chunk.
kernel void group_items(global const ulong *keys, uint count, uint chunk_items, uint groups,
                        global uint *places, global const uint *starts, global uint *members) {
    const uint chunk = get_global_id(0), first = chunk * chunk_items;
    if (first >= count)
        return;
    places += chunk * groups;
    for (uint item = first; item < min(first + chunk_items, count); item++) {
        const uint group = (uint)keys[item];
        members[starts[group] + places[group]++] = item;
    }
}

// One work-group a chunk.
kernel void count_labels_together(global const ulong *keys, uint count, uint chunk_items,
                                  uint groups, global uint *places) {
    const uint lane = get_local_id(0), first = get_group_id(0) * chunk_items;
    places += get_group_id(0) * groups;
    for (uint group = lane; group < groups; group += TOGETHER)
        places[group] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (uint i = lane; i < min(chunk_items, count - first); i += TOGETHER)
        atomic_inc(&places[(uint)keys[first + i]]);
}

// One work-group a chunk, which it places TOGETHER items at a time. An item follows the earlier
// ones that have its label, and the last of those moves the label's place on.
kernel void group_items_together(global const ulong *keys, uint count, uint chunk_items,
                                 uint groups, global uint *places, global const uint *starts,
                                 global uint *members) {
    local uint labels[TOGETHER];
    const uint lane = get_local_id(0), first = get_group_id(0) * chunk_items;
    const uint length = min(chunk_items, count - first);
    places += get_group_id(0) * groups;
    uint done = 0;
    do {
        const bool real = done + lane < length;
        const uint item = first + done + lane, group = real ? (uint)keys[item] : UINT_MAX;
        labels[lane] = group;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        uint place = real ? places[group] : 0, last = 0;
#pragma unroll 16
        for (uint other = 0; other < TOGETHER; other++) {
            place += labels[other] == group && other < lane;
            last = labels[other] == group ? other : last;
        }
        if (real)
            members[starts[group] + place] = item;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (real && last == lane)
            places[group] = place + 1;
    } while ((done += TOGETHER) < length);
}
