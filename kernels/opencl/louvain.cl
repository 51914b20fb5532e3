// The steps of Louvain's method (Blondel, Guillaume, Lambiotte and Lefebvre, 2008), which finds
// communities by raising modularity.
//
// Local moving takes the vertices in batches: each chooses the neighbouring community with the
// highest gain, and then they all move. Aggregation sums the arcs between communities into the rows
// of a smaller graph. Weights are whole numbers, so atomics add them with the same result in any
// order. analytics/communities/louvain_cl.c runs the rounds and the levels.

#define GAIN_UNIT 0x1p-16F
#define NO_MOVE 0xffffffff

// On a GPU, a row of more arcs than this is left to a whole work-group.
#define LONG_ROW (GPU_SHAPE ? 24 : UINT_MAX)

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

// Adds to a table that other work-items add to as well.
void add_to_table(global Entry *table, uint size, uint key, uint weight) {
    uint slot = first_slot(key, size);
    for (uint held; (held = atomic_cmpxchg(&table[slot].key, 0, key)) && held != key;)
        slot = next_slot(slot, size);
    atomic_add(&table[slot].sum, weight);
}

// What a vertex gains by being in a community, up to a constant.
float score_of(uint weight, float cost, uint total) {
    return fma(-cost, total, weight);
}

typedef struct {
    float score;
    uint community; // NO_MOVE for staying. That wins a tie, and then the lower community does
} Move;

Move better_move(Move best, Move other) {
    const bool wins_tie = other.community + 1 < best.community + 1;
    return other.score > best.score || (other.score == best.score && wins_tie) ? other : best;
}

// Finds the best move among every `step`th slot of a table, and empties those.
Move best_in_table(global Entry *table, uint size, uint slot, uint step, float cost,
                   global const uint *totals, Move best) {
    for (; slot < size; slot += step) {
        const Entry entry = table[slot];
        if (entry.key == 0)
            continue;
        table[slot].key = table[slot].sum = 0;
        const Move move = {score_of(entry.sum, cost, totals[entry.key - 1]), entry.key - 1};
        best = better_move(best, move);
    }
    return best;
}

ulong gain_of(Move best, Move staying) {
    return convert_ulong_sat((best.score - staying.score) / GAIN_UNIT);
}

// A batch has one vertex from each run of `batches`. `choices` gets that vertex and where it goes.
// `counters` counts the vertices that were looked at, their arcs, and the gain. `long_runs` has a
// count, and then the runs whose choice is left to the next kernel.
kernel void louvain_choose(global const ulong *offsets, global const uint *targets,
                           global const uint *weights, uint vertices, uint batches, uint batch,
                           uint salt, float penalty, global const uint *strengths,
                           global const uint *labels, global const uint *totals,
                           global uchar *active, global Entry *tables, global uint2 *choices,
                           global uint *long_runs, global ulong *counters) {
    ulong visited = 0, arcs = 0, gain = 0;
    FOR_OWN (run, (vertices + batches - 1) / batches) {
        const uint vertex =
            run * batches + (batch + mixed(run ^ salt) / 2) % min(batches, vertices);
        choices[run] = (uint2)(vertex, NO_MOVE);
        if (vertex >= vertices || !active[vertex])
            continue;
        active[vertex] = 0;
        visited++;
        arcs += degree_of(offsets, vertex);
        if (degree_of(offsets, vertex) > LONG_ROW) {
            long_runs[1 + atomic_inc(long_runs)] = run;
            continue;
        }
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
        const Move staying = {score_of(within, cost, totals[own] - strengths[vertex]), NO_MOVE};
        const Move best = best_in_table(table, size, 0, 1, cost, totals, staying);
        choices[run].y = best.community;
        gain += gain_of(best, staying);
    }
    add_to_common_total(counters, visited);
    add_to_common_total(counters + 1, arcs);
    add_to_common_total(counters + 2, gain);
}

#if GPU_SHAPE
#define TEAM 16 // its square is GROUP

Move best_of(local const Move *moves, uint step) {
    Move best = moves[0];
    for (uint i = 1; i < TEAM; i++)
        best = better_move(best, moves[i * step]);
    return best;
}

