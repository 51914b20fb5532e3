#include "analytics/communities/affinity.h"

#include "analytics/jaccard/jaccard.h"

#include <math.h>

// Uses closed neighbourhoods, because open ones would give weight 0 to an edge in no triangle.
static Status weigh_by_jaccard(const GraphJob *job, const Csr *graph, Error *error) {
    uint32_t *common = NULL;
    TRY(count_common_neighbours(job, &(VertexPairs){0}, &common, error));
#pragma omp parallel for
    for (size_t from = 0; from < graph->vertices; from++)
        for (size_t arc = graph->offsets[from]; arc < graph->offsets[from + 1]; arc++)
            graph->weights[arc] = (float)jaccard_of(graph, from, graph->targets[arc], common[arc],
                                                    true, NEIGHBOURHOOD_CLOSED);
    for (size_t vertex = 0; graph->loops && vertex < graph->vertices; vertex++)
        graph->loops[vertex] = csr_has_loop(&job->graph->network.out, vertex);
    return STATUS_OK;
}

Status affinity_graph(const GraphJob *job, Affinity affinity, Csr *graph, double *unit,
                      Error *error) {
    *graph = job->graph->network.out;
    *unit = 1;
    const float *given = graph->weights, *loops = graph->loops;
    graph->weights = NULL;
    if (affinity == AFFINITY_EQUAL || (affinity == AFFINITY_WEIGHTS && !given))
        return STATUS_OK;
    TRY(WORKSPACE_ARRAY(job->workspace, graph->weights, graph->arcs, error));
    if (loops)
        TRY(WORKSPACE_ARRAY(job->workspace, graph->loops, graph->vertices, error));
    if (affinity == AFFINITY_JACCARD)
        return weigh_by_jaccard(job, graph, error);
    float heaviest = 0;
    for (size_t arc = 0; arc < graph->arcs; arc++)
        heaviest = given[arc] > heaviest ? given[arc] : heaviest;
    for (size_t vertex = 0; loops && vertex < graph->vertices; vertex++)
        heaviest = fmaxf(heaviest, loops[vertex]);
    if (heaviest > 0)
        *unit = ldexp(2, ilogbf(heaviest)); // dividing by a power of two is exact
#pragma omp parallel for
    for (size_t arc = 0; arc < graph->arcs; arc++)
        graph->weights[arc] = (float)(given[arc] / *unit);
    for (size_t vertex = 0; loops && vertex < graph->vertices; vertex++)
        graph->loops[vertex] = (float)(loops[vertex] / *unit);
    return STATUS_OK;
}

double affinity_strengths(const Csr *graph, double *strengths) {
    double total = 0;
    for (size_t vertex = 0; vertex < graph->vertices; vertex++)
        total += strengths[vertex] = csr_strength(graph, vertex);
    return total;
}
