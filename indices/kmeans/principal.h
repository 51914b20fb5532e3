// Rows in the coordinates of their leading principal axes.
#pragma once

#include "kernels/device.h"

enum { MOST_PRINCIPAL_AXES = 32 };

// A new matrix of the scaled rows, centred, along up to MOST_PRINCIPAL_AXES axes. Its unit is the
// farthest that a value lies from its mean. It is the same on any thread count.
MUST_CHECK Status principal_project(const CpuKernels *kernels, const Matrix *rows, Metric metric,
                                    Random *random, Matrix *projected, Error *error);
