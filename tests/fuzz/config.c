// Takes a config as far as --dry-run does. Lines that start with "--set " may follow its JSON.
#include "tests/fuzz/fuzz.h"

#include "harness/run/row.h"

#include <string.h>

#define SET_LINE "\n--set "

enum { MOST_OVERRIDES = 4, MOST_PLANNED_CELLS = 200 };

// Cuts `text` up, and returns the size of the JSON.
static size_t take_overrides(char *text, size_t size, Overrides *overrides) {
    char *line = strstr(text, SET_LINE);
    const size_t json_size = line ? (size_t)(line - text) : size;
    while (line && overrides->count < MOST_OVERRIDES) {
        char *key = line + strlen(SET_LINE);
        line = strstr(key, SET_LINE);
        key[strcspn(key, "\n")] = '\0';
        char *equals = strchr(key, '=');
        if (equals) {
            *equals = '\0';
            overrides->items[overrides->count++] = (Override){key, key, equals + 1};
        }
    }
    return json_size;
}

static void plan_rows(const Grid *grid) {
    Plan plan;
    if (plan_create(grid, &plan, &(Error){0}) == STATUS_OK)
        for (const Step *step = plan.steps; step < plan.steps + plan.count; step++)
            cJSON_Delete(row_create(&plan, step, step->refusal));
    plan_destroy(&plan);
}

bool fuzz_config(const FuzzTarget *target, const char *bytes, size_t size) {
    static const char vectors[] = "5,1\n2,7\n3,4\n9,9\n6,2\n", ids[] = "1,0\n0,1\n";
    sandbox_write("base.csv", vectors, strlen(vectors));
    sandbox_write("ids.csv", ids, strlen(ids));
    char *text = memcpy(must_allocate(size + 1, 1), bytes, size);
    Overrides overrides = {(Override[MOST_OVERRIDES]){{0}}, 0};
    sandbox_write(target->files[0], bytes, take_overrides(text, size, &overrides));

    Config config;
    Grid grid = {0};
    Error error = {{0}};
    Status status = config_load(target->files[0], &overrides, &config, &error);
    if (status == STATUS_OK)
        status = grid_expand(&config, &grid, &error);
    CHECK(status == STATUS_OK || (status == STATUS_BAD_INPUT && *error.message));
    if (status == STATUS_OK) {
        CHECK(grid.cell_count <= MOST_CELLS);
        cJSON_Delete(config_as_run(&config));
        if (grid.cell_count <= MOST_PLANNED_CELLS)
            plan_rows(&grid);
    }
    grid_destroy(&grid);
    config_destroy(&config);
    free(text);
    return status == STATUS_OK;
}
