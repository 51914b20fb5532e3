// The parameters of a model, beside those of k-means in fit.h.
#pragma once

#include "base/matrix.h"
#include "base/params.h"

typedef struct {
    Metric metric;
    size_t max_clusters;
    size_t refit_threshold;
    double drift_threshold;
    size_t move_centroids;
} ModelParams;

// The parameters of a first fit; the thresholds alone, which a model saves; and the parameters of
// an addition.
extern const ParamTable model_fit_params, model_threshold_params, model_add_params;
