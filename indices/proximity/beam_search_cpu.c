// Beam search on the CPU: a thread a query, and a node's neighbours measured in one batch.
#include "indices/proximity/graph.h"

#include "base/scratch.h"
#include "indices/proximity/route.h"

enum { EXPANDED = 1, BATCH = 64, MOST_TASK_QUERIES = 256 };
enum { LEAST_SEEN_SLOTS = 4096, MOST_SEEN_SLOTS = 1 << 18 };

typedef struct {
    const Graph *graph;
    const BeamSearch *walk;
    const Route *route;
    Scorer scorer;
    Link *beam; // sorted, and filled up with NO_LINK
    size_t width, first_unexpanded;

    // A cache of the nodes that were measured: a node's low bits choose the slot, which holds its
    // high bits and the epoch. Forgetting one costs a distance, as the beam takes no node twice.
    uint32_t *seen;
    uint32_t seen_mask, epoch;
    int32_t unseen[BATCH];

    int32_t *finalists; // the nodes to be ranked exactly
    Candidate *best;
    uint64_t evaluations;
} Beam;

static Beam beam_in(Arena *arena, const Graph *graph, const BeamSearch *walk, size_t k) {
    const size_t slots = power_of_two_above(
        clamp_size(4 * walk->beam_width * graph->edges.width, LEAST_SEEN_SLOTS, MOST_SEEN_SLOTS));
    Beam walker = {.graph = graph, .walk = walk, .seen_mask = (uint32_t)slots - 1};
    walker.epoch = walker.seen_mask;
    walker.scorer = scorer_in(arena, graph->nodes);
    walker.beam = arena_take(arena, walk->beam_width, sizeof(Link));
    walker.seen = arena_take(arena, slots, sizeof(uint32_t));
    walker.finalists = arena_take(arena, walk->beam_width, sizeof(int32_t));
    walker.best = arena_take(arena, k, sizeof(Candidate));
    return walker;
}

static void forget_all(Beam *walker) {
    if (walker->epoch == walker->seen_mask) {
        memset(walker->seen, 0, (walker->seen_mask + 1) * sizeof *walker->seen);
        walker->epoch = 0;
    }
    walker->epoch++;
}

// Marks the nodes as seen, and returns how many of them were not, which it lists.
static size_t see(const Beam *walker, const int32_t *nodes, size_t count, int32_t *unseen) {
    const uint32_t mask = walker->seen_mask, epoch = walker->epoch;
    uint32_t *seen = walker->seen;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t node = (uint32_t)nodes[i], mark = (node & ~mask) | epoch;
        unseen[kept] = (int32_t)node;
        kept += seen[node & mask] != mark;
        seen[node & mask] = mark;
    }
    return kept;
}

static void measure(Beam *walker, const int32_t *chosen, size_t count, float *distances) {
    scorer_prefetch(&walker->scorer, chosen, count);
    scorer_score(&walker->scorer, chosen, count, distances);
    walker->evaluations += count;
    if (walker->graph->nodes->frame->space.metric == METRIC_IP)
        for (size_t i = 0; i < count; i++)
            distances[i] = link_fold(distances[i]);
}

static void visit_batch(Beam *walker, const int32_t *nodes, size_t count) {
    const Graph *graph = walker->graph;
    int32_t *unseen = walker->unseen;
    float distances[BATCH + PAIR_ROWS];
    count = see(walker, nodes, count, unseen);
    measure(walker, unseen, count, distances);

    // Picked out first, because most are too far and no branch could foresee which.
    Link near[BATCH];
    const Link worst = walker->beam[walker->width - 1];
    size_t near_count = 0;
    for (size_t i = 0; i < count; i++) {
        near[near_count] = nodes_link(graph->nodes, distances[i], unseen[i]);
        near_count += near[near_count] < worst;
    }
    for (size_t i = 0; i < near_count; i++) {
        prefetch(edges_of(&graph->edges, link_node(near[i])), graph->edges.width * sizeof(int32_t));
        const size_t place = links_insert(walker->beam, walker->width, near[i], 0);
        walker->first_unexpanded = min_size(walker->first_unexpanded, place);
    }
}

static void visit(Beam *walker, const int32_t *nodes, size_t count) {
    for (size_t first = 0; first < count; first += BATCH)
        visit_batch(walker, nodes + first, min_size(BATCH, count - first));
}

static void visit_leaves(Beam *walker, size_t query) {
    const Forest *forest = &walker->graph->forest;
    for (size_t tree = 0; tree < forest->trees; tree++) {
        const size_t leaf = (size_t)route_leaf(walker->route, tree, query);
        const size_t first = part_start(leaf, forest->leaves, forest->nodes);
        visit(walker, forest_order(forest, tree) + first,
              part_start(leaf + 1, forest->leaves, forest->nodes) - first);
    }
}

