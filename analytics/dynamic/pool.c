#include "analytics/dynamic/pool.h"

size_t pool_end_after(const BlockPool *pool, const size_t wanted[ORDERS]) {
    size_t end = pool->end;
    for (unsigned order = 0; order < ORDERS; order++)
        end +=
            (wanted[order] - min_size(wanted[order], pool->free[order].count)) * block_size(order);
    return end;
}

uint64_t pool_take(BlockPool *pool, unsigned order) {
    FreeList *list = &pool->free[order];
    pool->live += block_size(order);
    if (list->count > 0)
        return list->starts[--list->count];
    pool->end += block_size(order);
    return pool->end - block_size(order);
}

Status pool_free(BlockPool *pool, unsigned order, uint64_t start, Error *error) {
    FreeList *list = &pool->free[order];
    if (order == 0)
        return STATUS_OK;
    if (list->count >= list->capacity) {
        uint64_t *starts = realloc(list->starts, (2 * list->count + 1) * sizeof *starts);
        if (!starts)
            return FAIL(error, STATUS_FAILED, "out of memory for a list of free blocks");
        *list = (FreeList){starts, list->count, 2 * list->count + 1};
    }
    list->starts[list->count++] = start;
    pool->live -= block_size(order);
    return STATUS_OK;
}

void pool_destroy(BlockPool *pool) {
    for (size_t order = 0; order < ORDERS; order++)
        free(pool->free[order].starts);
    *pool = (BlockPool){0};
}
