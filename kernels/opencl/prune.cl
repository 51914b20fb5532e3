// CAGRA's pruning of detourable edges (Ootomo and others, 2023).
//
// An edge X → Y has a detour X → Z → Y if both of those edges rank before it in their lists. A
// work-group puts one node's list into a hash table, counts the detours of each edge, and keeps the
// edges with the fewest. Only ranks are compared, so no vector is read.

// The slot that holds the node's rank in `list`, or else an empty one. Rank 0 has no detour, so 0
// stands for empty.
uint find_rank(local const uint *list, local const ushort *ranks, uint slots, uint node) {
    uint slot = node * 0x9e3779b1u >> 16 & (slots - 1);
    while ((ranks[slot] != 0) & (list[ranks[slot]] != node))
        slot = (slot + 1) & (slots - 1);
    return slot;
}

// A group a node. `slots` is a power of two above the width.
kernel void prune_detours(RANGE_PARAMETERS, global const uint *lists, uint width, local uint *list,
                          local uint *detours, local ushort *ranks, uint slots, global uint *pruned,
                          uint degree) {
    const size_t node = first + get_group_id(0);
    FOR_SHARE (slot, slots) {
        ranks[slot] = 0;
    }
    FOR_SHARE (rank, width) {
        list[rank] = lists[node * width + rank];
        detours[rank] = rank; // below the count, to break ties
    }
    group_sync();
    for (uint rank = 1; LANE == 0 && rank < width; rank++)
        ranks[find_rank(list, ranks, slots, list[rank])] = rank;
    group_sync();
    for (uint via = 0; via + 1 < width; via++) {
        global const uint *onward = lists + (size_t)list[via] * width;
        FOR_SHARE (second, width - 1) {
            const uint rank = ranks[find_rank(list, ranks, slots, onward[second])];
            group_add(detours + (rank ? rank : second), rank > max(via, second) ? width : 0);
        }
    }
    group_sync();
    FOR_SHARE (rank, width) {
        uint place = 0;
        for (uint other = 0; other < width; other++)
            place += detours[other] < detours[rank];
        if (place < degree)
            pruned[node * degree + place] = list[rank];
    }
}
