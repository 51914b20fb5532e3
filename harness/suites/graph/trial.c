// The suite in a worker: one graph set up for one method, and each cell's answer, verified.
#include "harness/suites/graph/solver.h"

#include "clustering/quality/quality.h"
#include "harness/suites/figures.h"
#include "harness/suites/shared_dataset.h"

#include <math.h>

typedef struct {
    const GraphData *data;
    Problem problem;
    void *params;
    const Solver *solver;
    void *solving; // the solver's state
} Trial;

static void *array_at(const GraphData *data, size_t place) {
    return place ? shared_dataset_at(data, place) : NULL;
}

static Csr csr_at(const GraphData *data, const CsrPlaces *places) {
    Csr csr = data->outline;
    csr.offsets = shared_dataset_at(data, places->offsets);
    csr.targets = shared_dataset_at(data, places->targets);
    csr.weights = array_at(data, places->weights);
    csr.loops = array_at(data, places->loops);
    return csr;
}

Status graph_suite_open(const void *data, const Device *device, const Task *build, void **state,
                        Error *error) {
    const GraphData *shared = data;
    Trial *trial = *state = must_allocate(1, sizeof *trial);
    const Algorithm *algorithm = graph_algorithm_of(&build->method, build->settings);
    const bool adds = graph_weight_reading(algorithm, build->settings) == READ_STRENGTHS;
    *trial = (Trial){
        .data = shared,
        .problem = {algorithm,
                    .device_graph = {device,
                                     {csr_at(shared, adds ? &shared->added_out : &shared->out),
                                      csr_at(shared, adds ? &shared->added_in : &shared->in)},
                                     .recipe = shared->recipe.scale ? &shared->recipe : NULL,
                                     .kmeans = graph_kmeans}},
        .solver = is_external(&build->method) ? &external_solver : &native_solver,
    };
    return trial->solver->open(build, &trial->problem, &trial->solving, error);
}

Status graph_suite_before_build(void *state, Error *error) {
    const Trial *trial = state;
    return trial->solver->before_set_up(trial->solving, error);
}

Status graph_suite_build(void *state, Error *error) {
    const Trial *trial = state;
    return trial->solver->set_up(trial->solving, error);
}

Status graph_suite_prepare(void *state, const Task *cell, Error *error) {
    Trial *trial = state;
    const GraphData *data = trial->data;
    free(trial->params);
    VertexNames names = data->names;
    names.ids = array_at(data, data->ids);
    names.text = array_at(data, data->text);
    const Status status =
        graph_params_from(trial->problem.algorithm, cell->settings, &names, &trial->params, error);
    trial->problem.params = trial->params;
    return status;
}

Status graph_suite_before_answer(void *state, Error *error) {
    const Trial *trial = state;
    return trial->solver->before_solve(trial->solving, error);
}

Status graph_suite_answer(void *state, Error *error) {
    const Trial *trial = state;
    return trial->solver->solve(trial->solving, error);
}

static double known(size_t amount) {
    return amount > 0 ? (double)amount : NAN;
}

// On the CPU there is nothing to set up.
static void add_times(const Trial *trial, const Timing *set_up, const Timing *solve,
                      cJSON *result) {
    result_add_metrics(result, &(Figure){"time_ms", solve->median}, 1);
    result_add_samples(result, "time_ms", solve, 1);
    const Problem *problem = &trial->problem;
    if (trial->solver == &native_solver &&
        (!problem->device_graph.device->opencl || problem->algorithm->reads.recipe))
        return;
    result_add_metrics(result, &(Figure){"setup_ms", set_up->median}, 1);
    result_add_samples(result, "setup_ms", set_up, 1);
}

static void add_figures(const Trial *trial, const GraphAnswer *answer, double ms, cJSON *result) {
    const Figure figures[] = {
        {"million_edges_per_s", known(answer->edges) / ms / 1e3},
        {"rounds", known(answer->rounds)},
        {"work", known(answer->work) / known(answer->sequential_work)},
        {"memory_mb", known(answer->bytes.host + answer->bytes.device) / MIB},
        {"device_mb", known(answer->bytes.device) / MIB},
        {"knn_recall", trial->data->knn_recall},
        {"knn_ms", trial->data->knn_ms},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (!isnan(figures[i].value))
            result_add_metrics(result, &figures[i], 1);
    for (size_t i = 0; i < answer->finding_count; i++)
        result_add_metrics(result, &(Figure){answer->findings[i].name, answer->findings[i].value},
                           1);
}

static Status add_agreement(const Trial *trial, const GraphAnswer *answer, cJSON *result,
                            Error *error) {
    if (!trial->data->labels || !trial->problem.algorithm->finds_communities)
        return STATUS_OK;
    Agreement agreement;
    TRY(quality_agreement(answer->wholes, shared_dataset_at(trial->data, trial->data->labels),
                          answer->count, &agreement, error));
    const Figure figures[] = {{"adjusted_rand", agreement.adjusted_rand},
                              {"hit_rate", agreement.hit_rate}};
    result_add_metrics(result, figures, COUNT_OF(figures));
    return STATUS_OK;
}

static void add_frontier(const Trace *trace, cJSON *result) {
    cJSON *points = trace->rounds ? cJSON_AddArrayToObject(result, "frontier") : NULL;
    for (size_t i = 0; i < trace_points(trace); i++) {
        double point[2];
        trace_point(trace, i, &point[0], &point[1]);
        point[1] = round(point[1]);
        cJSON_AddItemToArray(points, cJSON_CreateDoubleArray(point, COUNT_OF(point)));
    }
}

Status graph_suite_score(void *state, const Timing *build, const Timing *answer, cJSON *result,
                         Error *error) {
    const Trial *trial = state;
    const Problem *problem = &trial->problem;
    add_times(trial, build, answer, result);
    if (trial->solver->environment)
        json_set(result, "environment",
                 cJSON_Duplicate(trial->solver->environment(trial->solving), true));
    GraphAnswer found = {0};
    Status status;
    TRY_OR_DONE(trial->solver->collect(trial->solving, answer->count, &found, error));
    TRY_OR_DONE(algorithm_verify(problem->algorithm, &problem->device_graph, problem->params,
                                 &found, error));
    add_figures(trial, &found, answer->median, result);
    add_frontier(&found.trace, result);
    TRY_OR_DONE(add_agreement(trial, &found, result, error));
done:
    answer_destroy(&found);
    return status;
}

void graph_suite_close(void *state) {
    Trial *trial = state;
    trial->solver->close(trial->solving);
    free(trial->params);
    free(trial);
}
