#include "clustering/model/params.h"

static double auto_refit_threshold(const void *params, const DataShape *shape) {
    (void)params;
    return (double)divide_up(shape->n, 10);
}

// clang-format off
#define THRESHOLD_PARAMS                                                                           \
    {PARAM(ModelParams, refit_threshold, PARAM_INTEGER, STAGE_BUILD), .most = MAX_POINTS,          \
     .automatic = auto_refit_threshold, .automatic_help = "a tenth of the items fitted",           \
     .help = "A refit is due once more items than this have been added since the last fit"},       \
    {PARAM(ModelParams, drift_threshold, PARAM_REAL, STAGE_BUILD), .most = 1e9,                    \
     .fallback.number = 0.2,                                                                       \
     .help = "A refit is due once the added items' mean error is clearly more than this share "    \
             "above the expected error"}
// clang-format on

static const Param fit_entries[] = {
    {PARAM(ModelParams, metric, PARAM_CHOICE, STAGE_DATA),
     .choices = (const char *const[]){"euclidean", "cosine", NULL},
     .help = "The distance; cosine gives spherical k-means"},
    {PARAM(ModelParams, max_clusters, PARAM_INTEGER, STAGE_BUILD), .most = MAX_POINTS,
     .help = "The maximum number of clusters that --clusters auto tries; 0 chooses the limit from "
             "the data"},
    THRESHOLD_PARAMS,
};

static const Param threshold_entries[] = {THRESHOLD_PARAMS};

static const Param add_entries[] = {
    {PARAM(ModelParams, move_centroids, PARAM_INTEGER, STAGE_BUILD), .most = 1,
     .help = "If 1, the added vectors also move their centroids, as a mini-batch does"},
    THRESHOLD_PARAMS,
};

const ParamTable model_fit_params = PARAM_TABLE(ModelParams, fit_entries);
const ParamTable model_threshold_params = PARAM_TABLE(ModelParams, threshold_entries);
const ParamTable model_add_params = PARAM_TABLE(ModelParams, add_entries);
