// Runs every kernel of a device on seeded inputs, and has the float64 reference judge the results.
#pragma once

#include "kernels/device.h"

typedef struct {
    DeviceParams params;
    HostParams host;
    bool small;
    size_t checks, failures, skipped; // added to
} Selftest;

// Prints a line for each check. Fails only if the device cannot be opened.
MUST_CHECK Status selftest_run(Selftest *test, Error *error);
