#include "harness/run/row.h"

#include "harness/config/floors.h"
#include "harness/config/members.h"
#include "harness/config/optional.h"
#include "harness/report/noise.h"
#include "harness/run/environment.h"

#include <string.h>

// What was asked for, unless that was "auto".
static const char *device_name(const Step *step) {
    const char *asked = json_text(step->cell->settings, "device");
    if (strcmp(asked, "auto") != 0)
        return asked;
    return step->opencl ? "opencl" : "cpu";
}

// Whether the parameter comes after the swept one, on which its default may then depend.
static bool follows_swept(const Cell *cell, const Param *param) {
    return cell->swept && param_find(cell->method->kind.params, cell->swept->name) &&
           param->offset > cell->swept->offset;
}

static bool in_label(const Cell *cell, const Param *param, LabelPart part) {
    const cJSON *given = json_get(cell->given, param->name);
    if (param->type == PARAM_GROUP || (param->passed_on && (param->type != PARAM_MEMBER || !given)))
        return false;
    if (part == LABEL_BUILD && param->stage == STAGE_SEARCH)
        return false;
    if (part == LABEL_SERIES && (param == cell->swept || (!given && follows_swept(cell, param))))
        return false;
    return param->label || (given && !setting_is_default(param, given));
}

static void add_params(Text *label, const Cell *cell, const Param *params, size_t count,
                       LabelPart part) {
    for (size_t i = 0; i < count; i++) {
        if (!in_label(cell, &params[i], part))
            continue;
        char *value = json_value_text(json_get(cell->settings, params[i].name));
        if (params[i].label)
            text_add(label, "-%s%s", params[i].label, value);
        else
            text_add(label, "-%s=%s", member_name(&params[i]), value);
        free(value);
    }
}

// The first of these says what kind of method it is, and so shows by its value alone. It is left
// out where a config gives "none" for all its methods.
static void add_shared_params(Text *label, const cJSON *root, const Cell *cell, LabelPart part) {
    const ParamTable *table = cell->method->kind.method->shared_params;
    if (!table)
        return;
    const char *name = table->params->name;
    const bool for_all = json_text_is(cell->settings, name, "none") &&
                         !json_get(cell->method->object, name) &&
                         cJSON_IsString(json_get(root, name));
    if (in_label(cell, table->params, part) && !for_all)
        text_add(label, "-%s", json_text(cell->settings, name));
    add_params(label, cell, table->params + 1, table->count - 1, part);
}

// Copies the cell's settings of `table`, which may be NULL. A parameter at its default is left out,
// unless it is always in the key.
static void copy_notable_settings(cJSON *object, const Cell *cell, const ParamTable *table) {
    for (size_t i = 0; table && i < table->count; i++) {
        const Param *param = &table->params[i];
        const cJSON *setting = json_get(cell->settings, param_row_name(param));
        if (setting && (param->always_in_key || !setting_is_default(param, setting)))
            json_set_copy(object, setting->string, setting);
    }
}

char *row_label(const Plan *plan, const Step *step, LabelPart part) {
    const Cell *cell = step->cell;
    const Kind *method = &cell->method->kind;
    const char *device = device_name(step);
    Text label = {0};
    if (method->method->add_name)
        method->method->add_name(&label, cell->settings);
    else
        text_add(&label, "%s", method->label);
    if (strcmp(device, "cpu") != 0)
        text_add(&label, "-CL%s", device + strlen("opencl"));
    add_shared_params(&label, plan->config->document.root, cell, part);
    add_params(&label, cell, method->params->params, method->params->count, part);
    add_params(&label, cell, device_params.params + 1, device_params.count - 1,
               part); // all but "device"
    const ParamTable *questions = plan->config->suite->question_params;
    for (size_t i = 0; i < questions->count; i++)
        if (!questions->params[i].always_in_key)
            add_params(&label, cell, &questions->params[i], 1, part);
    for (size_t i = 0; i < questions->count && part != LABEL_BUILD; i++)
        if (questions->params[i].type == PARAM_CHOICE)
            text_add(&label, " (%s)",
                     json_text(cell->settings, param_row_name(&questions->params[i])));
    if (*json_text(cell->dataset->description, "variant"))
        text_add(&label, " (%s)", json_text(cell->dataset->description, "variant"));
    return text_take(&label);
}

static void add_label(cJSON *row, const char *name, const Plan *plan, const Step *step,
                      LabelPart part) {
    char *label = row_label(plan, step, part);
    cJSON_AddStringToObject(row, name, label);
    free(label);
}

static cJSON *resolved_params(const Step *step, const cJSON *environment) {
    const Cell *cell = step->cell;
    cJSON *params = cJSON_CreateObject();
    copy_notable_settings(params, cell, cell->method->kind.method->shared_params);
    settings_copy(cell->settings, cell->method->kind.params, params);
    if (!step->opencl)
        return params;
    DeviceParams *device = settings_to_struct(cell->settings, &device_params);
    environment_choose_scan(environment, cell->dataset->shape.dim, device);
    cJSON_AddStringToObject(params, "kernel",
                            param_find(&device_params, "kernel")->choices[device->kernel]);
    cJSON_AddStringToObject(params, "shape",
                            param_find(&device_params, "shape")->choices[device->shape]);
    cJSON_AddNumberToObject(params, "device_memory_mb", device->device_memory_mb);
    free(device);
    return params;
}

cJSON *row_create(const Plan *plan, const Step *step, const cJSON *outcome) {
    const Config *config = plan->config;
    const Cell *cell = step->cell;
    cJSON *environment = environment_of_host(&plan->cpu);
    json_merge(environment, step->opencl);
    cJSON_DeleteItemFromObjectCaseSensitive(environment, "status");
    json_merge(environment, json_get(outcome, "environment"));
    cJSON *row = cJSON_CreateObject();
    cJSON_AddNumberToObject(row, "format", ROW_FORMAT);
    cJSON_AddStringToObject(row, "suite", config->suite->name);
    add_label(row, "method", plan, step, LABEL_WHOLE);
    cJSON_AddStringToObject(row, "type", cell->method->kind.name);
    cJSON_AddStringToObject(row, "device", device_name(step));
    cJSON_AddStringToObject(row, "key", cell->key);
    copy_notable_settings(row, cell, config->suite->question_params);
    json_set_copy(row, "dataset", cell->dataset->description);
    cJSON_AddItemToObject(row, "params", resolved_params(step, environment));
    json_merge(row, outcome);
    if (!json_get(row, "metrics")) {
        cJSON_AddObjectToObject(row, "metrics");
        cJSON_AddObjectToObject(row, "samples");
    }
    row_note_noise(row);
    if (row_is_skipped(row))
        cJSON_AddBoolToObject(row, "feasible", !step->infeasible);
    if (cell_is_optional(cell))
        cJSON_AddTrueToObject(row, OPTIONAL_KEY);
    floors_add_to_row(config, cell, row);

    add_label(row, "build", plan, step, LABEL_BUILD);
    add_label(row, "series", plan, step, LABEL_SERIES);
    if (cell->swept)
        cJSON_AddStringToObject(row, "swept", cell->swept->name);
    if (config->run->title)
        cJSON_AddStringToObject(row, "title", config->run->title);
    cJSON_DeleteItemFromObjectCaseSensitive(row, "environment");
    cJSON_AddItemToObject(row, "environment", environment);
    return row;
}
