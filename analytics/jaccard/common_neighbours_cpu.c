// Counts common neighbours on the CPU: by binary search for a list of pairs, and by marking each
// vertex's neighbours for all the edges.
#include "analytics/jaccard/jaccard.h"

#include "base/sort.h"

#include <omp.h>
#include <string.h>

enum { CHUNK = 64, PREFETCH_AHEAD = 4 };

// Looks up each neighbour of the vertex of lower degree in the other's row.
static uint32_t count_for_pair(const Csr *graph, uint32_t a, uint32_t b) {
    if (csr_has_lower_degree(graph, b, a))
        SWAP(a, b);
    const uint32_t *longer = csr_row(graph, b), *end = csr_row(graph, b + 1);
    uint32_t common = 0;
    for (const uint32_t *at = csr_row(graph, a); at < csr_row(graph, a + 1); at++) {
        longer += count_below(longer, (size_t)(end - longer), *at);
        common += longer < end && *longer == *at;
    }
    return common;
}

// Marks a vertex's neighbours once, and counts the marks in the row of each neighbour of lower
// degree. So each edge is counted once, by reading the shorter of its two rows.
static void count_for_row(const Csr *graph, uint32_t vertex, uint8_t *marks, uint32_t *common) {
    const size_t first = graph->offsets[vertex], end = graph->offsets[vertex + 1];
    for (size_t arc = first; arc < end; arc++) {
        __builtin_prefetch(graph->offsets + graph->targets[arc]);
        marks[graph->targets[arc]] = 1;
    }
    for (size_t arc = first; arc < end; arc++) {
        __builtin_prefetch(csr_row(graph, graph->targets[min_size(arc + PREFETCH_AHEAD, end - 1)]));
        const uint32_t other = graph->targets[arc], *row = csr_row(graph, other);
        if (!csr_has_lower_degree(graph, other, vertex))
            continue;
        const size_t degree = csr_degree(graph, other);
        uint32_t count = 0;
        for (size_t i = 0; i < degree; i++)
            count += marks[row[i]];
        common[arc] = common[graph->offsets[other] + count_below(row, degree, vertex)] = count;
    }
    for (size_t arc = first; arc < end; arc++)
        marks[graph->targets[arc]] = 0;
}

Status common_neighbours_on_cpu(const GraphJob *job, const VertexPairs *pairs, uint32_t *common,
                                Error *error) {
    const Csr *graph = &job->graph->network.out;
    if (pairs->ends) {
#pragma omp parallel for schedule(dynamic, CHUNK)
        for (size_t i = 0; i < pairs->count; i++)
            common[i] = count_for_pair(graph, pairs->ends[2 * i], pairs->ends[2 * i + 1]);
        return STATUS_OK;
    }
    const size_t stride = round_up(graph->vertices, CACHE_LINE);
    uint8_t *marks = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, marks, stride * (size_t)omp_get_max_threads(), error));
#pragma omp parallel
    {
        uint8_t *own = memset(marks + stride * (size_t)omp_get_thread_num(), 0, stride);
#pragma omp for schedule(dynamic, CHUNK)
        for (size_t vertex = 0; vertex < graph->vertices; vertex++)
            count_for_row(graph, (uint32_t)vertex, own, common);
    }
    return STATUS_OK;
}
