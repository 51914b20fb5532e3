#include "harness/cli/command.h"

#include "base/files.h"
#include "harness/cli/delivery.h"
#include "harness/report/report.h"
#include "harness/run/merge.h"

// A run's folder takes only a report that has that run in it.
static Status check_folder(const Arguments *arguments, const char *folder, Error *error) {
    const Path rows = path_join(folder, RESULTS_FILE);
    bool foreign = file_exists(rows.text);
    for (size_t i = 0; i < arguments->operand_count; i++)
        foreign &= !same_file(arguments->operands[i], rows.text) &&
                   !same_file(arguments->operands[i], folder);
    if (foreign)
        return FAIL(error, STATUS_BAD_INPUT, "%s holds another run; choose another --out", folder);
    return STATUS_OK;
}

// A report that cannot be printed is not saved either.
static Status print_and_save(const Results *results, const Format *format, const char *folder,
                             Error *error) {
    TRY(report_write(results, format, NULL, error));
    if (!folder)
        return STATUS_OK;
    TRY(delivery_flush(error));
    TRY(report_save(results, format, folder, error));
    return report_export(results, folder, error);
}

static Status run(const Arguments *arguments, Error *error) {
    const char *out = argument(arguments, "--out");
    size_t format = 0;
    Results results = {0};
    Merge merge = {0};
    Status status;
    TRY_OR_DONE(
        format_find(argument(arguments, "--format"), formats, sizeof *formats, &format, error));
    if (out && !argument(arguments, "--force"))
        TRY_OR_DONE(report_check_folder(out, error));
    TRY_OR_DONE(
        merge_shards(arguments->operands, arguments->operand_count, out, &results, &merge, error));
    if (out && !merge.found)
        TRY_OR_DONE(check_folder(arguments, out, error));
    for (size_t i = 0; i < arguments->operand_count && !merge.found; i++) {
        const size_t before = results.count;
        TRY_OR_DONE(results_read(arguments->operands[i], &results, error));
        if (results.count == before)
            TRY_OR_DONE(FAIL(error, STATUS_BAD_INPUT,
                             "%s holds no rows; give the folder of a run that has measured some",
                             arguments->operands[i]));
    }
    if (results.count > 0)
        TRY_OR_DONE(print_and_save(&results, &formats[format], out, error));
    status = merge_verdict(&merge, error);
done:
    names_destroy(&merge.faults);
    results_destroy(&results);
    return status;
}

static const Option options[] = {
    {"--format", "FORMAT",
     "text (default), markdown, csv, json, html, benchmark-smaller or benchmark-bigger", NULL},
    {"--out", "DIR", "Also save the report in DIR, with its HTML page, plots and benchmark files",
     NULL},
    {"--force", NULL, "Replace files in DIR even if they are not from an earlier report", NULL},
    OPTION_NO_PLOTS,
    {0},
};

const Command report_command = {
    "report",
    "RESULTS...",
    1,
    SIZE_MAX,
    "Print the tables of saved runs, or merge shards, given their folders or results.jsonl files",
    options,
    run};
