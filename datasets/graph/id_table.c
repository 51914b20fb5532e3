#include "datasets/graph/id_table.h"

#include "base/memory.h"
#include "base/radix.h"

#include <string.h>

enum { FIRST_ROOM = 64, AHEAD = 16, IDS_A_TURN = 4096 };

static inline size_t home_slot(const IdTable *table, uint64_t id) {
    id = (id ^ id >> 32) * 0x9e3779b97f4a7c15;
    id = (id ^ id >> 29) * 0xbf58476d1ce4e5b9;
    return (id >> 32) * table->slot_count >> 32;
}

// The slot that has the id, or the empty one where it would go.
static inline uint32_t *find_slot(const IdTable *table, uint64_t id) {
    size_t slot = home_slot(table, id);
    while (table->slots[slot] != NO_VERTEX && table->ids[table->slots[slot]] != id)
        slot = slot + 1 == table->slot_count ? 0 : slot + 1;
    return &table->slots[slot];
}

// A lookup misses the cache twice: for the slot, and then for the id that it points to.
// Unless this is inlined first, GCC finds that it has no effect, and drops it.
__attribute__((always_inline)) static inline void fetch_ahead(const IdTable *table,
                                                              const uint64_t *ids, size_t left) {
    if (left <= 2 * (size_t)AHEAD)
        return;
    __builtin_prefetch(&table->slots[home_slot(table, ids[2 * (size_t)AHEAD])]);
    const uint32_t place = table->slots[home_slot(table, ids[AHEAD])];
    __builtin_prefetch(&table->ids[place == NO_VERTEX ? 0 : place]);
}

// Drops the slots first, so that they and both arrays are never held at once.
static Status move_ids(IdTable *table, size_t room, bool sort, Error *error) {
    free(table->slots);
    table->slots = NULL;
    TRY(memory_check(room * (sizeof *table->ids + 2 * sizeof *table->slots), memory_limit(),
                     error));
    uint64_t *moved = NULL;
    TRY(ALLOCATE_ALIGNED(moved, room, error));
    uint64_t bits = 0;
    for (size_t i = 0; sort && i < table->count; i++)
        bits |= table->ids[i];
    if (table->ids &&
        radix_sort(table->ids, moved, table->count, 0, bits_below(bits / 2 + 1) + 1) != moved)
        memcpy(moved, table->ids, table->count * sizeof *moved);
    free(table->ids);
    table->ids = moved;

    table->slot_count = 2 * room;
    TRY(ALLOCATE_ALIGNED(table->slots, table->slot_count, error));
    memset(table->slots, 0xff, table->slot_count * sizeof *table->slots);
    for (size_t i = 0; i < table->count; i++) {
        fetch_ahead(table, moved + i, table->count - i);
        *find_slot(table, moved[i]) = (uint32_t)i;
    }
    return STATUS_OK;
}

Status id_table_add(IdTable *table, const uint64_t *ids, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        if (table->count > MAX_POINTS)
            return FAIL(error, STATUS_BAD_INPUT,
                        "more vertices than the limit of %d; give a part of the graph", MAX_POINTS);
        if (2 * table->count == table->slot_count) {
            const size_t room =
                clamp_size(table->count * 3 / 2, FIRST_ROOM, (size_t)MAX_POINTS + 1);
            TRY(move_ids(table, room, false, error));
        }
        fetch_ahead(table, ids + i, count - i);
        uint32_t *slot = find_slot(table, ids[i]);
        if (*slot == NO_VERTEX) {
            *slot = (uint32_t)table->count;
            table->ids[table->count++] = ids[i];
        }
    }
    return STATUS_OK;
}

Status id_table_sort(IdTable *table, Error *error) {
    return move_ids(table, max_size(table->count, 1), true, error);
}

void id_table_number(const IdTable *table, uint64_t *ids, size_t count) {
#pragma omp parallel for if (count > IDS_A_TURN)
    for (size_t first = 0; first < count; first += IDS_A_TURN) {
        const size_t end = min_size(first + IDS_A_TURN, count);
        for (size_t i = first; i < end; i++) {
            fetch_ahead(table, ids + i, end - i);
            ids[i] = *find_slot(table, ids[i]);
        }
    }
}

void id_table_destroy(IdTable *table) {
    free(table->ids);
    free(table->slots);
    *table = (IdTable){0};
}
