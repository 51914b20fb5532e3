// Groups items by label with a stable counting sort: see group.h.
//
// The items are cut into chunks. The first kernel counts each chunk's labels, the second turns the
// counts into places, and the third writes each item to its place. No atomics are needed, so the
// order is the same in every run. `places` has a row for each chunk and a column for each group.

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
    for (uint chunk = 0; chunk < chunks; chunk++) {
        const uint count = places[chunk * groups + group];
        places[chunk * groups + group] = total;
        total += count;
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
