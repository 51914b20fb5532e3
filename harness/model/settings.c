#include "harness/model/settings.h"

#include "harness/support/text.h"

cJSON *setting_create(const Param *param, ParamValue value) {
    if (value.node)
        return cJSON_Duplicate(value.node, true);
    if ((param->type == PARAM_INTEGER && !value.text) || param->type == PARAM_REAL ||
        param->type == PARAM_MEMBER)
        return cJSON_CreateNumber(value.number);
    const char *text =
        param->type == PARAM_CHOICE ? param->choices[(size_t)value.number] : value.text;
    return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

bool setting_is_default(const Param *param, const cJSON *setting) {
    cJSON *fallback = setting_create(param, param->fallback);
    const bool same =
        !param->automatic && param->type != PARAM_MEMBER && cJSON_Compare(fallback, setting, true);
    cJSON_Delete(fallback);
    return same;
}

void settings_fill(const cJSON *settings, const ParamTable *table, void *params) {
    for (size_t i = 0; i < table->count; i++) {
        const Param *param = &table->params[i];
        const cJSON *setting = json_get(settings, param_row_name(param));
        ParamValue value = param->fallback;
        if (setting && param->type == PARAM_CHOICE)
            value.number = name_index(param->choices, setting->valuestring);
        else if (setting)
            value = (ParamValue){setting->valuedouble, setting->valuestring, NULL};
        param_store(param, value, params);
    }
}

void *settings_to_struct(const cJSON *settings, const ParamTable *table) {
    void *params = must_allocate(1, table->struct_size);
    settings_fill(settings, table, params);
    return params;
}

cJSON *settings_from_structs(const OptionTarget *targets) {
    cJSON *settings = cJSON_CreateObject();
    for (; targets->table; targets++)
        for (size_t i = 0; i < targets->table->count; i++) {
            const Param *param = &targets->table->params[i];
            json_set(settings, param_row_name(param),
                     setting_create(param, param_load(param, targets->params)));
        }
    return settings;
}

void settings_copy(const cJSON *from, const ParamTable *table, cJSON *to) {
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *setting = json_get(from, param_row_name(&table->params[i]));
        if (setting)
            json_set_path(to, setting->string, cJSON_Duplicate(setting, true));
        else if (table->params[i].type == PARAM_GROUP)
            cJSON_AddObjectToObject(to, table->params[i].name);
    }
}

void settings_remove(cJSON *object, const ParamTable *table) {
    for (size_t i = 0; i < table->count && cJSON_IsObject(object); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(object, table->params[i].name);
}

char *path_from(const char *root, const char *path) {
    return path[0] == '/' ? formatted("%s", path) : formatted("%s/%s", root, path);
}

void settings_resolve_paths(cJSON *settings, const ParamTable *table, const char *root) {
    for (size_t i = 0; i < table->count; i++) {
        const char *name = table->params[i].name;
        if (table->params[i].type != PARAM_PATH || !*json_text(settings, name))
            continue;
        char *path = path_from(root, json_text(settings, name));
        json_set(settings, name, cJSON_CreateString(path));
        free(path);
    }
}

Status device_open_from(const cJSON *device_settings, const cJSON *host_settings, Device *device,
                        Error *error) {
    DeviceParams params;
    HostParams host;
    settings_fill(device_settings, &device_params, &params);
    settings_fill(host_settings, &host_params, &host);
    return device_open(&params, &host, device, error);
}
