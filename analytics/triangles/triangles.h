// Triangle counting, which triangles.c describes.
#pragma once

#include "analytics/algorithm.h"

MUST_CHECK Status triangles_on_cpu(const GraphJob *job, Error *error);
MUST_CHECK Status triangles_on_opencl(const GraphJob *job, Error *error);

// Writes the number of triangles on each arc's edge, as 32-bit integers.
MUST_CHECK Status triangles_of_arcs_on_opencl(const GraphJob *job, const ClBuffer *counts,
                                              Error *error);
