#include "harness/config/pairing.h"

#include <string.h>

static const char *name_of(const Entry *dataset) {
    const char *name = json_text(dataset->object, "name");
    return *name || !dataset->kind.name ? name : dataset->kind.name;
}

// A single name stands for a list of one.
static const cJSON *first_name(const cJSON *names) {
    return cJSON_IsArray(names) && names->child ? names->child : names;
}

static const cJSON *next_name(const cJSON *names, const cJSON *name) {
    return name == names ? NULL : name->next;
}

static Status check_name(const Config *config, const cJSON *name, Error *error) {
    if (!cJSON_IsString(name) || !*name->valuestring)
        return FAIL_AT(&config->document, name, error,
                       "a method's " PAIRING_KEY " takes a dataset's name in quotes, or a list of "
                       "names");
    for (size_t i = 0; i < config->dataset_count; i++)
        if (strcmp(name_of(&config->datasets[i]), name->valuestring) == 0)
            return STATUS_OK;
    Suggestion suggestion = {.given = name->valuestring};
    for (size_t i = 0; i < config->dataset_count; i++)
        if (*name_of(&config->datasets[i]))
            suggestion_offer(&suggestion, name_of(&config->datasets[i]));
    if (suggestion.names.count == 0)
        return FAIL_AT(&config->document, name, error,
                       "no dataset has a name; give this one to a dataset, as its \"name\"");
    suggestion_explain(&suggestion, "dataset", error);
    return document_blame(&config->document, name, error);
}

Status pairing_validate(const Config *config, Error *error) {
    for (size_t i = 0; i < config->method_count; i++) {
        const cJSON *names = json_get(config->methods[i].object, PAIRING_KEY);
        for (const cJSON *name = names ? first_name(names) : NULL; name;
             name = next_name(names, name))
            TRY(check_name(config, name, error));
    }
    return STATUS_OK;
}

bool pairing_allows(const Entry *method, const Entry *dataset) {
    const cJSON *names = json_get(method->object, PAIRING_KEY);
    if (!names)
        return true;
    for (const cJSON *name = first_name(names); name; name = next_name(names, name))
        if (strcmp(name->valuestring, name_of(dataset)) == 0)
            return true;
    return false;
}
