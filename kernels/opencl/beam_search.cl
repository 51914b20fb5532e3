// Beam search of a proximity graph, with a work-group, or a few, for each query.
//
// The search has four phases. It descends the entry trees to find the query's leaf in each. It
// measures the entry candidates, and keeps the nearest as its entry points. It then widens the
// beam, and keeps measuring the neighbours of the nearest node that it has not yet expanded. At
// last it ranks the best nodes by their exact distances. A wider beam finds more true neighbours,
// and measures more nodes. indices/proximity/graph.h says where the entry candidates come from.
//
// A batch too small to fill a GPU gives each query several groups. Each has a whole beam, and
// expands its nearest links, but of the farther ones an ever smaller part. So each takes fewer
// steps, and none has to wait for another. The host joins their answers.

#define MOST_ENTRY_TREES 5

typedef struct {
    global const uint *nearest, *orders, *landmarks;
    global const Split *splits;
    uint nearest_width, trees, leaves, landmark_count;
} Graph;

typedef struct {
    uint node; // the node that is the query, or NO_NODE
    uint max_steps;
    local uint *leaf_numbers; // of the query's leaves
    NodeSource entries;       // from the upper layer
} Search;

// Finds the query's leaf in every tree. The trees are descended together, a level at a time, so
// that their splits are measured in one tile.
void descend_trees(Beam *beam, const Graph *graph, const Search *search) {
    local uint *numbers = search->leaf_numbers;
    FOR_SHARE (tree, graph->trees) {
        numbers[tree] = 1;
    }
    for (uint parts = 1; parts < graph->leaves; parts *= 2) {
        FOR_SHARE (tree, graph->trees) {
            global const Split *split = graph->splits + tree * graph->leaves + numbers[tree];
            beam->tile->nodes[2 * tree] = split->ends[0];
            beam->tile->nodes[2 * tree + 1] = split->ends[1];
        }
        group_sync();
        measure(beam, 2 * graph->trees);
        FOR_SHARE (tree, graph->trees) {
            const float projection =
                measured_distance(beam, 2 * tree) - measured_distance(beam, 2 * tree + 1);
            const float threshold = graph->splits[tree * graph->leaves + numbers[tree]].threshold;
            numbers[tree] += numbers[tree] + (projection >= threshold);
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

// The edges of the nearest node that is left to expand. Returns false if there is none.
bool edge_source(Beam *beam, const Search *search, uint step, NodeSource *source) {
    uint next = beam->first_open;
    while (next < beam->filled && !is_open(beam, beam->links[next], next))
        next++;
    if (step == search->max_steps || next == beam->filled)
        return false;
    beam->expanding = next;
    beam->first_open = next + 1;
    *source = (NodeSource){edges_of(beam, beam->links[next]), beam->degree};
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
                            : edge_source(beam, search, step, &source);
            source.count = more ? source.count : 0;
            step++;
            first = 0;
        }
        visit(beam, source, first);
        first += TILE;
    } while (more);
}

// Once widen() is inlined for a group of one, PoCL 7.1 miscompiles the loop over a search's phases.
// On a GPU a call would grow the stack.
#if GROUP == 1
#define OUT_OF_LINE __attribute__((noinline))
#else
#define OUT_OF_LINE
#endif

// Nodes that were too far for the beam may belong in a wider one, so that forgets all but its own.
OUT_OF_LINE void widen(Beam *beam, uint width) {
    const bool grows = width > beam->width;
    for (uint i = beam->width + LANE; i < width; i += GROUP)
        beam->links[i] = NO_LINK;
    FOR_SHARE (word, grows ? 1u << beam->seen_bits : 0) {
        beam->seen[word] = NO_NODE;
    }
    group_sync();
    FOR_SHARE (i, grows ? beam->filled : 0) {
        mark_seen(beam, link_node(beam->links[i]));
    }
    group_sync();
    beam->width = width;
    beam->first_open = 0;
}

// How many links have to be ranked: the first k, and those that only rounding may have put later.
uint count_to_rerank(const Beam *beam, uint k, float slack) {
    const float last = link_distance(beam->links[min(k, beam->width) - 1]);
    const float limit = IP ? link_fold(link_unfold(last) + slack)
                           : 2 * limit_from_distance(sqrt(last), 0, slack, beam->nodes.dim);
    uint count = 0;
    while (count < beam->filled && !(link_distance(beam->links[count]) > limit))
        count++;
    return count;
}

// Measures the first `count` links exactly, and writes the k nearest as sorted keys. The keys
// overwrite the links. `ids` may be null.
void rerank(const Beam *beam, uint count, global const uint *ids, Rows queries, uint query, uint k,
            global Key *best) {
    STATE Key *keys = beam->links;
    group_sync();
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
}

// `parts` groups for each query from number `first` of a batch on. If `first_node` is not NO_NODE,
// the batch is the nodes from that one on. Each group's answer is k keys, and all the batch's
// answers are followed by how many distances each group evaluated.
#if GROUP > 1
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif
kernel void
beam_search(NODES_PARAMETERS, global const uint *ids, global const uint *edges, uint degree,
            global const uint *nearest, uint nearest_width, global const Split *splits,
            global const uint *orders, uint trees, uint leaves, global const uint *landmarks,
            uint landmark_count, global const uint *entries, uint entries_at, uint entry_count,
            ROWS_PARAMETERS(queries), uint first_node, uint first, uint batch_queries, uint parts,
            uint common_places, uint beam_width, uint entry_points, uint max_steps, uint k,
            float slack, STATE float4 *state, uint state_size, local uint2 *seen, uint seen_bits,
            global Key *answers) {
    local Tile tile;
    local uint leaf_numbers[MOST_ENTRY_TREES];
    const uint group = first * parts + get_group_id(0), position = group / parts;
    const bool of_nodes = first_node != NO_NODE;
    const uint query = of_nodes ? first_node + position : position;
    const Rows queries = ROWS(queries);
    state += SPILL ? (size_t)group * state_size : 0;
    Beam beam = {.nodes = NODES,
                 .edges = edges,
                 .degree = degree,
                 .query = (STATE float *)state,
                 .links = (STATE Link *)(state + (dim + 3) / 4),
                 .expanding = NO_PLACE,
                 .common_places = common_places,
                 .part = group % parts,
                 .parts = parts,
                 .seen = (local uint *)seen,
                 .seen_bits = seen_bits,
                 .tile = &tile};
    const float factor = IP                                ? 1
                         : !COSINE                         ? common_factor
                         : scale_of(queries, query).y == 0 ? NAN
                                                           : 1;
    FOR_SHARE (d, (dim + 3) / 4 * 4) {
        beam.query[query_place(&beam, d)] =
            d < dim ? scaled_value(queries, query, d, dim, QUERIES) * factor : 0;
    }
    if (LANE == 0) {
        tile.node_count = 0;
        tile.first_old_open = NO_PLACE;
    }

    const Graph graph = {
        nearest,       orders, landmarks, splits, nearest_width, trees, of_nodes ? 1 : leaves,
        landmark_count};
    const Search search = {of_nodes ? query : NO_NODE,
                           max_steps,
                           leaf_numbers,
                           {entries + entries_at + (size_t)position * entry_count, entry_count}};

    descend_trees(&beam, &graph, &search);
#pragma unroll 1
    for (uint phase = 0; phase < 2; phase++) {
        widen(&beam, phase == 0 ? entry_points : beam_width);
        visit_sources(&beam, &graph, &search, phase == 0);
    }
    const uint finalists = count_to_rerank(&beam, k, slack);
    if (LANE == 0)
        answers[(size_t)batch_queries * parts * k + group] = beam.evaluations + finalists;
    rerank(&beam, finalists, ids, queries, query, k, answers + (size_t)group * k);
}
