#include "harness/config/key.h"

#include <string.h>

static int by_name(const void *a, const void *b) {
    return strcmp(param_row_name((*(const Axis *const *)a)->param),
                  param_row_name((*(const Axis *const *)b)->param));
}

// Sorted by name, so that reordering a parameter table changes no key.
static char *compose(const char *start, const char *kind, const Axes *axes, const cJSON *settings,
                     bool (*counts)(const Axis *)) {
    const Axis **sorted = must_allocate(axes->count, sizeof(const Axis *));
    for (size_t i = 0; i < axes->count; i++)
        sorted[i] = &axes->axes[i];
    qsort(sorted, axes->count, sizeof(const Axis *), by_name);
    Text key = {0};
    text_add(&key, "%s|%s", start, kind);
    for (size_t i = 0; i < axes->count; i++) {
        if (!counts(sorted[i]))
            continue;
        cJSON *setting = setting_create(sorted[i]->param, sorted[i]->value);
        const cJSON *settled = json_get(settings, param_row_name(sorted[i]->param));
        char *value = json_value_text(settled && !sorted[i]->given ? settled : setting);
        text_add(&key, ",%s=%s", param_row_name(sorted[i]->param), value);
        free(value);
        cJSON_Delete(setting);
    }
    free(sorted);
    return text_take(&key);
}

static bool was_asked_for(const Axis *axis) {
    return axis->given || (axis->param->always_in_key && !axis->unused);
}

char *key_extend(const char *start, const char *kind, const Axes *axes, const cJSON *settings) {
    return compose(start, kind, axes, settings, was_asked_for);
}

static bool affects_build(const Axis *axis) {
    return !axis->unused && axis->param->stage < STAGE_SEARCH;
}

char *key_of_build(const char *start, const char *kind, const Axes *axes) {
    return compose(start, kind, axes, NULL, affects_build);
}
