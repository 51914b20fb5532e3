#include "harness/config/axes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const Param *tables_find(const Tables *tables, const char *name) {
    const Param *param = NULL;
    for (size_t i = 0; !param && i < MOST_TABLES && tables->tables[i]; i++)
        param = param_find(tables->tables[i], name);
    return param;
}

void tables_suggest(const Tables *tables, Suggestion *suggestion) {
    for (size_t t = 0; t < MOST_TABLES && tables->tables[t]; t++)
        for (size_t i = 0; i < tables->tables[t]->count; i++)
            if (tables->tables[t]->params[i].type != PARAM_MEMBER)
                suggestion_offer(suggestion, tables->tables[t]->params[i].name);
}

static Status add_choice(Axis *axis, Choice choice, Error *error) {
    if (axis->count == MOST_CELLS)
        return FAIL(error, STATUS_BAD_INPUT,
                    "more values than the limit of 100,000 cells a grid; use fewer");
    APPEND(axis->choices, axis->count, choice);
    return STATUS_OK;
}

static Status add_number(Axis *axis, double number, Error *error) {
    ParamValue value;
    TRY(param_from_number(axis->param, number, &value, error));
    return add_choice(axis, (Choice){CHOICE_VALUE, value}, error);
}

static Status add_every_choice(Axis *axis, Error *error) {
    for (size_t i = 0; axis->param->choices[i]; i++)
        if (strcmp(axis->param->choices[i], "auto") != 0)
            TRY(add_choice(axis, (Choice){CHOICE_VALUE, {.number = (double)i}}, error));
    return STATUS_OK;
}

static Status add_text(Axis *axis, const char *text, Error *error) {
    const Param *param = axis->param;
    if (param_means_default(param, text))
        return add_choice(axis, (Choice){.kind = CHOICE_AUTO}, error);
    if (strcmp(text, "sweep") == 0 && param->sweep)
        return add_choice(axis, (Choice){.kind = CHOICE_SWEEP}, error);
    if (strcmp(text, "sweep") == 0 && param->type == PARAM_CHOICE)
        return add_every_choice(axis, error);
    ParamValue value;
    TRY(param_from_text(param, text, &value, error));
    return add_choice(axis, (Choice){CHOICE_VALUE, value}, error);
}

// Rounds to twelve digits, so that 0.1 + 2 * 0.1 is 0.3 in keys and labels.
static double round_term(double number) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.12g", number);
    return number == floor(number) ? number : strtod(digits, NULL);
}

// A geometric range of integers rounds its terms; the grid drops any repeats.
static Status add_range(Axis *axis, const cJSON *range, Error *error) {
    const double from = json_number(range, "from"), to = json_number(range, "to");
    const double step = json_number(range, "step"), times = json_number(range, "times");
    if (cJSON_GetArraySize(range) != 3 || isnan(from) || isnan(to) || (isnan(step) && isnan(times)))
        return FAIL(error, STATUS_BAD_INPUT,
                    "a range has the numbers \"from\", \"to\", and either \"step\" or \"times\"");
    if (from > to || !(step > 0 || (times > 1 && from > 0)))
        return FAIL(error, STATUS_BAD_INPUT,
                    "a range must rise: from at most to, and a step above 0, or times above 1 and "
                    "from above 0");
    const bool integers =
        axis->param->type == PARAM_INTEGER ||
        (axis->param->type == PARAM_MEMBER && from == floor(from) && to == floor(to));
    for (size_t i = 0;; i++) {
        const double term =
            round_term(step > 0 ? from + (double)i * step : from * pow(times, (double)i));
        if (term > to)
            return STATUS_OK;
        const bool rounded = i > 0 && isnan(step) && integers;
        TRY(add_number(axis, rounded ? round(term) : term, error));
    }
}

// A member's text or boolean, which only the program that gets it understands.
static Status add_literal(Axis *axis, const cJSON *item, Error *error) {
    const char *text = cJSON_IsString(item) ? item->valuestring : "";
    if (strcmp(text, "sweep") == 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "another program's parameter has no usual ladder; give a list or a range");
    return add_choice(
        axis, (Choice){strcmp(text, "auto") == 0 ? CHOICE_AUTO : CHOICE_VALUE, {.node = item}},
        error);
}

