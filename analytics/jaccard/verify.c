// Verifies similarities by the definition, looking up each vertex of the smaller neighbourhood in
// the larger. On a graph with hubs that is too slow for every edge, so only evenly spaced edges are
// looked up. All the edges are then checked together: the counts of common neighbours that their
// similarities imply must add up to twice each vertex's triangles.
#include "analytics/jaccard/jaccard.h"

#include "analytics/triangles/triangles.h"
#include "base/sort.h"

#include <math.h>

#define MOST_STEPS 2e8
#define ROUNDING 1e-12

static bool is_closed(const GraphJob *job) {
    return ((const JaccardParams *)job->params)->neighbourhood == NEIGHBOURHOOD_CLOSED;
}

static bool in_neighbourhood(const Csr *graph, uint32_t vertex, uint32_t other, bool closed) {
    const size_t place = count_below(csr_row(graph, vertex), csr_degree(graph, vertex), other);
    return (closed && other == vertex) ||
           (place < csr_degree(graph, vertex) && csr_row(graph, vertex)[place] == other);
}

static Status look_up(const GraphJob *job, size_t place, uint32_t a, uint32_t b, Error *error) {
    const Csr *graph = &job->graph->network.out;
    const bool closed = is_closed(job);
    const uint32_t lesser = csr_has_lower_degree(graph, a, b) ? a : b,
                   greater = lesser == a ? b : a;
    double both = closed && in_neighbourhood(graph, greater, lesser, closed);
    for (const uint32_t *at = csr_row(graph, lesser); at < csr_row(graph, lesser + 1); at++)
        both += in_neighbourhood(graph, greater, *at, closed);
    const double either = (double)(csr_degree(graph, a) + csr_degree(graph, b)) + 2 * closed - both;
    const double found = job->answer->reals[place], right = a == b ? 1 : both / fmax(either, 1);
    if (fabs(found - right) <= ROUNDING)
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG,
                "vertices %u and %u have the similarity %.17g, and their neighbours give %.17g", a,
                b, found, right);
}

// Each common neighbour of an edge's ends makes a triangle, and each triangle lies on two edges of
// a vertex. So this subtracts half the edge's implied count from the triangles of both ends. If
// that count is not an integer, the edge is looked up.
static Status subtract_common(const GraphJob *job, size_t place, uint32_t a, uint32_t b,
                              double *triangles, Error *error) {
    const Csr *graph = &job->graph->network.out;
    const double own = 2 * is_closed(job), found = job->answer->reals[place];
    const double sizes = (double)(csr_degree(graph, a) + csr_degree(graph, b)) + own;
    const double shared = found * sizes / (1 + found);
    if (!(found >= 0 && found <= 1 && fabs(shared - round(shared)) <= ROUNDING * sizes))
        TRY(look_up(job, place, a, b, error));
    triangles[a] -= (round(shared) - own) / 2;
    triangles[b] -= (round(shared) - own) / 2;
    return STATUS_OK;
}

static Status verify_edges(const GraphJob *job, Error *error) {
    const Csr *graph = &job->graph->network.out;
    double steps = 0;
    for (size_t vertex = 0; vertex < graph->vertices; vertex++)
        steps += pow((double)csr_degree(graph, vertex), 2);
    const size_t spacing = 1 + (size_t)(steps / MOST_STEPS);
    GraphAnswer triangles = {.count = spacing > 1 ? graph->vertices : 0};
    if (spacing > 1) {
        TRY(WORKSPACE_ARRAY(job->workspace, triangles.reals, triangles.count, error));
        TRY(triangles_on_cpu(&(GraphJob){job->graph, NULL, job->workspace, &triangles}, error));
    }
    size_t place = 0;
    for (uint32_t from = 0; from < graph->vertices; from++) {
        for (const uint32_t *to = csr_row(graph, from); to < csr_row(graph, from + 1); to++) {
            if (from > *to)
                continue;
            if (place % spacing == 0)
                TRY(look_up(job, place, from, *to, error));
            if (spacing > 1)
                TRY(subtract_common(job, place, from, *to, triangles.reals, error));
            place++;
        }
    }
    for (size_t vertex = 0; vertex < triangles.count; vertex++)
        if (triangles.reals[vertex] != 0)
            return FAIL(error, STATUS_WRONG,
                        "the similarities of vertex %zu's edges do not add up to its triangles",
                        vertex);
    return STATUS_OK;
}

Status jaccard_verify(const GraphJob *job, Error *error) {
    const VertexPairs *pairs = &job->graph->query_pairs;
    for (size_t i = 0; pairs->ends && i < pairs->count; i++)
        TRY(look_up(job, i, pairs->ends[2 * i], pairs->ends[2 * i + 1], error));
    if (!pairs->ends)
        TRY(verify_edges(job, error));
    double sum = 0;
    for (size_t i = 0; i < job->answer->count; i++)
        sum += job->answer->reals[i];
    job->answer->edges = job->answer->count;
    answer_set_stat(job->answer, "mean_similarity", sum / (double)job->answer->count);
    return STATUS_OK;
}
