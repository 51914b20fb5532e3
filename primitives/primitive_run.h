// Our own primitive, set to a workload on a device.
#pragma once

#include "primitives/workload.h"

enum { MOST_STAGED = 3 };

typedef struct {
    Device device; // a copy, with the question's instruction set
    Workload workload;
    Routine *routine;
    const Staged *staged; // or else this
    void *states[MOST_STAGED];
    size_t next; // input
} PrimitiveRun;

// It must not move, and goes to primitive_run_close() even on failure.
MUST_CHECK Status primitive_run_open(const Device *device, const ArrayQuestion *question,
                                     uint64_t seed, size_t most_inputs, PrimitiveRun *run,
                                     Error *error);
void primitive_run_close(PrimitiveRun *run);

// Goes on through the inputs. On OpenCL it waits for each call.
MUST_CHECK Status primitive_run_call(PrimitiveRun *run, size_t calls, Error *error);

// Puts an input on the device and fetches a result, with one run between.
MUST_CHECK Status primitive_run_round_trip(const PrimitiveRun *run, size_t input, Error *error);

// Checks the result of every input. `last` is one of them.
MUST_CHECK Status primitive_run_verify(const PrimitiveRun *run, Array *last, Error *error);
