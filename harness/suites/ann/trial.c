// The suite in a worker: one index, and its answers to one cell after another.
#include "harness/suites/ann/ann.h"

#include "base/clock.h"
#include "harness/suites/ann/latency.h"
#include "harness/suites/ann/portion.h"
#include "harness/support/console.h"

#include <string.h>

typedef struct {
    const SharedData *data;
    const IndexType *type;
    IndexInput input;
    void *params, *index;

    // Of the current cell:
    Mode mode;
    Matrix queries; // that are searched for, which may be more than are scored
    Portion portion;
    Answer answer;
    Neighbours found;
    uint64_t evaluations;
    size_t meant_queries; // more than were searched for if the time is an estimate
    size_t batch;
    Latencies latencies;
} Trial;

static void *shared_at(const SharedData *data, size_t offset) {
    return (char *)data + offset;
}

void *ann_open(const void *data, const Device *device, const Task *build) {
    const SharedData *shared = data;
    Trial *trial = must_allocate(1, sizeof *trial);
    *trial = (Trial){
        .data = shared,
        .type = build->method.descriptor,
        .input = {device,
                  {shared_at(shared, shared->base_offset), shared->n, shared->dim},
                  shared->metric},
        .params = settings_to_struct(build->settings, build->method.params),
    };
    return trial;
}

Status ann_build(void *state, Error *error) {
    Trial *trial = state;
    return trial->type->build(trial->params, &trial->input, &trial->index, error);
}

void ann_unbuild(void *state) {
    Trial *trial = state;
    trial->type->destroy(trial->index);
    trial->index = NULL;
}

// With a sample, an approximate index still searches for every point, since its time a query
// depends on the batch; an exhaustive one searches for the sample alone.
Status ann_prepare(void *state, const Task *cell, Error *error) {
    Trial *trial = state;
    const SharedData *data = trial->data;
    const Question question = ann_question(cell->settings);
    const Mode mode = scored_mode(question.modes);
    trial->mode = question.modes;
    trial->batch = question.batch;
    latencies_destroy(&trial->latencies);
    settings_fill(cell->settings, cell->method.params, trial->params);
    trial->answer = (Answer){
        .metric = data->metric,
        .base = trial->input.base,
        .queries = {shared_at(data, data->modes[mode].offset), data->modes[mode].count, data->dim},
        .truth = shared_at(data, data->modes[mode].truth_offset),
        .truth_k = data->modes[mode].k,
        .found = &trial->found,
    };
    if (cell->part.count > 0)
        TRY(portion_take(cell->part, &trial->answer, &trial->portion, error));
    trial->queries = cell->part.count > 0 ? trial->portion.queries : trial->answer.queries;
    trial->meant_queries = mode == MODE_SELF ? data->n : trial->queries.rows;
    if (mode == MODE_SELF && data->sample_offset && !trial->type->exhaustive) {
        trial->queries = trial->input.base;
        trial->answer.found_rows = shared_at(data, data->sample_offset);
    }
    neighbours_destroy(&trial->found);
    TRY(neighbours_create(trial->queries.rows, question.k, &trial->found, error));
    // A place that the index never writes must not pass for a neighbour.
    memset(trial->found.ids, 0x80, trial->queries.rows * question.k * sizeof *trial->found.ids);
    return STATUS_OK;
}

// A short last call counts in the whole time, but is no sample of this batch's latency.
static Status answer_in_batches(Trial *trial, Error *error) {
    for (size_t first = 0; first < trial->queries.rows; first += trial->batch) {
        const Matrix queries = matrix_slice(&trial->queries, first, trial->batch);
        Neighbours found = neighbours_slice(&trial->found, first, trial->batch);
        const double start = clock_ms();
        TRY(trial->type->search(trial->index, trial->params, &queries, &found, &trial->evaluations,
                                error));
        if (queries.rows == trial->batch)
            latencies_add(&trial->latencies, clock_ms() - start);
    }
    return STATUS_OK;
}

Status ann_answer(void *state, Error *error) {
    Trial *trial = state;
    trial->evaluations = 0;
    if (trial->batch > 0)
        return answer_in_batches(trial, error);
    return index_answer(trial->type, trial->index, trial->params, trial->mode, &trial->queries,
                        &trial->found, &trial->evaluations, error);
}

