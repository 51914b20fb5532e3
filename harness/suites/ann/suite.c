// The nearest-neighbour suite's descriptor: its columns, questions and methods.
#include "harness/suites/ann/ann.h"

#include "harness/external/method.h"
#include "harness/model/row.h"

#define SCORED "scored_queries"

static const Column columns[] = {
    {"build_ms", "Build", "ms", 2, LOWER_IS_BETTER, .noisy = true, .of_build = true},
    {"query_ms", "Query", "ms", 2, LOWER_IS_BETTER, .noisy = true, .basis = SCORED},
    {"total_ms", "Total", "ms", 2, LOWER_IS_BETTER, .noisy = true, .derived = true},
    {"recall", "Recall@k", NULL, 4, HIGHER_IS_BETTER, .basis = SCORED,
     .tolerance = {0.0001, 0.008, .absolute = true}},
    {"dist_ratio", "Mean dist ratio", NULL, 4, LOWER_IS_BETTER, .basis = SCORED,
     .tolerance = {0.001, 0.02}},
    {"size_mb", "Size", "MB", 2, LOWER_IS_BETTER, .of_build = true, .tolerance = {0.001, 0.02}},
    {"latency_p50_ms", "Latency p50", "ms", 3, LOWER_IS_BETTER, .noisy = true, .optional = true,
     .derived = true},
    {"latency_p99_ms", "Latency p99", "ms", 3, LOWER_IS_BETTER, .noisy = true, .optional = true,
     .derived = true},
    {"distance_evals", "Distance evals", NULL, 1, LOWER_IS_BETTER, .unlisted = true,
     .tolerance = {0.001, 0.05}},
    BUILD_CROSSED_COLUMN,
    CROSSED_COLUMN(SCORED),
};

static const char *const other_metrics[] = {"qps",
                                            "recall_ids",
                                            "recall_low",
                                            "recall_high",
                                            "device_mb",
                                            "scored_queries",
                                            "left_out_of_ratio",
                                            "missing_neighbours",
                                            "repeated_ids",
                                            "compile_ms",
                                            "peak_rss_mb",
                                            "mapped_mb",
                                            "code_bits",
                                            "code_dim",
                                            NULL};

static void inform_of_k(const void *params, DataShape *shape) {
    shape->k = ((const Question *)params)->k;
}

static bool asks_queries(const void *params) {
    return ((const Question *)params)->modes == MODE_QUERY;
}

static const Param question_entries[] = {
    {PARAM(Question, modes, PARAM_CHOICE, STAGE_SEARCH), .singular = "mode", .always_in_key = true,
     .choices = (const char *const[]){"query", "self", "extract", NULL},
     .help =
         "query searches for the dataset's queries; self searches for every point, which counts as "
         "its own neighbour; extract reads every point's neighbours from a graph index"},
    {PARAM(Question, k, PARAM_INTEGER, STAGE_SEARCH), .least = 1, .most = MAX_K,
     .fallback.number = 15, .always_in_key = true, .inform = inform_of_k,
     .help = "The number of neighbours to find for each query"},
    {PARAM(Question, batch, PARAM_INTEGER, STAGE_SEARCH), .most = MAX_POINTS,
     .applies = asks_queries,
     .help = "In the mode query, pass this many queries in each call and measure the calls' "
             "latency; 0 passes all at once"},
};

const ParamTable ann_question_params = PARAM_TABLE(Question, question_entries);

static const Param data_entries[] = {SOURCE_PARAMS};

const ParamTable ann_data_params = PARAM_TABLE(SourceParams, data_entries);

Question ann_question(const cJSON *settings) {
    Question question;
    settings_fill(settings, &ann_question_params, &question);
    return question;
}

// The program's copy of the data, and an index of that size again.
static IndexMemory external_memory(const void *params, const MemoryRequest *request) {
    (void)params;
    const size_t row = request->setup.dim * sizeof(float), index = 2 * request->n * row;
    const size_t query = (request->self ? 0 : row) + request->k * sizeof(int64_t);
    return (IndexMemory){index, index + request->queries * query};
}

// What the checks before a run may assume of any external index.
static const IndexType external_index = {.name = EXTERNAL_TYPE, .memory = external_memory};

static Status check_adapter(const char *name, Error *error) {
    static const char *const shipped[] = {"faiss", "hnswlib", "pynndescent", "rabitqlib",
                                          "scann", "torch",   "usearch",     NULL};
    return external_check_adapter(name, shipped, error);
}

static const Param external_entries[] = {
    EXTERNAL_PARAMS(check_adapter,
                    "faiss, hnswlib, pynndescent, rabitqlib, scann, torch or usearch"),
    {.name = "build",
     .type = PARAM_GROUP,
     .stage = STAGE_BUILD,
     .label = "factory",
     .help = "The program's own build parameters, each with a value, a list or a range"},
    {.name = "search",
     .type = PARAM_GROUP,
     .stage = STAGE_SEARCH,
     .help = "The program's own search parameters, which need no new build; written like those of "
             "build"},
};

static const ParamTable external_params = PARAM_TABLE(ExternalParams, external_entries);

// External indices come after ours.
static bool method_at(size_t index, Kind *method) {
    for (size_t i = 0; i < index; i++)
        if (!index_types[i])
            return false;
    const IndexType *type = index_types[index];
    if (type)
        *method =
            (Kind){type->name, type->label, type->help, &type->params, type, &ann_native_method};
    else
        *method =
            (Kind)EXTERNAL_KIND("An index in another program, which anngrid starts and measures.",
                                &external_params, &external_index);
    return true;
}

static Status check(const Dataset *dataset, const Task *cell, bool opencl_in_host_memory,
                    size_t *memory, Error *error) {
    const IndexType *type = cell->method.descriptor;
    const Question question = ann_question(cell->settings);
    DataShape shape = dataset->shape;
    shape.k = question.k;
    void *params = settings_to_struct(cell->settings, &type->params);
    *memory = ann_memory(dataset, cell, opencl_in_host_memory);
    const Mode mode = cell->method.method->declares_modes ? MODE_QUERY : question.modes;
    const Status status = index_check(type, params, &shape, mode, error);
    free(params);
    if (status == STATUS_OK && question.batch > shape.queries)
        return FAIL(error, STATUS_UNSUPPORTED, "batch %zu is more than the %zu queries; lower it",
                    question.batch, shape.queries);
    return status;
}

static void caption(const cJSON *row, Text *text) {
    const cJSON *dataset = json_get(row, "dataset");
    source_add_caption(row, text);
    const size_t queries = json_size(dataset, "queries");
    if (queries > 0)
        text_add(text, ", %s %s%s", phrase_grouped((double)queries, 0).text,
                 json_is_true(dataset, "held_out") ? "held-out " : "",
                 queries == 1 ? "query" : "queries");
    text_add(text, ", k = %zu", json_size(row, "k"));
}

// Of an index that is not ours, nothing is known.
static bool varies(const cJSON *row) {
    const IndexType *type = index_type_named(json_text(row, "type"));
    return !type || (type->varies_on_opencl && row_is_on_opencl(row));
}

const Suite ann_suite = {
    .name = "ann",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .other_metrics = other_metrics,
    .method_at = method_at,
    .source_at = ann_source_at,
    .data_params = &ann_data_params,
    .common_params = &store_params,
    .question_params = &ann_question_params,
    .inspect = ann_inspect,
    .check = check,
    .cost = ann_cost,
    .load = ann_load,
    .trial = &ann_trial,
    .caption = caption,
    .summarise = ann_summarise,
    .plot = ann_plot,
    .plot_across = ann_plot_across,
    .varies = varies,
};
