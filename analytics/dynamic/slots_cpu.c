// Searching and editing a dynamic graph's rows on the CPU. Insertions go from the end of a row and
// deletions from its start, so that a row can be edited in place.
#include "analytics/dynamic/slots.h"

#include "base/sort.h"

#include <string.h>

enum { CHUNK = 256, PREFETCH_AHEAD = 16 };

static Status create(const DeviceGraph *graph, size_t capacity, Slots *slots, Error *error) {
    (void)graph;
    *slots = (Slots){.capacity = capacity};
    return ALLOCATE_ALIGNED(slots->values, capacity, error);
}

static Status search(const DeviceGraph *graph, const Slots *slots, const Probe *probes,
                     size_t count, uint32_t *places, Error *error) {
    (void)graph, (void)error;
#pragma omp parallel for if (count > CHUNK)
    for (size_t i = 0; i < count; i++) {
        const Probe probe = probes[i], later = probes[min_size(i + PREFETCH_AHEAD, count - 1)];
        for (size_t quarter = 1; quarter < 4; quarter++)
            __builtin_prefetch(slots->values + later.start + quarter * later.degree / 4);
        const uint32_t *row = slots->values + probe.start;
        const uint32_t place = (uint32_t)count_below(row, probe.degree, probe.target);
        places[i] =
            place < probe.degree && row[place] == probe.target ? place + PLACE_FOUND : place;
    }
    return STATUS_OK;
}

static void shift(uint32_t *to, const uint32_t *from, size_t count) {
    if (to != from)
        memmove(to, from, count * sizeof *to);
}

static void insert(uint32_t *to, const uint32_t *from, const RowEdit *edit,
                   const ArcChange *changes) {
    size_t end = edit->degree;
    for (size_t i = edit->count; i-- > 0; end = changes[i].place) {
        shift(to + changes[i].place + i + 1, from + changes[i].place, end - changes[i].place);
        to[changes[i].place + i] = changes[i].target;
    }
    shift(to, from, end);
}

static void erase(uint32_t *to, const uint32_t *from, const RowEdit *edit,
                  const ArcChange *changes) {
    size_t start = 0;
    for (size_t i = 0; i < edit->count; start = changes[i++].place + 1)
        shift(to + start - i, from + start, changes[i].place - start);
    shift(to + start - edit->count, from + start, edit->degree - start);
}

static Status edit_rows(const DeviceGraph *graph, const Slots *from, const Slots *to,
                        const RowEdits *edits, Error *error) {
    (void)graph, (void)error;
#pragma omp parallel for schedule(dynamic, CHUNK) if (edits->count > CHUNK)
    for (size_t i = 0; i < edits->count; i++) {
        const RowEdit *edit = edits->edits + i;
        const RowEdit *later = edits->edits + min_size(i + PREFETCH_AHEAD / 4, edits->count - 1);
        __builtin_prefetch(from->values + later->from + later->degree);
        if (edit->count == 0)
            shift(to->values + edit->to, from->values + edit->from, edit->degree);
        else
            (edits->inserting ? insert : erase)(to->values + edit->to, from->values + edit->from,
                                                edit, edits->changes + edit->first);
    }
    return STATUS_OK;
}

const SlotSteps cpu_slots = {create, search, edit_rows};
