// What the files of the array suite share.
#pragma once

#include "harness/external/array.h"
#include "harness/external/method.h"
#include "harness/external/peer.h"
#include "primitives/primitive_run.h"

// ---- Methods

extern const ParamTable native_array_params, external_array_params, common_array_params;

ArrayQuestion array_question_of(const cJSON *settings);

// ---- In a worker. The data is a seed.

Status array_suite_open(const void *data, const Device *device, const Task *build, void **state,
                        Error *error);
Status array_suite_prepare(void *state, const Task *cell, Error *error);
Status array_suite_answer(void *state, Error *error);
Status array_suite_score(void *state, const Timing *build, const Timing *answer, cJSON *result,
                         Error *error);
void array_suite_close(void *state);

// Another program's side of a cell: this suite's operations in docs/reference/protocol.md.
typedef struct {
    Peer peer;
    Workload workload;
    SharedArray x, y, values;
} ArrayPeer;

MUST_CHECK Status array_peer_prepare(ArrayPeer *external, const Task *cell, uint64_t seed,
                                     Error *error);
MUST_CHECK Status array_peer_call(ArrayPeer *external, size_t calls, Error *error);
// As primitive_run_verify(), but `last` has no values.
MUST_CHECK Status array_peer_verify(ArrayPeer *external, Array *last, Error *error);
void array_peer_close(ArrayPeer *external);

// ---- Timing

typedef Status Caller(void *state, size_t calls, Error *error);

// Finds how many calls take at least `least_ms`, so that the clock can tell.
MUST_CHECK Status array_calibrate(Caller *call, void *state, double least_ms, size_t *calls,
                                  Error *error);

// The median time of a call, from samples of enough calls each.
MUST_CHECK Status array_time_ns(Caller *call, void *state, const Device *device, double *ns,
                                Error *error);

// The time that memcpy takes to read and write `bytes` in all, within a working set of that size.
MUST_CHECK Status array_floor_ns(size_t bytes, size_t working_set, double *ns, Error *error);

// ---- Reports

void array_summarise(const ReportTable *table, Prose prose);
Status array_plot(const ReportTable *table, Plotter *plotter, Error *error);

// Our speed over that of the fastest other program that was asked the same, or NaN.
double array_lead(const ReportTable *table, const cJSON *row);
