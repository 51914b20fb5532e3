// Makes the grid that a tuning searches. It is the user's config, in which each parameter that was
// left open gets the range that its index type suggests (indices/tuning.h).
#include "harness/tune/tune.h"

#include "harness/config/floors.h"
#include "harness/suites/ann/ann.h"
#include "harness/tune/bound.h"
#include "vectors/quantiser_fit.h"

#include <limits.h>
#include <unistd.h>

// Between a twentieth and a fifth of the rows are held out as queries.
enum { LEAST_HELD_OUT_SHARE = 20, MOST_HELD_OUT_SHARE = 5 };

// As a config writes it: a list, a range, or a list that ends with a range.
static cJSON *range_as_json(const TuningRange *range) {
    cJSON *series = NULL;
    if (range->times > 0) {
        series = cJSON_CreateObject();
        cJSON_AddNumberToObject(series, "from", range->from);
        cJSON_AddNumberToObject(series, "to", fmax(range->from, range->to));
        cJSON_AddNumberToObject(series, "times", range->times);
    }
    if (range->listed_count == 0)
        return series;
    cJSON *list = cJSON_CreateDoubleArray(range->listed, (int)range->listed_count);
    cJSON_AddItemToArray(list, series); // which ignores NULL
    return list;
}

static cJSON *method_of_type(const char *type) {
    cJSON *method = cJSON_CreateObject();
    cJSON_AddStringToObject(method, "type", type);
    return method;
}

// An object may name several types, and hold keys for each.
static cJSON *method_with_ranges(const Entry *entry, const DataShape *shape, const Goal *goal) {
    cJSON *method = method_of_type(entry->kind.name);
    const bool shared = cJSON_IsArray(json_get(entry->object, "type"));
    for (const cJSON *member = entry->object->child; member; member = member->next)
        if (!shared || tables_find(&entry->tables, member->string) ||
            strcmp(member->string, FLOORS_KEY) == 0)
            json_set_copy(method, member->string, member);
    const bool build_matters = goal->total_queries > 0 || goal->max_build_s > 0;
    const TuningSpace space = index_tuning_space(entry->kind.descriptor, shape, build_matters);
    for (size_t i = 0; i < MOST_TUNED_PARAMS && space.ranges[i].param; i++)
        if (!json_get(method, space.ranges[i].param))
            json_set(method, space.ranges[i].param, range_as_json(&space.ranges[i]));
    return method;
}

static void add_choices(cJSON *method, const char *name, const char *const *choices) {
    int count = 0;
    while (choices[count])
        count++;
    json_set(method, name, cJSON_CreateStringArray(choices, count));
}

// Unless the user has said how points are kept, the index's own choice of codes competes with the
// safest ones. Under a limit on size, codes without originals in memory get a method of their own.
static void add_with_codes(cJSON *method, const Entry *entry, const cJSON *root,
                           const DataShape *shape, const Goal *goal, cJSON *methods) {
    const IndexType *type = entry->kind.descriptor;
    bool open = type->codes_by_default && codes_may_pay(shape->n, shape->dim);
    for (const Param *param = store_params.params; param < store_params.params + store_params.count;
         param++)
        open &= !json_get(method, param->name) && !json_get(root, param->name);
    cJSON_AddItemToArray(methods, method);
    if (open && goal->max_size_mb > 0) {
        cJSON *small = cJSON_Duplicate(method, true);
        add_choices(small, "codes", (const char *const[]){"int8", "int4", "binary", NULL});
        add_choices(small, "originals", (const char *const[]){"mapped", "none", NULL});
        cJSON_AddItemToArray(methods, small);
    }
    if (open)
        add_choices(method, "codes", (const char *const[]){"auto", "int8", "none", NULL});
}

// A high target needs many queries, but each row held out makes the index less like the user's.
static void hold_out_enough(const Dataset *dataset, const Goal *goal, cJSON *object) {
    if (!json_is_true(dataset->description, "held_out") || json_get(dataset->given, "n_queries") ||
        goal->recall == 1)
        return;
    const size_t rows = dataset->shape.n + dataset->shape.queries;
    const size_t wanted = (size_t)(2 * ample_confirming_queries(goal->recall));
    const size_t least = clamp_size(rows / LEAST_HELD_OUT_SHARE, 1, dataset->shape.queries);
    const size_t count = clamp_size(wanted, least, rows / MOST_HELD_OUT_SHARE);
    json_set(object, "n_queries", cJSON_CreateNumber((double)count));
}

