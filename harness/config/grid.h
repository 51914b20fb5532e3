// A config multiplied out into datasets and cells, and checked whole.
#pragma once

#include "harness/config/config.h"

// One measurement, which becomes one row.
typedef struct {
    Dataset *dataset;
    const Entry *method;
    cJSON *settings;    // the device's, the question's and the method's, all resolved
    cJSON *given;       // those that the config gave
    const Param *swept; // the parameter along its curve in plots, or NULL
    char *key;
    size_t build;         // cells with one number share a build
    size_t position;      // in the order of expansion
    const Entry **askers; // `method`, and any later entries that give the same cell
    size_t asker_count;
} Cell;

// Cells are in order of dataset, and then of build. No two have the same key.
typedef struct {
    const Config *config;
    Dataset **datasets;
    Cell *cells;
    size_t dataset_count, cell_count;
} Grid;

MUST_CHECK Status grid_expand(const Config *config, Grid *grid, Error *error);
void grid_destroy(Grid *grid);
void cell_destroy(Cell *cell);

// A new object for a config's "methods" that gives exactly this cell, apart from the suite's
// question parameters, such as k. Its relative paths count from the root of the cell's config.
cJSON *cell_as_method(const Cell *cell);

// Adds the question in `settings` to the array `questions`, unless it is there. Leaves out
// the optional parameters.
void questions_add(const Suite *suite, const cJSON *settings, cJSON *questions);
