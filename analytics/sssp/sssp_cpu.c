// The parallel variants on the CPU. Each thread has a window of buckets, and a far pile for what
// lies past it. Near-far has a window of one bucket; so has Bellman-Ford, of infinite width.
#include "analytics/sssp/pile.h"
#include "analytics/sssp/sssp.h"

#include <float.h>
#include <math.h>
#include <omp.h>
#include <string.h>

enum { WINDOW = 256, SHARE = 64, LEAST_SHARED_ARCS = 2048, AHEAD = 8, MOST_PREFETCHED = 32 };

// A lane's piles are the window's buckets, the far pile after them, and last the vertices whose
// heavy arcs are still to be relaxed.
enum { SETTLED = WINDOW + 1, PILES };

typedef struct {
    _Alignas(CACHE_LINE) Pile piles[PILES];
    size_t work;
    bool failed;
} Lane;

typedef struct {
    Csr graph;
    double *distances;
    Delta delta;
    double start, per_width; // of the window
    size_t window;
    Lane *lanes;
    size_t lane_count;
    Pile frontier;
} Search;

static inline void add(Lane *lane, Pile *pile, Waiting item) {
    if (pile_reserve(pile, 1))
        pile->items[pile->count++] = item;
    else
        lane->failed = true;
}

static inline size_t bucket_of(const Search *search, double distance) {
    const double place = (distance - search->start) * search->per_width;
    return place < (double)search->window ? (size_t)place : search->window;
}

static inline double distance_of(const double *distances, uint32_t vertex) {
    double distance;
    __atomic_load(&distances[vertex], &distance, __ATOMIC_RELAXED);
    return distance;
}

