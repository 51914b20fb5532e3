// Warm-up, repetition and timing.
#pragma once

#include "harness/model/suite.h"

typedef struct {
    Status (*work)(void *state, Error *error);
    Status (*reset)(void *state, Error *error); // optional; before each run, outside the clock
    void *state;
} Measured;

typedef struct {
    size_t repeats; // samples to take; or if 0, up to 7, stopping once they have taken 2 s
    bool hurried;   // only very short work gets a warm-up
} Effort;

// The caller frees timing->samples.
MUST_CHECK Status measure(const Measured *measured, const Device *device, Effort effort,
                          Timing *timing, Error *error);

double samples_median(const double *samples, size_t count);

// How long measure() takes over work of `ms` a run, its warm-up included.
double measure_total_ms(double ms, size_t repeats);
