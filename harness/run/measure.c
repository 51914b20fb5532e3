#include "harness/run/measure.h"

#include "base/clock.h"
#include "base/sort.h"
#include "harness/model/noise.h"
#include "harness/run/contention.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum { MOST_AUTO_SAMPLES = 7, ENOUGH_MS = 2000, HURRIED_WARM_UP_MS = 20 };

double samples_median(const double *samples, size_t count) {
    double *sorted = memcpy(must_allocate(count, sizeof *sorted), samples, count * sizeof *sorted);
    sort_doubles(sorted, count);
    const double middle = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    free(sorted);
    return middle;
}

// A run that waited for a compiler is a warm-up. So is the first, unless it is so long that cold
// caches cannot show in it.
Status measure(const Measured *measured, const Device *device, Effort effort, Timing *timing,
               Error *error) {
    const size_t most = effort.repeats ? effort.repeats : MOST_AUTO_SAMPLES;
    const double warm_ms = effort.hurried ? HURRIED_WARM_UP_MS : ENOUGH_MS;
    *timing = (Timing){.samples = must_allocate(most, sizeof(double))};
    double total_ms = 0;
    Scheduling start = threads_scheduling();
    for (bool first = true; timing->count < most && (effort.repeats || total_ms < ENOUGH_MS);
         first = false) {
        if (measured->reset)
            TRY(measured->reset(measured->state, error));
        const double compiled_before = device_compile_ms(device), start_ms = clock_ms();
        TRY(measured->work(measured->state, error));
        const double ms = clock_ms() - start_ms;
        if (device_compile_ms(device) > compiled_before || (first && ms < warm_ms)) {
            start = threads_scheduling();
            continue;
        }
        timing->samples[timing->count++] = ms;
        total_ms += ms;
    }
    timing->median = samples_median(timing->samples, timing->count);

    // Waiting stretches the mean, of which a few slow samples take their part and spare the median.
    // More threads than processors wait for each other, on any machine.
    const double median_over_mean = timing->median * (double)timing->count / total_ms;
    timing->contended = device->threads <= (size_t)omp_get_num_procs() &&
                        contention_since(&start) * fmin(median_over_mean, 1) > 1 + MOST_NOISE;
    return STATUS_OK;
}

double measure_total_ms(double ms, size_t repeats) {
    const double samples =
        repeats ? (double)repeats : fmin(MOST_AUTO_SAMPLES, ceil(ENOUGH_MS / ms));
    return ms * (samples + (ms < ENOUGH_MS));
}
