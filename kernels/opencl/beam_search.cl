// Beam search of a proximity graph, with one work-group for each query.
//
// The search has four phases. It descends the entry trees to find the query's leaf in each. It
// measures the entry candidates, and keeps the nearest as its entry points. It then widens the
// beam, and keeps measuring the neighbours of the nearest node that it has not yet expanded. At
// last it ranks the best nodes by their exact distances. A wider beam finds more true neighbours,
// and measures more nodes. indices/proximity/graph.h says where the entry candidates come from.

#define MOST_ENTRY_TREES 5

typedef struct {
    uint ends[2];
    float threshold;
} Split;

typedef struct {
    global const uint *edges, *nearest, *orders, *landmarks;
    global const Split *splits;
    uint width, nearest_width, trees, leaves, landmark_count;
} Graph;

// Nodes to visit: a list, or if that is null, nodes evenly spaced over the `span` from `start` on.
typedef struct {
    global const uint *list;
    uint count, start, span;
} NodeSource;

typedef struct {
    uint node; // the node that is the query, or NO_NODE
    uint max_steps;
    uint leaf_numbers[MOST_ENTRY_TREES]; // of the query's leaves
    NodeSource entries;                  // from the upper layer
} Search;

// Finds the query's leaf in every tree. The trees are descended together, a level at a time, so
// that their splits are measured in one batch.
void descend_trees(Beam *beam, const Graph *graph, Search *search) {
    const uint trees = graph->trees, leaves = graph->leaves;
    uint *leaf_numbers = search->leaf_numbers;
    for (uint parts = 1; parts < leaves; parts *= 2) {
        FOR_SHARE (i, 2 * trees) {
            beam->batch->nodes[i] = graph->splits[i / 2 * leaves + leaf_numbers[i / 2]].ends[i % 2];
        }
        group_sync();
        measure(beam, 2 * trees);
        for (uint tree = 0; tree < trees; tree++) {
            const float projection =
                measured_distance(beam, 2 * tree) - measured_distance(beam, 2 * tree + 1);
            leaf_numbers[tree] +=
                leaf_numbers[tree] +
                (projection >= graph->splits[tree * leaves + leaf_numbers[tree]].threshold);
        }
    }
}

// Gives the source of entry candidates for this step. Returns false after the last.
bool entry_source(const Beam *beam, const Graph *graph, const Search *search, uint step,
                  NodeSource *source) {
    const uint total = beam->nodes.count, own = search->node == NO_NODE ? graph->trees : 2;
    if (step == own) {
        *source = (NodeSource){graph->landmarks, graph->landmark_count};
    } else if (step == own + 1) {
        *source = (NodeSource){0, min(beam->width, total), 0, total};
    } else if (step > own) {
        *source = search->entries;
    } else if (search->node == NO_NODE) {
        const uint leaf = search->leaf_numbers[step] - graph->leaves;
        const uint first = part_start(leaf, graph->leaves, total);
        *source = (NodeSource){graph->orders + (size_t)step * total + first,
                               part_start(leaf + 1, graph->leaves, total) - first};
    } else if (step == 0) {
        *source = (NodeSource){0, 1, search->node, 1};
    } else {
        *source = (NodeSource){graph->nearest + (size_t)search->node * graph->nearest_width,
                               graph->nearest_width};
    }
    return step < own + (search->max_steps ? 2 + (search->entries.count > 0) : 0);
}

// The edges of the nearest node that is not yet expanded. Returns false if there is none.
bool edge_source(Beam *beam, const Graph *graph, const Search *search, uint step,
                 NodeSource *source) {
    uint next = beam->first_unexpanded;
    while (next < beam->width && beam->links[next] != NO_LINK && beam->links[next] & EXPANDED)
        next++;
    if (step == search->max_steps || next == beam->width || beam->links[next] == NO_LINK)
        return false;
    beam->expanding = next;
    beam->first_unexpanded = next + 1;
    *source = (NodeSource){graph->edges + (size_t)link_node(beam->links[next]) * graph->width,
                           graph->width};
    return true;
}

// One flat loop serves both phases, because PoCL takes exponentially longer to compile with every
// further place that a barrier is called from.
void visit_sources(Beam *beam, const Graph *graph, const Search *search, bool entering) {
    NodeSource source = {0};
    uint step = 0, first = 0;
    bool more = true;
    do {
        if (first >= source.count) {
            more = entering ? entry_source(beam, graph, search, step, &source)
                            : edge_source(beam, graph, search, step, &source);
            step++;
            first = 0;
        }
        FOR_SHARE (i, more ? min((uint)TILE, source.count - first) : 0) {
            gather(beam, source.list
                             ? source.list[first + i]
                             : source.start + part_start(first + i, source.count, source.span));
        }
        take_batch(beam);
        first += TILE;
    } while (more);
}

// How many links have to be ranked: the first k, and those that only rounding may have put later.
uint count_to_rerank(const Beam *beam, uint k, float slack) {
    const float last = link_distance(beam->links[min(k, beam->width) - 1]);
    const float limit = IP ? link_fold(link_unfold(last) + slack)
                           : 2 * limit_from_distance(sqrt(last), 0, slack, beam->nodes.dim);
    uint count = 0;
    while (count < beam->width && beam->links[count] != NO_LINK &&
           !(link_distance(beam->links[count]) > limit))
        count++;
    return count;
}

// Measures the first `count` links exactly, and writes the k nearest as sorted keys. `ids` may be
// null.
void rerank(Beam *beam, uint count, global const uint *ids, Rows queries, uint query, uint k,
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
kernel void beam_search(NODES_PARAMETERS, global const uint *ids, global const uint *edges,
                        uint width, global const uint *nearest, uint nearest_width,
                        global const Split *splits, global const uint *orders, uint trees,
                        uint leaves, global const uint *landmarks, uint landmark_count,
                        global const uint *entries, uint entry_count, ROWS_PARAMETERS(queries),
                        uint first_query, uint of_nodes, uint beam_width, uint entry_points,
                        uint max_steps, uint k, float slack, STATE Link *state, uint state_links,
                        local uint *seen, uint seen_slots, global Key *best,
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
                 .expanding = NO_PLACE,
                 .seen = seen,
                 .seen_slots = seen_slots,
                 .batch = &batch};
    const float factor = IP                                ? 1
                         : !COSINE                         ? common_factor
                         : scale_of(queries, query).y == 0 ? NAN
                                                           : 1;
    FOR_SHARE (d, dim) {
        beam.query[d] = scaled_value(queries, query, d, dim, QUERIES) * factor;
    }
    if (LANE == 0)
        batch.node_count = 0;

    const Graph graph = {edges,         nearest, orders,
                         landmarks,     splits,  width,
                         nearest_width, trees,   of_nodes ? 1 : leaves,
                         landmark_count};
    Search search = {of_nodes ? query : NO_NODE,
                     max_steps,
                     {1, 1, 1, 1, 1},
                     {entries + group * entry_count, entry_count}};

    descend_trees(&beam, &graph, &search);
#pragma unroll 1
    for (uint phase = 0; phase < 2; phase++) {
        widen(&beam, phase == 0 ? entry_points : beam_width);
        visit_sources(&beam, &graph, &search, phase == 0);
    }
    rerank(&beam, count_to_rerank(&beam, k, slack), ids, queries, query, k, best + group * k);
    if (LANE == 0)
        evaluations[group] = beam.evaluations;
}
