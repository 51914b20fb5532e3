#include "harness/tune/space.h"

#include "harness/config/floors.h"
#include "harness/suites/ann/ann.h"
#include "harness/tune/bound.h"
#include "indices/proximity/graph.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

// A rung costs about 7% more time than the one below it.
#define RUNG_RATIO 1.1

// Lists range over √n times or divided by this. Further iterations of k-means gain little recall.
enum { LIST_SPREAD = 8, FEW_ITERATIONS = 2, ENOUGH_ITERATIONS = 10 };
enum { LEAST_DEGREE = 6, MOST_DEGREE = 96, BUILD_NPROBE = 16 };
enum { LEAST_HELD_OUT_SHARE = 20, MOST_HELD_OUT_SHARE = 5 };

// kmeans is left out: on the same lists, ivf chooses better ones to visit.
static const char *const usual_types[] = {"exhaustive", "ivf", "cagra", "nndescent", NULL};

static cJSON *range(double from, double to, double times) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "from", from);
    cJSON_AddNumberToObject(json, "to", fmax(from, to));
    cJSON_AddNumberToObject(json, "times", times);
    return json;
}

// Takes over `values`.
static void offer(const Entry *entry, cJSON *method, const char *name, cJSON *values) {
    if (param_find(entry->kind.params, name) && !json_get(method, name))
        cJSON_AddItemToObject(method, name, values);
    else
        cJSON_Delete(values);
}

static void offer_lists(const Entry *entry, const DataShape *shape, const Goal *goal,
                        cJSON *method) {
    const double least = fmax(1, round(sqrt((double)shape->n) / LIST_SPREAD));
    const double most = fmin((double)shape->n, least * LIST_SPREAD * LIST_SPREAD);
    offer(entry, method, "nlist", range(least, most, 2));
    offer(entry, method, "clusters", range(least, most, 2));
    const int iterations[] = {ENOUGH_ITERATIONS, FEW_ITERATIONS};
    const bool build_matters = goal->total_queries > 0 || goal->max_build_s > 0;
    offer(entry, method, "max_iters", cJSON_CreateIntArray(iterations, 1 + build_matters));
    offer(entry, method, "nprobe", range(1, most, RUNG_RATIO));
    cJSON *related = cJSON_CreateIntArray((int[]){0}, 1);
    cJSON_AddItemToArray(related, range(1, most, RUNG_RATIO));
    offer(entry, method, "related", related);
}

static void offer_graphs(const Entry *entry, const DataShape *shape, cJSON *method) {
    const size_t least = clamp_size(shape->n - 1, 1, LEAST_DEGREE);
    offer(entry, method, "degree", range((double)least, MOST_DEGREE, 2));
    if (entry->kind.descriptor == &cagra_index)
        offer(entry, method, "build_nprobe",
              cJSON_CreateIntArray((const int[]){0, BUILD_NPROBE}, 2));
    offer(entry, method, "beam_width", range((double)shape->k, MOST_BEAM, RUNG_RATIO));
}

// An object may name several types, and hold keys for each.
static cJSON *method_with_ladders(const Entry *entry, const DataShape *shape, const Goal *goal) {
    cJSON *method = cJSON_CreateObject();
    cJSON_AddStringToObject(method, "type", entry->kind.name);
    const bool shared = cJSON_IsArray(json_get(entry->object, "type"));
    for (const cJSON *member = entry->object->child; member; member = member->next)
        if (!shared || tables_find(&entry->tables, member->string) ||
            strcmp(member->string, FLOORS_KEY) == 0)
            json_set(method, member->string, cJSON_Duplicate(member, true));
    if (param_find(entry->kind.params, "train_size"))
        offer_lists(entry, shape, goal, method);
    if (param_find(entry->kind.params, "beam_width"))
        offer_graphs(entry, shape, method);
    return method;
}

// A high target needs many queries, but each row held out makes the index less like the user's.
static void hold_out_enough(const Dataset *dataset, const Goal *goal, cJSON *object) {
    if (!cJSON_IsTrue(json_get(dataset->description, "held_out")) ||
        json_get(dataset->given, "n_queries") || goal->recall == 1)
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

static Status widen(const SpaceRequest *request, const Grid *grid, cJSON *json, Error *error) {
    const Config *config = grid->config;
    const Dataset *dataset = grid->datasets[0];
    hold_out_enough(dataset, request->goal, json_get(json, "datasets")->child);
    const bool needs_batch =
        request->goal->max_p99_ms > 0 && ann_question(grid->cells->settings).batch == 0;
    json_set(json, "methods", cJSON_CreateArray());
    for (const Entry *entry = config->methods; entry < config->methods + config->method_count;
         entry++) {
        if (request->type && strcmp(request->type, entry->kind.name) != 0)
            continue;
        cJSON *method = method_with_ladders(entry, &dataset->shape, request->goal);
        if (needs_batch)
            json_set(method, "batch", cJSON_CreateNumber(1));
        cJSON_AddItemToArray(json_get(json, "methods"), method);
    }
    if (!json_get(json, "methods")->child)
        return FAIL(error, STATUS_BAD_INPUT, "--index %s: %s has no such method; add one",
                    request->type, request->config);
    return STATUS_OK;
}

static cJSON *usual_config(const char *only_type) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToArray(cJSON_AddArrayToObject(json, "datasets"), cJSON_CreateObject());
    cJSON *methods = cJSON_AddArrayToObject(json, "methods");
    for (const char *const *type = only_type ? (const char *const[]){only_type, NULL} : usual_types;
         *type; type++) {
        cJSON *method = cJSON_CreateObject();
        cJSON_AddStringToObject(method, "type", *type);
        cJSON_AddItemToArray(methods, method);
    }
    return json;
}

static Status load_as_given(const SpaceRequest *request, Config *config, Error *error) {
    Overrides overrides = {0};
    APPEND(overrides.items, overrides.count, (Override){"tune", "modes", "query"});
    for (size_t i = 0; i < request->overrides->count; i++)
        APPEND(overrides.items, overrides.count, request->overrides->items[i]);
    cJSON *usual = usual_config(request->type);
    char folder[PATH_MAX];
    const Status status =
        request->config ? config_load(request->config, &overrides, config, error)
                        : config_from_json(usual, "tune", getcwd(folder, PATH_MAX) ? folder : ".",
                                           &overrides, config, error);
    cJSON_Delete(usual);
    free(overrides.items);
    if (config->suite && config->suite != &ann_suite)
        return FAIL(error, STATUS_BAD_INPUT,
                    "tune is for the suite ann, and this config is of the suite %s; use run",
                    config->suite->name);
    return status;
}

// The ladders depend on the data's shape, which a first expansion finds.
Status space_prepare(const SpaceRequest *request, Run *run, Error *error) {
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
