// The parallel variants of shortest paths on the CPU, in float64. Each thread has its own lists for
// a window of consecutive buckets, and a far pile for distances beyond the window. A round gathers
// one bucket from all threads and relaxes it in parallel. When the window is empty, it moves to the
// nearest vertex in the far piles. Delta-stepping has a window of 256 buckets, near-far has one
// bucket, and Bellman-Ford has one bucket of infinite width.
#include "analytics/sssp/sssp.h"
#include "analytics/sssp/vertex_list.h"

#include <float.h>
#include <math.h>
#include <omp.h>
#include <string.h>

enum {
    WINDOW = 256,
    CHUNK = 64,
    LEAST_PARALLEL_ARCS = 2048,
    PREFETCH_AHEAD = 8,
    MOST_PREFETCHED = 32
};

// A thread's lists are the window's buckets, then the far pile, and last the settled vertices,
// whose heavy arcs are still to be relaxed.
enum { SETTLED = WINDOW + 1, LISTS };

typedef struct {
    _Alignas(CACHE_LINE) VertexList lists[LISTS];
    size_t work;
    bool failed;
} ThreadBuckets;

typedef struct {
    Csr graph;
    double *distances;
    Delta delta;
    double start, per_width; // the window's least distance, and 1 / delta
    size_t window;
    ThreadBuckets *threads;
    size_t thread_count;
    VertexList frontier;
} Sssp;

static inline void add(ThreadBuckets *thread, VertexList *list, QueuedVertex item) {
    if (vertex_list_reserve(list, 1))
        list->items[list->count++] = item;
    else
        thread->failed = true;
}

static inline size_t bucket_of(const Sssp *sssp, double distance) {
    const double place = (distance - sssp->start) * sssp->per_width;
    return place < (double)sssp->window ? (size_t)place : sssp->window;
}

static inline double distance_of(const double *distances, uint32_t vertex) {
    double distance;
    __atomic_load(&distances[vertex], &distance, __ATOMIC_RELAXED);
    return distance;
}

