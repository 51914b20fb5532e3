// Triangle counting, which triangles.c describes.
#pragma once

#include "analytics/algorithm.h"

MUST_CHECK Status triangles_on_cpu(const GraphJob *job, Error *error);
MUST_CHECK Status triangles_on_opencl(const GraphJob *job, Error *error);
