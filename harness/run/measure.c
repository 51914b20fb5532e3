#include "harness/run/measure.h"

#include "base/clock.h"
#include "base/sort.h"
#include "base/threads.h"
#include "harness/report/noise.h"
#include "kernels/device_group.h"

#include <malloc.h>
#include <math.h>
#include <omp.h>
#include <string.h>

enum { MOST_AUTO_SAMPLES = 7, ENOUGH_MS = 2000, HURRIED_WARM_UP_MS = 20, MOST_GROWTH = 16 };
enum { LONG_RUN_MS = 300, LARGE_BLOCK_BYTES = 4 * MIB, GLIBC_LARGE_BLOCK_BYTES = 32 * MIB };
enum { MOST_DELEGATED_CALLS = 65536 }; // in one request, so that their times fit in a reply's line

// Waking an idle processor counts as a wait too, but takes less than this.
#define LEAST_WAIT_MS 0.2

double samples_median(const double *samples, size_t count) {
    double *sorted = memcpy(must_allocate(count, sizeof *sorted), samples, count * sizeof *sorted);
    sort_doubles(sorted, count);
    const double middle = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    free(sorted);
    return middle;
}

// By what factor waiting for a processor has stretched the time since `start`, by the kernel's own
// count. It shows a busy machine even where every sample is slowed alike. A worker sleeps while an
// external program works, so its waits also count against the clock.
static double contention_since(const Scheduling *start) {
    const Scheduling end = threads_scheduling();
    const double waiting = end.waiting_ms - start->waiting_ms;
    if (waiting <= LEAST_WAIT_MS * fmax(end.timeslices - start->timeslices, 1))
        return 1;
    const double wanted = waiting + fmax(end.running_ms - start->running_ms, 0);
    return 1 / (1 - waiting / fmax(wanted, end.clock_ms - start->clock_ms));
}

// Blocks that one build frees stay in glibc's heap, where the next build leaves gaps between them:
// up to a fifth on the peak, which a user's single build does not have. So large blocks are mapped
// and returned, unless the build is so short that their page faults would show in its time.
static void return_large_blocks(void) {
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
    malloc_trim(0);
}

// Searches reuse their scratch, under the limits that glibc itself would have grown to.
static void keep_large_blocks(void) {
    malloc_trim(0);
    mallopt(M_MMAP_THRESHOLD, GLIBC_LARGE_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * GLIBC_LARGE_BLOCK_BYTES);
}

// Raises the operation's count until the clock can time it. The first call is not timed, as it may
// wait for pages or a compiler.
static Status calibrate(Trial *trial, Operation *operation, Error *error) {
    operation->count = 1;
    TRY(trial_call(trial, operation, error));
    for (;;) {
        const double start = clock_ms();
        TRY(trial_call(trial, operation, error));
        const double ms = clock_ms() - start;
        if (ms >= operation->least_ms)
            return STATUS_OK;
        const double growth = fmin(1.2 * operation->least_ms / ms, MOST_GROWTH);
        operation->count = (size_t)ceil((double)operation->count * growth);
    }
}

// A short last call counts in the whole time, but is no sample of the batch's latency.
static Status call_in_batches(Trial *trial, const Operation *whole, double *latencies,
                              Error *error) {
    Operation part = *whole;
    for (const size_t end = whole->first + whole->count; part.first < end;
         part.first += whole->batch) {
        part.count = min_size(whole->batch, end - part.first);
        const double start = clock_ms();
        TRY(trial_call(trial, &part, error));
        if (part.count == whole->batch)
            *latencies++ = clock_ms() - start;
    }
    return STATUS_OK;
}

// The times are the program's own, so they must at least fit in the time that it took to reply.
static Status check_latencies(const cJSON *latencies, size_t calls, double request_ms,
                              Error *error) {
    if (!cJSON_IsArray(latencies) || (size_t)cJSON_GetArraySize(latencies) != calls)
        return FAIL(error, STATUS_FAILED,
                    "a program that declares \"times_calls\" must answer \"search\" with "
                    "\"latencies_ms\", a list with a time for each of the %zu calls",
                    calls);
    double sum = 0;
    for (const cJSON *latency = latencies->child; latency; latency = latency->next)
        sum += cJSON_GetNumberValue(latency) >= 0 ? latency->valuedouble : NAN;
    if (sum > 0 && sum <= request_ms)
        return STATUS_OK;
    return FAIL(error, STATUS_FAILED,
                "the program's \"latencies_ms\" must be milliseconds, whose sum is above 0 and "
                "within the %.3f ms that its \"search\" took",
                request_ms);
}

