#include "harness/cli/compare.h"

#include "base/suggestion.h"
#include "harness/compare/judge.h"
#include "harness/report/formats.h"

#include <math.h>
#include <string.h>

enum { USUAL_THRESHOLD_PERCENT = 10 };

static Status check_untimed_metric(const char *name, Error *error) {
    Suggestion suggestion = {.given = name};
    for (const Suite *const *suite = suites; *suite; suite++) {
        for (size_t i = 0; i < (*suite)->column_count; i++) {
            const Column *column = &(*suite)->columns[i];
            if (!column->noisy && suggestion_offer(&suggestion, column->metric))
                return STATUS_OK;
        }
    }
    suggestion_explain(&suggestion, "untimed metric", error);
    error_prefix(error, "--tolerance: ");
    return STATUS_BAD_INPUT;
}

static Status add_tolerance(const char *given, cJSON *tolerances, Error *error) {
    const char *equals = strchr(given, '='), *digits = equals ? equals + 1 : given;
    char *end = NULL;
    const double amount = strtod(digits, &end);
    if (end == digits || *end || !isfinite(amount) || amount < 0 || (!equals && amount >= 1))
        return FAIL(error, STATUS_BAD_INPUT,
                    "--tolerance %.200s: give a fraction from 0 to below 1, or a metric and its "
                    "amount, as in --tolerance 0.005 or --tolerance recall=0.005",
                    given);
    char *name = equals ? formatted("%.*s", (int)(equals - given), given) : formatted(ANY_METRIC);
    const Status status = equals ? check_untimed_metric(name, error) : STATUS_OK;
    json_set(tolerances, name, cJSON_CreateNumber(amount));
    free(name);
    return status;
}

Status arguments_choose_diff(const Arguments *arguments, DiffRequest *request,
                             const DiffFormat **format, Error *error) {
    const char *given = argument(arguments, "--threshold");
    char *end = NULL;
    const double percent = given ? strtod(given, &end) : USUAL_THRESHOLD_PERCENT;
    if (given &&
        (end == given || (*end && strcmp(end, "%") != 0) || !isfinite(percent) || percent < 0))
        return FAIL(error, STATUS_BAD_INPUT,
                    "--threshold %.200s: give a percentage from 0 up, as in --threshold 10", given);
    request->threshold = percent / 100;
    request->tolerances = cJSON_CreateObject();
    for (size_t i = 0; i < arguments->option_count; i++)
        if (strcmp(arguments->options[i].option->flag, "--tolerance") == 0)
            TRY(add_tolerance(arguments->options[i].value, request->tolerances, error));
    size_t index = 0;
    TRY(format_find(argument(arguments, "--format"), diff_formats, sizeof *diff_formats, &index,
                    error));
    *format = &diff_formats[index];
    return STATUS_OK;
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
    TRY_OR_DONE(arguments_choose_diff(arguments, &request, &format, error));
    TRY_OR_DONE(results_read(request.baseline.name, &baseline, error));
    TRY_OR_DONE(results_read(request.current.name, &current, error));
    TRY_OR_DONE(check_baseline(&request.baseline, error));
    TRY_OR_DONE(diff_create(request, &diff, error));
    times_judge(&diff);
    TRY_OR_DONE(diff_deliver(&diff, format, error));
done:
    diff_destroy(&diff);
    cJSON_Delete(request.tolerances);
    results_destroy(&baseline);
    results_destroy(&current);
    return status;
}

static const Option options[] = {
    OPTION_THRESHOLD,
    OPTION_TOLERANCE,
    OPTION_DIFF_FORMAT,
    {"--no-times", NULL, "Judge only the untimed metrics, such as recall and size", NULL},
    {0},
};

const Command compare_command = {
    "compare",
    "BASELINE CURRENT",
    2,
    2,
    "Compare a saved run with a saved baseline, and fail on a regression",
    options,
    run};
