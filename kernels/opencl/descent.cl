// The steps of NN-Descent (Dong, Charikar and Li, 2011), which improves every node's list of
// nearest neighbours by comparing the node's neighbours with each other.
//
// The lists start from joins within small parts of the nodes. A round then samples a pool of
// forward and reverse neighbours for each node, joins the pairs of each pool, and merges the
// proposals that this makes into the lists. Proposals wait in hash tables, so no list needs a lock,
// and a few are lost. indices/proximity/build/descent.h says how this departs from the paper.

// A pool's slot keeps the least entry that was put in. An entry is a node mixed with the round's
// salt, with this bit if the link is old, so that a new link wins.
#define OLD 0x80000000u

// Joins all pairs within each of `parts` even parts of a permutation. A part has `tiles_each`
// work-groups, and the launch starts at the group `first`.
kernel void join_parts(LISTS_PARAMETERS, global const uint *order, uint parts, uint first,
                       uint tiles_each) {
    local Tiles tiles;
    const Lists lists = LISTS;
    const uint group = first + get_group_id(0), part = group / tiles_each;
    const uint start = part_start(part, parts, node_count);
    const uint count = part_start(part + 1, parts, node_count) - start;
    join(&lists, order + start, count, count, group % tiles_each * TILE, true, &tiles);
}

#define POOL_PARAMETERS global uint *pools, uint pool_size, global uint2 *pool_counts

// A work-item a node. Each of its edges competes in its own pool, and reversed in the other's.
kernel void fill_pools(LISTS_PARAMETERS, POOL_PARAMETERS, uint salt) {
    const uint node = get_global_id(0);
    for (uint i = 0; node < node_count && i < width; i++) {
        const Link link = links[(size_t)node * width + i];
        const uint other = link_node(link), age = link & LINK_NEW ? 0 : OLD;
        const uint slot = hash_place(node + other + salt, pool_size);
        atomic_min(pools + (size_t)node * pool_size + slot, age | (other ^ salt));
        atomic_min(pools + (size_t)other * pool_size + slot, age | (node ^ salt));
    }
}

// A work-item a node. Marks the links that were sampled as old, and turns the pool into a list of
// nodes, the new ones first.
kernel void compact_pools(LISTS_PARAMETERS, POOL_PARAMETERS, uint salt) {
    const uint node = get_global_id(0);
    if (node >= node_count)
        return;
    global Link *list = links + (size_t)node * width;
    global uint *pool = pools + (size_t)node * pool_size;
    for (uint i = 0; i < width; i++) {
        const uint other = link_node(list[i]);
        const bool sampled = pool[hash_place(node + other + salt, pool_size)] == (other ^ salt);
        list[i] &= ~(LINK_FRESH | (sampled ? LINK_NEW : 0));
    }
    uint count = 0, new_count = 0;
    for (uint i = 0; i < pool_size; i++) {
        const uint entry = pool[i];
        pool[count] = entry;
        count += entry != NO_NODE;
    }
    for (uint i = 0; i < count; i++) {
        const uint entry = pool[i];
        pool[i] = pool[new_count];
        pool[new_count] = (entry & ~OLD) ^ salt;
        new_count += entry < OLD;
    }
    pool_counts[node] = (uint2)(count, new_count);
}

// A group a node, from `first` on.
kernel void join_pools(LISTS_PARAMETERS, POOL_PARAMETERS, uint first) {
    local Tiles tiles;
    const Lists lists = LISTS;
    const uint node = first + get_group_id(0);
    const uint2 counts = pool_counts[node];
    for (uint first_row = 0; first_row < counts.x; first_row += TILE)
        join(&lists, pools + (size_t)node * pool_size, counts.x, counts.y, first_row, false,
             &tiles);
}

// A work-item a node. Empties its proposals into its list, and counts those that stay.
kernel void merge_proposals(LISTS_PARAMETERS, uint first, uint end, global uint *changes) {
    const uint node = first + get_global_id(0);
    if (node >= end)
        return;
    const size_t start = (size_t)node * width;
    global Link *list = links + start;
    for (size_t slot = start; slot < start + width; slot++) {
        if (proposed[slot] == NO_NODE)
            continue;
        const Link link = make_link(proposed_distances[slot], proposed[slot]);
        const uint place = find_in_list(list, width, link);
        if (place < width)
            insert_at(list, width, place, link);
        proposed[slot] = NO_NODE;
    }
    uint fresh = 0;
    for (uint i = 0; i < width; i++)
        fresh += (list[i] & LINK_FRESH) != 0;
    if (fresh > 0)
        atomic_add(changes, fresh);
}

// A work-item a node. Writes the nodes of its list over its proposals.
kernel void list_nodes(LISTS_PARAMETERS) {
    const size_t node = get_global_id(0);
    for (uint i = 0; node < node_count && i < width; i++)
        proposed[node * width + i] = link_node(links[node * width + i]);
}
