// Adds reverse edges to a proximity graph, so that a search can reach the nodes that no list of
// nearest neighbours names. Two kernels collect the edges that lead to each node, and a third
// lets them take up to half of the node's places. A work-item takes one node. See
// indices/proximity/reverse.h.

// Launched for one rank after another, so that the best edges come first. `counts` are those of the
// ranks before. Each free place keeps the least node that reaches it and sends the other on, which
// sorts the edges of one rank however they arrive.
kernel void collect_reverse(global const uint *forward, uint node_count, uint forward_width,
                            uint rank, global const uint *counts, global uint *reverse,
                            uint width) {
    uint node = get_global_id(0);
    if (node >= node_count)
        return;
    const size_t target = forward[(size_t)node * forward_width + rank];
    for (uint place = counts[target]; place < width && node != NO_NODE; place++)
        node = max(node, atomic_min(reverse + target * width + place, node));
}

// Brings the counts up to date with the edges of one more rank.
kernel void count_reverse(uint node_count, global uint *counts, global const uint *reverse,
                          uint width) {
    const size_t node = get_global_id(0);
    if (node >= node_count)
        return;
    uint count = counts[node];
    while (count < width && reverse[node * width + count] != NO_NODE)
        count++;
    counts[node] = count;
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

kernel void merge_reverse(RANGE_PARAMETERS, global const uint *forward, uint forward_width,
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
    uint count = append_new(edges, kept, width, reverse + node * most_reverse, counts[node]);
    count = append_new(edges, count, width, own + kept, forward_width - kept);
    while (count < width)
        edges[count++] = node;
}
