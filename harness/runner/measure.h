// Warm-up, repetition and timing.
#pragma once

#include "harness/suites/suite.h"

typedef struct {
    Status (*work)(void *state, Error *error);
    void (*reset)(void *state); // optional; before each run of `work`, outside the clock
    void *state;
} Measured;

// Takes exactly `repeats` samples; or if that is 0, up to 7, stopping once they have taken 2 s.
// The caller frees timing->samples.
MUST_CHECK Status measure(const Measured *measured, const Device *device, size_t repeats,
                          Timing *timing, Error *error);

// How long measure() takes over work of `ms` a run, its warm-up included.
double measure_total_ms(double ms, size_t repeats);
