// Tests whether the times of two saved runs differ.
//
// The samples of one run share its process and its moment, so they agree more closely than two runs
// do. A change must therefore stand out from three things: the scatter of its own samples, the
// spread of the other times' changes, and a drift in the pace of the whole machine.
//
// Everything here is the logarithm of a time or of a ratio, signed so that more is worse.
#include "harness/compare/judge.h"

#include "base/sort.h"
#include "harness/compare/statistics.h"
#include "harness/report/noise.h"
#include "harness/run/measure.h"

#include <math.h>

#define FALSE_ALARMS 0.05 // the chance of any, either way, over the whole table
#define MOST_DRIFT 1.3    // a pace that changes by more is the program's doing

enum {
    LEAST_SAMPLES = 3,
    LEAST_TO_SEPARATE = 5,   // two sets this large fail to overlap by chance once in 126
    LEAST_TO_POOL = 5,       // fewer times say nothing of the machine
    BORROWED_DEGREES = 4,    // the weight of the pooled scatter in that of one time
    MOST_DEGREES = 15,       // times have longer tails than a normal law, however many they are
    MOST_SPREAD_DEGREES = 8, // and their changes from run to run have longer ones still
};

typedef struct {
    size_t count;
    double least, median, most;
    Scatter scatter;
} LogTimes;

typedef struct {
    MetricDiff *change;
    LogTimes baseline, current;
    double shift;
} TimeShift;

// The noise of the machine, estimated from all the times together.
typedef struct {
    double chance; // of a false alarm, for one time in one direction
    double variance;
    size_t borrowed;
    double spread_margin;
    double drift[2]; // that may explain a gain, and a loss
} PooledNoise;

static double worse_sign(const MetricDiff *change) {
    return change->column->better == LOWER_IS_BETTER ? 1 : -1;
}

static LogTimes read_samples(const cJSON *row, const MetricDiff *change) {
    const cJSON *list = row_samples(row, change->column->metric);
    double *values = NULL;
    LogTimes samples = {0};
    for (const cJSON *item = json_first(list); item; item = item->next)
        if (cJSON_IsNumber(item) && isfinite(log(item->valuedouble)))
            APPEND(values, samples.count, worse_sign(change) * log(item->valuedouble));
    if (samples.count >= LEAST_SAMPLES) {
        sort_doubles(values, samples.count);
        samples = (LogTimes){samples.count, values[0], samples_median(values, samples.count),
                             values[samples.count - 1], trimmed_scatter(values, samples.count)};
    }
    free(values);
    return samples;
}

static bool is_one_measurement(const DiffRow *row, const MetricDiff *change) {
    return change->baseline == change->current &&
           json_agree(json_get(row->baseline, "samples"), json_get(row->current, "samples"),
                      change->column->metric);
}

static bool is_marked_noisy(const DiffRow *row, const MetricDiff *change) {
    return row_is_noisy(row->baseline, change->column->metric) ||
           row_is_noisy(row->current, change->column->metric);
}

static PooledNoise pool_noise(const TimeShift *times, size_t count) {
    PooledNoise pooled = {.chance = FALSE_ALARMS / 2 / (double)count,
                          .drift = {log(MOST_DRIFT), log(MOST_DRIFT)}};
    if (count < LEAST_TO_POOL)
        return pooled;
    double *values = must_allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (times[i].baseline.scatter.variance + times[i].current.scatter.variance) / 2;
    pooled.variance = samples_median(values, count);
    pooled.borrowed = BORROWED_DEGREES;

    for (size_t i = 0; i < count; i++)
        values[i] = times[i].shift;
    sort_doubles(values, count);
    pooled.spread_margin =
        pairwise_spread(values, count) *
        student_quantile(pooled.chance, min_size(count - 1, MOST_SPREAD_DEGREES));
    const double pace = samples_median(values, count);
    pooled.drift[0] = fmin(fmax(-pace, 0), log(MOST_DRIFT));
    pooled.drift[1] = fmin(fmax(pace, 0), log(MOST_DRIFT));
    free(values);
    return pooled;
}

