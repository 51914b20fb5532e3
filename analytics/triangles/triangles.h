// The triangles at each vertex. Each edge points to its end of the higher degree, which leaves no
// vertex more than √arcs of them, and each triangle is found once, from its least corner.
#pragma once

#include "analytics/algorithm.h"

MUST_CHECK Status triangles_on_cpu(const Job *job, Error *error);
MUST_CHECK Status triangles_on_opencl(const Job *job, Error *error);
