// Verifies the pipeline without any sorting: filters the list of edges as it was generated, and
// runs the reference PageRank on that list.
#include "analytics/pipeline/pipeline.h"

#include "analytics/pagerank/reference.h"

#include <string.h>

typedef struct {
    Arc *arcs;
    size_t count, vertices;
    uint32_t *in_degrees, *out_degrees;
} EdgeList;

static long double push(const void *graph, const double *ranks, double *next) {
    const EdgeList *list = graph;
    for (const Arc *arc = list->arcs; arc < list->arcs + list->count; arc++)
        next[arc->to] += ranks[arc->from] / list->out_degrees[arc->from];
    long double pushed = 0;
    for (size_t vertex = 0; vertex < list->vertices; vertex++)
        pushed += list->out_degrees[vertex] > 0 ? ranks[vertex] : 0;
    return pushed;
}

Status pipeline_verify(const GraphJob *job, Error *error) {
    const Rmat *rmat = job->graph->rmat;
    EdgeList list = {.vertices = rmat_vertices(rmat)};
    TRY(WORKSPACE_ARRAY(job->workspace, list.arcs, rmat_edges(rmat), error));
    TRY(WORKSPACE_ARRAY(job->workspace, list.in_degrees, 2 * list.vertices, error));
    list.out_degrees = list.in_degrees + list.vertices;
    memset(list.in_degrees, 0, 2 * list.vertices * sizeof *list.in_degrees);
    size_t highest = 0;
    for (size_t edge = 0; edge < rmat_edges(rmat); edge++)
        list.arcs[edge] = rmat_edge(rmat, edge);
    for (size_t edge = 0; edge < rmat_edges(rmat); edge++)
        highest = max_size(highest, ++list.in_degrees[list.arcs[edge].to]);
    for (size_t edge = 0; edge < rmat_edges(rmat); edge++) {
        const Arc arc = list.arcs[edge];
        if (list.in_degrees[arc.to] != 1 && list.in_degrees[arc.to] != highest) {
            list.arcs[list.count++] = arc;
            list.out_degrees[arc.from]++;
        }
    }
    TRY(pagerank_check_iterations(
        job, &(ReferencePagerank){list.vertices, list.count, PIPELINE_DAMPING, push, &list},
        PIPELINE_ITERATIONS, error));
    job->answer->edges = rmat_edges(rmat);
    return STATUS_OK;
}
