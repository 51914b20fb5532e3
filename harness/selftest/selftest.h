// Runs every kernel of a device on seeded inputs, and verifies the results in float64.
#pragma once

#include "kernels/device.h"

typedef struct {
    DeviceParams params;
    HostParams host;
    bool small;
    size_t checks, failures, skipped; // selftest_run() adds to these
} Selftest;

// Prints a line for each check. Fails only if the device cannot be opened.
MUST_CHECK Status selftest_run(Selftest *test, Error *error);
