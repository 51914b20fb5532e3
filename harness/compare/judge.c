#include "harness/compare/judge.h"

#include "harness/config/breaches.h"
#include "harness/config/optional.h"

#include <math.h>
#include <string.h>

// What a difference in a field of the environment does to a comparison.
static const struct {
    const char *field, *name;
    bool speed;      // times cannot be compared
    bool arithmetic; // rounding may differ, and so may an index
} conditions[] = {
    {"cpu", "CPU", true, false},
    {"isa", "instruction set", true, true},
    {"threads", "number of threads", true, false},
    {"opencl_device", "OpenCL device", true, true},
    {"opencl_platform", "OpenCL platform", true, true},
    {"opencl_driver", "OpenCL driver", false, true},
    {"opencl_tuning", "OpenCL tuning", false, false},
    {"version", "version", false, false},
    {"commit", "commit", false, false},
    {"compiler", "compiler", false, false},
    {"peer_version", "external program's version", false, false},
};

typedef struct {
    bool other_speed, other_arithmetic;
    const char *other_params; // or NULL
} RunDifferences;

// "was A, and is B", or NULL if the member is equal in both objects.
static const char *member_change(Diff *diff, const cJSON *baseline, const cJSON *current,
                                 const char *name, const char *absent) {
    const cJSON *before = json_get(baseline, name), *after = json_get(current, name);
    if (json_agree(baseline, current, name))
        return NULL;
    char *was = before ? json_value_text(before) : formatted("%s", absent),
         *is = after ? json_value_text(after) : formatted("%s", absent);
    const char *change = diff_keep(diff, "was %s, and is %s", was, is);
    free(was);
    free(is);
    return change;
}

// A retuned default is the usual cause of a steady metric's move.
static const char *describe_params(Diff *diff, const DiffRow *row) {
    const cJSON *before = json_get(row->baseline, "params"),
                *after = json_get(row->current, "params");
    for (const cJSON *param = json_first_member(before); param; param = param->next) {
        const char *change = member_change(diff, before, after, param->string, "not set");
        if (change)
            return diff_keep(diff, "%s %s", param->string, change);
    }
    return NULL;
}

static RunDifferences compare_runs(Diff *diff, const DiffRow *row) {
    RunDifferences differences = {.other_params = describe_params(diff, row)};
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        const char *change =
            member_change(diff, json_get(row->baseline, "environment"),
                          json_get(row->current, "environment"), conditions[i].field, "unknown");
        if (!change)
            continue;
        const bool other_speed = conditions[i].speed && !diff->request.same_machine;
        differences.other_speed |= other_speed;
        differences.other_arithmetic |= conditions[i].arithmetic;
        diff_remark(diff, "The %s %s.%s%s", conditions[i].name, change,
                    other_speed ? " On different hardware, times are shown but not judged." : "",
                    conditions[i].arithmetic
                        ? " Rounding may differ, so untimed metrics get the looser tolerance."
                        : "");
    }
    return differences;
}

// Why the two figures do not come from one sample of the data, or NULL.
static const char *other_basis(Diff *diff, const DiffRow *row, const Column *column) {
    const char *change =
        column->basis ? member_change(diff, json_get(row->baseline, "metrics"),
                                      json_get(row->current, "metrics"), column->basis, "unknown")
                      : NULL;
    return change
               ? diff_keep(diff, "%s %s; give both runs the same --sample", column->basis, change)
               : NULL;
}

// Why a time is only shown, or NULL.
static const char *reason_not_to_time(Diff *diff, const DiffRow *row, const Column *column,
                                      RunDifferences differences) {
    const bool estimate = row_is_estimate(row->current, column->metric);
    if (diff->request.no_times)
        return "times were left out";
    if (differences.other_speed)
        return "the hardware differs";
    if (column->derived)
        return "it follows from the times that are judged";
    if (estimate != row_is_estimate(row->baseline, column->metric) ||
        (estimate && other_basis(diff, row, column))) {
        diff_remark(diff, "Times are not judged where they were estimated in one run alone, or "
                          "from different samples.");
        return "the runs did not estimate it alike";
    }
    return NULL;
}

static void judge_change(Diff *diff, const DiffRow *row, RunDifferences differences,
                         MetricDiff *change) {
    if (isnan(change->baseline)) {
        change->note = "the baseline has no figure";
    } else if (isnan(change->current)) {
        change->judgement = WORSE;
        change->note = "the current run has no figure";
    } else if (change->column->noisy) {
        change->note = reason_not_to_time(diff, row, change->column, differences);
        change->judgement = change->note ? NOT_JUDGED : UNDECIDED;
    } else {
        change->note = other_basis(diff, row, change->column);
        change->judgement = UNDECIDED;
        if (!change->note)
            judge_steady(diff, row, differences.other_arithmetic, change);
        if (change->judgement == BETTER || change->judgement == WORSE)
            change->note = differences.other_params;
    }
}

