// Beam search on the CPU. Each thread answers one query at a time, in three phases: it scores the
// entry candidates, it expands the nearest unexpanded node of the beam until none is left, and it
// reranks the best nodes by their exact distances. A node's neighbours are scored in one batch, so
// that their loads from memory overlap. A wider beam finds more of the true neighbours, and scores
// more nodes.
#include "indices/proximity/graph.h"

#include "base/scratch.h"
#include "indices/proximity/entry_leaves.h"
#include "vectors/rerank.h"

enum { EXPANDED = 1, BATCH = 64, MOST_TASK_QUERIES = 256 };
enum { LEAST_SEEN_SLOTS = 4096, MOST_SEEN_SLOTS = 1 << 18 };

typedef struct {
    const Graph *graph;
    const BeamSearch *search;
    const EntryLeaves *entry_leaves;
    Scorer scorer;
    Link *links; // sorted, and filled up with NO_LINK
    size_t width, first_unexpanded;

    // A cache of the nodes that were scored. A node's low bits choose the slot, which holds its
    // high bits and the epoch; a new epoch empties the cache. A node that is evicted may be scored
    // again, which is harmless, because the beam takes no node twice.
    uint32_t *seen;
    uint32_t seen_mask, epoch;
    int32_t unseen[BATCH];

    int32_t *finalists; // the nodes to be ranked exactly
    Candidate *best, *pool;
    Reranker reranker;
    uint64_t evaluations;
} Beam;

static Beam beam_in(Arena *arena, const Graph *graph, const BeamSearch *search, size_t k) {
    const size_t slots = power_of_two_above(
        clamp_size(4 * search->beam_width * graph->edges.width, LEAST_SEEN_SLOTS, MOST_SEEN_SLOTS));
    Beam beam = {.graph = graph, .search = search, .seen_mask = (uint32_t)slots - 1};
    beam.epoch = beam.seen_mask;
    beam.scorer = scorer_in(arena, graph->nodes);
    beam.links = arena_take(arena, search->beam_width, sizeof(Link));
    beam.seen = arena_take(arena, slots, sizeof(uint32_t));
    beam.finalists = arena_take(arena, search->beam_width, sizeof(int32_t));
    beam.best = arena_take(arena, k, sizeof(Candidate));
    beam.pool = arena_take(arena, search->coded ? search->beam_width : 0, sizeof(Candidate));
    beam.reranker = reranker_in(arena, &graph->nodes->host, k, search->rerank);
    return beam;
}

static void clear_seen(Beam *beam) {
    if (beam->epoch == beam->seen_mask) {
        memset(beam->seen, 0, (beam->seen_mask + 1) * sizeof *beam->seen);
        beam->epoch = 0;
    }
    beam->epoch++;
}

// Marks the nodes as seen. Writes those that were not seen before to `unseen`, and returns their
// count.
static size_t mark_seen(const Beam *beam, const int32_t *nodes, size_t count, int32_t *unseen) {
    const uint32_t mask = beam->seen_mask, epoch = beam->epoch;
    uint32_t *seen = beam->seen;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t node = (uint32_t)nodes[i], mark = (node & ~mask) | epoch;
        unseen[kept] = (int32_t)node;
        kept += seen[node & mask] != mark;
        seen[node & mask] = mark;
    }
    return kept;
}

static void score_nodes(Beam *beam, const int32_t *chosen, size_t count, float *distances) {
    scorer_prefetch(&beam->scorer, chosen, count);
    scorer_score(&beam->scorer, chosen, count, distances);
    beam->evaluations += count;
    if (beam->graph->nodes->frame->space.metric == METRIC_IP)
        for (size_t i = 0; i < count; i++)
            distances[i] = link_fold(distances[i]);
}

