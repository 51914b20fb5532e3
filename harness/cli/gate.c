#include "harness/cli/compare.h"

#include "harness/gate/verdict.h"
#include "harness/run/runner.h"
#include "harness/run/user_cache.h"

#include <string.h>

#define THIS_PROGRAM "/proc/self/exe"

enum { USUAL_BUDGET_S = 60 };

typedef struct {
    DiffRequest request;
    double budget_s;
    const DiffFormat *format;
    const char *folder;
} GateRequest;

static Status read_request(const Arguments *arguments, GateRequest *asked, Error *error) {
    *asked = (GateRequest){.budget_s = USUAL_BUDGET_S, .folder = argument(arguments, "--out")};
    TRY(argument_positive(arguments, "--budget", 1e15, "a number of seconds above 0",
                          &asked->budget_s, error));
    return arguments_choose_diff(arguments, &asked->request, &asked->format, error);
}

// Those of both sides, and then the baseline's own, which also make its name.
static Status read_baseline(const Arguments *arguments, Overrides *overrides, Text *name,
                            Error *error) {
    const char *program = argument(arguments, "--baseline-program");
    text_add(name, "%s", program ? program : "this program");
    const GivenOption *end = arguments->options + arguments->option_count;
    for (const GivenOption *given = arguments->options; given < end; given++)
        if (option_overrides(given->option))
            TRY(overrides_add(overrides, given, error));
    for (const GivenOption *given = arguments->options; given < end; given++) {
        if (strcmp(given->option->flag, "--baseline-set") != 0)
            continue;
        TRY(overrides_add(overrides, given, error));
        text_add(name, ", %s", given->value);
    }
    return STATUS_OK;
}

// The verdict is printed even if the samples cannot be saved.
static Status conclude(const Gate *gate, const GateRequest *asked, Error *error) {
    Results sides[SIDE_COUNT] = {summarise_side(gate, BASELINE), summarise_side(gate, CANDIDATE)};
    Error unsaved;
    const Status saved = asked->folder ? summary_save(asked->folder, sides, &unsaved) : STATUS_OK;
    Diff diff;
    Status status = verdict_create(gate, sides, asked->request, &diff, error);
    if (status == STATUS_OK)
        status = diff_deliver(&diff, asked->format, error);
    diff_destroy(&diff);
    results_destroy(&sides[BASELINE]);
    results_destroy(&sides[CANDIDATE]);
    return saved == STATUS_OK ? status : FAIL(error, saved, "%s", unsaved.message);
}

static Status run(const Arguments *arguments, Error *error) {
    GateRequest asked;
    const char *path = arguments->operands[0], *program = argument(arguments, "--baseline-program");
    Overrides overrides = {0};
    Text name = {0};
    Run candidate = {0}, overridden = {0};
    Run *baseline = argument(arguments, "--baseline-set") ? &overridden : &candidate;
    Gate gate = {0};
    user_cache_ignore_tunings(); // or else only one of two releases might be tuned
    Status status;
    TRY_OR_DONE(read_request(arguments, &asked, error));
    TRY_OR_DONE(read_baseline(arguments, &overrides, &name, error));
    TRY_OR_DONE(run_prepare(path, &arguments->overrides, WHOLE_GRID, &candidate, error));
    if (baseline == &overridden)
        TRY_OR_DONE(run_prepare(path, &overrides, WHOLE_GRID, &overridden, error));
    if (asked.folder)
        TRY_OR_DONE(
            summary_prepare_folder(asked.folder, argument(arguments, "--force") != NULL, error));
    gate.sides[BASELINE] = (Side){name.bytes, program ? program : THIS_PROGRAM,
                                  .grid = &baseline->grid, .plan = &baseline->plan};
    gate.sides[CANDIDATE] =
        (Side){"this program", THIS_PROGRAM, .grid = &candidate.grid, .plan = &candidate.plan};
    TRY_OR_DONE(gate_run(&gate, asked.request.threshold, asked.budget_s, error));
    TRY_OR_DONE(conclude(&gate, &asked, error));
done:
    gate_destroy(&gate);
    run_destroy(&overridden);
    run_destroy(&candidate);
    overrides_destroy(&overrides);
    cJSON_Delete(asked.request.tolerances);
    free(name.bytes);
    return status;
}

static const Option options[] = {
    {"--baseline-program", "PATH", "Use the anngrid program at PATH as the baseline", NULL},
    {"--baseline-set", "KEY=VALUE", "Set a parameter for the baseline only; may be repeated", NULL},
    OPTION_THRESHOLD,
    OPTION_TOLERANCE,
    {"--budget", "SECONDS", "Stop measuring after this long (default: 60)", NULL},
    OPTION_DIFF_FORMAT,
    {"--out", "DIR", "Save the baseline's and the candidate's samples in DIR", NULL},
    {"--force", NULL, "Replace the samples that the folder holds", NULL},
    OPTION_SAMPLE,
    OPTIONS_OF_WORK,
    {0},
};

const Command gate_command = {
    "gate",
    "CONFIG",
    1,
    1,
    "Measure this program and a baseline in turns, and fail on a regression",
    options,
    run};
