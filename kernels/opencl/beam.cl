// The beam of a search: the nearest nodes that one query has met so far, as a sorted list.
//
// Nodes enter a batch at a time. The work-group gathers those that it has not seen, measures them,
// and merges the near ones into the beam. Every work-item calls these functions together, and holds
// the same Beam.

// The address space of the query and the beam. SPILL is set if they do not fit local memory.
#if SPILL
#define STATE global
#else
#define STATE local
#endif

// The work-items that share one distance.
#define TEAM (GROUP > TILE ? GROUP / TILE : 1)
#define EXPANDED 1UL
#define NO_PLACE UINT_MAX

typedef struct {
    Link links[TILE]; // of the measured nodes that enter the beam
    uint places[TILE];
    uint nodes[TILE]; // to be measured
    float sums[TILE * TEAM];
    uint node_count, link_count;
} Batch;

typedef struct {
    Nodes nodes;
    STATE float *query;        // scaled
    STATE Link *links, *spare; // sorted, and filled up with NO_LINK
    uint width, first_unexpanded;
    uint expanding; // the place of a link to mark as expanded, once all have read it

    // A cache of the nodes that were measured. Forgetting one costs a distance, as the beam takes
    // no node twice.
    local uint *seen;
    uint seen_slots;

    local Batch *batch;
    uint evaluations;
} Beam;

DEFINE_FIND_PLACE(find_in_beam, STATE)

// Marks the node as seen, and says whether it was not.
bool mark_seen(const Beam *beam, uint node) {
    local uint *slot = beam->seen + (node & (beam->seen_slots - 1));
    if (GROUP > 1)
        return atomic_xchg(slot, node) != node;
    const bool unseen = *slot != node;
    *slot = node;
    return unseen;
}

// One team member's part of a node's distance. The members take turns at eight dimensions, so
// together they read whole cache lines.
float partial_distance(const Beam *beam, uint node, uint member) {
    const uint dim = beam->nodes.dim;
    global const void *values = row_values(beam->nodes.rows, node, dim, POINTS);
    const float factor = score_factor(&beam->nodes, node);
    float8 sums = 0;
    for (size_t d = 8 * member; d + 8 <= dim; d += 8 * TEAM) {
        const float8 value = load_eight(values, d, POINTS),
                     negated = -EIGHT_OF(float8, beam->query + d);
        const float8 step = fma(value, (float8)factor, negated);
        sums = IP ? fma(value, negated, sums) : fma(step, step, sums);
    }
    const float4 halves = sums.lo + sums.hi;
    float sum = (halves.x + halves.z) + (halves.y + halves.w);
    for (uint d = dim / 8 * 8 + member; d < dim; d += TEAM) {
        const float value = load_value(values, d, POINTS);
        const float step = fma(value, factor, -beam->query[d]);
        sum = IP ? fma(value, -beam->query[d], sum) : fma(step, step, sum);
    }
    return sum;
}

// Measures the first `count` nodes of the batch.
void measure(Beam *beam, uint count) {
    FOR_SHARE (i, count * TEAM) {
        beam->batch->sums[i] = partial_distance(beam, beam->batch->nodes[i / TEAM], i % TEAM);
    }
    beam->evaluations += count;
    group_sync();
}

float measured_distance(const Beam *beam, uint place) {
    float sum = 0;
    for (uint member = 0; member < TEAM; member++)
        sum += beam->batch->sums[place * TEAM + member];
    return IP ? link_fold(sum) : sum;
}

// Merges the batch into the beam in parallel: each link works out its own new place, and goes there
// in the spare list.
void merge_links(Beam *beam, uint count) {
    local const Batch *batch = beam->batch;
    FOR_SHARE (i, count) {
        uint place = batch->places[i];
        for (uint other = 0; other < count; other++)
            place += batch->links[other] < batch->links[i];
        if (place < beam->width)
            beam->spare[place] = batch->links[i];
    }
    FOR_SHARE (i, beam->width) {
        uint place = i;
        for (uint other = 0; other < count; other++)
            place += batch->places[other] <= i;
        if (place < beam->width)
            beam->spare[place] = beam->links[i];
    }
    STATE Link *merged = beam->spare;
    beam->spare = beam->links;
    beam->links = merged;
}

// The same for a group of one work-item, for which an insertion sort is faster.
void insert_links(Beam *beam, uint count) {
    for (uint i = 0; i < count; i++) {
        const Link link = beam->batch->links[i];
        const uint place = find_in_beam(beam->links, beam->width, link);
        if (place == beam->width)
            continue;
        for (size_t at = beam->width - 1; at > place; at--)
            beam->links[at] = beam->links[at - 1];
        beam->links[place] = link;
        beam->first_unexpanded = min(beam->first_unexpanded, place);
    }
}

// Adds the node to the batch, unless it was seen. No node may come twice into one batch, unless the
// beam has had it.
void gather(const Beam *beam, uint node) {
    const bool unseen = mark_seen(beam, node);
    if (GROUP == 1 || unseen) // alone, it may write a place that it does not keep
        beam->batch->nodes[group_add(&beam->batch->node_count, unseen)] = node;
}

// Measures the nodes that the batch has gathered, and takes in those that belong in the beam.
void take_batch(Beam *beam) {
    local Batch *batch = beam->batch;
    group_sync();
    const uint count = batch->node_count;
    if (LANE == 0) {
        batch->link_count = 0;
        if (beam->expanding != NO_PLACE)
            beam->links[beam->expanding] |= EXPANDED;
    }
    beam->expanding = NO_PLACE;
    measure(beam, count);
    if (LANE == 0)
        batch->node_count = 0;
    FOR_SHARE (i, count) {
        const Link link = make_link(measured_distance(beam, i), batch->nodes[i]);
        if (GROUP == 1) {
            batch->links[batch->link_count] = link;
            batch->link_count += link < beam->links[beam->width - 1];
            continue;
        }
        const uint place = find_in_beam(beam->links, beam->width, link);
        if (place < beam->width) {
            const uint entered = group_add(&batch->link_count, 1);
            batch->links[entered] = link;
            batch->places[entered] = place;
        }
    }
    group_sync();
    const uint entering = batch->link_count;
    if (GROUP == 1)
        insert_links(beam, entering);
    else if (entering > 0)
        merge_links(beam, entering);
    for (uint i = 0; GROUP > 1 && i < entering; i++)
        beam->first_unexpanded = min(beam->first_unexpanded, batch->places[i]);
    group_sync();
}

// Once widen() is inlined for a group of one, PoCL 7.1 miscompiles the loop over a search's phases.
// On a GPU a call would grow the stack.
#if GROUP == 1
#define OUT_OF_LINE __attribute__((noinline))
#else
#define OUT_OF_LINE
#endif

// Widens the beam, and forgets all nodes but those in it.
OUT_OF_LINE void widen(Beam *beam, uint width) {
    for (uint i = beam->width + LANE; i < width; i += GROUP)
        beam->links[i] = NO_LINK;
    FOR_SHARE (slot, beam->seen_slots) {
        beam->seen[slot] = NO_NODE;
    }
    group_sync();
    FOR_SHARE (i, beam->width) {
        if (beam->links[i] != NO_LINK)
            mark_seen(beam, link_node(beam->links[i]));
    }
    group_sync();
    beam->width = width;
    beam->first_unexpanded = 0;
}
