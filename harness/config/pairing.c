#include "harness/config/pairing.h"

#include <string.h>

static const char *name_of(const Entry *dataset) {
    const char *name = json_text(dataset->object, "name");
    return *name || !dataset->kind.name ? name : dataset->kind.name;
}

static Status check_name(const Config *config, const cJSON *name, Error *error) {
    if (!cJSON_IsString(name) || !*name->valuestring)
        return FAIL_AT(&config->document, name, error,
                       "a method's " PAIRING_KEY " takes a dataset's name in quotes, or a list of "
                       "names");
    Suggestion suggestion = {.given = name->valuestring};
    for (size_t i = 0; i < config->dataset_count; i++)
        if (*name_of(&config->datasets[i]) &&
            suggestion_offer(&suggestion, name_of(&config->datasets[i])))
            return STATUS_OK;
    if (!*suggestion.all)
        return FAIL_AT(&config->document, name, error,
                       "no dataset has a name; give this one to a dataset, as its \"name\"");
    suggestion_explain(&suggestion, "dataset", error);
    return document_blame(&config->document, name, error);
}

Status pairing_validate(const Config *config, Error *error) {
    for (size_t i = 0; i < config->method_count; i++) {
        const cJSON *names = json_get(config->methods[i].object, PAIRING_KEY);
        FOR_EACH_VALUE(name, names) {
            TRY(check_name(config, name, error));
        }
    }
    return STATUS_OK;
}

bool pairing_allows(const Entry *method, const Entry *dataset) {
    const cJSON *names = json_get(method->object, PAIRING_KEY);
    FOR_EACH_VALUE(name, names) {
        if (strcmp(name->valuestring, name_of(dataset)) == 0)
            return true;
    }
    return !names;
}
