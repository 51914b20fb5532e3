// Triangle counting on the CPU. Each thread marks one vertex's outgoing neighbours, and looks for
// the marks in those neighbours' rows. Vertices are renumbered by their rank in degree, which puts
// the hubs' counts, the ones most used, in a few cache lines.
#include "analytics/triangles/triangles.h"

#include "base/radix.h"

#include <omp.h>
#include <string.h>

enum { ROWS_PER_CHUNK = 256, PREFETCH_AHEAD = 8 };

// Each thread has its own counts. The top bit of a count marks a neighbour of the current vertex.
#define MARK ((uint64_t)1 << 63)

// A vertex's row in the directed graph. Rows are stored in the original order of the vertices, and
// their targets are ranks.
typedef struct {
    uint64_t start;
    uint32_t count, vertex;
} Row;

typedef struct {
    uint32_t *ranks; // by vertex
    Row *rows;       // by rank
    uint32_t *targets;
} Oriented;

static Status rank_by_degree(const GraphJob *job, uint32_t *ranks, Error *error) {
    const Csr *graph = &job->graph->network.out;
    uint64_t *words = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, words, 2 * graph->vertices, error));
    size_t widest = 0;
    for (size_t vertex = 0; vertex < graph->vertices; vertex++) {
        words[vertex] = csr_degree(graph, vertex) << 32 | vertex;
        widest = max_size(widest, csr_degree(graph, vertex));
    }
    const uint64_t *sorted = radix_sort(words, words + graph->vertices, graph->vertices, 32,
                                        32 + bits_below(widest + 1));
    for (size_t rank = 0; rank < graph->vertices; rank++)
        ranks[(uint32_t)sorted[rank]] = (uint32_t)rank;
    return STATUS_OK;
}

// Keeps the arcs that lead to a higher rank. Each chunk of rows is packed at its offset in the
// original graph, so threads need not know each other's sizes.
static void orient(const Csr *graph, const Oriented *oriented) {
#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < graph->vertices; first += ROWS_PER_CHUNK) {
        const size_t last = min_size(first + ROWS_PER_CHUNK, graph->vertices);
        uint32_t *targets = oriented->targets;
        for (size_t arc = graph->offsets[first]; arc < graph->offsets[last]; arc++)
            targets[arc] = oriented->ranks[graph->targets[arc]];
        for (size_t vertex = first, kept = graph->offsets[first]; vertex < last; vertex++) {
            const size_t start = kept, own = oriented->ranks[vertex];
            for (size_t arc = graph->offsets[vertex]; arc < graph->offsets[vertex + 1]; arc++) {
                targets[kept] = targets[arc];
                kept += targets[arc] > own;
            }
            oriented->rows[own] = (Row){start, (uint32_t)(kept - start), (uint32_t)vertex};
        }
    }
}

static void count_from(const Oriented *oriented, size_t least, uint64_t *counts) {
    const uint32_t *targets = oriented->targets, *own = targets + oriented->rows[least].start;
    const size_t degree = oriented->rows[least].count;
    for (size_t i = 0; i < degree; i++) {
        __builtin_prefetch(oriented->rows + own[i]);
        counts[own[i]] |= MARK;
    }
    for (size_t i = 0; i < degree + PREFETCH_AHEAD; i++) {
        if (i < degree)
            prefetch(targets + oriented->rows[own[i]].start,
                     oriented->rows[own[i]].count * sizeof *targets + CACHE_LINE / 2);
        if (i < PREFETCH_AHEAD)
            continue;
        const Row middle = oriented->rows[own[i - PREFETCH_AHEAD]];
        uint64_t found = 0;
        for (const uint32_t *far = targets + middle.start, *end = far + middle.count; far < end;
             far++) {
            const uint64_t count = counts[*far], closes = count >> 63;
            counts[*far] = count + closes;
            found += closes;
        }
        counts[own[i - PREFETCH_AHEAD]] += found;
        counts[least] += found;
    }
    for (size_t i = 0; i < degree; i++)
        counts[own[i]] &= ~MARK;
}

Status triangles_on_cpu(const GraphJob *job, Error *error) {
    const Csr *graph = &job->graph->network.out;
    const size_t vertices = graph->vertices, threads = (size_t)omp_get_max_threads();
    Oriented oriented;
    uint64_t *counts = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, oriented.ranks, vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, oriented.rows, vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, oriented.targets, graph->arcs, error));
    TRY(WORKSPACE_ARRAY(job->workspace, counts, threads * vertices, error));
    TRY(rank_by_degree(job, oriented.ranks, error));
    orient(graph, &oriented);
#pragma omp parallel for
    for (size_t thread = 0; thread < threads; thread++)
        memset(counts + thread * vertices, 0, vertices * sizeof *counts);
#pragma omp parallel for schedule(dynamic, ROWS_PER_CHUNK)
    for (size_t vertex = 0; vertex < vertices; vertex++)
        count_from(&oriented, oriented.ranks[vertex],
                   counts + (size_t)omp_get_thread_num() * vertices);
#pragma omp parallel for
    for (size_t rank = 0; rank < vertices; rank++) {
        uint64_t count = 0;
        for (size_t thread = 0; thread < threads; thread++)
            count += counts[thread * vertices + rank];
        job->answer->reals[oriented.rows[rank].vertex] = (double)count;
    }
    return STATUS_OK;
}
