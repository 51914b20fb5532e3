// Beam search on the CPU. Each thread answers one query at a time, in three phases: it scores the
// entry candidates, it expands the nearest unexpanded node of the beam until none is left, and it
// reranks the best nodes by their exact distances. A node's neighbours are scored in one batch, so
// that their loads from memory overlap. A wider beam finds more of the true neighbours, and scores
// more nodes.
#include "indices/proximity/graph.h"

#include "base/scratch.h"
#include "base/tasks.h"
#include "indices/proximity/entry_leaves.h"
#include "vectors/rerank.h"

enum { EXPANDED = 1, BATCH = MASKED_SCORES, MOST_TASK_QUERIES = 256 };
enum { AMPLE_BEAM = 4 }; // times k
enum { LEAST_SEEN_SLOTS = 4096, MOST_SEEN_SLOTS = 1 << 18 };

typedef struct {
    const Graph *graph;
    const BeamSearch *search;
    const EntryLeaves *entry_leaves;
    Scorer scorer;
    Link *links; // sorted, and filled up with NO_LINK
    size_t width, first_unexpanded;
    float *scores; // of a batch

    // A cache of the nodes that were scored. A node's low bits choose the slot, which holds its
    // high bits and the epoch; a new epoch empties the cache. A node that is evicted may be scored
    // again, which is harmless, because the beam takes no node twice.
    uint32_t *seen;
    uint32_t seen_mask, epoch;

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
    beam.scores = arena_take(arena, BATCH + PAIR_ROWS, sizeof(float));
    beam.seen = arena_take(arena, slots, sizeof(uint32_t));
    beam.finalists = arena_take(arena, search->beam_width, sizeof(int32_t));
    beam.best = arena_take(arena, k, sizeof(Candidate));
    beam.pool = arena_take(arena, search->coded ? search->beam_width : 0, sizeof(Candidate));
    beam.reranker = reranker_in(arena, &graph->nodes->host, k, search->rerank,
                                rerank_margin((double)search->beam_width / (double)k));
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

// Nodes that have not been seen before, and whose vectors are on their way from memory.
typedef struct {
    int32_t nodes[BATCH];
    size_t count;
} Fetched;

static void fetch(Beam *beam, const int32_t *nodes, size_t count, Fetched *fetched) {
    fetched->count = mark_seen(beam, nodes, count, fetched->nodes);
    scorer_prefetch(&beam->scorer, fetched->nodes, fetched->count);
}

static void prefetch_edges(const Beam *beam, Link link) {
    const Edges *edges = &beam->graph->edges;
    prefetch(edges_of(edges, link_node(link)), edges->width * sizeof(int32_t));
}

// Scores of codes may be negative, as may any under ip.
static bool folds(const Beam *beam) {
    return beam->scorer.coded || beam->graph->nodes->frame->space.metric == METRIC_IP;
}

// Scores the nodes, and puts the near ones into the beam.
static void take(Beam *beam, const Fetched *fetched) {
    const VectorStore *nodes = beam->graph->nodes;
    const CpuKernels *kernels = nodes->host.kernels;
    const size_t count = fetched->count;
    float *scores = beam->scores;
    scorer_score(&beam->scorer, fetched->nodes, count, scores);
    beam->evaluations += count;

    // Most nodes are too far, and the processor cannot predict which, so they are compared at once.
    const bool folded = folds(beam);
    const float worst = link_distance(beam->links[beam->width - 1]);
    const float limit = folded ? link_unfold_up(worst) : worst;
    Link near[BATCH];
    size_t near_count = 0;
    for (uint64_t lanes = cpu_survivors_among(kernels, scores, count, limit); lanes;
         lanes &= lanes - 1) {
        const size_t i = (size_t)__builtin_ctzll(lanes);
        near[near_count++] = folded ? link_create(link_fold(scores[i]), fetched->nodes[i])
                                    : nodes_link(nodes, scores[i], fetched->nodes[i]);
    }
    const size_t place =
        links_insert_all(kernels, beam->links, beam->width, true, near, near_count);
    if (place <= beam->first_unexpanded && place < beam->width) {
        beam->first_unexpanded = place;
        prefetch_edges(beam, beam->links[place]);
    }
}

static void visit(Beam *beam, const int32_t *nodes, size_t count) {
    for (size_t first = 0; first < count; first += BATCH) {
        Fetched fetched;
        fetch(beam, nodes + first, min_size(BATCH, count - first), &fetched);
        take(beam, &fetched);
    }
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
        visit(beam, nodes, batch);
    }
}

// The links go on to a whole cache line, for CpuKernels.insert_sorted.
static void widen(Beam *beam, size_t width) {
    for (size_t i = beam->width; i < round_up(width, LINKS_PER_LINE); i++)
        beam->links[i] = NO_LINK;
    beam->width = width;
}

