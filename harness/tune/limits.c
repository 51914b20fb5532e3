// What a setting must keep besides the target recall: the goal's limits, and the config's floors.
// They hold for the user's job, so figures are first scaled to all points and all queries.
#include "harness/tune/evaluator.h"

#include "harness/config/floors.h"

static const char *const of_build[] = {"size_mb", "device_mb", "build_ms", NULL};
static const char *const of_queries[] = {"missing_neighbours", "repeated_ids", "left_out_of_ratio",
                                         "scored_queries", NULL};

static LimitKinds kind_of(const char *metric, bool least) {
    static const char *const rising[] = {"recall", "recall_ids", "recall_low", "recall_high", NULL};
    static const char *const falling[] = {"dist_ratio", "missing_neighbours", "repeated_ids",
                                          "left_out_of_ratio", NULL};
    if (name_index(least ? rising : falling, metric) >= 0)
        return LIMITS_QUALITY;
    return !least && name_index(of_build, metric) >= 0 ? LIMITS_BUILD : LIMITS_OTHER;
}

static double scaled(const Evaluator *eval, const cJSON *row, const char *metric) {
    const double value = row_metric(row, metric);
    if (name_index(of_queries, metric) >= 0)
        return value * (double)eval->splits.count / row_metric(row, "scored_queries");
    // An index of the full base holds all points already.
    return name_index(of_build, metric) >= 0 && row_split(row) != SPLIT_FULL_BASE
               ? value / eval->share
               : value;
}

static Status check_flags(const Evaluator *eval, const cJSON *row, LimitKinds kinds, Error *why) {
    const Goal *goal = eval->goal;
    const double size_mb = scaled(eval, row, "size_mb");
    const double build_s = scaled(eval, row, "build_ms") / 1e3;
    const double p99_ms = row_metric(row, "latency_p99_ms");
    if (kinds & LIMITS_BUILD && goal->max_size_mb > 0 && size_mb > goal->max_size_mb)
        return FAIL(why, STATUS_WRONG, "its size on all points, %.4g MB, is over --max-size",
                    size_mb);
    if (kinds & LIMITS_BUILD && goal->max_build_s > 0 && build_s > goal->max_build_s)
        return FAIL(why, STATUS_WRONG, "its build on all points, %.3g s, is over --max-build",
                    build_s);
    if (kinds & LIMITS_BUILD && goal->max_size_mb > 0 && isnan(size_mb))
        return FAIL(why, STATUS_WRONG, "it does not tell its size, which --max-size needs");
    if (kinds & LIMITS_OTHER && goal->max_p99_ms > 0 && p99_ms > goal->max_p99_ms)
        return FAIL(why, STATUS_WRONG, "its p99 latency, %.3g ms, is over --max-p99", p99_ms);
    return STATUS_OK;
}

bool limits_kept(const Evaluator *eval, const Step *step, const cJSON *row, LimitKinds kinds,
                 Error *why) {
    bool kept = check_flags(eval, row, kinds, why) == STATUS_OK;
    size_t count = 0;
    Floor *floors = floors_of_cell(eval->plan->config, step->cell, &count);
    for (const Floor *floor = floors; kept && count > 0; floor++, count--) {
        char *breach = kinds & kind_of(floor->metric, floor->least)
                           ? floor_breach(floor, scaled(eval, row, floor->metric))
                           : NULL;
        if (breach)
            error_set(why, "it breaks a floor: %s", breach);
        kept = !breach;
        free(breach);
    }
    free(floors);
    return kept;
}
