#include "analytics/pagerank/reference.h"

#include <float.h>
#include <math.h>
#include <string.h>

// All the rank that follows no arc is spread evenly. It is computed as if the ranks summed to 1, so
// ranks with any other sum show a residual.
static void iterate(const ReferencePagerank *reference, const double *ranks, double *next) {
    memset(next, 0, reference->vertices * sizeof *next);
    const long double pushed = reference->push(reference->graph, ranks, next);
    const double base = (double)(1 - reference->damping * pushed) / (double)reference->vertices;
    for (size_t vertex = 0; vertex < reference->vertices; vertex++)
        next[vertex] = base + reference->damping * next[vertex];
}

static double difference(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fabs(a[i] - b[i]);
    return sum;
}

// The error that rounding can explain: from summing the longest possible row in float64, and from
// one step of the answer's own arithmetic for each vertex and arc.
static double rounding(const ReferencePagerank *reference, const GraphAnswer *answer) {
    const double steps = (double)(reference->vertices + reference->arcs);
    return (DBL_EPSILON * (64 + (double)reference->vertices / 8) + answer->epsilon * steps) /
           (1 - reference->damping);
}

static Status measure_residual(const GraphJob *job, const ReferencePagerank *reference,
                               double *residual, Error *error) {
    GraphAnswer *answer = job->answer;
    double *next = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, next, reference->vertices, error));
    iterate(reference, answer->reals, next);
    *residual = difference(answer->reals, next, reference->vertices);
    answer_set_stat(answer, "residual", *residual);
    answer_set_sequential_work(answer, &job->graph->network.out, reference->arcs * answer->rounds);
    return STATUS_OK;
}

Status pagerank_check_residual(const GraphJob *job, const ReferencePagerank *reference,
                               double tolerance, Error *error) {
    double residual = 0;
    TRY(measure_residual(job, reference, &residual, error));
    if (residual <= tolerance + rounding(reference, job->answer))
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG, "the ranks' residual is %.3g, and the tolerance allows %.3g",
                residual, tolerance);
}

Status pagerank_check_iterations(const GraphJob *job, const ReferencePagerank *reference,
                                 size_t iterations, Error *error) {
    double *ranks = NULL, *next = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, ranks, reference->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, next, reference->vertices, error));
    for (size_t vertex = 0; vertex < reference->vertices; vertex++)
        ranks[vertex] = 1 / (double)reference->vertices;
    for (size_t iteration = 0; iteration < iterations; iteration++) {
        iterate(reference, ranks, next);
        SWAP(ranks, next);
    }
    const double apart = difference(ranks, job->answer->reals, reference->vertices);
    if (apart <= rounding(reference, job->answer))
        return measure_residual(job, reference, &(double){0}, error);
    return FAIL(error, STATUS_WRONG, "the ranks are %.3g in all from those of %zu plain iterations",
                apart, iterations);
}
