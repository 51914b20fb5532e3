// What the files of the array suite share.
#pragma once

#include "harness/external/method.h"
#include "primitives/primitive_run.h"

extern const Suite array_suite;

// ---- Methods

extern const ParamTable native_array_params, external_array_params, common_array_params;

ArrayQuestion array_question_of(const cJSON *settings);

// ---- In a worker. The data is a seed.

extern const TrialType array_trial;
extern const Method array_native_method;

// The median time of one call of `function`, which gets a trial with this state and device.
MUST_CHECK Status array_time_ns(OperationFunction *function, void *state, const Device *device,
                                double *ns, Error *error);

// The time that memcpy takes to read and write `bytes` in all, within a working set of that size.
MUST_CHECK Status array_memcpy_ns(size_t bytes, size_t working_set, double *ns, Error *error);

// ---- Reports

void array_summarise(const ReportTable *table, Prose prose);
Status array_plot(const ReportTable *table, Plotter *plotter, Error *error);

// Our speed over that of the fastest other program that was asked the same, or NaN.
double array_speed_over_external(const ReportTable *table, const cJSON *row);
