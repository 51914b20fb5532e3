#include "harness/run/floor_check.h"

#include "harness/config/optional.h"
#include "harness/report/table.h"
#include "harness/support/console.h"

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
        names_take(breaches, line.bytes);
        free(breach);
    }
    free(floors);
}

void floors_find_breaches(const Grid *grid, const Results *results, Names *breaches) {
    Names keys = {0};
    for (size_t i = 0; i < grid->cell_count; i++)
        names_add(&keys, grid->cells[i].key);
    const cJSON **rows = must_allocate(grid->cell_count, sizeof(const cJSON *));
    Report report = report_create(results); // a report adds the metrics that no row saves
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