static Status check_one_question(const Grid *grid, Error *error) {
    if (grid->dataset_count > 1)
        return FAIL(error, STATUS_BAD_INPUT,
                    "tune takes one dataset, and the config has %zu; keep one",
                    grid->dataset_count);
    const Question first = ann_question(grid->cells->settings);
    for (const Cell *cell = grid->cells; cell < grid->cells + grid->cell_count; cell++) {
        const Question question = ann_question(cell->settings);
        if (question.modes != MODE_QUERY)
            return FAIL(error, STATUS_BAD_INPUT, "tune measures the mode query; do not set modes");
        if (question.k != first.k || question.batch != first.batch)
            return FAIL(error, STATUS_BAD_INPUT, "tune takes one %s; choose it with %s",
                        question.k != first.k ? "k" : "batch",
                        question.k != first.k ? "-k K" : "--set batch=N");
    }
    return STATUS_OK;
}

static Status widen(const TuneRequest *request, const Grid *grid, cJSON *json, Error *error) {
    const Config *config = grid->config;
    const Dataset *dataset = grid->datasets[0];
    hold_out_enough(dataset, &request->goal, json_get(json, "datasets")->child);
    const bool needs_batch =
        request->goal.max_p99_ms > 0 && ann_question(grid->cells->settings).batch == 0;
    json_set(json, "methods", cJSON_CreateArray());
    for (const Entry *entry = config->methods; entry < config->methods + config->method_count;
         entry++) {
        if (request->type && strcmp(request->type, entry->kind.name) != 0)
            continue;
        cJSON *method = method_with_ranges(entry, &dataset->shape, &request->goal);
        if (needs_batch)
            json_set(method, "batch", cJSON_CreateNumber(1));
        add_with_codes(method, entry, json, &dataset->shape, &request->goal,
                       json_get(json, "methods"));
    }
    if (!json_get(json, "methods")->child)
        return FAIL(error, STATUS_BAD_INPUT, "--index %s: %s has no such method; add one",
                    request->type, request->config);
    return STATUS_OK;
}

static cJSON *default_config(const char *only_type) {
    cJSON *json = cJSON_Parse("{\"datasets\": [{}], \"methods\": []}");
    if (only_type)
        cJSON_AddItemToArray(json_get(json, "methods"), method_of_type(only_type));
    for (TuningPriority turn = TUNE_BY_DEFAULT; turn <= TUNE_LAST && !only_type; turn++)
        for (const IndexType *const *type = index_types; *type; type++)
            if ((*type)->tuning.priority == turn)
                cJSON_AddItemToArray(json_get(json, "methods"), method_of_type((*type)->name));
    return json;
}

static Status load_as_given(const TuneRequest *request, Config *config, Error *error) {
    Overrides overrides = {0};
    APPEND(overrides.items, overrides.count, (Override){"tune", "modes", "query"});
    for (size_t i = 0; i < request->overrides->count; i++)
        APPEND(overrides.items, overrides.count, request->overrides->items[i]);
    cJSON *fallback = default_config(request->type);
    char folder[PATH_MAX];
    const Status status =
        request->config
            ? config_load(request->config, &overrides, config, error)
            : config_from_json(fallback, "tune", getcwd(folder, PATH_MAX) ? folder : ".",
                               &overrides, config, error);
    cJSON_Delete(fallback);
    free(overrides.items);
    if (config->suite && config->suite != &ann_suite)
        return FAIL(error, STATUS_BAD_INPUT,
                    "tune is for the suite ann, and this config is of the suite %s; use run",
                    config->suite->name);
    return status;
}

// The ranges depend on the data's shape, which a first expansion finds.
Status space_prepare(const TuneRequest *request, Run *run, Error *error) {
    *run = (Run){0};
    if (request->type)
        TRY(kind_find(ann_suite.method_at, request->type, "--index", &(Kind){0}, error));
    Config given;
    Grid grid = {0};
    cJSON *json = NULL;
    char *name = NULL;
    Status status;
    TRY_OR_DONE(load_as_given(request, &given, error));
    TRY_OR_DONE(grid_expand(&given, &grid, error));
    TRY_OR_DONE(check_one_question(&grid, error));
    json = cJSON_Duplicate(given.document.root, true);
    cJSON_DeleteItemFromObjectCaseSensitive(json, "root");
    TRY_OR_DONE(widen(request, &grid, json, error));
    name = formatted("%s%s", given.name, request->config ? "-tune" : "");
    TRY_OR_DONE(config_from_json(json, name, given.root, &(Overrides){0}, &run->config, error));
    TRY_OR_DONE(grid_expand(&run->config, &run->grid, error));
    TRY_OR_DONE(plan_create(&run->grid, &run->plan, error));
done:
    free(name);
    cJSON_Delete(json);
    grid_destroy(&grid);
    config_destroy(&given);
    return status;
}
