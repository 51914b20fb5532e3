#pragma once

#include "base/neighbours.h"
#include "kernels/cpu/kernels.h"
#include "vectors/codec.h"

// In MODE_SELF and MODE_EXTRACT a graph takes its stored points as the queries, and with fp16
// those are rounded. With scalar codes it gives no distances. This measures each answer again from
// the base's unrounded row, and sorts it, so that it has the distances that an ordinary query would
// get.
MUST_CHECK Status remeasure_from_base(const CpuKernels *kernels, const Vectors *base, Codes codes,
                                      Metric metric, Neighbours *found, Error *error);