// Makes the same choices for the long rows, a work-group at a time. A vertex that is to move wakes
// its neighbours here, where the whole group can share that work.
kernel void louvain_choose_long(global const ulong *offsets, global const uint *targets,
                                global const uint *weights, float penalty,
                                global const uint *strengths, global const uint *labels,
                                global const uint *totals, global uchar *active,
                                global Entry *tables, global uint2 *choices,
                                global const uint *long_runs, global ulong *counters) {
    local Move moves[GROUP], team_moves[TEAM];
    local uint within;
    const uint item = get_local_id(0);
    if (item == 0)
        within = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_group_id(0); i < long_runs[0]; i += get_num_groups(0)) {
        const uint run = long_runs[1 + i], vertex = ((global const uint *)choices)[2 * run];
        global Entry *table = tables + table_start(offsets, vertex);
        const uint size = table_size(offsets, vertex), own = labels[vertex];
        const ulong first = offsets[vertex] + item, end = offsets[vertex + 1];
        uint own_weight = 0;
        for (ulong arc = first; arc < end; arc += GROUP) {
            const uint label = labels[targets[arc]], weight = weights ? weights[arc] : 1;
            if (label == own)
                own_weight += weight;
            else
                add_to_table(table, size, label + 1, weight);
        }
        if (own_weight > 0)
            atomic_add(&within, own_weight);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        const float cost = penalty * strengths[vertex];
        const Move staying = {score_of(within, cost, totals[own] - strengths[vertex]), NO_MOVE};
        moves[item] = best_in_table(table, size, item, GROUP, cost, totals, staying);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < TEAM)
            team_moves[item] = best_of(moves + item, TEAM);
        if (item == 0)
            within = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        const Move best = best_of(team_moves, 1);
        for (ulong arc = first; best.community != NO_MOVE && arc < end; arc += GROUP)
            active[targets[arc]] = 1;
        if (item == 0) {
            ((global uint *)choices)[2 * run + 1] = best.community;
            add_to_total(counters + 2, gain_of(best, staying));
        }
    }
}
#endif

kernel void louvain_move(global const ulong *offsets, global const uint *targets, uint runs,
                         global const uint2 *choices, global const uint *strengths,
                         global uint *labels, global uint *totals, global uchar *active,
                         global uint *long_runs) {
    if (get_global_id(0) == 0)
        long_runs[0] = 0;
    if (get_global_id(0) >= runs || choices[get_global_id(0)].y == NO_MOVE)
        return;
    const uint vertex = choices[get_global_id(0)].x, community = choices[get_global_id(0)].y;
    atomic_sub(totals + labels[vertex], strengths[vertex]);
    atomic_add(totals + community, strengths[vertex]);
    labels[vertex] = community;
    if (degree_of(offsets, vertex) > LONG_ROW)
        return;
    for (ulong arc = offsets[vertex], end = offsets[vertex + 1]; arc < end; arc++)
        active[targets[arc]] = 1;
}

// Sums the arcs between groups in hash tables. `table_offsets` has the offsets that size each
// group's table.
kernel void louvain_gather(global const ulong *offsets, global const uint *targets,
                           global const uint *weights, uint vertices, uint span,
                           global const uint *groups, global const ulong *table_offsets,
                           global Entry *tables) {
    FOR_SHARE (share, offsets, vertices, span) {
        const uint own = groups[share.row], size = table_size(table_offsets, own);
        global Entry *table = tables + table_start(table_offsets, own);
        for (ulong arc = share.first; arc < share.last; arc++)
            if (groups[targets[arc]] != own)
                add_to_table(table, size, groups[targets[arc]] + 1, weights ? weights[arc] : 1);
    }
}

// Turns the tables into rows, and sums their weights; or without `targets`, counts their arcs. A
// work-item takes the slots that belong to its share of `table_offsets`.
kernel void louvain_list(global const ulong *table_offsets, global Entry *tables, uint groups,
                         uint span, global ulong *offsets, global uint *left, global uint *targets,
                         global uint *weights, global ulong *cut) {
    ulong sum = 0;
    FOR_SHARE (share, table_offsets, groups, span) {
        const ulong first = share.first + share.first / 2 + share.row;
        const ulong last =
            share.last + share.last / 2 + share.row + (share.last == table_offsets[share.row + 1]);
        uint count = 0;
        for (ulong slot = first; slot < last; slot++)
            count += tables[slot].key != 0;
        ulong place = reserve_arcs(offsets, left, share.row, count, targets);
        for (ulong slot = first; targets && slot < last; slot++) {
            if (tables[slot].key == 0)
                continue;
            targets[place] = tables[slot].key - 1;
            sum += weights[place++] = tables[slot].sum;
            tables[slot].key = tables[slot].sum = 0;
        }
    }
    add_to_common_total(cut, sum);
}
