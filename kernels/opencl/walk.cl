// Beam search, a work-group a query: see indices/graph/graph.h.

#define MOST_ENTRY_TREES 5

typedef struct {
    uint ends[2];
    float threshold;
} Split;

// Descends all trees together, and visits the leaf of each.
void visit_leaves(Beam *beam, global const Split *splits, global const uint *orders, uint trees,
                  uint leaves) {
    uint numbers[MOST_ENTRY_TREES] = {1, 1, 1, 1, 1};
    for (uint parts = 1; parts < leaves; parts *= 2) {
        FOR_SHARE (i, 2 * trees) {
            beam->batch->nodes[i] = splits[i / 2 * leaves + numbers[i / 2]].ends[i % 2];
        }
        group_sync();
        measure(beam, 2 * trees);
        for (uint tree = 0; tree < trees; tree++) {
            const float projection =
                measured_distance(beam, 2 * tree) - measured_distance(beam, 2 * tree + 1);
            numbers[tree] +=
                numbers[tree] + (projection >= splits[tree * leaves + numbers[tree]].threshold);
        }
    }
    const uint total = beam->nodes.count;
    for (uint tree = 0; tree < trees; tree++) {
        const uint leaf = numbers[tree] - leaves, first = part_start(leaf, leaves, total);
        visit(beam, orders + (size_t)tree * total + first,
              part_start(leaf + 1, leaves, total) - first);
    }
}

void advance(Beam *beam, global const uint *edges, uint width, uint max_steps) {
    for (uint step = 0; step < max_steps; step++) {
        uint next = beam->first_unexpanded;
        while (next < beam->width && beam->links[next] != NO_LINK && beam->links[next] & EXPANDED)
            next++;
        const Link link = next < beam->width ? beam->links[next] : NO_LINK;
        group_sync();
        if (link == NO_LINK)
            break;
        if (LANE == 0)
            beam->links[next] = link | EXPANDED;
        beam->first_unexpanded = next + 1;
        visit(beam, edges + (size_t)link_node(link) * width, width);
        group_sync();
    }
}

// How many links have to be ranked: the first k, and those that only rounding may have put later.
uint count_contenders(const Beam *beam, uint k, float slack) {
    const float last = sqrt(link_distance(beam->links[min(k, beam->width) - 1]));
    const float reach = 2 * limit_from_distance(last, 0, slack, beam->nodes.dim);
    uint count = 0;
    while (count < beam->width && beam->links[count] != NO_LINK &&
           !(link_distance(beam->links[count]) > reach))
        count++;
    return count;
}

// Measures them exactly, and writes the k nearest as sorted keys. `ids` may be null.
void rank(Beam *beam, uint count, global const uint *ids, Rows queries, uint query, uint k,
          global Key *best) {
    STATE Key *keys = beam->spare;
    FOR_SHARE (i, count) {
        const uint node = link_node(beam->links[i]);
        keys[i] = make_key(row_distance(beam->nodes.rows, node, queries, query, beam->nodes.dim),
                           ids ? ids[node] : node);
    }
    group_sync();
    FOR_SHARE (i, max(count, k)) {
        uint place = i < count ? 0 : i;
        for (uint other = 0; i < count && other < count; other++)
            place += keys[other] < keys[i];
        if (place < k)
            best[place] = i < count ? keys[i] : NO_KEY;
    }
    beam->evaluations += count;
}

// A group for each query from `first_query` on. If `of_nodes`, the queries are the nodes.
kernel void walk_graph(NODES_PARAMETERS, global const uint *ids, global const uint *edges,
                       uint width, global const uint *nearest, uint nearest_width,
                       global const Split *splits, global const uint *orders, uint trees,
                       uint leaves, global const uint *landmarks, uint landmark_count,
                       ROWS_PARAMETERS(queries), uint first_query, uint of_nodes, uint beam_width,
                       uint entry_points, uint max_steps, uint k, float slack, STATE Link *state,
                       uint state_links, local uint *seen, uint seen_slots, global Key *best,
                       global uint *evaluations) {
    local Batch batch;
    const size_t group = get_group_id(0);
    const uint query = first_query + group;
    const Rows queries = ROWS(queries);
    STATE Link *links = state + (SPILL ? group * state_links : 0);
    Beam beam = {.nodes = NODES,
                 .query = (STATE float *)(links + 2 * beam_width),
                 .links = links,
                 .spare = links + beam_width,
                 .seen = seen,
                 .seen_slots = seen_slots,
                 .batch = &batch};
    const float factor = rough_factor(&beam.nodes, queries, query);
    FOR_SHARE (d, dim) {
        beam.query[d] = queries.values[(size_t)query * dim + d] * factor;
    }
    if (LANE == 0)
        batch.node_count = 0;

    widen(&beam, entry_points);
    visit_spaced(&beam, query, 1, of_nodes);
    visit(&beam, nearest + (of_nodes ? (size_t)query * nearest_width : 0),
          of_nodes * nearest_width);
    visit_leaves(&beam, splits, orders, of_nodes ? 0 : trees, of_nodes ? 1 : leaves);
    visit(&beam, landmarks, max_steps ? landmark_count : 0);
    visit_spaced(&beam, 0, node_count, max_steps ? min(entry_points, node_count) : 0);

    widen(&beam, beam_width);
    advance(&beam, edges, width, max_steps);
    rank(&beam, count_contenders(&beam, k, slack), ids, queries, query, k, best + group * k);
    if (LANE == 0)
        evaluations[group] = beam.evaluations;
}
