#include "base/neighbours.h"

#include "base/memory.h"

#include <string.h>

Status neighbours_create(size_t rows, size_t k, Neighbours *neighbours, Error *error) {
    *neighbours = (Neighbours){.rows = rows, .k = k};
    TRY(ALLOCATE(neighbours->ids, rows * k, error));
    return ALLOCATE(neighbours->distances, rows * k, error);
}

void neighbours_destroy(Neighbours *neighbours) {
    free(neighbours->ids);
    free(neighbours->distances);
    *neighbours = (Neighbours){0};
}

void neighbours_drop_self(Neighbours *neighbours, const int32_t *own_ids) {
    const size_t old_k = neighbours->k--;
    for (size_t row = 0; row < neighbours->rows; row++) {
        const int32_t own = own_ids ? own_ids[row] : (int32_t)row;
        size_t from = row * old_k;
        for (size_t to = row * neighbours->k; to < (row + 1) * neighbours->k; to++, from++) {
            from += neighbours->ids[from] == own;
            neighbours->ids[to] = neighbours->ids[from];
            neighbours->distances[to] = neighbours->distances[from];
        }
    }
}

void neighbours_place(Neighbours *all, size_t first, const Neighbours *from) {
    const size_t count = from->rows * from->k;
    memcpy(all->ids + first * all->k, from->ids, count * sizeof *from->ids);
    memcpy(all->distances + first * all->k, from->distances, count * sizeof *from->distances);
}