static Status read_words(const Document *document, const cJSON *node, Axis *axis, Error *error) {
    bool valid = cJSON_IsArray(node) && cJSON_IsString(node->child) && *node->child->valuestring;
    const cJSON *blamed = node;
    for (const cJSON *word = node->child; valid && word; word = word->next) {
        valid = cJSON_IsString(word);
        blamed = word;
    }
    if (valid)
        return add_choice(axis, (Choice){CHOICE_VALUE, {.node = node}}, error);
    return FAIL_AT(document, blamed, error,
                   "%s takes a program and its arguments, each in quotes, like [\"python3\", "
                   "\"my_index.py\"]",
                   axis->param->name);
}

static Status add_item(Axis *axis, const cJSON *item, Error *error) {
    if (axis->param->type == PARAM_MEMBER && (cJSON_IsString(item) || cJSON_IsBool(item)))
        return add_literal(axis, item, error);
    if (cJSON_IsNumber(item))
        return add_number(axis, item->valuedouble, error);
    if (cJSON_IsString(item))
        return add_text(axis, item->valuestring, error);
    if (cJSON_IsObject(item))
        return add_range(axis, item, error);
    char description[256];
    param_describe(axis->param, description, sizeof description);
    return FAIL(error, STATUS_BAD_INPUT, "%s takes %s, not %s", axis->param->name, description,
                cJSON_IsArray(item)  ? "a list within a list"
                : cJSON_IsNull(item) ? "null"
                                     : "true or false");
}

static Status read_axis(const Document *document, const cJSON *object, const cJSON *node,
                        Axis *axis, Error *error) {
    if (!node && axis->param->required) {
        param_refuse_missing(axis->param, error);
        return document_blame(document, object, error);
    }
    const char *name = axis->param->name, *other = axis->param->alternative;
    if (other && !node == !json_get(object, other))
        return FAIL_AT(document, node ? node : object, error, "give either \"%s\" or \"%s\"%s",
                       name, other, node ? ", not both" : "");
    if (!node)
        return add_choice(axis, (Choice){.kind = CHOICE_AUTO}, error);
    if (axis->param->type == PARAM_WORDS)
        return read_words(document, node, axis, error);
    if (cJSON_IsArray(node) && !node->child)
        return FAIL_AT(document, node, error, "the list is empty; give at least one value");
    FOR_EACH_VALUE(item, node) {
        if (add_item(axis, item, error) != STATUS_OK)
            return document_blame(document, item, error);
    }
    return STATUS_OK;
}

static Status read_stage(const Document *document, const cJSON *object, const cJSON *defaults,
                         const Tables *tables, Stage stage, Axes *axes, Error *error) {
    for (size_t t = 0; t < MOST_TABLES && tables->tables[t]; t++) {
        for (size_t i = 0; i < tables->tables[t]->count; i++) {
            const Param *param = &tables->tables[t]->params[i];
            if (param->stage != stage || param->type == PARAM_GROUP)
                continue;
            const cJSON *node = json_get_path(object, param->name);
            if (!node && !param->local)
                node = json_get(defaults, param->name);
            APPEND(axes->axes, axes->count, (Axis){.param = param, .params = axes->structs[t]});
            TRY(read_axis(document, object, node, &axes->axes[axes->count - 1], error));
        }
    }
    return STATUS_OK;
}

Status axes_read(const Document *document, const cJSON *object, const cJSON *defaults,
                 const Tables *tables, Axes *axes, Error *error) {
    *axes = (Axes){0};
    for (size_t t = 0; t < MOST_TABLES && tables->tables[t]; t++)
        axes->structs[t] = must_allocate(1, tables->tables[t]->struct_size);
    for (Stage stage = STAGE_DATA; stage <= STAGE_SEARCH; stage++)
        TRY(read_stage(document, object, defaults, tables, stage, axes, error));
    return STATUS_OK;
}

void axes_destroy(Axes *axes) {
    for (size_t i = 0; i < axes->count; i++)
        free(axes->axes[i].choices);
    for (size_t t = 0; t < MOST_TABLES; t++)
        free(axes->structs[t]);
    free(axes->axes);
    *axes = (Axes){0};
}

bool axis_varies(const Axis *axis) {
    return axis->count > 1 || axis->choices[0].kind == CHOICE_SWEEP;
}

double axes_least_combinations(const Axes *axes) {
    double product = 1;
    for (size_t i = 0; i < axes->count; i++)
        product *= axes->axes[i].param->applies ? 1 : (double)axes->axes[i].count;
    return product;
}
