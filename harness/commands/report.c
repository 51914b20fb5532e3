#include "harness/commands/command.h"

#include "harness/report/report.h"

#include <string.h>

static Status find_format(const char *name, const Format **format, Error *error) {
    for (*format = formats; (*format)->name; ++*format)
        if (!name || strcmp((*format)->name, name) == 0)
            return STATUS_OK;
    Suggestion suggestion = {.given = name};
    for (const Format *known = formats; known->name; known++)
        suggestion_offer(&suggestion, known->name);
    suggestion_explain(&suggestion, "--format", error);
    return STATUS_BAD_INPUT;
}

static Status run(const Arguments *arguments, Error *error) {
    const Format *format = NULL;
    Results results = {0};
    Status status;
    TRY_OR_DONE(find_format(argument(arguments, "--format"), &format, error));
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const size_t before = results.count;
        TRY_OR_DONE(results_read(arguments->operands[i], &results, error));
        if (results.count == before)
            TRY_OR_DONE(FAIL(error, STATUS_BAD_INPUT,
                             "%s holds no rows; give the folder of a run that has measured some",
                             arguments->operands[i]));
    }
    TRY_OR_DONE(report_write(&results, format, argument(arguments, "--out"), error));
done:
    results_destroy(&results);
    return status;
}

static const Option options[] = {
    {"--format", "FORMAT", "text (default), markdown, csv or json", NULL},
    {"--out", "DIR", "Save the tables there too, and draw the plots", NULL},
    {0},
};

const Command report_command = {
    "report",
    "RESULTS...",
    1,
    SIZE_MAX,
    "Print the tables of saved runs: their folders or results.jsonl files",
    options,
    run};