static void improve(const Sssp *sssp, ThreadBuckets *thread, QueuedVertex to, double known) {
    while (!__atomic_compare_exchange(&sssp->distances[to.vertex], &known, &to.distance, true,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        if (known <= to.distance)
            return;
    add(thread, &thread->lists[bucket_of(sssp, to.distance)], to);
}

static inline void relax_row(const Sssp *sssp, ThreadBuckets *thread, QueuedVertex from,
                             ArcChoice choice) {
    const Csr graph = sssp->graph;
    const double *distances = sssp->distances, width = sssp->delta.width;
    size_t relaxed = 0;
    for (size_t arc = graph.offsets[from.vertex], end = graph.offsets[from.vertex + 1]; arc < end;
         arc++) {
        const double weight = csr_weight(&graph, arc);
        if (choice != ARCS_ALL && (weight <= width) != (choice == ARCS_LIGHT))
            continue;
        relaxed++;
        const QueuedVertex to = {from.distance + weight, graph.targets[arc]};
        const double known = distance_of(distances, to.vertex);
        if (to.distance < known)
            improve(sssp, thread, to, known);
    }
    thread->work += relaxed;
    if (choice == ARCS_LIGHT && relaxed < csr_degree(&graph, from.vertex))
        add(thread, &thread->lists[SETTLED], from);
}

static inline __attribute__((always_inline)) void prefetch_row(const Csr *graph, uint32_t vertex) {
    const size_t arc = graph->offsets[vertex], bytes = csr_degree(graph, vertex) * sizeof(float);
    prefetch(graph->targets + arc, bytes);
    if (graph->weights)
        prefetch(graph->weights + arc, bytes);
}

static inline __attribute__((always_inline)) void prefetch_targets(const Sssp *sssp,
                                                                   uint32_t vertex) {
    const Csr *graph = &sssp->graph;
    const uint32_t *targets = graph->targets + graph->offsets[vertex];
    for (size_t i = 0; i < min_size(csr_degree(graph, vertex), MOST_PREFETCHED); i++)
        __builtin_prefetch(sssp->distances + targets[i]);
}

static void relax_chunk(const Sssp *sssp, ThreadBuckets *thread, size_t first, ArcChoice choice) {
    const Csr *graph = &sssp->graph;
    QueuedVertex fresh[CHUNK] = {0};
    const size_t end = min_size(first + CHUNK, sssp->frontier.count);
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        __builtin_prefetch(sssp->distances + sssp->frontier.items[i].vertex);
    for (size_t i = first; i < end; i++) {
        const QueuedVertex item = fresh[count] = sssp->frontier.items[i];
        __builtin_prefetch(&graph->offsets[item.vertex]);
        count += item.distance == distance_of(sssp->distances, item.vertex);
    }
    for (size_t i = 0; i < count + PREFETCH_AHEAD; i++) {
        if (i < count)
            prefetch_row(graph, fresh[i].vertex);
        if (choice != ARCS_LIGHT && i - (PREFETCH_AHEAD - 1) < count)
            prefetch_targets(sssp, fresh[i - (PREFETCH_AHEAD - 1)].vertex);
        if (i >= PREFETCH_AHEAD)
            relax_row(sssp, thread, fresh[i - PREFETCH_AHEAD], choice);
    }
}

static void relax_frontier(const Sssp *sssp, ArcChoice choice, GraphAnswer *answer) {
    const size_t count = sssp->frontier.count;
    const size_t arcs = count * divide_up(sssp->graph.arcs, sssp->graph.vertices);
    answer_add_round(answer, count);
#pragma omp parallel for schedule(dynamic) if (count > CHUNK && arcs >= LEAST_PARALLEL_ARCS)
    for (size_t first = 0; first < count; first += CHUNK)
        relax_chunk(sssp, &sssp->threads[omp_get_thread_num()], first, choice);
}

// Moves list `number` of every thread into the frontier. Returns whether it has any vertex.
static bool gather(Sssp *sssp, size_t number) {
    VertexList *frontier = &sssp->frontier;
    frontier->count = 0;
    for (ThreadBuckets *thread = sssp->threads; thread < sssp->threads + sssp->thread_count;
         thread++) {
        VertexList *list = &thread->lists[number];
        thread->failed |= !vertex_list_reserve(frontier, list->count);
        if (list->count > 0 && !thread->failed) {
            memcpy(frontier->items + frontier->count, list->items,
                   list->count * sizeof(QueuedVertex));
            frontier->count += list->count;
        }
        list->count = 0;
    }
    return frontier->count > 0;
}

// Rounding can put the target of a heavy arc in the same bucket, so the bucket is checked again
// after the heavy arcs.
static void empty_bucket(Sssp *sssp, size_t bucket, bool split, GraphAnswer *answer) {
    for (;;) {
        if (gather(sssp, bucket))
            relax_frontier(sssp, split ? ARCS_LIGHT : ARCS_ALL, answer);
        else if (gather(sssp, SETTLED))
            relax_frontier(sssp, ARCS_HEAVY, answer);
        else
            return;
    }
}

// Drops the stale entries, and returns the least distance among the rest.
static double drop_stale(const Sssp *sssp, VertexList *far) {
    double least = INFINITY;
    size_t kept = 0;
    for (size_t i = 0; i < far->count; i++) {
        __builtin_prefetch(sssp->distances +
                           far->items[min_size(i + CHUNK, far->count - 1)].vertex);
        const QueuedVertex item = far->items[kept] = far->items[i];
        const bool fresh = item.distance == sssp->distances[item.vertex];
        kept += fresh;
        least = fresh && item.distance < least ? item.distance : least;
    }
    far->count = kept;
    return least;
}

static void distribute_far(const Sssp *sssp, ThreadBuckets *thread) {
    VertexList *far = &thread->lists[sssp->window];
    size_t kept = 0;
    for (size_t i = 0; i < far->count; i++) {
        const size_t bucket = bucket_of(sssp, far->items[i].distance);
        if (bucket < sssp->window)
            add(thread, &thread->lists[bucket], far->items[i]);
        else
            far->items[kept++] = far->items[i];
    }
    far->count = kept;
}

static size_t count_far(const Sssp *sssp) {
    size_t count = 0;
    for (size_t i = 0; i < sssp->thread_count; i++)
        count += sssp->threads[i].lists[sssp->window].count;
    return count;
}

static size_t count_work(const Sssp *sssp) {
    size_t work = 0;
    for (size_t i = 0; i < sssp->thread_count; i++)
        work += sssp->threads[i].work;
    return work;
}

// Moves the window to the nearest vertex in the far piles. Returns false if there is none.
static bool move_window(Sssp *sssp) {
    const bool shared = count_far(sssp) >= LEAST_PARALLEL_ARCS;
    double least = INFINITY;
#pragma omp parallel for reduction(min : least) if (shared)
    for (size_t i = 0; i < sssp->thread_count; i++)
        least = fmin(least, drop_stale(sssp, &sssp->threads[i].lists[sssp->window]));
    const size_t far_count = count_far(sssp);
    sssp->start = least;
    sssp->per_width = 1 / sssp->delta.width;
#pragma omp parallel for if (shared)
    for (size_t i = 0; i < sssp->thread_count; i++)
        distribute_far(sssp, &sssp->threads[i]);
    delta_adapt(&sssp->delta, far_count, count_work(sssp));
    return far_count > 0;
}

static Status finish(Sssp *sssp, const GraphJob *job, Error *error) {
    size_t bytes = vertex_list_destroy(&sssp->frontier);
    bool failed = false;
    for (ThreadBuckets *thread = sssp->threads; thread < sssp->threads + sssp->thread_count;
         thread++) {
        for (size_t number = 0; number < LISTS; number++)
            bytes += vertex_list_destroy(&thread->lists[number]);
        failed |= thread->failed;
    }
    job->answer->work = count_work(sssp);
    job->workspace->bytes.host += bytes;
    return failed ? vertex_list_failure(error) : STATUS_OK;
}

Status sssp_on_cpu(const GraphJob *job, Delta delta, Error *error) {
    const SsspParams *params = job->params;
    const bool split = params->variant == SSSP_DELTA_STEPPING;
    Sssp sssp = {.graph = job->graph->network.out,
                 .distances = job->answer->reals,
                 .delta = delta,
                 .window = split ? WINDOW : 1,
                 .thread_count = (size_t)omp_get_max_threads()};
    TRY(WORKSPACE_ARRAY(job->workspace, sssp.threads, sssp.thread_count, error));
    memset(sssp.threads, 0, sssp.thread_count * sizeof *sssp.threads);
    job->answer->epsilon = DBL_EPSILON;
#pragma omp parallel for
    for (size_t vertex = 0; vertex < sssp.graph.vertices; vertex++)
        sssp.distances[vertex] = INFINITY;
    sssp.distances[params->source] = 0;
    add(sssp.threads, &sssp.threads->lists[sssp.window],
        (QueuedVertex){0, (uint32_t)params->source});
    while (move_window(&sssp))
        for (size_t bucket = 0; bucket < sssp.window; bucket++)
            empty_bucket(&sssp, bucket, split, job->answer);
    return finish(&sssp, job, error);
}
