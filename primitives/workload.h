// The seeded inputs of one measurement, which calls take in rotation, and the memory for a result.
#pragma once

#include "primitives/primitive.h"

enum { FEWEST_INPUTS = 3 }; // unless they are very long

typedef struct {
    ArrayQuestion question;
    const Primitive *primitive;
    PrimitiveCall *calls;
    size_t inputs;
    Array result; // the memory for a result, between guard bytes
    size_t scratch_bytes;
    char *guarded_result, *guarded_scratch;
} Workload;

// About the most memory that it takes.
size_t workload_bytes(const ArrayQuestion *question);

// The workload borrows `cpu`. Call workload_destroy() even after a failure.
MUST_CHECK Status workload_create(const ArrayQuestion *question, uint64_t seed, size_t most_inputs,
                                  const CpuKernels *cpu, Workload *workload, Error *error);
void workload_destroy(Workload *workload);

// Fills the result's memory with a pattern, so that a value left unwritten fails the check.
void workload_poison_result(const Workload *workload);

// Returns STATUS_WRONG unless `found` is the result for that input and the guard bytes are intact.
// `found` may have any type. `*right` is set to the type that our own routines must give.
MUST_CHECK Status workload_check(const Workload *workload, size_t input, const Array *found,
                                 ArrayType *right, Error *error);
