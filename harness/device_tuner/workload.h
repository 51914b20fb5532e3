// The jobs on which a device is tuned. Each makes its own seeded input, and comes in levels that
// double the work, so that it can be sized by measured time.
#pragma once

#include "harness/support/text.h"
#include "kernels/device.h"

typedef struct TuningWorkload TuningWorkload;

typedef struct {
    size_t state_size, most_level;
    // The state starts zeroed. Once these have all been called, the workload's members from
    // `description` on are filled in.
    Status (*prepare)(TuningWorkload *workload, Error *error);
    Status (*run)(TuningWorkload *workload, Error *error);   // waits for the device
    Status (*fetch)(TuningWorkload *workload, Error *error); // optional: the answer, untimed
    void (*release)(void *state);
} TuningWorkloadType;

extern const TuningWorkloadType exhaustive_workload, graph_search_workload, components_workload,
    upload_workload;

// It may not move once it is prepared.
struct TuningWorkload {
    const TuningWorkloadType *type;
    Device device; // a copy, whose parameters may differ from the original's
    size_t level;
    size_t dim;   // of a search
    size_t batch; // if not 0, a search makes a few calls with this many queries each

    void *state;
    Phrase description;
    size_t queries;  // of a search
    double work;     // of an exhaustive search, in multiply-adds
    int32_t *answer; // rows of `answer_width` values, in the state
    size_t answer_rows, answer_width;
};

// Both go to workload_release() even on failure. The second raises the level until a run takes
// `run_ms`, preparing takes `prepare_ms`, or the device's memory is an eighth full.
MUST_CHECK Status workload_prepare(TuningWorkload *workload, Error *error);
MUST_CHECK Status workload_grow(TuningWorkload *workload, double run_ms, double prepare_ms,
                                Error *error);
void workload_release(TuningWorkload *workload);

// Runs it once, and leaves the answer of that run.
MUST_CHECK Status workload_time(TuningWorkload *workload, double *ms, Error *error);
