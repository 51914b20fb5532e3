// The parameter reference, straight from the tables. docs/reference/parameters.md is this command's
// output.
#include "harness/cli/command.h"

#include "clustering/model/params.h"
#include "harness/config/config.h"
#include "harness/support/sheet.h"

#include <stdio.h>

typedef struct {
    const char *wanted; // one section's name, or NULL for all
    bool markdown;
    Suggestion names;
    Text out;
} Reference;

static void add_param(const Param *param, Sheet *sheet) {
    char description[512];
    param_describe(param, description, sizeof description);
    cJSON *fallback = setting_create(param, param->fallback);
    char *value = cJSON_IsNull(fallback) ? formatted("none") : json_value_text(fallback);
    sheet_add(sheet, "%s", param->name);
    sheet_add(sheet, "%s", description);
    sheet_add(sheet, "%s",
              param->required         ? "required"
              : param->automatic_help ? param->automatic_help
                                      : value);
    sheet_add(sheet, "%s%s%s", param->help, param->sweep ? ". Sweep: " : "",
              param->sweep ? param->sweep_help : "");
    free(value);
    cJSON_Delete(fallback);
}

// A suite's name stands for all of its sections.
static bool is_wanted(const Reference *reference, const char *name) {
    if (!reference->wanted)
        return true;
    const size_t length = strlen(reference->wanted);
    return strncmp(name, reference->wanted, length) == 0 && (!name[length] || name[length] == '/');
}

static void add_section(Reference *reference, const char *name, const char *help,
                        const Tables *tables) {
    suggestion_offer(&reference->names, name);
    if (!is_wanted(reference, name))
        return;
    text_add(&reference->out, "%s%s%s\n\n%s\n", reference->out.length ? "\n" : "",
             reference->markdown ? "## " : "", name, help);
    Sheet sheet = {0};
    SHEET_ADD_COLUMNS(&sheet, "Name", "Takes", "Default", "Meaning");
    for (size_t t = 0; t < MOST_TABLES && tables->tables[t]; t++)
        for (size_t i = 0; i < tables->tables[t]->count; i++)
            add_param(&tables->tables[t]->params[i], &sheet);
    const bool has_params = sheet.count > sheet.columns;
    Text table = {0};
    sheet_finish(&sheet, reference->markdown, &table);
    if (has_params)
        text_add(&reference->out, "\n%s", table.bytes);
    free(table.bytes);
}

// The sections of any suite but the first are named like kmeans/method.
static void add_suite_section(Reference *reference, const Suite *suite, const char *name,
                              const char *help, const Tables *tables) {
    char *full = suite == suites[0] ? formatted("%s", name) : formatted("%s/%s", suite->name, name);
    add_section(reference, full, help, tables);
    free(full);
}

static bool is_source_of(const Suite *suite, const Kind *source) {
    Kind kind;
    for (size_t i = 0; suite->source_at(i, &kind); i++)
        if (kind.params == source->params)
            return true;
    return false;
}

// Every suite has the devices and generators of the first, which lists them.
static void add_suite(Reference *reference, const Suite *suite) {
    const bool first = suite == suites[0];
    Kind kind;
    add_suite_section(
        reference, suite, "method",
        "These keys go in any method, or at the top level of a config to apply to all methods.",
        &(Tables){
            {suite->question_params, first ? &device_params : &no_params, suite->common_params}});
    for (size_t i = 0; suite->method_at(i, &kind); i++)
        add_suite_section(reference, suite, kind.name, kind.help, &(Tables){{kind.params}});
    add_suite_section(reference, suite, "dataset", "These keys go in any dataset.",
                      &(Tables){{suite->data_params}});
    for (size_t i = 0; suite->source_at(i, &kind); i++)
        if (first || !kind.name || !is_source_of(suites[0], &kind))
            add_suite_section(reference, suite, kind.name ? kind.name : "files", kind.help,
                              &(Tables){{kind.params}});
}

static Status run(const Arguments *arguments, Error *error) {
    const char *wanted = arguments->operand_count ? arguments->operands[0] : NULL;
    Reference reference = {.wanted = wanted,
                           .markdown = argument(arguments, "--markdown") != NULL,
                           .names.given = wanted ? wanted : ""};
    if (reference.markdown && !wanted)
        text_add(&reference.out, "# Parameters\n\nThe output of `anngrid params --markdown`. "
                                 "Defaults and sweeps are rounded down.\n");
    add_section(&reference, "run",
                "These keys go at the top level of a config, and take one value each.",
                &(Tables){{&run_params, &host_params}});
    for (size_t i = 0; suites[i]; i++)
        add_suite(&reference, suites[i]);
    add_section(&reference, "cluster",
                "`anngrid cluster fit` takes these keys, as well as those of kmeans/kmeans.",
                &(Tables){{&model_fit_params}});
    if (!reference.out.bytes)
        return suggestion_explain(&reference.names, "section", error);
    fputs(reference.out.bytes, stdout);
    free(reference.out.bytes);
    return STATUS_OK;
}

static const Option options[] = {
    {"--markdown", NULL, "Print Markdown", NULL},
    {0},
};

const Command params_command = {
    "params",
    "[SECTION]",
    0,
    1,
    "List the parameters of configs, or of one index, generator or suite",
    options,
    run};
