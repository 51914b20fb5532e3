// The suite in a worker: one index, and its answers to one cell after another.
#include "harness/suites/ann/trial.h"

#include "harness/external/array.h"
#include "harness/external/method.h"
#include "harness/suites/figures.h"
#include "harness/suites/shared_dataset.h"
#include "harness/support/console.h"

#include <inttypes.h>
#include <string.h>

static Status plan_build(Trial *trial, Error *error) {
    AnnTrial *ann = trial->state;
    const SharedData *data = trial->data;
    const Task *build = trial->task;
    ann->type = build->method.descriptor;
    ann->params = settings_to_struct(build->settings, &ann->type->params);
    TRY(ann_open_base(data, &ann->base, error));
    ann->input = (IndexInput){
        .device = trial->device, .base = vectors_borrow(&ann->base), .metric = data->metric};
    settings_fill(build->settings, &store_params, &ann->input.store);

    cJSON *fields = cJSON_CreateObject();
    cJSON_AddStringToObject(fields, "metric", metric_names[data->metric]);
    cJSON_AddItemToObject(fields, "params", external_group(build->settings, "build"));
    ADD_OPERATION(trial->build, OPERATION_LOAD, RUN_BEFORE_EACH, fields,
                  .arrays = {named_array_of("base", &ann->base)});
    ADD_OPERATION(trial->build, OPERATION_BUILD, .when = RUN_TIMED);
    return STATUS_OK;
}

// With a sample, an approximate index still searches for every point, since its time a query
// depends on the batch; an exhaustive one searches for the sample alone.
static Status choose_queries(AnnTrial *ann, const SharedData *data, Mode asked, QueryRange part,
                             Error *error) {
    const Mode mode = scored_mode(asked);
    ann->answer = (Answer){
        .metric = data->metric,
        .base = ann->input.base,
        .queries = ann_scored_queries(data, &ann->base, mode),
        .truth = shared_dataset_at(data, data->modes[mode].truth_offset),
        .truth_k = data->modes[mode].k,
        .found = &ann->found,
        .store = ann->input.store,
    };
    const bool whole = part.count == 0;
    if (!whole)
        TRY(query_subset_take(part, &ann->answer, &ann->subset, error));
    ann->queries = whole ? ann->answer.queries : vectors_of(&ann->subset.queries);
    ann->meant_queries = mode == MODE_SELF ? data->base.rows : ann->queries.rows;
    if (whole && mode == MODE_SELF && data->sample_offset && !ann->type->exhaustive) {
        ann->queries = ann->input.base;
        ann->answer.found_rows = shared_dataset_at(data, data->sample_offset);
    }
    // Some of the points are searched for as any queries are.
    ann->mode = whole && ann->queries.rows == data->base.rows ? asked : MODE_QUERY;
    return STATUS_OK;
}

// A program that ignored the mode would search, and pass for having stored a perfect graph.
static Status check_mode(const Trial *trial, Mode mode, Error *error) {
    if (mode != MODE_EXTRACT || !trial->method->declares_modes ||
        json_lists(trial->greeting, "modes", "extract"))
        return STATUS_OK;
    Text name = {0};
    external_add_name(&name, trial->task->settings);
    error_set(error,
              "%.100s has no graph to extract; use the mode self, or if it has one, list "
              "\"extract\" under \"modes\" in its reply to \"hello\"",
              name.bytes);
    free(name.bytes);
    return STATUS_UNSUPPORTED;
}

static Status plan_cell(Trial *trial, const Task *cell, Error *error) {
    AnnTrial *ann = trial->state;
    const Question question = ann_question(cell->settings);
    TRY(check_mode(trial, question.modes, error));
    TRY(choose_queries(ann, trial->data, question.modes, cell->part, error));
    settings_fill(cell->settings, &ann->type->params, ann->params);
    settings_fill(cell->settings, &store_params, &ann->input.store);
    ann->evaluations = 0;
    const size_t rows = ann->queries.rows;
    neighbours_destroy(&ann->found);
    TRY(neighbours_create(rows, question.k, &ann->found, error));
    if (!trial->method->full_results) {
        free(ann->found.distances);
        ann->found.distances = NULL;
    }
    // A place that the index never writes must not pass for a neighbour.
    memset(ann->found.ids, 0x80, rows * question.k * sizeof *ann->found.ids);

    cJSON *fields = cJSON_CreateObject();
    cJSON_AddStringToObject(fields, "mode", json_text(cell->settings, "mode"));
    json_add_size(fields, "k", question.k);
    cJSON_AddItemToObject(fields, "params", external_group(cell->settings, "search"));
    const NamedArray queries = named_array_of("queries", &ann->queries),
                     ids = {"ids", DTYPE_INT64, rows, question.k, .writable = true};
    ADD_OPERATION(trial->cell, OPERATION_PREPARE, RUN_ONCE, fields, .arrays = {queries, ids});
    ADD_OPERATION(trial->cell, OPERATION_RESET, .when = RUN_BEFORE_EACH);
    ADD_OPERATION(trial->cell, OPERATION_SEARCH, RUN_TIMED, .count = rows, .batch = question.batch);
    return STATUS_OK;
}

static Status refuse_id(size_t query, int64_t id, size_t points, Error *error) {
    if (id == POISONED_INT64)
        return FAIL(error, STATUS_WRONG,
                    "an id of query %zu was never written; write -1 where there is no neighbour",
                    query);
    return FAIL(error, STATUS_WRONG, "query %zu got the id %" PRId64 ", and there are %zu points",
                query, id, points);
}

