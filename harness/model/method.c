#include "harness/model/method.h"

#include <math.h>

NamedArray named_array_of(const char *name, const Vectors *vectors) {
    return (NamedArray){name,         DTYPE_FLOAT32,   vectors->rows,
                        vectors->dim, vectors->values, .vectors = vectors};
}

void operations_destroy(OperationList *list) {
    for (size_t i = 0; i < list->count; i++) {
        cJSON_Delete(list->items[i].fields);
        free(list->items[i].timing.samples);
        free(list->items[i].timing.latencies);
    }
    free(list->items);
    *list = (OperationList){0};
}

const Operation *operations_find(const OperationList *list, OperationType type) {
    const Operation *operation = &list->items[list->count - 1];
    while (operation->type != type)
        operation--;
    return operation;
}

Status trial_fetch(Trial *trial, size_t first, size_t count, void *destination, Error *error) {
    const Operation fetch = {OPERATION_FETCH, .first = first, .count = count,
                             .destination = destination};
    return trial_call(trial, &fetch, error);
}

double trial_amount(const Trial *trial, const char *name) {
    const double number = json_number(trial->reply, name);
    return number >= 0 && isfinite(number) ? number : NAN;
}
