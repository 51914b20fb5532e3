#include "harness/config/grid.h"

#include "harness/config/key.h"
#include "harness/config/pairing.h"
#include "harness/support/console.h"
#include "harness/support/names.h"

typedef struct {
    Grid *grid;
    Axes *dataset_axes, *method_axes; // one for each entry
    cJSON *questions;
    const Entry *entry; // being expanded
    char *dataset_key;
    Names keys, builds;
    size_t visited, visited_questions;
} Expander;

void questions_add(const Suite *suite, const cJSON *settings, cJSON *questions) {
    cJSON *question = cJSON_CreateObject();
    const ParamTable *table = suite->question_params;
    settings_copy(settings, table, question);
    for (size_t i = 0; i < table->count; i++)
        if (!table->params[i].always_in_key)
            cJSON_DeleteItemFromObjectCaseSensitive(question, param_row_name(&table->params[i]));
    const cJSON *known = questions->child;
    while (known && !cJSON_Compare(known, question, true))
        known = known->next;
    if (known)
        cJSON_Delete(question);
    else
        cJSON_AddItemToArray(questions, question);
}

static const Param *innermost_swept(const Axes *axes, const ParamTable *table) {
    for (size_t i = axes->count; i-- > 0;) {
        const Param *param = axes->axes[i].param;
        const bool numeric =
            param->type == PARAM_INTEGER || param->type == PARAM_REAL ||
            (param->type == PARAM_MEMBER && axes->axes[i].given && !axes->axes[i].value.node);
        if (numeric && axis_varies(&axes->axes[i]) && param_find(table, param->name) == param)
            return param;
    }
    return NULL;
}

// The parameter along a curve: an optional question parameter that has several values, or else the
// last of the method's own that does.
static const Param *find_swept(const Axes *axes, const ParamTable *questions,
                               const ParamTable *method) {
    for (const Axis *axis = axes->axes; axis < axes->axes + axes->count; axis++)
        if (param_find(questions, axis->param->name) && !axis->param->always_in_key &&
            axis_varies(axis) && axis->value.number != axis->param->fallback.number)
            return axis->param;
    return innermost_swept(axes, method);
}

static Status refuse_size(const Config *config, Error *error) {
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: the grid is past the limit of 100,000 cells; shorten its lists, or split it "
                "into several configs",
                config->document.name ? config->document.name : config->name);
}

void cell_destroy(Cell *cell) {
    cJSON_Delete(cell->settings);
    cJSON_Delete(cell->given);
    free(cell->key);
    free(cell->askers);
}

static Status add_cell(const Axes *axes, void *context, Error *error) {
    Expander *expander = context;
    Grid *grid = expander->grid;
    if (++expander->visited > MOST_CELLS)
        return refuse_size(grid->config, error);
    Cell cell = {
        .dataset = grid->datasets[grid->dataset_count - 1],
        .method = expander->entry,
        .settings = axes_settings(axes, false),
        .given = axes_settings(axes, true),
        .swept =
            find_swept(axes, grid->config->suite->question_params, expander->entry->kind.params),
        .position = grid->cell_count,
    };
    cell.key = key_extend(expander->dataset_key, expander->entry->kind.name, axes, NULL);
    cell.build = names_take(&expander->builds,
                            key_of_build(expander->dataset_key, expander->entry->kind.name, axes));
    const size_t position = names_number(&expander->keys, cell.key);
    if (position == grid->cell_count)
        APPEND(grid->cells, grid->cell_count, cell);
    else
        cell_destroy(&cell);
    APPEND(grid->cells[position].askers, grid->cells[position].asker_count, expander->entry);
    return STATUS_OK;
}

static Status add_dataset(const Axes *axes, void *context, Error *error) {
    Expander *expander = context;
    const Config *config = expander->grid->config;
    const Entry *entry = expander->entry;
    Dataset *dataset = must_allocate(1, sizeof *dataset);
    *dataset = (Dataset){entry->kind, axes_settings(axes, false), axes_settings(axes, true),
                         .description = cJSON_CreateObject()};
    APPEND(expander->grid->datasets, expander->grid->dataset_count, dataset);
    settings_resolve_paths(dataset->settings, entry->kind.params, config->root);
    if (config->suite->inspect(dataset, expander->questions, error) != STATUS_OK) {
        if (config->run->data_hint)
            console_warn("%s", config->run->data_hint);
        return document_blame(&config->document, entry->object, error);
    }
    free(expander->dataset_key);
    expander->dataset_key =
        key_extend(config->suite->name, entry->kind.name ? entry->kind.name : "files", axes,
                   dataset->settings);
    for (size_t i = 0; i < config->method_count; i++) {
        expander->entry = &config->methods[i];
        if (pairing_allows(expander->entry, entry))
            TRY(axes_expand(&expander->method_axes[i], &dataset->shape, add_cell, expander, error));
    }
    expander->entry = entry;
    return STATUS_OK;
}

