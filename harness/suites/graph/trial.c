// The suite in a worker: one graph set up for one method, and each cell's answer, verified.
#include "harness/suites/graph/trial.h"

#include "analytics/pagerank/pagerank.h"
#include "clustering/quality/quality.h"
#include "harness/external/method.h"
#include "harness/suites/figures.h"
#include "harness/suites/shared_dataset.h"

#include <float.h>
#include <math.h>

static Csr csr_at(const GraphData *data, const CsrPlaces *places) {
    Csr csr = data->outline;
    csr.offsets = shared_dataset_at(data, places->offsets);
    csr.targets = shared_dataset_at(data, places->targets);
    csr.weights = shared_dataset_at(data, places->weights);
    csr.loops = shared_dataset_at(data, places->loops);
    return csr;
}

static Status plan_build(Trial *trial, Error *error) {
    GraphTrial *state = trial->state;
    const GraphData *data = trial->data;
    const cJSON *settings = trial->task->settings;
    const Algorithm *algorithm = state->algorithm =
        graph_algorithm_of(&trial->task->method, settings);
    const WeightReading reading = graph_weights_as(algorithm, json_text(settings, "weights"));
    const bool adds = reading == READ_STRENGTHS;
    state->graph = state->opened =
        (DeviceGraph){trial->device,
                      {csr_at(data, adds ? &data->added_out : &data->out),
                       csr_at(data, adds ? &data->added_in : &data->in)},
                      .rmat = data->rmat.scale ? &data->rmat : NULL,
                      .kmeans = graph_kmeans};
    Csr csr = state->graph.network.out;
    csr.weights = reading == READ_NO_WEIGHTS ? NULL : csr.weights;
    if (!trial->method->in_process && algorithm->needs.loops && csr.loops) {
        TRY(csr_inline_loops(&csr, &state->with_loops, error));
        csr = state->with_loops;
    }

    cJSON *fields = cJSON_CreateObject();
    cJSON_AddStringToObject(fields, "algorithm", algorithm->name);
    cJSON_AddBoolToObject(fields, "directed", data->outline.directed);
    cJSON_AddItemToObject(fields, "params", external_group(settings, "build"));
    const NamedArray offsets = {"offsets", DTYPE_INT64, csr.vertices + 1, 1, .values = csr.offsets},
                     targets = {"targets", DTYPE_INT32, csr.arcs, 1, .values = csr.targets},
                     weights = {csr.weights ? "weights" : NULL, DTYPE_FLOAT32, csr.arcs, 1,
                                .values = csr.weights};
    ADD_OPERATION(trial->build, OPERATION_LOAD, RUN_BEFORE_EACH, fields,
                  .arrays = {offsets, targets, weights});
    ADD_OPERATION(trial->build, OPERATION_BUILD, .when = RUN_TIMED);
    return STATUS_OK;
}

static Status plan_cell(Trial *trial, const Task *cell, Error *error) {
    GraphTrial *state = trial->state;
    const GraphData *data = trial->data;
    VertexNames names = data->names;
    names.ids = shared_dataset_at(data, data->ids);
    names.text = shared_dataset_at(data, data->text);
    free(state->params);
    answer_destroy(&state->answer);
    TRY(graph_params_from(state->algorithm, cell->settings, &names, &state->params, error));

    cJSON *fields = cJSON_CreateObject(), *question = cJSON_AddObjectToObject(fields, "question");
    for (size_t i = 0; i < common_graph_params.count; i++) {
        const Param *param =
            param_find(state->algorithm->params, common_graph_params.params[i].name);
        if (param && param->type != PARAM_CHOICE)
            cJSON_AddNumberToObject(question, param->name, param_number(param, state->params));
    }
    if (state->algorithm == &pagerank_algorithm)
        SET_FIGURES(question, {"tolerance", pagerank_most_change(state->params)});
    ADD_OPERATION(trial->cell, OPERATION_PREPARE, RUN_BEFORE_EACH, .fields = fields);
    ADD_OPERATION(trial->cell, OPERATION_SOLVE, .when = RUN_TIMED);
    return STATUS_OK;
}

static size_t count_in_reply(const Trial *trial, const char *name) {
    const double value = trial_amount(trial, name);
    return value <= MAX_SEED ? (size_t)value : 0;
}

