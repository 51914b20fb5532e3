#include "harness/cli/vectors.h"

#include "harness/suites/warnings.h"

#include <string.h>

// A command's other parameters may depend on the data, so these have to be settled before them.
static Status table_settings(const Overrides *overrides, cJSON **settings, Error *error) {
    Overrides own = {0};
    for (size_t i = 0; i < overrides->count; i++) {
        Override override = overrides->items[i];
        char *dot = strchr(override.key, '.');
        override.key = dot ? dot + 1 : override.key;
        if (param_find(&table_params, override.key))
            APPEND(own.items, own.count, override);
    }
    const Status status =
        overrides_settings(&own, "dataset", &(Tables){{&table_params}}, NULL, settings, error);
    free(own.items);
    return status;
}

Status read_given_vectors(const Overrides *overrides, const char *base_path, Matrix *base,
                          const char *queries_path, Matrix *queries, Error *error) {
    cJSON *settings = NULL;
    TableParams params;
    Status status;
    TRY_OR_DONE(table_settings(overrides, &settings, error));
    settings_fill(settings, &table_params, &params);
    TRY_OR_DONE(
        vectors_check_params((const char *const[]){base_path, queries_path, NULL}, &params, error));
    TRY_OR_DONE(read_and_warn(base_path, PART_BASE, &params, SIZE_MAX, base, error));
    if (queries_path) {
        TRY_OR_DONE(read_and_warn(queries_path, PART_QUERIES, &params, SIZE_MAX, queries, error));
        status = vectors_check_pair(base_path, base->dim, queries_path, queries->dim, error);
    }
done:
    cJSON_Delete(settings);
    return status;
}