// Ids are checked before they are narrowed. One that is no point's gives STATUS_WRONG, and counts
// as missing, so that the answer can still be scored.
static Status fetch_ids(Trial *trial, Error *error) {
    const AnnTrial *ann = trial->state;
    const size_t total = ann->found.rows * ann->found.k, points = ann->input.base.rows;
    Status status = STATUS_OK;
    int64_t ids[4 * KIB] = {0};
    for (size_t first = 0; first < total; first += COUNT_OF(ids)) {
        const size_t count = min_size(COUNT_OF(ids), total - first);
        TRY(trial_fetch(trial, first, count, ids, error));
        for (size_t i = 0; i < count; i++) {
            const bool valid = ids[i] >= NO_NEIGHBOUR && ids[i] < (int64_t)points;
            ann->found.ids[first + i] = valid ? (int32_t)ids[i] : NO_NEIGHBOUR;
            if (!valid && status == STATUS_OK)
                status = refuse_id((first + i) / ann->found.k, ids[i], points, error);
        }
    }
    return status;
}

// By nearest rank, so it is a time that some call took.
static double latency_percentile(const Timing *timing, size_t percent) {
    return timing->latencies[divide_up(timing->latency_count * percent, 100) - 1];
}

static void add_results(const Trial *trial, const Score *score, cJSON *result) {
    const AnnTrial *ann = trial->state;
    const Timing *build = &operations_find(&trial->build, OPERATION_BUILD)->timing,
                 *search = &operations_find(&trial->cell, OPERATION_SEARCH)->timing;
    const double scale = (double)ann->meant_queries / (double)ann->queries.rows;
    const double query_ms = search->median * scale;
    const double searched = (double)(search->runs * ann->queries.rows);
    result_add_timing(result, "build_ms", build, 1);
    result_add_timing(result, "query_ms", search, scale);
    ADD_METRICS(
        result, {"total_ms", build->median + query_ms}, {"recall", score->recall},
        {"dist_ratio", score->dist_ratio}, {"size_mb", trial_amount(trial, "size_bytes") / MIB},
        {"device_mb", trial_amount(trial, "device_bytes") / MIB},
        {"qps", (double)ann->meant_queries / query_ms * 1e3}, {"recall_low", score->recall_low},
        {"recall_high", score->recall_high}, {"recall_ids", score->recall_ids},
        {"distance_evals", trial_amount(trial, "distance_evals") / searched},
        {"scored_queries", (double)ann->answer.queries.rows},
        {"left_out_of_ratio", (double)score->left_out_of_ratio},
        {"missing_neighbours", (double)score->missing}, {"repeated_ids", (double)score->repeated});
    if (trial_amount(trial, "code_bits") > 0)
        ADD_METRICS(result, {"code_bits", trial_amount(trial, "code_bits")},
                    {"code_dim", trial_amount(trial, "code_dim")},
                    {"mapped_mb", trial_amount(trial, "mapped_bytes") / MIB});
    if (search->latency_count > 0)
        ADD_METRICS(result, {"latency_p50_ms", latency_percentile(search, 50)},
                    {"latency_p99_ms", latency_percentile(search, 99)});
    static const char *const scaled[] = {"query_ms", "total_ms", "qps"};
    if (scale > 1)
        json_set(result, "estimated", cJSON_CreateStringArray(scaled, COUNT_OF(scaled)));
    cJSON *hits =
        ann->answer.truth == ann->subset.truth ? cJSON_AddArrayToObject(result, "hits") : NULL;
    for (size_t i = 0; hits && i <= ann->found.k; i++)
        cJSON_AddItemToArray(hits, cJSON_CreateNumber(score->hits[i]));
}

// The ids are fetched first: whatever a program writes after its last search is too late.
static Status score_cell(Trial *trial, cJSON *result, Error *error) {
    const AnnTrial *ann = trial->state;
    const Status fetched =
        trial->method->operations[OPERATION_FETCH] ? fetch_ids(trial, error) : STATUS_OK;
    if (fetched == STATUS_FAILED)
        return fetched;
    TRY(trial_call(trial, &(Operation){.type = OPERATION_DESCRIBE}, error));
    Score score;
    const Status scored = score_answer(&ann->answer, &score, error);
    TRY(mapped_file_check(&((const SharedData *)trial->data)->file, error));
    if (scored != STATUS_OK && scored != STATUS_WRONG)
        return scored;
    add_results(trial, &score, result);
    if (score.beat_truth > 0)
        console_warn("the supplied truth is wrong for at least %zu of the queries, where an index "
                     "found nearer neighbours; remove \"truth\" to have it computed",
                     score.beat_truth);
    TRY(scored);
    if (fetched == STATUS_OK && ann->type->exhaustive && !codec_demands_scalar(&ann->input.store) &&
        score.clear_misses > 0)
        return FAIL(error, STATUS_WRONG, "an exact method missed neighbours: its recall is %.9g",
                    score.recall);
    return fetched;
}

static void release(void *state) {
    AnnTrial *ann = state;
    index_destroy(&ann->index);
    vectors_destroy(&ann->base);
    free(ann->params);
    query_subset_destroy(&ann->subset);
    neighbours_destroy(&ann->found);
}

const TrialType ann_trial = {sizeof(AnnTrial), plan_build, plan_cell, score_cell, release};