// Completes the answer. A program may say that it sums distances in float32.
static Status collect(Trial *trial, Error *error) {
    GraphTrial *state = trial->state;
    const Algorithm *algorithm = state->algorithm;
    if (!trial->method->operations[OPERATION_FETCH])
        return trial_call(trial, &(Operation){.type = OPERATION_COLLECT}, error);
    const NamedArray values = {"values",
                               algorithm->values == VALUES_REAL ? DTYPE_FLOAT64 : DTYPE_INT32,
                               algorithm_count(algorithm, &state->graph), 1, .writable = true};
    TRY(trial_call(trial, &(Operation){OPERATION_COLLECT, .arrays = {values}}, error));
    GraphAnswer *answer = &state->answer;
    TRY(algorithm_start_answer(algorithm, values.rows, answer, error));
    answer->rounds = count_in_reply(trial, "rounds");
    answer->bytes.host = count_in_reply(trial, "bytes");
    const bool single = json_text_is(trial->reply, "precision", "float32");
    answer->epsilon = algorithm != &sssp_algorithm ? 0 : single ? FLT_EPSILON : DBL_EPSILON;
    return trial_fetch(trial, 0, answer->count,
                       answer->reals ? (void *)answer->reals : answer->integers, error);
}

static double known(size_t amount) {
    return amount > 0 ? (double)amount : NAN;
}

static void add_figures(const GraphData *data, const GraphAnswer *answer, double ms,
                        cJSON *result) {
    const Figure figures[] = {
        {"million_edges_per_s", known(answer->edges) / ms / 1e3},
        {"rounds", known(answer->rounds)},
        {"work", known(answer->work) / known(answer->sequential_work)},
        {"memory_mb", known(answer->bytes.host + answer->bytes.device) / MIB},
        {"device_mb", known(answer->bytes.device) / MIB},
        {"knn_recall", data->knn_recall},
        {"knn_ms", data->knn_ms},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (!isnan(figures[i].value))
            ADD_METRICS(result, figures[i]);
    for (size_t i = 0; i < answer->stat_count; i++)
        ADD_METRICS(result, {answer->stats[i].name, answer->stats[i].value});
}

static void add_frontier(const FrontierTrace *trace, cJSON *result) {
    cJSON *points = trace->rounds ? cJSON_AddArrayToObject(result, "frontier") : NULL;
    for (size_t i = 0; i < trace_points(trace); i++) {
        double point[2];
        trace_point(trace, i, &point[0], &point[1]);
        point[1] = round(point[1]);
        cJSON_AddItemToArray(points, cJSON_CreateDoubleArray(point, COUNT_OF(point)));
    }
}

static Status score_cell(Trial *trial, cJSON *result, Error *error) {
    GraphTrial *state = trial->state;
    const GraphData *data = trial->data;
    const Algorithm *algorithm = state->algorithm;
    const Timing *solve = &operations_find(&trial->cell, OPERATION_SOLVE)->timing;
    result_add_timing(result, "time_ms", solve, 1);
    // Our algorithms have something to set up only where they copy a graph to an OpenCL device.
    if (!trial->method->in_process || (trial->device->opencl && !algorithm->needs.generates_graph))
        result_add_timing(result, "setup_ms",
                          &operations_find(&trial->build, OPERATION_BUILD)->timing, 1);
    TRY(collect(trial, error));
    GraphAnswer *answer = &state->answer;
    TRY(algorithm_verify(algorithm, &state->graph, state->params, answer, error));
    add_figures(data, answer, solve->median, result);
    add_frontier(&answer->trace, result);
    if (!data->labels || !algorithm->finds_communities)
        return STATUS_OK;
    Agreement agreement;
    TRY(quality_agreement(answer->integers, shared_dataset_at(data, data->labels), answer->count,
                          &agreement, error));
    ADD_METRICS(result, {"adjusted_rand", agreement.adjusted_rand},
                {"hit_rate", agreement.hit_rate});
    return STATUS_OK;
}

static void release(void *memory) {
    GraphTrial *state = memory;
    device_graph_close(&state->opened);
    csr_destroy(&state->with_loops);
    answer_destroy(&state->answer);
    free(state->params);
    free(state->history);
}

const TrialType graph_trial = {sizeof(GraphTrial), plan_build, plan_cell, score_cell, release};
