#include "harness/config/optional.h"

Status optional_validate(const Config *config, Error *error) {
    for (size_t i = 0; i < config->method_count; i++) {
        const cJSON *mark = json_get(config->methods[i].object, OPTIONAL_KEY);
        if (mark && !cJSON_IsBool(mark))
            return FAIL_AT(&config->document, mark, error,
                           OPTIONAL_KEY " takes true or false, without quotes");
    }
    return STATUS_OK;
}

bool cell_is_optional(const Cell *cell) {
    bool optional = cell->asker_count > 0;
    for (size_t i = 0; i < cell->asker_count; i++)
        optional &= json_is_true(cell->askers[i]->object, OPTIONAL_KEY);
    return optional;
}