static void visit_batch(Beam *beam, const int32_t *nodes, size_t count) {
    const Graph *graph = beam->graph;
    int32_t *unseen = beam->unseen;
    float distances[BATCH + PAIR_ROWS];
    count = mark_seen(beam, nodes, count, unseen);
    score_nodes(beam, unseen, count, distances);

    // The near nodes are picked out without a branch: most are too far, and the processor cannot
    // predict which.
    Link near[BATCH];
    const Link worst = beam->links[beam->width - 1];
    size_t near_count = 0;
    for (size_t i = 0; i < count; i++) {
        near[near_count] = nodes_link(graph->nodes, distances[i], unseen[i]);
        near_count += near[near_count] < worst;
    }
    for (size_t i = 0; i < near_count; i++) {
        prefetch(edges_of(&graph->edges, link_node(near[i])), graph->edges.width * sizeof(int32_t));
        const size_t place = links_insert(beam->links, beam->width, near[i], 0);
        beam->first_unexpanded = min_size(beam->first_unexpanded, place);
    }
}

static void visit(Beam *beam, const int32_t *nodes, size_t count) {
    for (size_t first = 0; first < count; first += BATCH)
        visit_batch(beam, nodes + first, min_size(BATCH, count - first));
}

static void visit_leaves(Beam *beam, size_t query) {
    const Forest *forest = &beam->graph->forest;
    for (size_t tree = 0; tree < forest->trees; tree++) {
        const size_t leaf = (size_t)entry_leaves_get(beam->entry_leaves, tree, query);
        const size_t first = part_start(leaf, forest->leaves, forest->nodes);
        visit(beam, forest_order(forest, tree) + first,
              part_start(leaf + 1, forest->leaves, forest->nodes) - first);
    }
}

static void visit_spaced_nodes(Beam *beam) {
    const size_t total = beam->graph->nodes->count, count = min_size(beam->width, total);
    for (size_t first = 0; first < count; first += BATCH) {
        int32_t nodes[BATCH];
        const size_t batch = min_size(BATCH, count - first);
        for (size_t i = 0; i < batch; i++)
            nodes[i] = (int32_t)part_start(first + i, count, total);
        visit_batch(beam, nodes, batch);
    }
}

static void choose_entry_points(Beam *beam, size_t query) {
    const Graph *graph = beam->graph;
    for (size_t i = 0; i < beam->search->beam_width; i++)
        beam->links[i] = NO_LINK;
    beam->width = beam->search->entry_points;
    clear_seen(beam);
    if (beam->search->queries) {
        visit_leaves(beam, query);
    } else {
        visit(beam, &(int32_t){(int32_t)query}, 1);
        if (graph->nearest.width > 0)
            visit(beam, edges_of(&graph->nearest, query), graph->nearest.width);
    }
    if (beam->search->max_steps > 0) {
        visit(beam, graph->landmarks.nodes, beam_search_landmarks(beam->search, graph));
        visit_spaced_nodes(beam);
    }
    const Edges *entries = &beam->search->entries;
    if (entries->width > 0)
        visit(beam, edges_of(entries, query), entries->width);
}

static void expand_nodes(Beam *beam) {
    const Edges *edges = &beam->graph->edges;
    Link *links = beam->links;
    // Candidates that were too far to be entry points may still belong in the wider beam, so only
    // the entry points stay marked as seen.
    clear_seen(beam);
    for (size_t i = 0; i < beam->width && links[i] != NO_LINK; i++)
        mark_seen(beam, &(int32_t){link_node(links[i])}, 1, &(int32_t){0});
    beam->width = beam->search->beam_width;
    beam->first_unexpanded = 0;
    for (size_t step = 0; step < beam->search->max_steps; step++) {
        size_t next = beam->first_unexpanded;
        while (next < beam->width && links[next] & EXPANDED)
            next++;
        if (next == beam->width || links[next] == NO_LINK)
            break;
        links[next] |= EXPANDED;
        beam->first_unexpanded = next + 1;
        visit(beam, edges_of(edges, link_node(links[next])), edges->width);
    }
}

