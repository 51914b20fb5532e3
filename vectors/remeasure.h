#pragma once

#include "base/neighbours.h"
#include "kernels/cpu/kernels.h"
#include "vectors/codec.h"

// A search from a stored point takes that point's codes as its query. This measures such an answer
// again from the base's own rows, and sorts it, so that it has the distances that a query would
// get.
MUST_CHECK Status remeasure_from_base(const CpuKernels *kernels, const Vectors *base, Codes codes,
                                      Metric metric, Neighbours *found, Error *error);
