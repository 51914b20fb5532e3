#include "clustering/model/items.h"

#include "base/memory.h"

#include <string.h>

// Appends rows to a matrix that has the capacity for them.
static void push_rows(Matrix *matrix, const Matrix *rows) {
    if (rows->rows > 0)
        memcpy(matrix_row(matrix, matrix->rows), rows->values, matrix_bytes(rows));
    matrix->rows += rows->rows;
}

static Status copy_with_room(const Matrix *rows, size_t capacity, Matrix *copy, Error *error) {
    TRY(matrix_create(capacity, rows->dim, copy, error));
    copy->rows = 0;
    push_rows(copy, rows);
    return STATUS_OK;
}

Status items_create(const Matrix *rows, bool copy, Items *items, Error *error) {
    *items = (Items){.fitted = *rows, .added.dim = rows->dim, .owns_fitted = copy};
    return copy ? matrix_copy(rows, &items->fitted, error) : STATUS_OK;
}

void items_destroy(Items *items) {
    if (items->owns_fitted)
        matrix_destroy(&items->fitted);
    if (items->added_capacity > 0)
        matrix_destroy(&items->added);
    *items = (Items){0};
}

Status items_reserve(Items *items, size_t more, Error *error) {
    if (items->added.rows + more <= items->added_capacity)
        return STATUS_OK;
    const size_t capacity = max_size(items->added.rows + more, 2 * items->added_capacity);
    Matrix grown;
    TRY(copy_with_room(&items->added, capacity, &grown, error));
    if (items->added_capacity > 0)
        matrix_destroy(&items->added);
    items->added = grown;
    items->added_capacity = capacity;
    return STATUS_OK;
}

void items_append(Items *items, const Matrix *rows) {
    push_rows(&items->added, rows);
}

Status items_join(const Items *items, Items *joined, Error *error) {
    TRY(items_create(&items->fitted, false, joined, error));
    if (items->added.rows == 0)
        return STATUS_OK;
    TRY(memory_check(matrix_bytes(&items->fitted) + matrix_bytes(&items->added), memory_limit(),
                     error));
    joined->owns_fitted = true;
    TRY(copy_with_room(&items->fitted, items->fitted.rows + items->added.rows, &joined->fitted,
                       error));
    push_rows(&joined->fitted, &items->added);
    return STATUS_OK;
}
