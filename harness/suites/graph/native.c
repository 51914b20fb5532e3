// The suite's native method: our own algorithms.
#include "harness/suites/graph/trial.h"

#include "harness/run/measure.h"

static Status load(Trial *trial, const Operation *operation, Error *error) {
    (void)operation, (void)error;
    device_graph_close(&((GraphTrial *)trial->state)->opened);
    return STATUS_OK;
}

static Status build(Trial *trial, const Operation *operation, Error *error) {
    (void)operation;
    GraphTrial *state = trial->state;
    return device_graph_open(&state->opened, state->algorithm->needs, error);
}

static void keep_stats(GraphTrial *state) {
    RunStats run = {0};
    for (size_t i = 0; i < state->answer.stat_count; i++)
        run.values[i] = state->answer.stats[i].value;
    APPEND(state->history, state->run_count, run);
}

static Status prepare(Trial *trial, const Operation *operation, Error *error) {
    (void)operation, (void)error;
    GraphTrial *state = trial->state;
    keep_stats(state);
    answer_destroy(&state->answer);
    return STATUS_OK;
}

static Status solve(Trial *trial, const Operation *operation, Error *error) {
    (void)operation;
    GraphTrial *state = trial->state;
    return algorithm_run(state->algorithm, &state->opened, state->params, &state->answer, error);
}

// A statistic that is a stage's time becomes the median over the samples, as the whole time is.
static Status collect(Trial *trial, const Operation *operation, Error *error) {
    (void)operation, (void)error;
    GraphTrial *state = trial->state;
    GraphAnswer *answer = &state->answer;
    keep_stats(state);
    const size_t samples = operations_find(&trial->cell, OPERATION_SOLVE)->timing.count;
    double *values = must_allocate(samples, sizeof *values);
    for (size_t i = 0; i < answer->stat_count; i++) {
        for (size_t sample = 0; sample < samples; sample++)
            values[sample] = state->history[state->run_count - 1 - sample].values[i];
        if (ends_with(answer->stats[i].name, "_ms"))
            answer->stats[i].value = samples_median(values, samples);
    }
    free(values);

    const Csr *graph = &state->opened.network.out;
    answer->bytes.device += state->opened.buffers.bytes.device;
    if (!trial->device->opencl)
        answer->bytes.host += device_graph_bytes(graph, graph->weights, state->algorithm->needs);
    return STATUS_OK;
}

const Method graph_native_method = {
    .in_process = true,
    .operations = {[OPERATION_LOAD] = load,
                   [OPERATION_BUILD] = build,
                   [OPERATION_PREPARE] = prepare,
                   [OPERATION_SOLVE] = solve,
                   [OPERATION_COLLECT] = collect},
};
