#include "harness/support/json.h"

#include "base/files.h"

#include <math.h>
#include <string.h>

static void *allocate(size_t size) {
    return must_allocate(1, size);
}

void json_start(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate, free});
}

cJSON *json_get(const cJSON *object, const char *name) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

const char *json_text(const cJSON *object, const char *name) {
    const char *text = cJSON_GetStringValue(json_get(object, name));
    return text ? text : "";
}

double json_number(const cJSON *object, const char *name) {
    const cJSON *member = json_get(object, name);
    return member && cJSON_IsNumber(member) ? member->valuedouble : NAN;
}

bool json_is_true(const cJSON *object, const char *name) {
    return cJSON_IsTrue(json_get(object, name));
}

const cJSON *json_first(const cJSON *container) {
    return container ? container->child : NULL;
}

const cJSON *json_first_member(const cJSON *object) {
    return cJSON_IsObject(object) ? object->child : NULL;
}

bool json_text_is(const cJSON *object, const char *name, const char *text) {
    return strcmp(json_text(object, name), text) == 0;
}

bool json_agree(const cJSON *a, const cJSON *b, const char *name) {
    const cJSON *first = json_get(a, name), *second = json_get(b, name);
    return (!first && !second) || cJSON_Compare(first, second, true);
}

bool json_agree_in(const cJSON *a, const cJSON *b, const char *const *names) {
    while (*names && json_agree(a, b, *names))
        names++;
    return !*names;
}

size_t json_size(const cJSON *object, const char *name) {
    const double number = json_number(object, name);
    return number >= 0 && number < 0x1p63 ? (size_t)number : 0;
}

bool json_lists(const cJSON *object, const char *name, const char *text) {
    for (const cJSON *item = json_first(json_get(object, name)); item; item = item->next)
        if (cJSON_IsString(item) && strcmp(item->valuestring, text) == 0)
            return true;
    return false;
}

void json_add_size(cJSON *object, const char *name, size_t value) {
    cJSON_AddNumberToObject(object, name, (double)value);
}

void json_set(cJSON *object, const char *name, cJSON *value) {
    if (json_get(object, name))
        cJSON_ReplaceItemInObjectCaseSensitive(object, name, value);
    else
        cJSON_AddItemToObject(object, name, value);
}

void json_set_copy(cJSON *object, const char *name, const cJSON *value) {
    json_set(object, name, cJSON_Duplicate(value, true));
}

cJSON *json_get_path(const cJSON *object, const char *path) {
    const char *dot = strchr(path, '.');
    if (!dot)
        return json_get(object, path);
    char *outer = formatted("%.*s", (int)(dot - path), path);
    cJSON *member = json_get(json_get(object, outer), dot + 1);
    free(outer);
    return member;
}

void json_set_path(cJSON *object, const char *path, cJSON *value) {
    const char *dot = strchr(path, '.');
    if (!dot) {
        json_set(object, path, value);
        return;
    }
    char *outer = formatted("%.*s", (int)(dot - path), path);
    if (!cJSON_IsObject(json_get(object, outer)))
        json_set(object, outer, cJSON_CreateObject());
    json_set(json_get(object, outer), dot + 1, value);
    free(outer);
}

void json_merge(cJSON *object, const cJSON *from) {
    for (const cJSON *member = json_first_member(from); member; member = member->next)
        json_set_copy(object, member->string, member);
}

char *json_value_text(const cJSON *value) {
    if (!value || cJSON_IsString(value))
        return formatted("%s", value ? value->valuestring : "");
    return cJSON_PrintUnformatted(value);
}

Status json_read(const char *path, cJSON **object, Error *error) {
    char *text = NULL;
    *object = NULL;
    TRY(file_read(path, SIZE_MAX, &text, &(size_t){0}, error));
    *object = cJSON_Parse(text);
    free(text);
    if (!cJSON_IsObject(*object))
        return FAIL(error, STATUS_BAD_INPUT, "%s is damaged: it is not a JSON object; restore it",
                    path);
    return STATUS_OK;
}

void json_print(Text *out, const cJSON *value) {
    char *json = cJSON_Print(value);
    text_add(out, "%s\n", json);
    free(json);
}

Status json_write(const char *path, const cJSON *object, Error *error) {
    Text text = {0};
    json_print(&text, object);
    return text_save(&text, path, error);
}
