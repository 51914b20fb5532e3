// An array of vertices on a device, in which ascending rows are searched, edited and moved.
// kernels/opencl/slots.cl has the same structs.
#pragma once

#include "analytics/device_graph.h"

typedef struct {
    uint32_t *values; // on the CPU
    ClBuffer buffer;  // or on OpenCL
    size_t capacity;
} Slots;

// Where a target is, or would be, in a row.
typedef struct {
    uint64_t start;
    uint32_t degree, target;
} Probe;

#define PLACE_FOUND 0x80000000U // is added to the place of a target that is there

typedef struct {
    uint32_t place, target; // the place is in the row as it was
} Change;

// Copies a row, which may stay where it is, and makes its changes on the way.
typedef struct {
    uint64_t from, to, first; // `first` is among the changes
    uint32_t degree, count;
} Edit;

typedef struct {
    const Edit *edits;
    const Change *changes;
    size_t count, change_count;
    bool inserting; // or else the changes are deletions
} Edits;

typedef struct {
    Status (*create)(const DeviceGraph *device_graph, size_t capacity, Slots *slots, Error *error);
    Status (*search)(const DeviceGraph *device_graph, const Slots *slots, const Probe *probes,
                     size_t count, uint32_t *places, Error *error);
    Status (*edit)(const DeviceGraph *device_graph, const Slots *from, const Slots *to,
                   const Edits *edits, Error *error);
} SlotSteps;

extern const SlotSteps cpu_slots, opencl_slots;

static inline void slots_destroy(Slots *slots) {
    free(slots->values);
    cl_buffer_destroy(&slots->buffer);
    *slots = (Slots){0};
}