// The samples' own scatter moves the shift further than this margin only with this `chance`.
static double scatter_margin(const TimeShift *time, const PooledNoise *pooled, double chance) {
    const Scatter a = time->baseline.scatter, b = time->current.scatter;
    const size_t degrees = a.kept - 1 + b.kept - 1 + pooled->borrowed;
    const double variance = (a.variance * (double)(a.kept - 1) + b.variance * (double)(b.kept - 1) +
                             pooled->variance * (double)pooled->borrowed) /
                            (double)degrees;
    return student_quantile(chance, min_size(degrees, MOST_DEGREES)) *
           sqrt(variance / (double)a.kept + variance / (double)b.kept);
}

// The gap between the two runs' ranges of samples, which is negative if they overlap.
static double separation(const TimeShift *time) {
    if (min_size(time->baseline.count, time->current.count) < LEAST_TO_SEPARATE)
        return 0;
    return fmax(time->current.least - time->baseline.most,
                time->baseline.least - time->current.most);
}

static void judge_time(const TimeShift *time, const PooledNoise *pooled, double threshold) {
    MetricDiff *change = time->change;
    const bool loss = time->shift > 0;
    const double size = fabs(time->shift), drift = pooled->drift[loss];
    double own_margin = scatter_margin(time, pooled, pooled->chance);
    if (separation(time) > threshold)
        own_margin = fmin(own_margin, size - (separation(time) - threshold));
    const double margin = fmax(own_margin, pooled->spread_margin);
    const double best = exp(worse_sign(change) * (time->shift - margin - pooled->drift[1])),
                 worst = exp(worse_sign(change) * (time->shift + margin + pooled->drift[0]));
    change->low = fmin(best, worst);
    change->high = fmax(best, worst);

    if (size - drift > fmax(threshold, margin)) {
        change->judgement = loss ? WORSE : BETTER;
    } else if (time->shift > threshold) {
        change->note = size <= own_margin ? "its samples scatter too widely"
                       : size <= margin   ? "the other times moved as widely, both ways"
                                          : "a drift in the machine's pace may explain it";
    } else if (time->shift + scatter_margin(time, pooled, FALSE_ALARMS) > 2 * threshold) {
        change->note = "its samples scatter too widely to rule out a slowdown";
    } else {
        change->judgement = SAME;
        change->note = size > threshold ? "faster, but within the noise" : NULL;
    }
}

static void remark_on_doubts(Diff *diff, const TimeShift *times, size_t count,
                             const PooledNoise *pooled) {
    for (size_t i = 0; i < count; i++) {
        if (times[i].change->judgement != UNDECIDED)
            continue;
        if (count >= LEAST_TO_POOL && pooled->drift[1] > log1p(diff->request.threshold / 2))
            diff_remark(diff,
                        "Most times are at least %.0f%% slower, which a busier machine can cause.",
                        100 * expm1(pooled->drift[1]));
        diff_remark(diff, "On a noisy machine, anngrid gate decides times, and --no-times leaves "
                          "them out.");
        return;
    }
}

void times_judge(Diff *diff) {
    TimeShift *times = NULL;
    size_t count = 0;
    for (const DiffRow *row = diff->rows; row < diff->rows + diff->count; row++) {
        for (size_t i = 0; i < row->change_count; i++) {
            MetricDiff *change = &row->changes[i];
            if (!change_awaits_test(change))
                continue;
            TimeShift time = {.change = change,
                              .baseline = read_samples(row->baseline, change),
                              .current = read_samples(row->current, change)};
            time.shift = time.current.median - time.baseline.median;
            if (is_one_measurement(row, change))
                change->judgement = SAME;
            if (change->judgement == UNDECIDED && is_marked_noisy(row, change))
                change->note = "a run marked it as too noisy; repeat it, or use anngrid gate";
            else if (min_size(time.baseline.count, time.current.count) >= LEAST_SAMPLES)
                APPEND(times, count, time);
            else if (change->judgement == UNDECIDED)
                change->note = diff_keep(diff, "too few samples; run both with --set repeats=%d",
                                         LEAST_TO_SEPARATE);
        }
    }
    if (count == 0)
        return;
    const PooledNoise pooled = pool_noise(times, count);
    for (size_t i = 0; i < count; i++)
        if (times[i].change->judgement == UNDECIDED)
            judge_time(&times[i], &pooled, log1p(diff->request.threshold));
    remark_on_doubts(diff, times, count, &pooled);
    free(times);
}
