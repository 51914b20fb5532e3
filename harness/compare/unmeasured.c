#include "harness/compare/unmeasured.h"

#include "harness/config/optional.h"

#include <string.h>

// Skipped for its own settings, such as nprobe above nlist, so that no machine could measure it. A
// row that does not say shows the other causes by a program, a device or memory that it lacked.
static bool is_infeasible(const cJSON *row) {
    if (json_get(row, "feasible") || !row_is_skipped(row))
        return cJSON_IsFalse(json_get(row, "feasible"));
    const bool lacks_device =
        row_is_on_opencl(row) && !json_get(json_get(row, "environment"), "opencl_device");
    return !row_is_external(row) && !lacks_device && !strstr(json_text(row, "reason"), "memory");
}

static bool is_optional(const cJSON *row) {
    return cJSON_IsTrue(json_get(row, OPTIONAL_KEY));
}

static void judge_ok_now(Diff *diff, DiffRow *row) {
    const cJSON *baseline = row->baseline;
    if (!row_is_skipped(baseline) || is_infeasible(baseline)) {
        row->judgement = BETTER;
        row->note = diff_keep(diff, "%s before, and ok now", json_text(baseline, "status"));
    } else {
        row->judgement = is_optional(row->current) ? NOT_JUDGED : UNMEASURED;
        row->note = diff_keep(diff, "skipped in the baseline: %s", json_text(baseline, "reason"));
    }
}

void judge_unmeasured(Diff *diff, DiffRow *row) {
    const cJSON *baseline = row->baseline, *current = row->current;
    const char *was = json_text(baseline, "status"), *is = json_text(current, "status");
    const char *reason = json_text(current, "reason");
    if (row_is_ok(current)) {
        judge_ok_now(diff, row);
    } else if (row_is_skipped(current) && is_optional(current)) {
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
