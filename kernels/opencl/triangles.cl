// Counts the triangles on each edge. The first kernel keeps each edge only at its end of the lower
// degree, which leaves every row short. The second puts a vertex's row in a hash table, and looks
// up the rows of that row's targets, which finds each triangle once. The last two pass the counts
// to the vertices or to the original arcs. See analytics/triangles/triangles.c.

// Writes the oriented rows, in any order. If `kept` is null, it only counts their arcs.
kernel void triangles_orient(global const ulong *offsets, global const uint *targets, uint vertices,
                             uint span, global ulong *kept_offsets, global uint *left,
                             global uint *kept) {
    FOR_SHARE (share, offsets, vertices, span) {
        uint count = 0;
        for (ulong arc = share.first; arc < share.last; arc++)
            count += is_lesser(offsets, share.row, targets[arc]);
        ulong place = reserve_arcs(kept_offsets, left, share.row, count, kept);
        for (ulong arc = share.first; kept && arc < share.last; arc++)
            if (is_lesser(offsets, share.row, targets[arc]))
                kept[place++] = targets[arc];
    }
}

// A table holds up to CHUNK targets of a row, and a longer row takes several turns. Most look-ups
// fail, which is quick only in a table that is mostly empty.
#define CHUNK 1024
#define SLOTS 4096
#define SLOTS_PER_KEY 16
#define EMPTY 0xffffffff
#define TEAM (GPU_SHAPE ? 16 : 1) // work-items that read one row together

typedef struct {
    uint keys[SLOTS];
    ushort places[SLOTS]; // of each key in the chunk
    uint counts[CHUNK];
} Table;

// A group of one work-item needs no atomics.
void add_count(local uint *count, uint amount) {
    if (GPU_SHAPE)
        atomic_add(count, amount);
    else
        *count += amount;
}

uint home_slot(uint key, uint mask) {
    return key * 0x9e3779b1U >> 20 & mask;
}

void insert(local Table *table, uint mask, uint key, uint place) {
    uint slot = home_slot(key, mask);
    while (atomic_cmpxchg(table->keys + slot, EMPTY, key) != EMPTY)
        slot = (slot + 1) & mask;
    table->places[slot] = place;
}

// Counts this lane's targets of a row that are in the table, and adds 1 to each of their counts.
uint count_shared(local Table *table, uint mask, global const uint *row, uint degree, uint lane,
                  global uint *row_counts) {
    uint found = 0;
    for (uint i = lane; i < degree; i += TEAM) {
        const uint key = row[i];
        uint slot = home_slot(key, mask), held;
        while ((held = table->keys[slot]) != key && held != EMPTY)
            slot = (slot + 1) & mask;
        if (held != key)
            continue;
        found++;
        add_count(table->counts + table->places[slot], 1);
        if (row_counts)
            atomic_inc(row_counts + i);
    }
    return found;
}

// A work-group takes a vertex. Each triangle adds 1 to the counts of the two arcs that leave its
// lowest corner, and with `all_sides` to that of its third arc too.
kernel void triangles_count(global const ulong *offsets, global const uint *targets, uint first,
                            uint all_sides, global uint *counts) {
    local Table table;
    const uint vertex = first + get_group_id(0), item = get_local_id(0);
    const uint degree = degree_of(offsets, vertex) > 1 ? degree_of(offsets, vertex) : 0;
    global const uint *own = targets + offsets[vertex];
    global uint *own_counts = counts + offsets[vertex];
    for (uint start = 0; start < degree; start += CHUNK) {
        const uint keys = min(degree - start, (uint)CHUNK);
        const uint mask = min(0xffffffff >> clz(SLOTS_PER_KEY * keys - 1), SLOTS - 1U);
        for (uint slot = item; slot <= mask; slot += GROUP)
            table.keys[slot] = EMPTY;
        for (uint i = item; i < keys; i += GROUP)
            table.counts[i] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = item; i < keys; i += GROUP)
            insert(&table, mask, own[start + i], i);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = item / TEAM; i < degree; i += GROUP / TEAM) {
            const ulong row = offsets[own[i]];
            const uint found = count_shared(&table, mask, targets + row, degree_of(offsets, own[i]),
                                            item % TEAM, all_sides ? counts + row : 0);
            if (found > 0 && i - start < keys)
                add_count(table.counts + (i - start), found);
            else if (found > 0)
                atomic_add(own_counts + i, found);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = item; i < keys; i += GROUP)
            if (table.counts[i] > 0)
                atomic_add(own_counts + start + i, table.counts[i]);
    }
}

// Gives each vertex twice its triangles, from counts that leave out the third arcs.
kernel void triangles_of_vertices(global const ulong *offsets, global const uint *targets,
                                  uint vertices, uint span, global const uint *counts,
                                  global ulong *twice) {
    FOR_SHARE (share, offsets, vertices, span) {
        ulong own = 0;
        for (ulong arc = share.first; arc < share.last; arc++) {
            add_to_total(twice + targets[arc], 2UL * counts[arc]);
            own += counts[arc];
        }
        add_to_total(twice + share.row, own);
    }
}

ulong find_arc(global const ulong *offsets, global const uint *targets, uint from, uint to) {
    return offsets[from] + count_below(targets + offsets[from], degree_of(offsets, from), to);
}

// Copies each oriented arc's count to both arcs of its edge in the original graph.
kernel void triangles_of_arcs(global const ulong *kept_offsets, global const uint *kept,
                              uint vertices, uint span, global const uint *counts,
                              global const ulong *offsets, global const uint *targets,
                              global uint *common) {
    FOR_SHARE (share, kept_offsets, vertices, span)
        for (ulong arc = share.first; arc < share.last; arc++)
            common[find_arc(offsets, targets, share.row, kept[arc])] =
                common[find_arc(offsets, targets, kept[arc], share.row)] = counts[arc];
}
