// Visits every combination of the values that axes.c has read.
#include "harness/config/axes.h"

#include "base/sort.h"

typedef struct {
    Axes *axes;
    const DataShape *shape;
    VisitCombination *visit;
    void *context;
} Expansion;

static Status expand_from(const Expansion *expansion, size_t depth, Error *error);

static Status choose(const Expansion *expansion, size_t depth, ParamValue value, bool given,
                     Error *error) {
    Axis *axis = &expansion->axes->axes[depth];
    axis->value = value;
    axis->given = given;
    if (axis->param->passed_on)
        axis->unused = !given;
    param_store(axis->param, value, axis->params);
    if (!axis->param->inform || !expansion->shape)
        return expand_from(expansion, depth + 1, error);
    DataShape shape = *expansion->shape;
    axis->param->inform(axis->params, &shape);
    return expand_from(&(Expansion){expansion->axes, &shape, expansion->visit, expansion->context},
                       depth + 1, error);
}

static Status choose_sweep(const Expansion *expansion, size_t depth, Error *error) {
    const Axis *axis = &expansion->axes->axes[depth];
    double values[MAX_SWEEP];
    const size_t count = axis->param->sweep(axis->params, expansion->shape, values);
    sort_doubles(values, count);
    for (size_t i = 0; i < count; i++)
        TRY(choose(expansion, depth, (ParamValue){.number = values[i]}, true, error));
    return STATUS_OK;
}

static bool gives_any(const Axes *axes, const char *const *names) {
    for (const Axis *axis = axes->axes; names && axis < axes->axes + axes->count; axis++)
        if (name_index(names, axis->param->name) >= 0 &&
            (axis->count > 1 || axis->choices->kind != CHOICE_AUTO))
            return true;
    return false;
}

static Status expand_from(const Expansion *expansion, size_t depth, Error *error) {
    if (depth == expansion->axes->count)
        return expansion->visit(expansion->axes, expansion->context, error);
    Axis *axis = &expansion->axes->axes[depth];
    const ParamValue fallback = gives_any(expansion->axes, axis->param->fallback_with)
                                    ? axis->param->fallback
                                    : param_default(axis->param, axis->params, expansion->shape);
    axis->unused = axis->param->applies && !axis->param->applies(axis->params);
    if (axis->unused)
        return choose(expansion, depth, fallback, false, error);
    axis->ever_used = true;
    for (const Choice *choice = axis->choices; choice < axis->choices + axis->count; choice++) {
        const bool given = choice->kind == CHOICE_VALUE;
        TRY(choice->kind == CHOICE_SWEEP
                ? choose_sweep(expansion, depth, error)
                : choose(expansion, depth, given ? choice->value : fallback, given, error));
    }
    return STATUS_OK;
}

Status axes_expand(Axes *axes, const DataShape *shape, VisitCombination *visit, void *context,
                   Error *error) {
    return expand_from(&(Expansion){axes, shape, visit, context}, 0, error);
}

cJSON *axes_settings(const Axes *axes, bool given_only) {
    cJSON *settings = cJSON_CreateObject();
    for (size_t i = 0; i < axes->count; i++) {
        const Axis *axis = &axes->axes[i];
        if (given_only ? axis->given : !axis->unused)
            cJSON_AddItemToObjectCS(settings, param_row_name(axis->param),
                                    setting_create(axis->param, axis->value));
    }
    return settings;
}
