#include "base/options.h"

#include "base/suggestion.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text, *value; // NULL if the option was not given
    const char *flag;         // NULL unless it came from a command line
} FoundOption;

// What follows `start` and the separator, or NULL if the text starts otherwise.
static const char *text_after(const char *text, const char *start, char separator) {
    const size_t length = strlen(start);
    return strncmp(text, start, length) == 0 && text[length] == separator ? text + length + 1
                                                                          : NULL;
}

static const char *without_prefix(const OptionList *options, size_t i) {
    const char *rest = options->prefix ? text_after(options->texts[i], options->prefix, '.') : NULL;
    return rest ? rest : options->texts[i];
}

static FoundOption find(const OptionList *options, const char *name) {
    FoundOption last = {0};
    for (size_t i = 0; options->texts && options->texts[i]; i++) {
        const char *text = without_prefix(options, i), *value = text_after(text, name, '=');
        if (value)
            last = (FoundOption){text, value, options->flags ? options->flags[i] : NULL};
    }
    return last.value || !options->earlier ? last : find(options->earlier, name);
}

const char *options_text(const OptionList *options, const char *name) {
    return find(options, name).text;
}

const char *options_value(const OptionList *options, const char *name) {
    return find(options, name).value;
}

bool options_give(const OptionList *options, const char *name) {
    const char *value = options_value(options, name);
    return value && strcmp(value, "auto") != 0;
}

bool options_give_stage(const OptionList *options, const ParamTable *table, Stage stage) {
    for (size_t i = 0; i < table->count; i++)
        if (table->params[i].stage == stage && options_give(options, table->params[i].name))
            return true;
    return false;
}

// ---- Names

static bool is_known(const char *text, const OptionTarget *targets) {
    for (; targets->table; targets++)
        for (size_t i = 0; i < targets->table->count; i++)
            if (text_after(text, targets->table->params[i].name, '='))
                return true;
    return false;
}

static Status refuse_name(const OptionList *options, size_t position, const OptionTarget *targets,
                          Error *error) {
    const char *text = without_prefix(options, position);
    if (!strchr(text, '='))
        return FAIL(error, STATUS_BAD_INPUT, "the option \"%.200s\" has no value; write name=value",
                    text);
    char name[201];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "="), text);
    Suggestion suggestion = {.given = name};
    for (; targets->table; targets++)
        for (size_t i = 0; i < targets->table->count; i++)
            suggestion_offer(&suggestion, targets->table->params[i].name);
    if (!options->flags)
        return FAIL(error, STATUS_BAD_INPUT, "\"%s\" is not an option of %s; choose from %s", name,
                    options->owner ? options->owner : "this call", suggestion.all);
    suggestion_explain(&suggestion, "key", error);
    error_prefix(error, "%.300s: ", options->flags[position]);
    return STATUS_BAD_INPUT;
}

static Status check_names(const OptionList *options, const OptionTarget *targets, Error *error) {
    for (size_t i = 0; options->texts && options->texts[i]; i++)
        if (!is_known(without_prefix(options, i), targets))
            return refuse_name(options, i, targets, error);
    return options->earlier ? check_names(options->earlier, targets, error) : STATUS_OK;
}

Status options_resolve(const OptionList *options, const OptionTarget *targets, DataShape *shape,
                       Error *error) {
    TRY(check_names(options, targets, error));
    return options_fill(options, targets, shape, error);
}

// ---- Values

// An integer that takes names too, as a vertex does, reads any other number as a name.
static Status parse(const Param *param, const char *text, ParamValue *value, Error *error) {
    char *end = NULL;
    const double number = strtod(text, &end);
    if ((param->type == PARAM_INTEGER || param->type == PARAM_REAL) && *text && !*end) {
        const Status status = param_from_number(param, number, value, error);
        if (status == STATUS_OK || !param->check)
            return status;
    }
    const Status status = param_from_text(param, text, value, error);
    const bool is_axis = *text == '[' || *text == '{' || strcmp(text, "sweep") == 0;
    return status != STATUS_OK && is_axis ? param_refuse_several(param, error) : status;
}

static bool gives_any(const OptionList *options, const char *const *names) {
    while (names && *names && !options_give(options, *names))
        names++;
    return names && *names;
}

static Status fill(const OptionList *options, const Param *param, void *params, DataShape *shape,
                   Error *error) {
    const FoundOption found = find(options, param->name);
    if (!found.value && param->required)
        return param_refuse_missing(param, error);
    const bool given = found.value && !param_means_default(param, found.value);
    ParamValue value = {0};
    if (given && parse(param, found.value, &value, error) != STATUS_OK) {
        if (found.flag)
            error_prefix(error, "%.300s: ", found.flag);
        return STATUS_BAD_INPUT;
    }
    if (!params)
        return STATUS_OK;
    if (!given || (param->applies && !param->applies(params)))
        value = gives_any(options, param->fallback_with) ? param->fallback
                                                         : param_default(param, params, shape);
    param_store(param, value, params);
    if (param->inform && shape)
        param->inform(params, shape);
    return STATUS_OK;
}

Status options_fill(const OptionList *options, const OptionTarget *targets, DataShape *shape,
                    Error *error) {
    for (Stage stage = STAGE_DATA; stage <= STAGE_SEARCH; stage++)
        for (const OptionTarget *target = targets; target->table; target++)
            for (size_t i = 0; i < target->table->count; i++)
                if (target->table->params[i].stage == stage)
                    TRY(fill(options, &target->table->params[i], target->params, shape, error));
    return STATUS_OK;
}

void option_format(const Param *param, const void *params, int digits, char *text,
                   size_t capacity) {
    const double number = param_number(param, params);
    if (param->type == PARAM_CHOICE)
        snprintf(text, capacity, "%s=%s", param->name, param->choices[(size_t)number]);
    else
        snprintf(text, capacity, "%s=%.*g", param->name, digits, number);
}
