// The steps of Louvain's method (Blondel, Guillaume, Lambiotte and Lefebvre, 2008), which finds
// communities by raising modularity.
//
// Local moving takes the vertices in batches: each chooses the neighbouring community with the
// highest gain, and then they all move. Aggregation sums the arcs between communities into the rows
// of a smaller graph. Weights are whole numbers, so atomics add them with the same result in any
// order. analytics/communities/louvain_cl.c runs the rounds and the levels.

#define GAIN_UNIT 0x1p-16F
#define NO_MOVE 0xffffffff

// Each row has a hash table of sums by community, half as long again as the row. A key is the
// community plus 1. Whoever reads a table out leaves it empty.
typedef struct {
    uint key, sum;
} Entry;

ulong table_start(global const ulong *offsets, uint row) {
    return offsets[row] + offsets[row] / 2 + row;
}

uint table_size(global const ulong *offsets, uint row) {
    return table_start(offsets, row + 1) - table_start(offsets, row);
}

uint first_slot(uint key, uint size) {
    return mul_hi(key * 0x9e3779b1U, size);
}

uint next_slot(uint slot, uint size) {
    return slot + 1 < size ? slot + 1 : 0;
}

uint mixed(uint bits) {
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return bits ^ bits >> 16;
}

// A batch has one vertex from each run of `batches`. `choices` gets that vertex and where it goes.
// `counters` counts the vertices that were looked at, their arcs, and the gain.
kernel void louvain_choose(global const ulong *offsets, global const uint *targets,
                           global const uint *weights, uint vertices, uint span, uint batches,
                           uint batch, uint salt, float penalty, global const uint *strengths,
                           global const uint *labels, global const uint *totals,
                           global uchar *active, global Entry *tables, global uint2 *choices,
                           global ulong *counters) {
    ulong visited = 0, arcs = 0, gain = 0;
    FOR_SPAN (run, span, (vertices + batches - 1) / batches) {
        const uint vertex =
            run * batches + (batch + mixed(run ^ salt) / 2) % min(batches, vertices);
        choices[run].y = NO_MOVE;
        if (vertex >= vertices || !active[vertex])
            continue;
        active[vertex] = 0;
        global Entry *table = tables + table_start(offsets, vertex);
        const uint size = table_size(offsets, vertex), own = labels[vertex];
        uint within = 0;
        for (ulong arc = offsets[vertex]; arc < offsets[vertex + 1]; arc++) {
            const uint key = labels[targets[arc]] + 1, weight = weights ? weights[arc] : 1;
            if (key == own + 1) {
                within += weight;
                continue;
            }
            uint slot = first_slot(key, size);
            while (table[slot].key != key && table[slot].key != 0)
                slot = next_slot(slot, size);
            table[slot].key = key;
            table[slot].sum += weight;
        }
        const float cost = penalty * strengths[vertex];
        const float staying = within - cost * (totals[own] - strengths[vertex]);
        float best = staying;
        uint chosen = NO_MOVE;
        for (uint slot = 0; slot < size; slot++) {
            const Entry entry = table[slot];
            if (entry.key == 0)
                continue;
            table[slot].key = table[slot].sum = 0;
            const uint community = entry.key - 1;
            const float score = entry.sum - cost * totals[community];
            if (score > best || (score == best && chosen != NO_MOVE && community < chosen)) {
                best = score;
                chosen = community;
            }
        }
        choices[run] = (uint2)(vertex, chosen);
        visited++;
        arcs += degree_of(offsets, vertex);
        gain += convert_ulong_sat((best - staying) / GAIN_UNIT);
    }
    add_to_total(counters, visited);
    add_to_total(counters + 1, arcs);
    add_to_total(counters + 2, gain);
}

kernel void louvain_move(global const ulong *offsets, global const uint *targets, uint runs,
                         global const uint2 *choices, global const uint *strengths,
                         global uint *labels, global uint *totals, global uchar *active) {
    if (get_global_id(0) >= runs || choices[get_global_id(0)].y == NO_MOVE)
        return;
    const uint vertex = choices[get_global_id(0)].x, community = choices[get_global_id(0)].y;
    atomic_sub(totals + labels[vertex], strengths[vertex]);
    atomic_add(totals + community, strengths[vertex]);
    labels[vertex] = community;
    for (ulong arc = offsets[vertex]; arc < offsets[vertex + 1]; arc++)
        active[targets[arc]] = 1;
}

// Sums the arcs between groups in hash tables. `table_offsets` has the offsets that size each
// group's table.
kernel void louvain_gather(global const ulong *offsets, global const uint *targets,
                           global const uint *weights, uint vertices, uint span,
                           global const uint *groups, global const ulong *table_offsets,
                           global Entry *tables) {
    for (Share share = share_of(offsets, vertices, span);
         share_next(&share, offsets, 0, offsets);) {
        const uint own = groups[share.slot], size = table_size(table_offsets, own);
        global Entry *table = tables + table_start(table_offsets, own);
        for (ulong arc = share.first; arc < share.last; arc++) {
            const uint key = groups[targets[arc]] + 1;
            if (key == own + 1)
                continue;
            uint slot = first_slot(key, size);
            for (uint held; (held = atomic_cmpxchg(&table[slot].key, 0, key)) && held != key;)
                slot = next_slot(slot, size);
            atomic_add(&table[slot].sum, weights ? weights[arc] : 1);
        }
    }
}

// Turns the tables into rows, and sums their weights; or without `targets`, gives their lengths.
kernel void louvain_list(global const ulong *table_offsets, global Entry *tables, uint groups,
                         global ulong *offsets, global uint *targets, global uint *weights,
                         global ulong *cut) {
    const uint group = get_global_id(0);
    if (group >= groups)
        return;
    global Entry *table = tables + table_start(table_offsets, group);
    ulong place = targets ? offsets[group] : 0, sum = 0;
    for (uint slot = 0, size = table_size(table_offsets, group); slot < size; slot++) {
        if (table[slot].key == 0)
            continue;
        if (targets) {
            targets[place] = table[slot].key - 1;
            sum += weights[place] = table[slot].sum;
            table[slot].key = table[slot].sum = 0;
        }
        place++;
    }
    if (targets)
        add_to_total(cut, sum);
    else
        offsets[group] = place;
}
