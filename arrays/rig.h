// Our own primitive, set to a workload on a device.
#pragma once

#include "arrays/workload.h"

enum { MOST_STAGED = 3 };

typedef struct {
    Device device; // a copy, with the question's instruction set
    Workload workload;
    Routine *routine;
    const Staged *staged; // or else this
    void *states[MOST_STAGED];
    size_t next; // input
} Rig;

// It must not move, and goes to rig_close() even on failure.
MUST_CHECK Status rig_open(const Device *device, const ArrayQuestion *question, uint64_t seed,
                           size_t most_inputs, Rig *rig, Error *error);
void rig_close(Rig *rig);

// Goes on through the inputs. On OpenCL it waits for each call.
MUST_CHECK Status rig_call(Rig *rig, size_t calls, Error *error);

// Puts an input on the device and fetches a result, with one run between.
MUST_CHECK Status rig_round_trip(const Rig *rig, size_t input, Error *error);

// Checks the result of every input. `last` is one of them.
MUST_CHECK Status rig_verify(const Rig *rig, Array *last, Error *error);
