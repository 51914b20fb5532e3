// The sizes and thresholds that suit one OpenCL device. None of them changes what a kernel
// computes.
#pragma once

#include "base/params.h"

typedef enum { WRITES_DIRECT, WRITES_STAGED } ClWrites;

// tuning.c says what each field means.
typedef struct {
    size_t group, scan_tile, beam_group, clblast_least_dim, cpu_batch, launch_work;
    ClWrites staged_writes;
    double speed;
} ClTuning;

// A field that has a `sweep` takes no other values than those.
extern const ParamTable cl_tuning_params;

// STATUS_BAD_INPUT for a value that is within its field's range, but not in its sweep.
MUST_CHECK Status cl_tuning_check(const ClTuning *tuning, Error *error);
