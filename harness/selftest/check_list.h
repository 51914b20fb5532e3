// The lists of checks that a selftest runs on one variant of a device. Each check prints its line,
// and is counted in `test`. Several threads may run lists at once, each on its own device.
#pragma once

#include "harness/selftest/selftest.h"

// How many of the checks of vectors a variant runs. Graphs have no use for CLBlast, and neither
// they nor the bounds of k-means can be split into pieces.
typedef enum { SCOPE_IN_PIECES, SCOPE_NO_GRAPHS, SCOPE_ALL } CheckScope;

void selftest_vectors(Selftest *test, const Device *device, const char *variant, Metric metric,
                      CheckScope scope);
void selftest_algorithms(Selftest *test, const Device *device, const char *variant);
void selftest_primitives(Selftest *test, const Device *device, const char *variant);

void selftest_record(Selftest *test, const char *variant, const char *what, Status status,
                     const Error *error);

// All lists in all variants, on each member of `device`, which was opened with the test's
// parameters.
MUST_CHECK Status selftest_opencl(Selftest *test, const Device *device, Error *error);
