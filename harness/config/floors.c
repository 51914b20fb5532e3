#include "harness/config/floors.h"

#include "harness/report/table.h"
#include "harness/support/console.h"

#include <math.h>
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

// A new string that says how the row misses one bound of a metric, or NULL if it does not.
static char *describe_miss(const cJSON *row, const char *metric, const cJSON *bound) {
    if (!row || !row_is_ok(row))
        return formatted("could not be checked: the row's status is %s",
                         row ? json_text(row, "status") : "missing");
    const double value = json_number(json_get(row, "metrics"), metric);
    if (isnan(value))
        return formatted("could not be checked: the row has no such figure");
    const bool holds = strcmp(bound->string, "least") == 0 ? value >= bound->valuedouble
                                                           : value <= bound->valuedouble;
    return holds ? NULL : formatted("is %.9g", value);
}

static void judge(const Suite *suite, const Cell *cell, const cJSON *row, const cJSON *floor,
                  Names *breaches) {
    for (const cJSON *bound = floor->child; bound; bound = bound->next) {
        char *miss = describe_miss(row, floor->string, bound);
        if (!miss)
            continue;
        Text line = {0};
        text_add(&line, "%s", row ? json_text(row, "method") : cell->key);
        if (row) {
            text_add(&line, " on ");
            suite->caption(row, &line);
        }
        text_add(&line, ": %s must be at %s %.9g, and %s", floor->string, bound->string,
                 bound->valuedouble, miss);
        names_add(breaches, line.bytes);
        free(line.bytes);
        free(miss);
    }
}

// A cell that several methods ask for has to meet the floors of each.
static void judge_cell(const Config *config, const Cell *cell, const cJSON *row, Names *breaches) {
    const cJSON *common = json_get(config->document.root, FLOORS_KEY);
    for (size_t i = 0; i < cell->asker_count; i++) {
        const cJSON *own = json_get(cell->askers[i]->object, FLOORS_KEY);
        for (const cJSON *floor = common ? common->child : NULL; floor; floor = floor->next)
            if (!json_get(own, floor->string))
                judge(config->suite, cell, row, floor, breaches);
        for (const cJSON *floor = own ? own->child : NULL; floor; floor = floor->next)
            judge(config->suite, cell, row, floor, breaches);
    }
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
