// Moves rows and edges to their new places on the device: see permute.h.

#define ITEM_LANES 8

#define COPY_AS(type)                                                                              \
    for (uint i = lane; i < bytes / sizeof(type); i += ITEM_LANES)                                 \
    ((global type *)to)[i] = ((global const type *)from)[i]

// ITEM_LANES work-items an item, which they copy in the widest words that its size allows.
kernel void gather_items(global const uchar *from, global const uint *order, uint count, uint bytes,
                         global uchar *to) {
    const size_t item = get_global_id(0) / ITEM_LANES;
    const uint lane = get_global_id(0) % ITEM_LANES;
    if (item >= count)
        return;
    from += (size_t)order[item] * bytes;
    to += item * bytes;
    if (bytes % sizeof(uint4) == 0)
        COPY_AS(uint4);
    else if (bytes % sizeof(uint) == 0)
        COPY_AS(uint);
    else
        COPY_AS(uchar);
}

// ITEM_LANES work-items a node. Copies its first `width` edges, renumbered unless `new_numbers` is
// null.
kernel void copy_edges(global const uint *from, uint from_width, uint count,
                       global const uint *new_numbers, global uint *to, uint width) {
    const size_t node = get_global_id(0) / ITEM_LANES;
    if (node >= count)
        return;
    from += node * from_width;
    to += (new_numbers ? new_numbers[node] : node) * width;
    for (uint i = get_global_id(0) % ITEM_LANES; i < width; i += ITEM_LANES)
        to[i] = new_numbers ? new_numbers[from[i]] : from[i];
}
