// The steps of breadth-first search on the CPU. The frontier is a list, and the visited vertices
// are a bitmap. A top-down step divides the frontier's arcs, not its vertices, among the threads,
// so that one hub does not hold up the level. A bottom-up step divides the bitmap's words.
#include "analytics/bfs/bfs.h"

#include <string.h>

enum {
    WORD = 64,
    ARCS_PER_CHUNK = 2048,
    WORDS_PER_CHUNK = 64,
    LOCAL_QUEUE_SIZE = 512,
    PREFETCH_AHEAD = 8
};

typedef struct {
    const GraphJob *job;
    const Network *network;
    uint64_t *visited, *visited_next; // bitmaps of the visited vertices
    size_t words;
    uint32_t *frontier, *next;
    size_t found;     // the number of vertices in `next`
    uint64_t *starts; // prefix sums of the frontier's degrees
} Bfs;

// Each thread buffers the vertices that it finds, so that one atomic addition reserves space in
// `next` for many of them.
typedef struct {
    size_t count;
    uint32_t vertices[LOCAL_QUEUE_SIZE];
} LocalQueue;

static void flush(Bfs *bfs, LocalQueue *queue) {
    const size_t place = __atomic_fetch_add(&bfs->found, queue->count, __ATOMIC_RELAXED);
    memcpy(bfs->next + place, queue->vertices, queue->count * sizeof *bfs->next);
    queue->count = 0;
}

static inline void visit(Bfs *bfs, LocalQueue *queue, uint32_t vertex, int32_t level) {
    bfs->job->answer->integers[vertex] = level;
    queue->vertices[queue->count++] = vertex;
    if (queue->count == LOCAL_QUEUE_SIZE)
        flush(bfs, queue);
}

static Status advance(Bfs *bfs, size_t *frontier) {
    SWAP(bfs->frontier, bfs->next);
    *frontier = bfs->found;
    bfs->found = 0;
    return STATUS_OK;
}

static Status count_arcs(void *state, size_t frontier, uint64_t *arcs, Error *error) {
    (void)error;
    const Bfs *bfs = state;
    const Csr *out = &bfs->network->out;
    uint64_t sum = 0;
    for (size_t slot = 0; slot < frontier; slot++) {
        __builtin_prefetch(out->targets + out->offsets[bfs->frontier[slot]]);
        bfs->starts[slot] = sum;
        sum += csr_degree(out, bfs->frontier[slot]);
    }
    *arcs = bfs->starts[frontier] = sum;
    return STATUS_OK;
}

static size_t last_at_most(const uint64_t *starts, size_t count, uint64_t place) {
    size_t low = 0;
    for (size_t left = count; left > 1; left -= left / 2)
        low += starts[low + left / 2] <= place ? left / 2 : 0;
    return low;
}

// Follows the frontier's arcs from `place` up to `end`.
static void expand(Bfs *bfs, size_t frontier, uint64_t place, uint64_t end, int32_t level,
                   LocalQueue *queue) {
    const Csr *out = &bfs->network->out;
    const uint64_t *starts = bfs->starts;
    uint64_t *visited = bfs->visited;
    for (size_t slot = last_at_most(starts, frontier, place); place < end; slot++) {
        if (slot + PREFETCH_AHEAD < frontier)
            __builtin_prefetch(out->targets + out->offsets[bfs->frontier[slot + PREFETCH_AHEAD]]);
        const uint32_t *target =
            out->targets + out->offsets[bfs->frontier[slot]] + (place - starts[slot]);
        for (const uint64_t last = min_size(starts[slot + 1], end); place < last;
             place++, target++) {
            uint64_t *word = &visited[*target / WORD];
            const uint64_t bit = (uint64_t)1 << *target % WORD;
            if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit) &&
                !(__atomic_fetch_or(word, bit, __ATOMIC_RELAXED) & bit))
                visit(bfs, queue, *target, level);
        }
    }
}

