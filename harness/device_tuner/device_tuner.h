// Measuring the ClTuning that suits an OpenCL device.
#pragma once

#include "harness/support/sheet.h"
#include "kernels/device.h"

// `device` is a single OpenCL device with its default tuning. The workloads are sized so that all
// takes about `budget_s` at most, apart from compiling. Fills the empty `sheet` with every setting
// that was tried, even on failure. STATUS_WRONG if two settings give different answers.
MUST_CHECK Status device_tune(const Device *device, double budget_s, ClTuning *tuning, Sheet *sheet,
                              Error *error);