static double finite_metric(const cJSON *row, const Column *column) {
    const double value = row_metric(row, column->metric);
    return isfinite(value) ? value : NAN;
}

static void judge_metrics(Diff *diff, DiffRow *row) {
    const RunDifferences differences = compare_runs(diff, row);
    for (size_t i = 0; i < row->suite->column_count; i++) {
        const Column *column = &row->suite->columns[i];
        MetricDiff change = {.column = column,
                             .baseline = finite_metric(row->baseline, column),
                             .current = finite_metric(row->current, column),
                             .low = NAN,
                             .high = NAN};
        if (isnan(change.baseline) && isnan(change.current))
            continue;
        judge_change(diff, row, differences, &change);
        APPEND(row->changes, row->change_count, change);
    }
}

// Whether the row was skipped for its own settings, such as nprobe above nlist, so that no machine
// could measure it. Without "feasible", that holds unless it lacked a program, a device or memory.
static bool is_infeasible(const cJSON *row) {
    if (json_get(row, "feasible") || !row_is_skipped(row))
        return cJSON_IsFalse(json_get(row, "feasible"));
    const bool lacks_device =
        row_is_on_opencl(row) && !json_get(json_get(row, "environment"), "opencl_device");
    return !row_is_external(row) && !lacks_device && !strstr(json_text(row, "reason"), "memory");
}

static void judge_ok_now(Diff *diff, DiffRow *row) {
    const cJSON *baseline = row->baseline;
    if (!row_is_skipped(baseline) || is_infeasible(baseline)) {
        row->judgement = BETTER;
        row->note = diff_keep(diff, "%s before, and ok now", json_text(baseline, "status"));
    } else {
        row->judgement = json_is_true(row->current, OPTIONAL_KEY) ? NOT_JUDGED : UNMEASURED;
        row->note = diff_keep(diff, "skipped in the baseline: %s", json_text(baseline, "reason"));
    }
}

// For a row that is not ok on one of its sides.
static void judge_unmeasured(Diff *diff, DiffRow *row) {
    const cJSON *baseline = row->baseline, *current = row->current;
    const char *was = json_text(baseline, "status"), *is = json_text(current, "status");
    const char *reason = json_text(current, "reason");
    if (row_is_ok(current)) {
        judge_ok_now(diff, row);
    } else if (row_is_skipped(current) && json_is_true(current, OPTIONAL_KEY)) {
        row->judgement = NOT_JUDGED;
        row->note = diff_keep(diff, "optional, and skipped: %s", reason);
    } else if (!baseline) {
        row->judgement = is_infeasible(current)    ? NOT_JUDGED
                         : row_is_skipped(current) ? UNMEASURED
                                                   : WORSE;
        row->note = diff_keep(diff, "new, and %s: %s", is, reason);
    } else if (strcmp(was, is) == 0) {
        row->judgement = is_infeasible(current) ? SAME : UNMEASURED;
        row->note = diff_keep(diff, "%s in both runs: %s", is, reason);
    } else {
        row->judgement = WORSE;
        row->note = diff_keep(diff, "%s before, and %s now: %s", was, is, reason);
    }
}

// A figure that only a report works out, from several rows, is not in the row and is passed over.
static bool breaks_floor(const cJSON *row) {
    bool broken = false;
    for (const cJSON *stored = json_first(json_get(row, FLOORS_KEY)); stored;
         stored = stored->next) {
        const Floor floor = floor_from_json(stored);
        const double value = row_metric(row, floor.metric);
        broken |= !isnan(value) && !floor_holds(&floor, value);
    }
    return broken && !row_is_of_tuning(row);
}

void judge_row(Diff *diff, DiffRow *row) {
    row->breaks_floor = breaks_floor(row->current);
    if (!row->current) {
        diff_row_overrule(row, WORSE, "missing from the current run");
    } else if (!row_is_ok(row->current) || (row->baseline && !row_is_ok(row->baseline))) {
        judge_unmeasured(diff, row);
    } else if (!row->baseline) {
        row->note = "new in the current run";
    } else if (strcmp(row_fingerprint(row->baseline), row_fingerprint(row->current)) != 0) {
        row->judgement = WORSE;
        row->note = "the data's fingerprint changed; restore the data, or save a new baseline";
    } else {
        row->judgement = SAME;
        judge_metrics(diff, row);
    }
}
