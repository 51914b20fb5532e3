#include "indices/index.h"

#include <math.h>

// No effort is taken to be larger than the number of points. A geometric series cannot hold 0.
static TuningRange whole_range(const Param *effort, const DataShape *shape) {
    return (TuningRange){effort->name,
                         fmax(1, effort->least),
                         fmin(effort->most, (double)shape->n),
                         TUNING_EFFORT_RATIO,
                         .listed_count = effort->least == 0,
                         .listed = {0}};
}

TuningSpace index_tuning_space(const IndexType *type, const DataShape *shape, bool build_matters) {
    TuningSpace space = {0};
    if (type->tuning.space)
        space = type->tuning.space(shape, build_matters);
    for (size_t i = 0; type->effort && i < MOST_TUNED_PARAMS; i++) {
        if (!space.ranges[i].param)
            space.ranges[i] = whole_range(param_find(&type->params, type->effort), shape);
        if (strcmp(space.ranges[i].param, type->effort) == 0)
            break;
    }
    return space;
}
