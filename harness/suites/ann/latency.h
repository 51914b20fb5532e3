// The times of single calls, over all the runs that measure one cell.
#pragma once

#include <stddef.h>

// Starts as {0}.
typedef struct {
    double *ms;
    size_t count;
} Latencies;

void latencies_add(Latencies *latencies, double ms);
void latencies_destroy(Latencies *latencies);

// Drops all but the latest `count` times, and sorts those.
void latencies_keep_latest(Latencies *latencies, size_t count);

// By nearest rank, so it is a time that some call took. The times are sorted, and there is one.
double latencies_percentile(const Latencies *latencies, size_t percent);
