#include "harness/config/floors.h"

#include <string.h>

#define EXAMPLE "{\"least\": 0.9} or {\"most\": 100}"

static Status refuse_key(const Document *document, const cJSON *member, const Suggestion *valid,
                         const char *what, Error *error) {
    suggestion_explain(valid, what, error);
    return document_blame_key(document, member, error);
}

static Status validate_floor(const Config *config, const cJSON *floor, Error *error) {
    const Document *document = &config->document;
    Suggestion metrics = {.given = floor->string};
    bool known = false;
    for (size_t i = 0; i < config->suite->column_count; i++)
        known |= suggestion_offer(&metrics, config->suite->columns[i].metric);
    for (const char *const *name = config->suite->other_metrics; name && *name; name++)
        known |= suggestion_offer(&metrics, *name);
    if (!known)
        return refuse_key(document, floor, &metrics, "metric", error);
    if (!cJSON_IsObject(floor))
        return FAIL_AT(document, floor, error, "a floor is an object, like " EXAMPLE);
    for (const cJSON *bound = floor->child; bound; bound = bound->next) {
        Suggestion sides = {.given = bound->string};
        if (!suggestion_offer(&sides, "least") && !suggestion_offer(&sides, "most"))
            return refuse_key(document, bound, &sides, "key", error);
        if (!cJSON_IsNumber(bound))
            return FAIL_AT(document, bound, error, "%s takes one number", bound->string);
    }
    if (json_number(floor, "least") > json_number(floor, "most"))
        return FAIL_AT(document, floor, error, "least is above most, so no row can pass");
    return STATUS_OK;
}

static Status validate_in(const Config *config, const cJSON *object, Error *error) {
    const cJSON *floors = json_get(object, FLOORS_KEY);
    if (floors && !cJSON_IsObject(floors))
        return FAIL_AT(&config->document, floors, error,
                       FLOORS_KEY " is an object that gives metrics floors like " EXAMPLE);
    for (const cJSON *floor = json_first(floors); floor; floor = floor->next)
        TRY(validate_floor(config, floor, error));
    return STATUS_OK;
}

Status floors_validate(const Config *config, Error *error) {
    for (size_t i = 0; i < config->method_count; i++)
        TRY(validate_in(config, config->methods[i].object, error));
    return validate_in(config, config->document.root, error);
}

static void add_bounds(const cJSON *metric, Floor **floors, size_t *count) {
    for (const cJSON *bound = metric->child; bound; bound = bound->next)
        APPEND(*floors, *count,
               (Floor){metric->string, strcmp(bound->string, "least") == 0, bound->valuedouble});
}

Floor *floors_of_cell(const Config *config, const Cell *cell, size_t *count) {
    const cJSON *common = json_get(config->document.root, FLOORS_KEY);
    Floor *floors = NULL;
    *count = 0;
    for (size_t i = 0; i < cell->asker_count; i++) {
        const cJSON *own = json_get(cell->askers[i]->object, FLOORS_KEY);
        for (const cJSON *metric = json_first(common); metric; metric = metric->next)
            if (!json_get(own, metric->string))
                add_bounds(metric, &floors, count);
        for (const cJSON *metric = json_first(own); metric; metric = metric->next)
            add_bounds(metric, &floors, count);
    }
    return floors;
}

void floors_add_to_row(const Config *config, const Cell *cell, cJSON *row) {
    size_t count = 0;
    Floor *floors = floors_of_cell(config, cell, &count);
    if (count > 0)
        json_set(row, FLOORS_KEY, cJSON_CreateArray());
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(json_get(row, FLOORS_KEY), floor_to_json(&floors[i]));
    free(floors);
}
