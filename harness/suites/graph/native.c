// The solver of our own algorithms.
#include "harness/suites/graph/solver.h"

#include "harness/run/measure.h"

typedef struct {
    double values[MOST_FINDINGS];
} Run;

typedef struct {
    const Problem *problem;
    DeviceGraph device_graph;
    GraphAnswer answer;
    Run *runs; // the findings of each
    size_t run_count;
} Native;

static Status open_solver(const Task *build, const Problem *problem, void **state, Error *error) {
    (void)build, (void)error;
    Native *native = *state = must_allocate(1, sizeof *native);
    *native = (Native){problem, .device_graph = problem->device_graph};
    return STATUS_OK;
}

static Status before_set_up(void *state, Error *error) {
    (void)error;
    device_graph_close(&((Native *)state)->device_graph);
    return STATUS_OK;
}

static Status set_up(void *state, Error *error) {
    Native *native = state;
    return device_graph_open(&native->device_graph, native->problem->algorithm->reads, error);
}

static Status before_solve(void *state, Error *error) {
    (void)error;
    answer_destroy(&((Native *)state)->answer);
    return STATUS_OK;
}

static Status solve(void *state, Error *error) {
    Native *native = state;
    const Problem *problem = native->problem;
    TRY(algorithm_run(problem->algorithm, &native->device_graph, problem->params, &native->answer,
                      error));
    Run run = {0};
    for (size_t i = 0; i < native->answer.finding_count; i++)
        run.values[i] = native->answer.findings[i].value;
    APPEND(native->runs, native->run_count, run);
    return STATUS_OK;
}

// A finding that is a stage's time is the median over the samples, as the whole is.
static void take_medians(const Native *native, size_t samples, GraphAnswer *answer) {
    double *values = must_allocate(samples, sizeof *values);
    for (size_t i = 0; i < answer->finding_count; i++) {
        for (size_t sample = 0; sample < samples; sample++)
            values[sample] = native->runs[native->run_count - 1 - sample].values[i];
        if (ends_with(answer->findings[i].name, "_ms"))
            answer->findings[i].value = samples_median(values, samples);
    }
    free(values);
}

static Status collect(void *state, size_t samples, GraphAnswer *answer, Error *error) {
    (void)error;
    Native *native = state;
    const Csr *graph = &native->device_graph.network.out;
    *answer = native->answer;
    native->answer = (GraphAnswer){0};
    take_medians(native, samples, answer);
    answer->bytes.device += native->device_graph.buffers.bytes.device;
    if (!native->device_graph.device->opencl)
        answer->bytes.host +=
            device_graph_bytes(graph, graph->weights, native->problem->algorithm->reads);
    return STATUS_OK;
}

static void close_solver(void *state) {
    Native *native = state;
    device_graph_close(&native->device_graph);
    answer_destroy(&native->answer);
    free(native->runs);
    free(native);
}

const Solver native_solver = {
    .open = open_solver,
    .before_set_up = before_set_up,
    .set_up = set_up,
    .before_solve = before_solve,
    .solve = solve,
    .collect = collect,
    .close = close_solver,
};
