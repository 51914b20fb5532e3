// The steps of NN-Descent (Dong, Charikar and Li, 2011), which improves every node's list of
// nearest neighbours by comparing the node's neighbours with each other.
//
// The lists start from joins within small parts of the nodes. A round then samples a pool of
// forward and reverse neighbours for each node, joins the pairs of each pool, and merges the
// proposals that this makes into the lists. indices/proximity/build/descent.h says how this departs
// from the paper.

// A pool's slot keeps the least entry that was put in. An entry is a node mixed with the round's
// salt, with this bit if the link is old, so that a new link wins.
#define OLD 0x80000000u

// Joins all pairs within each of `parts` even parts of a permutation. A part has `tiles_each`
// work-groups, and each of them serves the lists of one tile.
kernel void join_parts(RANGE_PARAMETERS, LISTS_PARAMETERS, global const uint *order, uint parts,
                       uint tiles_each) {
    local Tiles tiles;
    local uint row_nodes[TILE], column_nodes[TILE];
    const Lists lists = LISTS;
    const uint group = first + get_group_id(0), part = group / tiles_each;
    const uint start = part_start(part, parts, node_count), first_row = group % tiles_each * TILE;
    const uint count = part_start(part + 1, parts, node_count) - start;
    const Members rows = members_from(row_nodes, first_row, count, count);
    FOR_SHARE (i, rows.count) {
        row_nodes[i] = order[start + first_row + i];
    }
    for (uint at = 0; at < (rows.count > 0 ? count : 0); at += TILE) {
        const Members columns =
            members_from(at == first_row ? row_nodes : column_nodes, at, count, count);
        FOR_SHARE (i, columns.count) {
            column_nodes[i] = order[start + at + i];
        }
        group_sync();
        join_tile(&lists, rows, columns, true, &tiles);
    }
}

#define POOL_PARAMETERS global uint *pools, uint pool_size, uint salt

// Each edge competes in its node's pool, and reversed in the other's.
kernel void fill_pools(LISTS_PARAMETERS, POOL_PARAMETERS) {
    const uint node = LIST_NODE;
    FOR_LIST(i, node < node_count ? width : 0) {
        const Link link = links[(size_t)node * width + i];
        const uint other = link_node(link), age = link & LINK_NEW ? 0 : OLD;
        const uint slot = hash_place(node + other + salt, pool_size);
        atomic_min(pools + (size_t)node * pool_size + slot, age | (other ^ salt));
        atomic_min(pools + (size_t)other * pool_size + slot, age | (node ^ salt));
    }
}

// Marks the links that were sampled as old.
kernel void age_links(LISTS_PARAMETERS, POOL_PARAMETERS) {
    const uint node = LIST_NODE;
    FOR_LIST(i, node < node_count ? width : 0) {
        global Link *link = links + (size_t)node * width + i;
        const uint other = link_node(*link), slot = hash_place(node + other + salt, pool_size);
        if (*link & LINK_FLAGS) {
            const bool sampled = pools[(size_t)node * pool_size + slot] == (other ^ salt);
            *link &= ~(LINK_FRESH | (sampled ? LINK_NEW : 0));
        }
    }
}

// A group a node. Joins new with new and new with old in its pool, and leaves the pool empty.
kernel void join_pools(RANGE_PARAMETERS, LISTS_PARAMETERS, POOL_PARAMETERS) {
    local Tiles tiles;
    local uint members[MOST_POOL_SIZE], counts[2];
    const Lists lists = LISTS;
    global uint *pool = pools + (size_t)(first + get_group_id(0)) * pool_size;
    FOR_SHARE (i, 2) {
        counts[i] = 0;
    }
    group_sync();
    FOR_SHARE (i, pool_size) {
        if (pool[i] < OLD)
            members[group_add(counts, 1)] = pool[i] ^ salt;
    }
    group_sync();
    const uint new_count = counts[0];
    FOR_SHARE (i, pool_size) {
        if (pool[i] >= OLD && pool[i] != NO_NODE)
            members[new_count + group_add(counts + 1, 1)] = pool[i] ^ salt ^ OLD;
        pool[i] = NO_NODE;
    }
    group_sync();
    const uint count = new_count + counts[1];
    for (uint row = 0; row < count; row += TILE)
        for (uint column = 0; column < (row < new_count ? count : new_count); column += TILE)
            join_tile(&lists, members_from(members + row, row, count, new_count),
                      members_from(members + column, column, count, new_count), false, &tiles);
}

// A work-item a node. Empties its proposals into its list, and counts those that stay.
kernel void merge_proposals(RANGE_PARAMETERS, LISTS_PARAMETERS, global uint *changes) {
    const uint node = first + get_global_id(0);
    if (node >= end)
        return;
    const Lists lists = LISTS;
    global Link *list = list_of(&lists, node);
    global uint *table = proposals + (size_t)node * width;
    uint count = 0; // packed first, so that adjacent work-items measure in step
#pragma unroll 1    // or the kernel spills
    for (uint slot = 0; slot < width; slot++) {
        const uint proposal = table[slot];
        if (proposal != NO_NODE) {
            table[slot] = NO_NODE;
            table[count++] = proposal;
        }
    }
    uint fresh = 0;
    for (uint i = 0; i < count; i++) {
        const uint other = table[i] & proposal_node_mask(&lists);
        table[i] = NO_NODE;
        const Link link = make_link(measure_pair(&lists.nodes, node, other), other);
        const uint place = find_in_list(list, width, link);
        if (place < width) {
            fresh += !(list[width - 1] & LINK_FRESH);
            insert_at(list, width, place, link);
        }
    }
    if (fresh > 0)
        atomic_add(changes, fresh);
}

// Writes the nodes of each list over its proposals.
kernel void list_nodes(LISTS_PARAMETERS) {
    const size_t node = LIST_NODE;
    FOR_LIST(i, node < node_count ? width : 0) {
        proposals[node * width + i] = link_node(links[node * width + i]);
    }
}