// Reranks the first k nodes of the beam, and any that may be behind them only through rounding.
static void rerank_rounded(Beam *beam, Neighbours *row) {
    const Link *links = beam->links;
    const size_t width = beam->search->beam_width;
    const float limit =
        nodes_rerank_limit(beam->graph->nodes, link_distance(links[min_size(row->k, width) - 1]));
    size_t count = 0;
    for (; count < width && links[count] != NO_LINK && !(link_distance(links[count]) > limit);
         count++)
        beam->finalists[count] = link_node(links[count]);
    scorer_rerank(&beam->scorer, beam->finalists, count, !beam->search->node_numbers, beam->best,
                  row);
    beam->evaluations += count;
}

// Returns false if the codes cannot tell the nodes of a beam apart, although for most queries a beam
// of this width is enough.
static bool rerank_coded(Beam *beam, const float *vector, Neighbours *row) {
    const VectorStore *nodes = beam->graph->nodes;
    const CodedQuery *query = beam->scorer.coded;
    const bool folded = nodes->frame->space.metric == METRIC_IP;
    size_t count = 0;
    for (; count < beam->search->beam_width && beam->links[count] != NO_LINK; count++) {
        const float estimate = link_distance(beam->links[count]);
        beam->pool[count] = (Candidate){(double)(folded ? link_unfold(estimate) : estimate) - query->bias,
                                        (uint32_t)link_node(beam->links[count])};
    }
    return rerank(&beam->reranker, vector, query, beam->pool, count, row) ||
           count < store_source_pool(&nodes->source, row->k, 0);
}

// A query that the codes fail is searched again, among the originals if those are in memory.
static void answer(Beam *beam, size_t query, Neighbours *found) {
    const BeamSearch *search = beam->search;
    const Vectors queries = beam_search_vectors(search, beam->graph);
    Neighbours row = neighbours_slice(found, beam_search_row(search, beam->graph, query), 1);
    if (search->coded) {
        scorer_set_coded_query(&beam->scorer, &search->coded[query]);
        choose_entry_points(beam, query);
        expand_nodes(beam);
        if (rerank_coded(beam, vectors_address(&queries, query), &row) ||
            beam->graph->nodes->source.params.originals != ORIGINALS_MEMORY)
            return;
    }
    scorer_set_query_row(&beam->scorer, &queries, query);
    choose_entry_points(beam, query);
    expand_nodes(beam);
    rerank_rounded(beam, &row);
}

// Each thread gets several tasks, so that all threads finish at about the same time.
static size_t task_queries(size_t queries) {
    return clamp_size(queries / (8 * (size_t)omp_get_max_threads()), 1, MOST_TASK_QUERIES);
}

Status graph_search_cpu(const Graph *graph, const BeamSearch *search, Neighbours *found,
                        uint64_t *evaluations, Error *error) {
    Arena measured = {0};
    beam_in(&measured, graph, search, found->k);
    Scratch scratch = {0};
    EntryLeaves entry_leaves;
    Status status;
    TRY_OR_DONE(
        entry_leaves_create(&graph->forest, graph->nodes, search->queries, search->coded, &entry_leaves, error));
    TRY_OR_DONE(scratch_create(&measured, &scratch, error));
    const size_t queries = beam_search_queries(search, graph);
    uint64_t total = 0;
#pragma omp parallel reduction(+ : total) if (queries > 1)
    {
        Arena arena = scratch_arena(&scratch);
        Beam beam = beam_in(&arena, graph, search, found->k);
        beam.entry_leaves = &entry_leaves;
#pragma omp for schedule(dynamic, task_queries(queries)) nowait
        for (size_t position = 0; position < queries; position++)
            answer(&beam, entry_leaves_query_at(&entry_leaves, position), found);
        total += beam.evaluations + beam.reranker.evaluations;
    }
    *evaluations += entry_leaves.evaluations + total;
done:
    free(scratch.bytes);
    entry_leaves_destroy(&entry_leaves);
    return status;
}
