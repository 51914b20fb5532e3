#include "harness/commands/compare.h"

#include "harness/compare/times.h"

#include <math.h>
#include <string.h>

enum { USUAL_THRESHOLD_PERCENT = 10 };

Status arguments_choose_diff(const Arguments *arguments, double *threshold,
                             const DiffFormat **format, Error *error) {
    const char *given = argument(arguments, "--threshold");
    char *end = NULL;
    const double percent = given ? strtod(given, &end) : USUAL_THRESHOLD_PERCENT;
    if (given &&
        (end == given || (*end && strcmp(end, "%") != 0) || !isfinite(percent) || percent < 0))
        return FAIL(error, STATUS_BAD_INPUT,
                    "--threshold %.200s: give a percentage from 0 up, as in --threshold 10", given);
    *threshold = percent / 100;
    return diff_format_find(argument(arguments, "--format"), format, error);
}

static Status check_baseline(const DiffSide *baseline, Error *error) {
    for (size_t i = 0; i < baseline->results->count; i++)
        if (row_is_ok(baseline->results->rows[i]))
            return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s holds no rows that are ok; give a baseline that has measured some",
                baseline->name);
}

static Status run(const Arguments *arguments, Error *error) {
    Results baseline = {0}, current = {0};
    DiffRequest request = {.baseline = {arguments->operands[0], &baseline},
                           .current = {arguments->operands[1], &current},
                           .no_times = argument(arguments, "--no-times") != NULL};
    const DiffFormat *format = NULL;
    Diff diff = {0};
    Status status;
    TRY_OR_DONE(arguments_choose_diff(arguments, &request.threshold, &format, error));
    TRY_OR_DONE(results_read(request.baseline.name, &baseline, error));
    TRY_OR_DONE(results_read(request.current.name, &current, error));
    TRY_OR_DONE(check_baseline(&request.baseline, error));
    TRY_OR_DONE(diff_create(request, &diff, error));
    times_judge(&diff);
    TRY_OR_DONE(diff_deliver(&diff, format, error));
done:
    diff_destroy(&diff);
    results_destroy(&baseline);
    results_destroy(&current);
    return status;
}

static const Option options[] = {
    OPTION_THRESHOLD,
    OPTION_DIFF_FORMAT,
    {"--no-times", NULL, "Judge only the steady metrics, such as recall and size", NULL},
    {0},
};

const Command compare_command = {
    "compare", "BASELINE CURRENT", 2, 2, "Judge a saved run against a saved baseline", options,
    run};
