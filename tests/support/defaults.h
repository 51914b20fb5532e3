// Parameter structs for tests, without the harness.
#pragma once

#include "base/params.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    double value;
} Given;

// A new struct: the table's defaults, but for `given`, which ends with a NULL name.
static inline void *params_with(const ParamTable *table, const DataShape *shape,
                                const Given *given) {
    void *params = calloc(1, table->struct_size + 1);
    for (size_t i = 0; i < table->count; i++) {
        ParamValue value = param_default(&table->params[i], params, shape);
        for (const Given *item = given; item->name; item++)
            if (strcmp(item->name, table->params[i].name) == 0)
                value.number = item->value;
        param_store(&table->params[i], value, params);
    }
    return params;
}

#define PARAMS_WITH(table, shape, ...) params_with(table, shape, (const Given[]){__VA_ARGS__, {0}})
