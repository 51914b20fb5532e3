#include "base/params.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const ParamTable no_params = {NULL, 0, 1};

int name_index(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

const Param *param_find(const ParamTable *table, const char *name) {
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->params[i].name, name) == 0)
            return &table->params[i];
    return NULL;
}

ParamValue param_default(const Param *param, const void *params, const DataShape *shape) {
    return param->automatic ? (ParamValue){.number = param->automatic(params, shape)}
                            : param->fallback;
}

void param_store(const Param *param, ParamValue value, void *params) {
    void *field = (char *)params + param->offset;
    switch (param->type) {
    case PARAM_INTEGER:
        *(size_t *)field = (size_t)value.number;
        break;
    case PARAM_REAL:
        *(double *)field = value.number;
        break;
    case PARAM_CHOICE:
        *(int *)field = (int)value.number;
        break;
    case PARAM_TEXT:
    case PARAM_PATH:
        *(const char **)field = value.text;
        break;
    case PARAM_WORDS:
    case PARAM_GROUP:
    case PARAM_MEMBER:
        break;
    }
}

double param_number(const Param *param, const void *params) {
    const void *field = (const char *)params + param->offset;
    return param->type == PARAM_INTEGER ? (double)*(const size_t *)field
           : param->type == PARAM_REAL  ? *(const double *)field
                                        : *(const int *)field;
}

ParamValue param_load(const Param *param, const void *params) {
    if (param->type == PARAM_TEXT || param->type == PARAM_PATH)
        return (ParamValue){.text = *(const char *const *)((const char *)params + param->offset)};
    return (ParamValue){.number = param_number(param, params)};
}

bool param_means_default(const Param *param, const char *text) {
    return param->type != PARAM_TEXT && !param->required && strcmp(text, "auto") == 0;
}

Status param_refuse_missing(const Param *param, Error *error) {
    return FAIL(error, STATUS_BAD_INPUT, "\"%s\" is missing; add it (%s)", param->name,
                param->help);
}

Status param_refuse_several(const Param *param, Error *error) {
    return FAIL(error, STATUS_BAD_INPUT, "%s takes a single value here", param->name);
}

void param_describe(const Param *param, char *description, size_t capacity) {
    switch (param->type) {
    case PARAM_INTEGER:
        snprintf(description, capacity, "an integer from %.0f to %.0f", param->least, param->most);
        break;
    case PARAM_REAL:
        snprintf(description, capacity, "a number from %g to %g", param->least, param->most);
        break;
    case PARAM_CHOICE:
        for (size_t i = 0, length = 0; param->choices[i] && length < capacity; i++) {
            const char *separator = i == 0 ? "" : param->choices[i + 1] ? ", " : " or ";
            length += snprintf(description + length, capacity - length, "%s%s", separator,
                               param->choices[i]);
        }
        break;
    case PARAM_TEXT:
        snprintf(description, capacity, "text");
        break;
    case PARAM_PATH:
        snprintf(description, capacity, "a path");
        break;
    case PARAM_WORDS:
        snprintf(description, capacity, "a list of texts");
        break;
    case PARAM_GROUP:
        snprintf(description, capacity, "an object");
        break;
    case PARAM_MEMBER:
        snprintf(description, capacity, "a number, a text, true or false");
        break;
    }
}

// Completes the message in `error`, which shows what was given.
static Status refuse(const Param *param, Error *error) {
    char description[256];
    param_describe(param, description, sizeof description);
    error_prefix(error, "%s takes %s, not ", param->name, description);
    return STATUS_BAD_INPUT;
}

Status param_from_number(const Param *param, double number, ParamValue *value, Error *error) {
    *value = (ParamValue){.number = number + 0.0}; // adding 0 turns -0 into 0
    const bool right_type =
        param->type == PARAM_REAL || (param->type == PARAM_INTEGER && number == floor(number));
    if (param->type == PARAM_MEMBER ||
        (right_type && number >= param->least && number <= param->most))
        return STATUS_OK;
    error_set(error, "%.15g", number);
    return refuse(param, error);
}

Status param_from_text(const Param *param, const char *text, ParamValue *value, Error *error) {
    if (param->type == PARAM_CHOICE && name_index(param->choices, text) >= 0) {
        *value = (ParamValue){.number = name_index(param->choices, text)};
        return STATUS_OK;
    }
    if (param->type == PARAM_TEXT || (param->type == PARAM_PATH && *text) ||
        (param->type == PARAM_INTEGER && param->check)) {
        *value = (ParamValue){.text = text};
        return param->check ? param->check(text, error) : STATUS_OK;
    }
    error_set(error, "\"%.200s\"", text);
    return refuse(param, error);
}
