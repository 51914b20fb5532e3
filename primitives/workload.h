// The seeded inputs of one question, which calls rotate through, and room for their result.
#pragma once

#include "primitives/primitive.h"

enum { FEWEST_INPUTS = 3 }; // unless they are very long

typedef struct {
    ArrayQuestion question;
    const Primitive *primitive;
    Call *calls;
    size_t inputs;
    Array room; // for a result, between guard bytes
    size_t scratch_bytes;
    char *guarded_room, *guarded_scratch;
} Workload;

// About the most memory that it takes.
size_t workload_bytes(const ArrayQuestion *question);

// It borrows `cpu`, and goes to workload_destroy() even on failure.
MUST_CHECK Status workload_create(const ArrayQuestion *question, uint64_t seed, size_t most_inputs,
                                  const CpuKernels *cpu, Workload *workload, Error *error);
void workload_destroy(Workload *workload);

// Fills the room with values that no result has, so that one left unwritten cannot pass.
void workload_spoil(const Workload *workload);

// STATUS_WRONG unless this is the result for that input, and the guard bytes are whole. It may be
// of any type; `right` gets the one that ours must have.
MUST_CHECK Status workload_check(const Workload *workload, size_t input, const Array *found,
                                 ArrayType *right, Error *error);