static void add_samples(cJSON *samples, const char *name, const Timing *timing, double scale) {
    cJSON *list = cJSON_AddArrayToObject(samples, name);
    for (size_t i = 0; i < timing->count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber(timing->samples[i] * scale));
}

static void add_results(const Trial *trial, const Score *score, const Timing *build,
                        const Timing *answer, cJSON *result) {
    const double scale = (double)trial->meant_queries / (double)trial->queries.rows;
    const double query_ms = answer->median * scale;
    const Footprint footprint = trial->type->footprint(trial->index);
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"build_ms", build->median},
        {"query_ms", query_ms},
        {"total_ms", build->median + query_ms},
        {"recall", score->recall},
        {"dist_ratio", score->dist_ratio},
        {"size_mb", (double)(footprint.host + footprint.device) / MIB},
        {"device_mb", (double)footprint.device / MIB},
        {"qps", (double)trial->meant_queries / query_ms * 1e3},
        {"recall_low", score->recall_low},
        {"recall_high", score->recall_high},
        {"recall_ids", score->recall_ids},
        {"distance_evals", (double)trial->evaluations / (double)trial->queries.rows},
        {"scored_queries", (double)trial->answer.queries.rows},
        {"left_out_of_ratio", (double)score->left_out_of_ratio},
        {"missing_neighbours", (double)score->missing},
        {"repeated_ids", (double)score->repeated},
    };
    cJSON *metrics = cJSON_AddObjectToObject(result, "metrics");
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        cJSON_AddNumberToObject(metrics, figures[i].name, figures[i].value);
    cJSON *samples = cJSON_AddObjectToObject(result, "samples");
    add_samples(samples, "build_ms", build, 1);
    add_samples(samples, "query_ms", answer, scale);
    if (scale > 1)
        cJSON_AddItemToObject(
            result, "estimated",
            cJSON_CreateStringArray((const char *const[]){"query_ms", "total_ms", "qps"}, 3));
}

// The runs that count follow the warm-ups.
static void add_latencies(Trial *trial, const Timing *answer, cJSON *metrics) {
    latencies_keep_latest(&trial->latencies, answer->count * (trial->queries.rows / trial->batch));
    cJSON_AddNumberToObject(metrics, "latency_p50_ms", latencies_percentile(&trial->latencies, 50));
    cJSON_AddNumberToObject(metrics, "latency_p99_ms", latencies_percentile(&trial->latencies, 99));
}

static void add_hits(const Score *score, size_t k, cJSON *result) {
    cJSON *hits = cJSON_AddArrayToObject(result, "hits");
    for (size_t i = 0; i <= k; i++)
        cJSON_AddItemToArray(hits, cJSON_CreateNumber(score->hits[i]));
}

Status ann_score(void *state, const Timing *build, const Timing *answer, cJSON *result,
                 Error *error) {
    Trial *trial = state;
    Score score;
    const Status status = score_answer(&trial->answer, &score, error);
    if (status != STATUS_OK && status != STATUS_WRONG)
        return status;
    add_results(trial, &score, build, answer, result);
    if (trial->answer.truth == trial->portion.truth)
        add_hits(&score, trial->found.k, result);
    if (trial->batch > 0)
        add_latencies(trial, answer, json_get(result, "metrics"));
    if (score.beat_truth > 0)
        console_warn("the supplied truth is wrong for at least %zu of the queries, where an index "
                     "found nearer neighbours; remove \"truth\" to have it computed",
                     score.beat_truth);
    if (status == STATUS_OK && trial->type->exhaustive && score.recall < 1)
        return FAIL(error, STATUS_WRONG, "an exact method missed neighbours: its recall is %.9g",
                    score.recall);
    return status;
}

void ann_close(void *state) {
    Trial *trial = state;
    ann_unbuild(trial);
    portion_destroy(&trial->portion);
    neighbours_destroy(&trial->found);
    latencies_destroy(&trial->latencies);
    free(trial->params);
    free(trial);
}
