#include "harness/reproduce/published.h"

#include "harness/config/config.h"

#include <math.h>
#include <string.h>

static cJSON *parse_params(char *field) {
    cJSON *params = cJSON_CreateObject();
    for (char *value; (value = strsep(&field, " ")) && *value;) {
        const char *name = strsep(&value, "=");
        cJSON_AddNumberToObject(params, name, strtod(value, NULL));
    }
    return params;
}

// No field of figures.csv is quoted.
static cJSON *parse_row(const Names *columns, char *line) {
    cJSON *row = cJSON_CreateObject();
    for (size_t i = 0; i < columns->count && line; i++) {
        char *field = strsep(&line, ","), *end = NULL;
        const double number = strtod(field, &end);
        json_set(row, columns->names[i],
                 strcmp(columns->names[i], "params") == 0 ? parse_params(field)
                 : *end                                   ? cJSON_CreateString(field)
                                                          : cJSON_CreateNumber(number));
    }
    return row;
}

static int by_size(const void *a, const void *b) {
    const PublishedTable *first = a, *second = b;
    if (first->n != second->n)
        return first->n < second->n ? -1 : 1;
    if (first->dim != second->dim)
        return first->dim < second->dim ? -1 : 1;
    return first->position < second->position ? -1 : 1;
}

Published published_load(void) {
    char *text = formatted("%s", embedded_text(published_files, "figures.csv")), *rest = text;
    Names columns = {0}, names = {0};
    for (char *heading = strsep(&rest, "\n"); heading;)
        names_add(&columns, strsep(&heading, ","));
    Published published = {0};
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        cJSON *row = parse_row(&columns, line);
        const size_t number = names_number(&names, json_text(row, "table"));
        if (number >= published.count)
            APPEND(published.tables, published.count,
                   (PublishedTable){.name = json_text(row, "table"),
                                    .n = json_size(row, "n"),
                                    .dim = json_size(row, "dim"),
                                    .position = number});
        APPEND(published.tables[number].rows, published.tables[number].count, row);
    }
    if (published.tables)
        qsort(published.tables, published.count, sizeof *published.tables, by_size);
    names_destroy(&columns);
    names_destroy(&names);
    free(text);
    return published;
}

void published_destroy(Published *published) {
    for (size_t t = 0; t < published->count; t++) {
        for (size_t i = 0; i < published->tables[t].count; i++)
            cJSON_Delete(published->tables[t].rows[i]);
        free(published->tables[t].rows);
    }
    free(published->tables);
    *published = (Published){0};
}

Status published_find(const Published *published, const char *name, size_t *index, Error *error) {
    bool is_part = false;
    for (*index = 0; *index < published->count; ++*index) {
        if (strcmp(published->tables[*index].name, name) == 0)
            return STATUS_OK;
        is_part |= strstr(published->tables[*index].name, name) != NULL;
    }
    Suggestion suggestion = {.given = name};
    for (size_t i = 0; i < published->count; i++)
        if (!is_part || strstr(published->tables[i].name, name))
            suggestion_offer(&suggestion, published->tables[i].name);
    suggestion_explain(&suggestion, "table", error);
    return STATUS_BAD_INPUT;
}

bool published_is(const cJSON *published, const char *type, const char *mode, const cJSON *params) {
    for (const cJSON *param = json_get(published, "params")->child; param; param = param->next)
        if (json_number(params, param->string) != param->valuedouble)
            return false;
    return json_text_is(published, "type", type) && json_text_is(published, "mode", mode);
}

bool published_on_gpu(const cJSON *published) {
    return json_text_is(published, "device", "gpu");
}

bool published_is_graph(const cJSON *published) {
    return json_text_is(published, "type", "cagra") || json_text_is(published, "type", "nndescent");
}

double published_figure(const cJSON *published, const char *metric) {
    // The source's extract rows leave the point itself out, though their truth has it.
    const bool extract = json_text_is(published, "mode", "extract");
    if (extract && strcmp(metric, "recall") == 0)
        return json_number(published, metric) + 1 / json_number(published, "k");
    if (extract && strcmp(metric, "dist_ratio") == 0)
        return NAN;
    // Its sizes leave device memory out, and count 16 bytes an edge.
    const bool sized_alike =
        json_text_is(published, "type", "exhaustive") ||
        (json_text_is(published, "type", "ivf") && !published_on_gpu(published));
    return sized_alike || strcmp(metric, "size_mb") != 0 ? json_number(published, metric) : NAN;
}

// Our random draws are not the source's, and IVF on Gaussian clusters varies most with the draw.
double published_tolerance(const cJSON *published) {
    if (published_is_graph(published))
        return 0.01;
    if (json_text_is(published, "type", "ivf"))
        return json_text_is(published, "generator", "gaussian") ? 0.015 : 0.002;
    return 0.0001;
}