static Status add_question(const Axes *axes, void *context, Error *error) {
    Expander *expander = context;
    if (++expander->visited_questions > MOST_CELLS)
        return refuse_size(expander->grid->config, error);
    cJSON *settings = axes_settings(axes, false);
    questions_add(expander->grid->config->suite, settings, expander->questions);
    cJSON_Delete(settings);
    return STATUS_OK;
}

// A dataset's shape may depend on what is asked of it, as when it has to give up rows as queries.
static Status collect_questions(Expander *expander, const Entry *method, Error *error) {
    const Config *config = expander->grid->config;
    Axes axes;
    Status status = axes_read(&config->document, method->object, config->document.root,
                              &(Tables){{config->suite->question_params}}, &axes, error);
    if (status == STATUS_OK)
        status = axes_expand(&axes, NULL, add_question, expander, error);
    axes_destroy(&axes);
    return status;
}

static Status read_entries(const Config *config, const Entry *entries, size_t count,
                           const cJSON *defaults, Axes *axes, double *combinations, Error *error) {
    for (size_t i = 0; i < count; i++) {
        TRY(axes_read(&config->document, entries[i].object, defaults, &entries[i].tables, &axes[i],
                      error));
        *combinations += axes_least_combinations(&axes[i]);
        if (*combinations > MOST_CELLS)
            return refuse_size(config, error);
    }
    return STATUS_OK;
}

static void warn_of_unused_axes(const Expander *expander) {
    const Config *config = expander->grid->config;
    for (size_t i = 0; i < config->method_count; i++) {
        const Axes *axes = &expander->method_axes[i];
        for (const Axis *axis = axes->axes; axis < axes->axes + axes->count; axis++)
            if (!axis->ever_used && json_get(config->methods[i].object, axis->param->name))
                console_warn("%s has no effect on %s with these settings (%s)", axis->param->name,
                             config->methods[i].kind.name, axis->param->help);
    }
}

static Status expand(Expander *expander, Error *error) {
    const Config *config = expander->grid->config;
    double datasets = 0, methods = 0;
    TRY(read_entries(config, config->datasets, config->dataset_count, NULL, expander->dataset_axes,
                     &datasets, error));
    TRY(read_entries(config, config->methods, config->method_count, config->document.root,
                     expander->method_axes, &methods, error));
    if (datasets * methods > MOST_CELLS)
        return refuse_size(config, error);
    for (size_t i = 0; i < config->method_count; i++)
        TRY(collect_questions(expander, &config->methods[i], error));
    for (size_t i = 0; i < config->dataset_count; i++) {
        expander->entry = &config->datasets[i];
        TRY(axes_expand(&expander->dataset_axes[i], NULL, add_dataset, expander, error));
    }
    warn_of_unused_axes(expander);
    return STATUS_OK;
}

static int by_build(const void *a, const void *b) {
    const Cell *first = a, *second = b;
    if (first->build != second->build)
        return first->build < second->build ? -1 : 1;
    return first->position < second->position ? -1 : 1;
}

static void destroy_axes(Axes *axes, size_t count) {
    for (size_t i = 0; i < count; i++)
        axes_destroy(&axes[i]);
    free(axes);
}

Status grid_expand(const Config *config, Grid *grid, Error *error) {
    *grid = (Grid){.config = config};
    Expander expander = {.grid = grid,
                         .dataset_axes = must_allocate(config->dataset_count, sizeof(Axes)),
                         .method_axes = must_allocate(config->method_count, sizeof(Axes)),
                         .questions = cJSON_CreateArray()};
    const Status status = expand(&expander, error);
    if (grid->cells)
        qsort(grid->cells, grid->cell_count, sizeof *grid->cells, by_build);
    destroy_axes(expander.dataset_axes, config->dataset_count);
    destroy_axes(expander.method_axes, config->method_count);
    cJSON_Delete(expander.questions);
    free(expander.dataset_key);
    names_destroy(&expander.keys);
    names_destroy(&expander.builds);
    return status;
}

cJSON *cell_as_method(const Cell *cell) {
    cJSON *method = cJSON_CreateObject();
    cJSON_AddStringToObject(method, "type", cell->method->kind.name);
    cJSON_AddStringToObject(method, "device", json_text(cell->settings, "device"));
    settings_copy(cell->given, &device_params, method);
    if (cell->method->kind.method->shared_params)
        settings_copy(cell->given, cell->method->kind.method->shared_params, method);
    settings_copy(cell->given, cell->method->kind.params, method);
    return method;
}

void grid_destroy(Grid *grid) {
    for (size_t i = 0; i < grid->cell_count; i++)
        cell_destroy(&grid->cells[i]);
    for (size_t i = 0; i < grid->dataset_count; i++) {
        cJSON_Delete(grid->datasets[i]->settings);
        cJSON_Delete(grid->datasets[i]->given);
        cJSON_Delete(grid->datasets[i]->description);
        mapped_file_close(&grid->datasets[i]->file);
        free(grid->datasets[i]);
    }
    free(grid->cells);
    free(grid->datasets);
    *grid = (Grid){0};
}