static void visit_spaced_nodes(Beam *walker) {
    const size_t total = walker->graph->nodes->count, count = min_size(walker->width, total);
    for (size_t first = 0; first < count; first += BATCH) {
        int32_t nodes[BATCH];
        const size_t batch = min_size(BATCH, count - first);
        for (size_t i = 0; i < batch; i++)
            nodes[i] = (int32_t)part_start(first + i, count, total);
        visit_batch(walker, nodes, batch);
    }
}

static void enter(Beam *walker, size_t query) {
    const Graph *graph = walker->graph;
    for (size_t i = 0; i < walker->walk->beam_width; i++)
        walker->beam[i] = NO_LINK;
    walker->width = walker->walk->entry_points;
    forget_all(walker);
    if (walker->walk->queries) {
        visit_leaves(walker, query);
    } else {
        visit(walker, &(int32_t){(int32_t)query}, 1);
        if (graph->nearest.width > 0)
            visit(walker, edges_of(&graph->nearest, query), graph->nearest.width);
    }
    if (walker->walk->max_steps > 0) {
        visit(walker, graph->landmarks.nodes, beam_search_landmarks(walker->walk, graph));
        visit_spaced_nodes(walker);
    }
    const Edges *entries = &walker->walk->entries;
    if (entries->width > 0)
        visit(walker, edges_of(entries, query), entries->width);
}

static void advance(Beam *walker) {
    const Edges *edges = &walker->graph->edges;
    Link *beam = walker->beam;
    // Candidates that were no entry points may yet belong in the wider beam.
    forget_all(walker);
    for (size_t i = 0; i < walker->width && beam[i] != NO_LINK; i++)
        see(walker, &(int32_t){link_node(beam[i])}, 1, &(int32_t){0});
    walker->width = walker->walk->beam_width;
    walker->first_unexpanded = 0;
    for (size_t step = 0; step < walker->walk->max_steps; step++) {
        size_t next = walker->first_unexpanded;
        while (next < walker->width && beam[next] & EXPANDED)
            next++;
        if (next == walker->width || beam[next] == NO_LINK)
            break;
        beam[next] |= EXPANDED;
        walker->first_unexpanded = next + 1;
        visit(walker, edges_of(edges, link_node(beam[next])), edges->width);
    }
}

// Ranks the first k of the beam, and those that only rounding may have put after them.
static void rank(Beam *walker, Neighbours *row) {
    const Link *beam = walker->beam;
    const size_t width = walker->walk->beam_width;
    const float reach =
        nodes_reach(walker->graph->nodes, link_distance(beam[min_size(row->k, width) - 1]));
    size_t count = 0;
    for (; count < width && beam[count] != NO_LINK && !(link_distance(beam[count]) > reach);
         count++)
        walker->finalists[count] = link_node(beam[count]);
    scorer_rerank(&walker->scorer, walker->finalists, count, !walker->walk->node_numbers,
                  walker->best, row);
    walker->evaluations += count;
}

static void answer(Beam *walker, size_t query, Neighbours *found) {
    const BeamSearch *walk = walker->walk;
    const Vectors queries = beam_search_vectors(walk, walker->graph);
    scorer_set_query_row(&walker->scorer, &queries, query);
    enter(walker, query);
    advance(walker);
    Neighbours row = neighbours_slice(found, beam_search_row(walk, walker->graph, query), 1);
    rank(walker, &row);
}

// Several tasks a thread, so that they all end together.
static size_t task_queries(size_t queries) {
    return clamp_size(queries / (8 * (size_t)omp_get_max_threads()), 1, MOST_TASK_QUERIES);
}

Status graph_search_cpu(const Graph *graph, const BeamSearch *walk, Neighbours *found,
                        uint64_t *evaluations, Error *error) {
    Arena measured = {0};
    beam_in(&measured, graph, walk, found->k);
    Scratch scratch = {0};
    Route route;
    Status status;
    TRY_OR_DONE(route_create(&graph->forest, graph->nodes, walk->queries, &route, error));
    TRY_OR_DONE(scratch_create(&measured, &scratch, error));
    const size_t queries = beam_search_queries(walk, graph);
    uint64_t total = 0;
#pragma omp parallel reduction(+ : total) if (queries > 1)
    {
        Arena arena = scratch_arena(&scratch);
        Beam walker = beam_in(&arena, graph, walk, found->k);
        walker.route = &route;
#pragma omp for schedule(dynamic, task_queries(queries)) nowait
        for (size_t turn = 0; turn < queries; turn++)
            answer(&walker, route_query(&route, turn), found);
        total += walker.evaluations;
    }
    *evaluations += route.evaluations + total;
done:
    free(scratch.bytes);
    route_destroy(&route);
    return status;
}
