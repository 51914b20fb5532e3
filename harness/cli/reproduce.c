#include "harness/cli/command.h"

#include "harness/reproduce/comparison.h"
#include "harness/reproduce/reproduce.h"

#include <string.h>

static Status refuse_with(const Arguments *arguments, const char *action,
                          const char *const *allowed, Error *error) {
    for (size_t i = 0; i < arguments->option_count && argument(arguments, action); i++) {
        const char *flag = arguments->options[i].option->flag;
        if (strcmp(flag, action) != 0 && name_index(allowed, flag) < 0)
            return FAIL(error, STATUS_BAD_INPUT, "%s measures nothing, and takes no %s; remove one",
                        action, flag);
    }
    return STATUS_OK;
}

static Status check_usage(const Arguments *arguments, Error *error) {
    static const char *const with_list[] = {"--all",     "--quiet", "--sample", "--set",
                                            "--threads", "--isa",   "--device", NULL};
    static const char *const with_report[] = {"--all", "--quiet", "--out", "--no-plots", NULL};
    TRY(refuse_with(arguments, "--list", with_list, error));
    TRY(refuse_with(arguments, "--report", with_report, error));
    if (arguments->operand_count > 0 && argument(arguments, "--all"))
        return FAIL(error, STATUS_BAD_INPUT, "name some tables or give --all, but not both");
    if (arguments->operand_count == 0 && !argument(arguments, "--all") &&
        !argument(arguments, "--list") && !argument(arguments, "--report"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "name some tables or give --all; `anngrid reproduce --list` shows them");
    return STATUS_OK;
}

// With no names and no --all, --list takes every table and --report those that its folder holds.
static Status select_tables(const Arguments *arguments, TableSelection *selection, Error *error) {
    const Published *published = &selection->published;
    const char *saved = argument(arguments, "--report");
    bool any_saved = false;
    for (size_t i = 0; i < published->count; i++) {
        const bool is_saved = saved && table_is_in(saved, &published->tables[i]);
        any_saved |= is_saved;
        selection->chosen[i] =
            arguments->operand_count == 0 && (!saved || is_saved || argument(arguments, "--all"));
    }
    for (size_t i = 0, index = 0; i < arguments->operand_count; i++) {
        TRY(published_find(published, arguments->operands[i], &index, error));
        selection->chosen[index] = true;
    }
    if (saved && !any_saved)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s holds no TABLE/" RESULTS_FILE "; give the --out of an `anngrid reproduce`",
                    saved);
    return STATUS_OK;
}

static Status run(const Arguments *arguments, Error *error) {
    FolderChoice choice;
    TRY(check_usage(arguments, error));
    TRY(arguments_choose_folder(arguments, &choice, error));
    TableSelection selection = {.published = published_load()};
    selection.chosen = must_allocate(selection.published.count, sizeof *selection.chosen);
    Status status;
    TRY_OR_DONE(select_tables(arguments, &selection, error));
    if (argument(arguments, "--list"))
        status = reproduce_list(&selection, &arguments->overrides, error);
    else if (argument(arguments, "--report"))
        status = reproduce_report(&selection, argument(arguments, "--report"), choice.path, error);
    else
        status = reproduce_run(&selection, &arguments->overrides, &choice, error);
done:
    free(selection.chosen);
    published_destroy(&selection.published);
    return status;
}

static const Option options[] = {
    {"--all", NULL, "Measure every table, the smallest first", NULL},
    {"--list", NULL, "List the tables, with their estimated time on this machine", NULL},
    {"--report", "DIR", "Compare the rows saved in DIR, and measure nothing", NULL},
    {"--out", "DIR",
     "Save each table in its own folder under DIR (default: results/reproduce-TIME)", NULL},
    {"--resume", NULL,
     "Run only the cells that are missing from --out, or from the latest reproduction", NULL},
    {"--force", NULL, "Replace these tables' results, and reuse no saved row", NULL},
    OPTION_NO_PLOTS,
    OPTION_SAMPLE,
    OPTIONS_OF_WORK,
    {0},
};

const Command reproduce_command = {
    "reproduce",
    "(TABLE... | --all | --list | --report DIR)",
    0,
    SIZE_MAX,
    "Measure the published tables of ann-search-rs, and compare row by row",
    options,
    run};