static Status top_down(void *state, int32_t level, size_t *frontier, Error *error) {
    (void)error;
    Bfs *bfs = state;
    const uint64_t arcs = bfs->starts[*frontier];
#pragma omp parallel if (arcs > 2 * (size_t)ARCS_PER_CHUNK)
    {
        LocalQueue queue;
        queue.count = 0;
#pragma omp for schedule(dynamic) nowait
        for (uint64_t place = 0; place < arcs; place += ARCS_PER_CHUNK)
            expand(bfs, *frontier, place, min_size(place + ARCS_PER_CHUNK, arcs), level, &queue);
        flush(bfs, &queue);
    }
    return advance(bfs, frontier);
}

// The bottom-up step for the 64 vertices of one word of the bitmap. An unvisited vertex has no
// neighbour in an earlier level, so any visited neighbour is in the frontier. Returns the number of
// arcs examined.
static size_t find_parents(Bfs *bfs, size_t word, int32_t level, LocalQueue *queue) {
    const Csr *in = &bfs->network->in;
    const uint64_t *visited = bfs->visited;
    uint64_t bits = visited[word];
    size_t work = 0;
    if (word + 1 < bfs->words)
        for (uint64_t left = ~visited[word + 1]; left; left &= left - 1)
            __builtin_prefetch(in->targets +
                               in->offsets[(word + 1) * WORD + (size_t)__builtin_ctzll(left)]);
    for (uint64_t left = ~bits; left; left &= left - 1) {
        const size_t vertex = word * WORD + (size_t)__builtin_ctzll(left);
        for (size_t arc = in->offsets[vertex]; arc < in->offsets[vertex + 1]; arc++) {
            work++;
            if (visited[in->targets[arc] / WORD] >> in->targets[arc] % WORD & 1) {
                bits |= left & -left;
                visit(bfs, queue, (uint32_t)vertex, level);
                break;
            }
        }
    }
    bfs->visited_next[word] = bits;
    return work;
}

static Status bottom_up(void *state, int32_t level, size_t *frontier, Error *error) {
    (void)error;
    Bfs *bfs = state;
    size_t work = 0;
#pragma omp parallel reduction(+ : work) if (bfs->words > 2 * (size_t)WORDS_PER_CHUNK)
    {
        LocalQueue queue;
        queue.count = 0;
#pragma omp for schedule(dynamic, WORDS_PER_CHUNK) nowait
        for (size_t word = 0; word < bfs->words; word++)
            work += find_parents(bfs, word, level, &queue);
        flush(bfs, &queue);
    }
    bfs->job->answer->work += work;
    SWAP(bfs->visited, bfs->visited_next);
    return advance(bfs, frontier);
}

Status bfs_on_cpu(const GraphJob *job, Error *error) {
    const size_t vertices = job->answer->count, source = ((const BfsParams *)job->params)->source;
    Bfs bfs = {.job = job, .network = &job->graph->network, .words = vertices / WORD + 1};
    TRY(WORKSPACE_ARRAY(job->workspace, bfs.visited, bfs.words, error));
    TRY(WORKSPACE_ARRAY(job->workspace, bfs.visited_next, bfs.words, error));
    TRY(WORKSPACE_ARRAY(job->workspace, bfs.frontier, vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, bfs.next, vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, bfs.starts, vertices + 1, error));
    memset(job->answer->integers, -1, vertices * sizeof *job->answer->integers);
    memset(bfs.visited, 0, bfs.words * sizeof *bfs.visited);
    // The bits past the last vertex count as visited.
    bfs.visited[bfs.words - 1] = UINT64_MAX << vertices % WORD;
    bfs.visited[source / WORD] |= (uint64_t)1 << source % WORD;
    bfs.frontier[0] = (uint32_t)source;
    job->answer->integers[source] = 0;
    return bfs_run_levels(job, &(BfsSteps){count_arcs, top_down, bottom_up}, &bfs, error);
}
