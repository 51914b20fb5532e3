// Runs one of our own primitives on a workload, on a device.
#pragma once

#include "primitives/workload.h"

enum { MOST_PREPARED_INPUTS = 3 };

typedef struct {
    Device device; // a copy, with the question's instruction set
    Workload workload;
    Routine *routine;
    // Used instead of `routine` if the primitive needs setting up, as on OpenCL.
    const PreparedRoutine *prepared;
    void *states[MOST_PREPARED_INPUTS];
    size_t next; // the input that the next call takes
} PrimitiveRun;

// `*run` must not be moved afterwards. Call primitive_run_close() even after a failure.
MUST_CHECK Status primitive_run_open(const Device *device, const ArrayQuestion *question,
                                     uint64_t seed, size_t most_inputs, PrimitiveRun *run,
                                     Error *error);
void primitive_run_close(PrimitiveRun *run);

// Calls the primitive `calls` times, taking the inputs in rotation. On OpenCL it waits for each
// call.
MUST_CHECK Status primitive_run_call(PrimitiveRun *run, size_t calls, Error *error);

// Copies an input to the device, runs the primitive once, and fetches the result.
MUST_CHECK Status primitive_run_round_trip(const PrimitiveRun *run, size_t input, Error *error);

// Runs the primitive on every input, and checks each result. `*last` is set to the last result.
MUST_CHECK Status primitive_run_verify(const PrimitiveRun *run, Array *last, Error *error);