// As call_in_batches, but the program makes and times the calls, so that `ms` has no round trips.
static Status delegate_batches(Trial *trial, const Operation *whole, double *latencies, double *ms,
                               Error *error) {
    Operation part = *whole;
    *ms = 0;
    for (const size_t end = whole->first + whole->count; part.first < end;
         part.first += part.count) {
        part.count = min_size(MOST_DELEGATED_CALLS * whole->batch, end - part.first);
        const double start = clock_ms();
        TRY(trial_call(trial, &part, error));
        const cJSON *reported = json_get(trial->reply, "latencies_ms");
        TRY(check_latencies(reported, divide_up(part.count, part.batch), clock_ms() - start,
                            error));
        size_t calls = 0;
        for (const cJSON *latency = reported->child; latency; latency = latency->next) {
            *ms += latency->valuedouble;
            if (calls++ < part.count / part.batch)
                *latencies++ = latency->valuedouble;
        }
    }
    return STATUS_OK;
}

static Status run_timed(Trial *trial, const Operation *timed, double *latencies, double *ms,
                        Error *error) {
    if (timed->batch && trial_times_calls(trial))
        return delegate_batches(trial, timed, latencies, ms, error);
    const double start = clock_ms();
    TRY(timed->batch ? call_in_batches(trial, timed, latencies, error)
                     : trial_call(trial, timed, error));
    *ms = clock_ms() - start;
    return STATUS_OK;
}

// Each run of `timed` follows the operations from `before` up to it. A run that waited for a
// compiler is a warm-up. So is the first, unless it is so long that cold caches cannot show in it.
static Status take_samples(Trial *trial, const Operation *before, Operation *timed,
                           Sampling sampling, Error *error) {
    const Device *device = trial->device;
    const size_t most = sampling.repeats ? sampling.repeats : MOST_AUTO_SAMPLES;
    const size_t batches = timed->batch ? timed->count / timed->batch : 0;
    const double warm_ms = sampling.hurried ? HURRIED_WARM_UP_MS : ENOUGH_MS;
    Timing *timing = &timed->timing;
    *timing = (Timing){.samples = must_allocate(most, sizeof(double)),
                       .latencies = must_allocate(most * batches, sizeof(double))};
    double total_ms = 0;
    bool trims = false;
    Scheduling start = threads_scheduling();
    while (timing->count < most && (sampling.repeats || total_ms < ENOUGH_MS)) {
        for (const Operation *operation = before; operation < timed; operation++)
            TRY(trial_call(trial, operation, error));
        if (trims)
            return_large_blocks();
        const size_t crossed_before = device_crossed_bytes(device);
        const double compiled_before = device_compile_ms(device);
        double ms;
        TRY(run_timed(trial, timed, timing->latencies + timing->latency_count, &ms, error));
        trims |= sampling.trims_heap && ms > LONG_RUN_MS;
        const bool first = timing->runs++ == 0;
        if (device_compile_ms(device) > compiled_before || (first && ms < warm_ms)) {
            start = threads_scheduling();
            continue;
        }
        timing->samples[timing->count++] = ms;
        timing->latency_count += batches;
        timing->crossed_bytes = device_crossed_bytes(device) - crossed_before;
        total_ms += ms;
    }
    timing->median = samples_median(timing->samples, timing->count);

    // Waiting stretches the mean, and a few slow samples can take it all and spare the median.
    // More threads than processors wait for each other, on any machine.
    const double median_over_mean = timing->median * (double)timing->count / total_ms;
    timing->contended = device->threads <= (size_t)omp_get_num_procs() &&
                        contention_since(&start) * fmin(median_over_mean, 1) > 1 + MOST_NOISE;
    sort_doubles(timing->latencies, timing->latency_count);
    if (trims)
        keep_large_blocks();
    return STATUS_OK;
}

Status measure(Trial *trial, const OperationList *list, Sampling sampling, Error *error) {
    for (size_t i = 0, before = 0; i < list->count; i++) {
        Operation *operation = &list->items[i];
        if (operation->when == RUN_BEFORE_EACH)
            continue;
        if (operation->least_ms > 0)
            TRY(calibrate(trial, operation, error));
        TRY(operation->when == RUN_TIMED
                ? take_samples(trial, &list->items[before], operation, sampling, error)
                : trial_call(trial, operation, error));
        before = i + 1;
    }
    return STATUS_OK;
}

void measure_add_crossed(const OperationList *list, const char *name, cJSON *metrics) {
    double bytes = 0;
    bool timed = false;
    for (size_t i = 0; i < list->count; i++) {
        const Operation *operation = &list->items[i];
        const size_t calls = operation->least_ms > 0 ? operation->count : 1;
        bytes += (double)operation->timing.crossed_bytes / (double)calls;
        timed |= operation->when == RUN_TIMED;
    }
    if (timed)
        cJSON_AddNumberToObject(metrics, name, bytes / MIB);
}

double measure_total_ms(double ms, size_t repeats) {
    const double samples =
        repeats ? (double)repeats : fmin(MOST_AUTO_SAMPLES, ceil(ENOUGH_MS / ms));
    return ms * (samples + (ms < ENOUGH_MS));
}
