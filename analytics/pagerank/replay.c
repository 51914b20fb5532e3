#include "analytics/pagerank/replay.h"

#include <float.h>
#include <math.h>
#include <string.h>

// What is not pushed jumps. The ranks are taken to sum to 1, so that others leave a residual.
static void iterate(const Replay *replay, const double *ranks, double *next) {
    memset(next, 0, replay->vertices * sizeof *next);
    const long double pushed = replay->push(replay->graph, ranks, next);
    const double base = (double)(1 - replay->damping * pushed) / (double)replay->vertices;
    for (size_t vertex = 0; vertex < replay->vertices; vertex++)
        next[vertex] = base + replay->damping * next[vertex];
}

static double difference(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fabs(a[i] - b[i]);
    return sum;
}

// Of a row as long as any can be in float64, and of every arc in the answer's fixed point.
static double rounding(const Replay *replay, const GraphAnswer *answer) {
    const double steps = (double)(replay->vertices + replay->arcs);
    return (DBL_EPSILON * (64 + (double)replay->vertices / 8) + answer->epsilon * steps) /
           (1 - replay->damping);
}

static Status measure_residual(const Job *job, const Replay *replay, double *residual,
                               Error *error) {
    GraphAnswer *answer = job->answer;
    double *next = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, next, replay->vertices, error));
    iterate(replay, answer->reals, next);
    *residual = difference(answer->reals, next, replay->vertices);
    answer_note(answer, "residual", *residual);
    answer_cover(answer, &job->device_graph->network.out, replay->arcs * answer->rounds);
    return STATUS_OK;
}

Status replay_last(const Job *job, const Replay *replay, double tolerance, Error *error) {
    double residual = 0;
    TRY(measure_residual(job, replay, &residual, error));
    if (residual <= tolerance + rounding(replay, job->answer))
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG, "the ranks' residual is %.3g, and the tolerance allows %.3g",
                residual, tolerance);
}

Status replay_all(const Job *job, const Replay *replay, size_t iterations, Error *error) {
    double *ranks = NULL, *next = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, ranks, replay->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, next, replay->vertices, error));
    for (size_t vertex = 0; vertex < replay->vertices; vertex++)
        ranks[vertex] = 1 / (double)replay->vertices;
    for (size_t iteration = 0; iteration < iterations; iteration++) {
        iterate(replay, ranks, next);
        SWAP(ranks, next);
    }
    const double apart = difference(ranks, job->answer->reals, replay->vertices);
    if (apart <= rounding(replay, job->answer))
        return measure_residual(job, replay, &(double){0}, error);
    return FAIL(error, STATUS_WRONG, "the ranks are %.3g in all from those of %zu plain iterations",
                apart, iterations);
}