static void choose_entry_points(Beam *beam, size_t query) {
    const Graph *graph = beam->graph;
    beam->width = beam->first_unexpanded = 0;
    widen(beam, beam->search->entry_points);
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

// The place of the nearest node that is yet to be expanded, from `place` on; or the beam's width.
static size_t find_unexpanded(const Beam *beam, size_t place) {
    while (place < beam->width && beam->links[place] & EXPANDED)
        place++;
    return place < beam->width && beam->links[place] != NO_LINK ? place : beam->width;
}

// Marks that node as expanded and returns its edges, or NULL if there is none.
static const int32_t *expand_next(Beam *beam) {
    const size_t place = find_unexpanded(beam, beam->first_unexpanded);
    if (place == beam->width)
        return NULL;
    beam->links[place] |= EXPANDED;
    beam->first_unexpanded = find_unexpanded(beam, place + 1);
    if (beam->first_unexpanded < beam->width)
        prefetch_edges(beam, beam->links[beam->first_unexpanded]);
    return edges_of(&beam->graph->edges, link_node(beam->links[place]));
}

// Codes are scored faster than they arrive. So a node is expanded before the neighbours of the one
// before it are scored, although one of those may prove to be nearer.
static void expand_overlapped(Beam *beam) {
    Fetched batches[2] = {0}, *waiting = &batches[0], *next = &batches[1];
    for (size_t steps = 0;;) {
        const int32_t *targets = steps < beam->search->max_steps ? expand_next(beam) : NULL;
        if (!targets && waiting->count == 0)
            return;
        steps += targets != NULL;
        fetch(beam, targets, targets ? beam->graph->edges.width : 0, next);
        take(beam, waiting);
        SWAP(waiting, next);
    }
}

static void expand_nodes(Beam *beam) {
    const Edges *edges = &beam->graph->edges;
    Link *links = beam->links;
    // Candidates that were too far to be entry points may still belong in the wider beam, so only
    // the entry points stay marked as seen.
    clear_seen(beam);
    for (size_t i = 0; i < beam->width && links[i] != NO_LINK; i++)
        mark_seen(beam, &(int32_t){link_node(links[i])}, 1, &(int32_t){0});
    widen(beam, beam->search->beam_width);
    beam->first_unexpanded = 0;
    if (beam->scorer.coded && edges->width <= BATCH) {
        expand_overlapped(beam);
        return;
    }
    const int32_t *targets;
    for (size_t step = 0; step < beam->search->max_steps && (targets = expand_next(beam)); step++)
        visit(beam, targets, edges->width);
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

// Returns false if the codes cannot tell the nodes of a beam apart, although for most queries a
// beam of this width is enough.
static bool rerank_coded(Beam *beam, const float *vector, Neighbours *row) {
    const VectorStore *nodes = beam->graph->nodes;
    const CodedQuery *query = beam->scorer.coded;
    size_t count = 0;
    for (; count < beam->width && beam->links[count] != NO_LINK; count++)
        beam->pool[count] =
            (Candidate){(double)link_unfold(link_distance(beam->links[count])) + query->bias,
                        (uint32_t)link_node(beam->links[count])};
    return rerank(&beam->reranker, vector, query, beam->pool, count, row) ||
           count < min_size(store_source_pool(&nodes->source, row->k, 0), AMPLE_BEAM * row->k);
}

// A query that the codes fail is searched again, among the originals if those are in memory.
static void answer(Beam *beam, size_t query, Neighbours *found) {
    const BeamSearch *search = beam->search;
    const Vectors queries = beam_search_vectors(search, beam->graph);
    Neighbours row = neighbours_slice(found, beam_search_row(search, beam->graph, query), 1);
    if (search->coded) {
        scorer_set_coded_query(&beam->scorer, &search->coded[query]);
        prefetch_all(vectors_address(&queries, query), queries.dim * sizeof(float)); // to rerank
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

typedef struct {
    const Graph *graph;
    const BeamSearch *search;
    Neighbours *found;
    EntryLeaves entry_leaves;
    Scratch scratch;
    _Atomic uint64_t evaluations;
} BeamJob;

static void run_task(void *context, size_t first, size_t end) {
    BeamJob *job = context;
    Arena arena = scratch_arena(&job->scratch);
    Beam beam = beam_in(&arena, job->graph, job->search, job->found->k);
    beam.entry_leaves = &job->entry_leaves;
    for (size_t position = first; position < end; position++)
        answer(&beam, entry_leaves_query_at(&job->entry_leaves, position), job->found);
    job->evaluations += beam.evaluations + beam.reranker.evaluations;
}

Status graph_search_cpu(const Graph *graph, const BeamSearch *search, Neighbours *found,
                        uint64_t *evaluations, Error *error) {
    Arena measured = {0};
    beam_in(&measured, graph, search, found->k);
    BeamJob job = {.graph = graph, .search = search, .found = found};
    const size_t queries = beam_search_queries(search, graph);
    Status status;
    TRY_OR_DONE(entry_leaves_create(&graph->forest, graph->nodes, search->queries, search->coded,
                                    &job.entry_leaves, error));
    TRY_OR_DONE(scratch_create(&measured, &job.scratch, error));
    tasks_run(queries, task_queries(queries), run_task, &job);
    *evaluations += job.entry_leaves.evaluations + job.evaluations;
done:
    free(job.scratch.bytes);
    entry_leaves_destroy(&job.entry_leaves);
    return status;
}
