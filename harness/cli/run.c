#include "harness/cli/command.h"

#include "base/memory.h"
#include "harness/report/report.h"
#include "harness/run/floor_check.h"
#include "harness/run/row.h"
#include "harness/run/runner.h"
#include "harness/support/console.h"
#include "harness/support/sheet.h"

#include <stdio.h>

static void print_plan(const Plan *plan) {
    Sheet sheet = {.right_aligned = 1U << 2};
    SHEET_ADD_COLUMNS(&sheet, "Dataset", "Method", "Memory (MB)", "Plan");
    size_t runnable = 0, builds = 0, last_build = SIZE_MAX, peak = 0;
    for (const Step *step = plan->steps; step < plan->steps + plan->count; step++) {
        cJSON *row = row_create(plan, step, step->refusal);
        Text caption = {0};
        plan->config->suite->caption(row, &caption);
        sheet_add(&sheet, "%s", caption.bytes);
        sheet_add(&sheet, "%s", json_text(row, "method"));
        sheet_add(&sheet, "%zu", divide_up(step->memory, MIB));
        if (step->refusal) {
            sheet_add(&sheet, "skip: %s", json_text(row, "reason"));
        } else {
            sheet_add(&sheet, "%s",
                      step->cell->build == last_build ? "search" : "build and search");
            runnable++;
            builds += step->cell->build != last_build;
            last_build = step->cell->build;
            peak = max_size(peak, step->memory);
        }
        free(caption.bytes);
        cJSON_Delete(row);
    }
    Text out = {0};
    sheet_finish(&sheet, false, &out);
    printf("%s\nCells: %zu, of which %zu would be skipped. Builds: %zu. Most memory: about %zu MB, "
           "of %zu MB.\n",
           out.bytes, plan->count, plan->count - runnable, builds, divide_up(peak, MIB),
           memory_limit() / MIB);
    free(out.bytes);
}

// The report is made from what was saved, as any later one will be.
static Status report_run(const Run *run, Error *error) {
    const char *folder = run->folder.path;
    Results results = {0};
    Status status;
    TRY_OR_DONE(results_read(folder, &results, error));
    TRY_OR_DONE(report_write(&results, &formats[0], folder, error));
    console_note("Results: %s", folder);
    status = floors_enforce(&run->grid, &results, error);
    const size_t bad = results_count_bad(&results);
    if (bad > 0)
        status = FAIL(error, STATUS_WRONG,
                      "%zu of %zu rows failed or were wrong; the tables give the reasons", bad,
                      results.count);
done:
    results_destroy(&results);
    return status;
}

static Status run(const Arguments *arguments, Error *error) {
    const char *path = arguments->operands[0];
    Shard shard = WHOLE_GRID;
    TRY(arguments_choose_folder(arguments, &shard.folder, error));
    if (argument(arguments, "--shard"))
        TRY(shard_parse(argument(arguments, "--shard"), &shard, error));
    Run run;
    Status status;
    TRY_OR_DONE(run_prepare(path, &arguments->overrides, shard, &run, error));
    if (argument(arguments, "--dry-run")) {
        print_plan(&run.plan);
        goto done;
    }
    TRY_OR_DONE(run_folder_open(&shard.folder, path, &run.plan, &run.folder, error));
    if (run.plan.count == 0) {
        console_note("The grid has fewer builds than shards, so %s gets no rows", run.folder.path);
        status = run_folder_start(&run.folder, error);
        goto done;
    }
    TRY_OR_DONE(runner_run(&run.plan, &run.folder, error));
    TRY_OR_DONE(report_run(&run, error));
done:
    run_destroy(&run);
    return status;
}

static const Option options[] = {
    {"--out", "DIR", "The run's folder (default: results/CONFIG-TIME)", NULL},
    {"--dry-run", NULL, "Check the config, and list the cells and their memory", NULL},
    {"--resume", NULL,
     "Run only the cells that are missing from --out, or from the config's latest run", NULL},
    {"--force", NULL, "Replace the results that the folder holds", NULL},
    {"--shard", "I/N",
     "Split the grid into N parts of about equal cost, and run part I, counted from 0", NULL},
    OPTION_NO_PLOTS,
    OPTION_SAMPLE,
    OPTIONS_OF_WORK,
    {0},
};

const Command run_command = {
    "run",
    "CONFIG",
    1,
    1,
    "Run the benchmarks of a config: a JSON file, or the name of a shipped config",
    options,
    run};