static void improve(const Search *search, Lane *lane, Waiting to, double known) {
    while (!__atomic_compare_exchange(&search->distances[to.vertex], &known, &to.distance, true,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        if (known <= to.distance)
            return;
    add(lane, &lane->piles[bucket_of(search, to.distance)], to);
}

static inline void relax_row(const Search *search, Lane *lane, Waiting from, ArcChoice choice) {
    const Csr graph = search->graph;
    const double *distances = search->distances, width = search->delta.width;
    size_t relaxed = 0;
    for (size_t arc = graph.offsets[from.vertex], end = graph.offsets[from.vertex + 1]; arc < end;
         arc++) {
        const double weight = csr_weight(&graph, arc);
        if (choice != ARCS_ALL && (weight <= width) != (choice == ARCS_LIGHT))
            continue;
        relaxed++;
        const Waiting to = {from.distance + weight, graph.targets[arc]};
        const double known = distance_of(distances, to.vertex);
        if (to.distance < known)
            improve(search, lane, to, known);
    }
    lane->work += relaxed;
    if (choice == ARCS_LIGHT && relaxed < csr_degree(&graph, from.vertex))
        add(lane, &lane->piles[SETTLED], from);
}

static inline __attribute__((always_inline)) void prefetch_row(const Csr *graph, uint32_t vertex) {
    const size_t arc = graph->offsets[vertex], bytes = csr_degree(graph, vertex) * sizeof(float);
    prefetch(graph->targets + arc, bytes);
    if (graph->weights)
        prefetch(graph->weights + arc, bytes);
}

static inline __attribute__((always_inline)) void prefetch_targets(const Search *search,
                                                                   uint32_t vertex) {
    const Csr *graph = &search->graph;
    const uint32_t *targets = graph->targets + graph->offsets[vertex];
    for (size_t i = 0; i < min_size(csr_degree(graph, vertex), MOST_PREFETCHED); i++)
        __builtin_prefetch(search->distances + targets[i]);
}

static void relax_share(const Search *search, Lane *lane, size_t first, ArcChoice choice) {
    const Csr *graph = &search->graph;
    Waiting fresh[SHARE] = {0};
    const size_t end = min_size(first + SHARE, search->frontier.count);
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        __builtin_prefetch(search->distances + search->frontier.items[i].vertex);
    for (size_t i = first; i < end; i++) {
        const Waiting item = fresh[count] = search->frontier.items[i];
        __builtin_prefetch(&graph->offsets[item.vertex]);
        count += item.distance == distance_of(search->distances, item.vertex);
    }
    for (size_t i = 0; i < count + AHEAD; i++) {
        if (i < count)
            prefetch_row(graph, fresh[i].vertex);
        if (choice != ARCS_LIGHT && i - (AHEAD - 1) < count)
            prefetch_targets(search, fresh[i - (AHEAD - 1)].vertex);
        if (i >= AHEAD)
            relax_row(search, lane, fresh[i - AHEAD], choice);
    }
}

static void relax_frontier(const Search *search, ArcChoice choice, GraphAnswer *answer) {
    const size_t count = search->frontier.count;
    const size_t arcs = count * divide_up(search->graph.arcs, search->graph.vertices);
    answer_add_round(answer, count);
#pragma omp parallel for schedule(dynamic) if (count > SHARE && arcs >= LEAST_SHARED_ARCS)
    for (size_t first = 0; first < count; first += SHARE)
        relax_share(search, &search->lanes[omp_get_thread_num()], first, choice);
}

// Makes the frontier of every lane's pile of that number.
static bool gather(Search *search, size_t number) {
    Pile *frontier = &search->frontier;
    frontier->count = 0;
    for (Lane *lane = search->lanes; lane < search->lanes + search->lane_count; lane++) {
        Pile *pile = &lane->piles[number];
        lane->failed |= !pile_reserve(frontier, pile->count);
        if (pile->count > 0 && !lane->failed) {
            memcpy(frontier->items + frontier->count, pile->items, pile->count * sizeof(Waiting));
            frontier->count += pile->count;
        }
        pile->count = 0;
    }
    return frontier->count > 0;
}

// Rounding can put the target of a heavy arc in the same bucket, so that is looked at again.
static void empty_bucket(Search *search, size_t bucket, bool split, GraphAnswer *answer) {
    for (;;) {
        if (gather(search, bucket))
            relax_frontier(search, split ? ARCS_LIGHT : ARCS_ALL, answer);
        else if (gather(search, SETTLED))
            relax_frontier(search, ARCS_HEAVY, answer);
        else
            return;
    }
}

// Drops the stale, and returns the least distance of the rest.
static double sift_far(const Search *search, Pile *far) {
    double least = INFINITY;
    size_t kept = 0;
    for (size_t i = 0; i < far->count; i++) {
        __builtin_prefetch(search->distances +
                           far->items[min_size(i + SHARE, far->count - 1)].vertex);
        const Waiting item = far->items[kept] = far->items[i];
        const bool fresh = item.distance == search->distances[item.vertex];
        kept += fresh;
        least = fresh && item.distance < least ? item.distance : least;
    }
    far->count = kept;
    return least;
}

static void deal_far(const Search *search, Lane *lane) {
    Pile *far = &lane->piles[search->window];
    size_t kept = 0;
    for (size_t i = 0; i < far->count; i++) {
        const size_t bucket = bucket_of(search, far->items[i].distance);
        if (bucket < search->window)
            add(lane, &lane->piles[bucket], far->items[i]);
        else
            far->items[kept++] = far->items[i];
    }
    far->count = kept;
}

static size_t count_far(const Search *search) {
    size_t count = 0;
    for (size_t i = 0; i < search->lane_count; i++)
        count += search->lanes[i].piles[search->window].count;
    return count;
}

static size_t count_work(const Search *search) {
    size_t work = 0;
    for (size_t i = 0; i < search->lane_count; i++)
        work += search->lanes[i].work;
    return work;
}

// Starts the window at the nearest vertex that waits. Returns false if there is none.
static bool move_window(Search *search) {
    const bool shared = count_far(search) >= LEAST_SHARED_ARCS;
    double least = INFINITY;
#pragma omp parallel for reduction(min : least) if (shared)
    for (size_t i = 0; i < search->lane_count; i++)
        least = fmin(least, sift_far(search, &search->lanes[i].piles[search->window]));
    const size_t pile = count_far(search);
    search->start = least;
    search->per_width = 1 / search->delta.width;
#pragma omp parallel for if (shared)
    for (size_t i = 0; i < search->lane_count; i++)
        deal_far(search, &search->lanes[i]);
    delta_review(&search->delta, pile, count_work(search));
    return pile > 0;
}

static Status finish(Search *search, const Job *job, Error *error) {
    size_t bytes = pile_destroy(&search->frontier);
    bool failed = false;
    for (Lane *lane = search->lanes; lane < search->lanes + search->lane_count; lane++) {
        for (size_t number = 0; number < PILES; number++)
            bytes += pile_destroy(&lane->piles[number]);
        failed |= lane->failed;
    }
    job->answer->work = count_work(search);
    job->workspace->bytes.host += bytes;
    return failed ? pile_failure(error) : STATUS_OK;
}

Status sssp_on_cpu(const Job *job, Delta delta, Error *error) {
    const SsspParams *params = job->params;
    const bool split = params->variant == SSSP_DELTA_STEPPING;
    Search search = {.graph = job->device_graph->network.out,
                     .distances = job->answer->reals,
                     .delta = delta,
                     .window = split ? WINDOW : 1,
                     .lane_count = (size_t)omp_get_max_threads()};
    TRY(WORKSPACE_ARRAY(job->workspace, search.lanes, search.lane_count, error));
    memset(search.lanes, 0, search.lane_count * sizeof *search.lanes);
    job->answer->epsilon = DBL_EPSILON;
#pragma omp parallel for
    for (size_t vertex = 0; vertex < search.graph.vertices; vertex++)
        search.distances[vertex] = INFINITY;
    search.distances[params->source] = 0;
    add(search.lanes, &search.lanes->piles[search.window], (Waiting){0, (uint32_t)params->source});
    while (move_window(&search))
        for (size_t bucket = 0; bucket < search.window; bucket++)
            empty_bucket(&search, bucket, split, job->answer);
    return finish(&search, job, error);
}
