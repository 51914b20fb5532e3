#include "analytics/dynamic/slots.h"

#include "base/sort.h"

#include <string.h>

enum { A_TURN = 256, AHEAD = 16 };

static Status create(const DeviceGraph *device_graph, size_t capacity, Slots *slots, Error *error) {
    (void)device_graph;
    *slots = (Slots){.capacity = capacity};
    return ALLOCATE_ALIGNED(slots->values, capacity, error);
}

static Status search(const DeviceGraph *device_graph, const Slots *slots, const Probe *probes,
                     size_t count, uint32_t *places, Error *error) {
    (void)device_graph, (void)error;
#pragma omp parallel for if (count > A_TURN)
    for (size_t i = 0; i < count; i++) {
        const Probe probe = probes[i], later = probes[min_size(i + AHEAD, count - 1)];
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

static void insert(uint32_t *to, const uint32_t *from, const Edit *edit, const Change *changes) {
    size_t end = edit->degree;
    for (size_t i = edit->count; i-- > 0; end = changes[i].place) {
        shift(to + changes[i].place + i + 1, from + changes[i].place, end - changes[i].place);
        to[changes[i].place + i] = changes[i].target;
    }
    shift(to, from, end);
}

static void erase(uint32_t *to, const uint32_t *from, const Edit *edit, const Change *changes) {
    size_t start = 0;
    for (size_t i = 0; i < edit->count; start = changes[i++].place + 1)
        shift(to + start - i, from + start, changes[i].place - start);
    shift(to + start - edit->count, from + start, edit->degree - start);
}

static Status edit_rows(const DeviceGraph *device_graph, const Slots *from, const Slots *to,
                        const Edits *edits, Error *error) {
    (void)device_graph, (void)error;
#pragma omp parallel for schedule(dynamic, A_TURN) if (edits->count > A_TURN)
    for (size_t i = 0; i < edits->count; i++) {
        const Edit *edit = edits->edits + i;
        const Edit *later = edits->edits + min_size(i + AHEAD / 4, edits->count - 1);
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
