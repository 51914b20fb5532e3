// Runs a list of operations: warm-up, repetition and timing.
#pragma once

#include "harness/model/suite.h"

typedef struct {
    size_t repeats;  // samples to take; or if 0, up to 7, stopping once they have taken 2 s
    bool hurried;    // only very short work gets a warm-up
    bool trims_heap; // after a long run, freed blocks go back to the system; builds want this
} Sampling;

// Runs the operations in order, and fills in the `timing` of each timed one.
MUST_CHECK Status measure(Trial *trial, const OperationList *list, Sampling sampling, Error *error);

// Adds the MB that crossed between the host and the devices in one repeat of the list's timed
// operations, if it has any. An operation whose count was raised for the clock counts as one call.
void measure_add_crossed(const OperationList *list, const char *name, cJSON *metrics);

double samples_median(const double *samples, size_t count);

// How long measure() takes over an operation of `ms` a run, its warm-up included.
double measure_total_ms(double ms, size_t repeats);
