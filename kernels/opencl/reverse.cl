// Adds reverse edges to a proximity graph, so that a search can reach the nodes that no list of
// nearest neighbours names. One kernel collects the edges that lead to each node, and the other
// lets them take up to half of the node's places. A work-item takes one node. See
// indices/proximity/reverse.h.

// Launched for one rank after another, so that the best edges come first.
kernel void collect_reverse(global const uint *forward, uint node_count, uint forward_width,
                            uint rank, global uint *reverse, global uint *counts, uint width) {
    const uint node = get_global_id(0);
    if (node >= node_count)
        return;
    const size_t target = forward[(size_t)node * forward_width + rank];
    const uint place = atomic_inc(counts + target);
    if (place < width)
        reverse[target * width + place] = node;
}

// Appends those of `offered` that are not there yet, while there is room. Returns the new count.
uint append_new(global uint *edges, uint count, uint room, global const uint *offered,
                uint offered_count) {
    for (uint i = 0; i < offered_count && count < room; i++) {
        uint known = 0;
        for (uint j = 0; j < count; j++)
            known |= edges[j] == offered[i];
        edges[count] = offered[i];
        count += !known;
    }
    return count;
}

kernel void merge_reverse(global const uint *forward, uint first, uint end, uint forward_width,
                          global const uint *reverse, global const uint *counts, uint width,
                          global uint *merged) {
    const size_t node = first + get_global_id(0);
    if (node >= end)
        return;
    global const uint *own = forward + node * forward_width;
    global uint *edges = merged + node * width;
    const uint most_reverse = width / 2, kept = width - most_reverse;
    for (uint i = 0; i < kept; i++)
        edges[i] = own[i];
    uint count = append_new(edges, kept, width, reverse + node * most_reverse,
                            min(counts[node], most_reverse));
    count = append_new(edges, count, width, own + kept, forward_width - kept);
    while (count < width)
        edges[count++] = node;
}
