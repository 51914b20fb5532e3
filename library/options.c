// From a list of "name=value" texts to parameter structs, as a config's single values go.
#include "library/call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What follows "name=", or NULL if the option is another.
static const char *value_in(const char *option, const char *name) {
    const size_t length = strlen(name);
    return strncmp(option, name, length) == 0 && option[length] == '=' ? option + length + 1 : NULL;
}

const char *call_option(const char *const *options, const char *name) {
    const char *last = NULL;
    for (; options && *options; options++)
        if (value_in(*options, name))
            last = value_in(*options, name);
    return last;
}

static bool is_known(const char *option, const OptionTarget *targets, size_t count) {
    for (size_t t = 0; t < count; t++)
        for (size_t i = 0; i < targets[t].table->count; i++)
            if (value_in(option, targets[t].table->params[i].name))
                return true;
    return false;
}

static Status refuse_option(const char *option, const OptionTarget *targets, size_t count,
                            Error *error) {
    if (!strchr(option, '='))
        return FAIL(error, STATUS_BAD_INPUT, "the option \"%.200s\" has no value; write name=value",
                    option);
    char names[1024] = "";
    size_t length = 0;
    for (size_t t = 0; t < count; t++)
        for (size_t i = 0; i < targets[t].table->count && length < sizeof names; i++)
            length += snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "",
                               targets[t].table->params[i].name);
    return FAIL(error, STATUS_BAD_INPUT, "\"%.*s\" is not an option of this call; choose from %s",
                (int)min_size(strcspn(option, "="), 200), option, names);
}

static Status parse(const Param *param, const char *text, ParamValue *value, Error *error) {
    char *end = NULL;
    const double number = strtod(text, &end);
    const bool numeric = param->type == PARAM_INTEGER || param->type == PARAM_REAL;
    return numeric && *text && !*end ? param_from_number(param, number, value, error)
                                     : param_from_text(param, text, value, error);
}

static Status fill(const Param *param, const char *text, void *params, DataShape *shape,
                   Error *error) {
    if (!text && param->required)
        return FAIL(error, STATUS_BAD_INPUT, "the option \"%s\" is missing; add it (%s)",
                    param->name, param->help);
    const bool given =
        text && (param->type == PARAM_TEXT || param->required || strcmp(text, "auto") != 0);
    ParamValue value = {0};
    if (given)
        TRY(parse(param, text, &value, error));
    if (!given || (param->applies && !param->applies(params)))
        value = param_default(param, params, shape);
    param_store(param, value, params);
    if (param->inform && shape)
        param->inform(params, shape);
    return STATUS_OK;
}

static Status fill_stage(const char *const *options, const OptionTarget *target, Stage stage,
                         DataShape *shape, Error *error) {
    for (size_t i = 0; i < target->table->count; i++) {
        const Param *param = &target->table->params[i];
        if (param->stage == stage)
            TRY(fill(param, call_option(options, param->name), target->params, shape, error));
    }
    return STATUS_OK;
}

Status call_options(const char *const *options, const OptionTarget *targets, size_t count,
                    DataShape *shape, Error *error) {
    for (const char *const *option = options; option && *option; option++)
        if (!is_known(*option, targets, count))
            return refuse_option(*option, targets, count, error);
    for (Stage stage = STAGE_DATA; stage <= STAGE_SEARCH; stage++)
        for (size_t t = 0; t < count; t++)
            TRY(fill_stage(options, &targets[t], stage, shape, error));
    return STATUS_OK;
}
