#include "harness/suites/ann/latency.h"

#include "base/sort.h"
#include "harness/support/text.h"

#include <string.h>

void latencies_add(Latencies *latencies, double ms) {
    APPEND(latencies->ms, latencies->count, ms);
}

void latencies_destroy(Latencies *latencies) {
    free(latencies->ms);
    *latencies = (Latencies){0};
}

void latencies_keep_latest(Latencies *latencies, size_t count) {
    memmove(latencies->ms, latencies->ms + latencies->count - count, count * sizeof(double));
    latencies->count = count;
    sort_doubles(latencies->ms, count);
}

double latencies_percentile(const Latencies *latencies, size_t percent) {
    return latencies->ms[divide_up(latencies->count * percent, 100) - 1];
}
