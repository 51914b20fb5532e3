// The suite in a worker: one index, and its answers to one cell after another.
#include "harness/suites/ann/ann.h"

#include "base/clock.h"
#include "harness/suites/ann/driver.h"
#include "harness/suites/ann/latency.h"
#include "harness/suites/ann/query_subset.h"
#include "harness/suites/figures.h"
#include "harness/suites/shared_dataset.h"
#include "harness/support/console.h"

#include <string.h>

typedef struct {
    const SharedData *data;
    const IndexType *type;
    Vectors base;
    IndexInput input;
    const Driver *driver;
    void *index; // the driver's state

    // Of the current cell:
    Search search; // its queries may be more than are scored
    QuerySubset subset;
    Answer answer;
    Neighbours found;
    size_t meant_queries; // more than were searched for if the time is an estimate
    size_t batch;
    Latencies latencies;
} Trial;

Status ann_open(const void *data, const Device *device, const Task *build, void **state,
                Error *error) {
    const SharedData *shared = data;
    Trial *trial = *state = must_allocate(1, sizeof *trial);
    *trial = (Trial){
        .data = shared,
        .type = build->method.descriptor,
        .input = {.device = device, .metric = shared->metric},
        .driver = is_external(&build->method) ? &external_driver : &native_driver,
    };
    TRY(ann_open_base(shared, &trial->base, error));
    trial->input.base = vectors_borrow(&trial->base);
    return trial->driver->open(build, &trial->input, &trial->index, error);
}

Status ann_before_build(void *state, Error *error) {
    Trial *trial = state;
    return trial->driver->before_build(trial->index, error);
}

Status ann_build(void *state, Error *error) {
    Trial *trial = state;
    return trial->driver->build(trial->index, error);
}

// With a sample, an approximate index still searches for every point, since its time a query
// depends on the batch; an exhaustive one searches for the sample alone.
Status ann_prepare(void *state, const Task *cell, Error *error) {
    Trial *trial = state;
    const SharedData *data = trial->data;
    const Question question = ann_question(cell->settings);
    const Mode mode = scored_mode(question.modes);
    const bool whole = cell->part.count == 0; // a part of the points is searched for as any queries
    trial->search = (Search){.mode = whole ? question.modes : MODE_QUERY, .found = &trial->found};
    trial->batch = question.batch;
    latencies_destroy(&trial->latencies);
    trial->answer = (Answer){
        .metric = data->metric,
        .base = trial->input.base,
        .queries = ann_scored_queries(data, &trial->base, mode),
        .truth = shared_dataset_at(data, data->modes[mode].truth_offset),
        .truth_k = data->modes[mode].k,
        .found = &trial->found,
        .codes = trial->input.store.codes,
    };
    if (!whole)
        TRY(query_subset_take(cell->part, &trial->answer, &trial->subset, error));
    trial->search.queries = whole ? trial->answer.queries : vectors_of(&trial->subset.queries);
    trial->meant_queries = mode == MODE_SELF ? data->base.rows : trial->search.queries.rows;
    if (whole && mode == MODE_SELF && data->sample_offset && !trial->type->exhaustive) {
        trial->search.queries = trial->input.base;
        trial->answer.found_rows = shared_dataset_at(data, data->sample_offset);
    }
    neighbours_destroy(&trial->found);
    TRY(neighbours_create(trial->search.queries.rows, question.k, &trial->found, error));
    if (trial->driver->ids_only) {
        free(trial->found.distances);
        trial->found.distances = NULL;
    }
    // A place that the index never writes must not pass for a neighbour.
    memset(trial->found.ids, 0x80,
           trial->search.queries.rows * question.k * sizeof *trial->found.ids);
    return trial->driver->prepare(trial->index, cell, &trial->search, error);
}

Status ann_before_answer(void *state, Error *error) {
    Trial *trial = state;
    return trial->driver->before_search(trial->index, error);
}

