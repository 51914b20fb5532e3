// The storage of a dynamic graph: one array on a device, each slot of which holds a vertex number.
// Sorted rows within it are searched, edited and moved in batches. kernels/opencl/slots.cl mirrors
// the structs.
#pragma once

#include "analytics/device_graph.h"

typedef struct {
    uint32_t *values; // on the CPU
    ClBuffer buffer;  // or on OpenCL
    size_t capacity;
} Slots;

// Asks for the position at which a target is, or would be inserted, in a row.
typedef struct {
    uint64_t start;
    uint32_t degree, target;
} Probe;

#define PLACE_FOUND 0x80000000U // added to the position if the target is in the row

typedef struct {
    uint32_t place, target; // `place` is a position in the row before the edit
} ArcChange;

// Copies a row from one offset to another, which may be the same, and applies its changes.
typedef struct {
    uint64_t from, to, first; // `first` is the index of the row's first change
    uint32_t degree, count;
} RowEdit;

typedef struct {
    const RowEdit *edits;
    const ArcChange *changes;
    size_t count, change_count;
    bool inserting; // or else the changes are deletions
} RowEdits;

typedef struct {
    Status (*create)(const DeviceGraph *graph, size_t capacity, Slots *slots, Error *error);
    Status (*search)(const DeviceGraph *graph, const Slots *slots, const Probe *probes,
                     size_t count, uint32_t *places, Error *error);
    Status (*edit)(const DeviceGraph *graph, const Slots *from, const Slots *to,
                   const RowEdits *edits, Error *error);
} SlotSteps;

extern const SlotSteps cpu_slots, opencl_slots;

static inline void slots_destroy(Slots *slots) {
    free(slots->values);
    cl_buffer_destroy(&slots->buffer);
    *slots = (Slots){0};
}
