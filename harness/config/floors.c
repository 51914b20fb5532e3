#include "harness/config/floors.h"

#include "harness/config/optional.h"
#include "harness/report/table.h"
#include "harness/support/console.h"

#include <string.h>

#define EXAMPLE "{\"least\": 0.9} or {\"most\": 100}"

static Status check_known(const Document *document, const cJSON *member, Suggestion *known,
                          const char *what, Error *error) {
    for (size_t i = 0; i < known->names.count; i++) {
        if (strcmp(known->names.names[i], member->string) == 0) {
            names_destroy(&known->names);
            return STATUS_OK;
        }
    }
    suggestion_explain(known, what, error);
    return document_blame_key(document, member, error);
}

static Status validate_floor(const Config *config, const cJSON *floor, Error *error) {
    const Document *document = &config->document;
    Suggestion metrics = {.given = floor->string};
    for (size_t i = 0; i < config->suite->column_count; i++)
        suggestion_offer(&metrics, config->suite->columns[i].metric);
    for (const char *const *name = config->suite->other_metrics; name && *name; name++)
        suggestion_offer(&metrics, *name);
    TRY(check_known(document, floor, &metrics, "metric", error));
    if (!cJSON_IsObject(floor))
        return FAIL_AT(document, floor, error, "a floor is an object, like " EXAMPLE);
    for (const cJSON *bound = floor->child; bound; bound = bound->next) {
        Suggestion sides = {.given = bound->string};
        suggestion_offer(&sides, "least");
        suggestion_offer(&sides, "most");
        TRY(check_known(document, bound, &sides, "key", error));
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
    for (const cJSON *floor = floors ? floors->child : NULL; floor; floor = floor->next)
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
        for (const cJSON *metric = common ? common->child : NULL; metric; metric = metric->next)
            if (!json_get(own, metric->string))
                add_bounds(metric, &floors, count);
        for (const cJSON *metric = own ? own->child : NULL; metric; metric = metric->next)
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

static void judge_cell(const Config *config, const Cell *cell, const cJSON *row, Names *breaches) {
    if (row_is_skipped(row) && cell_is_optional(cell))
        return;
    size_t count = 0;
    Floor *floors = floors_of_cell(config, cell, &count);
    for (size_t i = 0; i < count; i++) {
        char *breach = floor_breach_by_row(&floors[i], row);
        if (!breach)
            continue;
        Text line = {0};
        text_add(&line, "%s", row ? json_text(row, "method") : cell->key);
        if (row) {
            text_add(&line, " on ");
            config->suite->caption(row, &line);
        }
        text_add(&line, ": %s", breach);
        names_add(breaches, line.bytes);
        free(line.bytes);
        free(breach);
    }
    free(floors);
}

void floors_find_breaches(const Grid *grid, const Results *results, Names *breaches) {
    Names keys = {0};
    for (size_t i = 0; i < grid->cell_count; i++)
        names_add(&keys, grid->cells[i].key);
    const cJSON **rows = must_allocate(grid->cell_count, sizeof(const cJSON *));
    Report report = report_create(results); // for the figures that it works out
    for (size_t t = 0; t < report.count; t++) {
        for (size_t i = 0; i < report.tables[t].count; i++) {
            const cJSON *row = report.tables[t].rows[i];
            const size_t cell = names_number(&keys, json_text(row, "key"));
            if (cell < grid->cell_count)
                rows[cell] = row;
        }
    }
    for (size_t i = 0; i < grid->cell_count; i++)
        judge_cell(grid->config, &grid->cells[i], rows[i], breaches);
    report_destroy(&report);
    free(rows);
    names_destroy(&keys);
}

Status floors_enforce(const Grid *grid, const Results *results, Error *error) {
    Names breaches = {0};
    floors_find_breaches(grid, results, &breaches);
    const size_t count = breaches.count;
    for (size_t i = 0; i < count; i++)
        console_error("%s", breaches.names[i]);
    names_destroy(&breaches);
    if (count > 0)
        return FAIL(error, STATUS_WRONG, "%zu %s not met", count,
                    count == 1 ? "floor is" : "floors are");
    return STATUS_OK;
}