// A short last call counts in the whole time, but is no sample of this batch's latency.
static Status answer_in_batches(Trial *trial, Error *error) {
    for (size_t first = 0; first < trial->search.queries.rows; first += trial->batch) {
        const size_t count = min_size(trial->batch, trial->search.queries.rows - first);
        const double start = clock_ms();
        TRY(trial->driver->search(trial->index, first, count, error));
        if (count == trial->batch)
            latencies_add(&trial->latencies, clock_ms() - start);
    }
    return STATUS_OK;
}

Status ann_answer(void *state, Error *error) {
    Trial *trial = state;
    if (trial->batch > 0)
        return answer_in_batches(trial, error);
    return trial->driver->search(trial->index, 0, trial->search.queries.rows, error);
}

void ann_mark_estimated(cJSON *result) {
    cJSON_AddItemToObject(
        result, "estimated",
        cJSON_CreateStringArray((const char *const[]){"query_ms", "total_ms", "qps"}, 3));
}

static void add_results(const Trial *trial, const Score *score, Account account,
                        const Timing *build, const Timing *answer, cJSON *result) {
    const double scale = (double)trial->meant_queries / (double)trial->search.queries.rows;
    const double query_ms = answer->median * scale;
    const Figure figures[] = {
        {"build_ms", build->median},
        {"query_ms", query_ms},
        {"total_ms", build->median + query_ms},
        {"recall", score->recall},
        {"dist_ratio", score->dist_ratio},
        {"size_mb", account.bytes / MIB},
        {"device_mb", account.device_bytes / MIB},
        {"qps", (double)trial->meant_queries / query_ms * 1e3},
        {"recall_low", score->recall_low},
        {"recall_high", score->recall_high},
        {"recall_ids", score->recall_ids},
        {"distance_evals", account.evaluations},
        {"scored_queries", (double)trial->answer.queries.rows},
        {"left_out_of_ratio", (double)score->left_out_of_ratio},
        {"missing_neighbours", (double)score->missing},
        {"repeated_ids", (double)score->repeated},
    };
    result_add_metrics(result, figures, COUNT_OF(figures));
    result_add_samples(result, "build_ms", build, 1);
    result_add_samples(result, "query_ms", answer, scale);
    if (scale > 1)
        ann_mark_estimated(result);
}

// The runs that count follow the warm-ups.
static void add_latencies(Trial *trial, const Timing *answer, cJSON *metrics) {
    latencies_keep_latest(&trial->latencies,
                          answer->count * (trial->search.queries.rows / trial->batch));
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
    Account account;
    const Status collected = trial->driver->collect(trial->index, &account, result, error);
    if (collected != STATUS_OK && collected != STATUS_WRONG)
        return collected;
    Score score;
    Status status = score_answer(&trial->answer, &score, error);
    TRY(mapped_file_check(&trial->data->file, error));
    if (status != STATUS_OK && status != STATUS_WRONG)
        return status;
    status = status == STATUS_OK ? collected : status;
    add_results(trial, &score, account, build, answer, result);
    if (trial->answer.truth == trial->subset.truth)
        add_hits(&score, trial->found.k, result);
    if (trial->batch > 0)
        add_latencies(trial, answer, json_get(result, "metrics"));
    if (score.beat_truth > 0)
        console_warn("the supplied truth is wrong for at least %zu of the queries, where an index "
                     "found nearer neighbours; remove \"truth\" to have it computed",
                     score.beat_truth);
    if (status == STATUS_OK && trial->type->exhaustive && score.clear_misses > 0)
        return FAIL(error, STATUS_WRONG, "an exact method missed neighbours: its recall is %.9g",
                    score.recall);
    return status;
}

void ann_close(void *state) {
    Trial *trial = state;
    if (trial->index)
        trial->driver->close(trial->index);
    vectors_destroy(&trial->base);
    query_subset_destroy(&trial->subset);
    neighbours_destroy(&trial->found);
    latencies_destroy(&trial->latencies);
    free(trial);
}
