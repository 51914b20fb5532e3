// How a trial gets its fit: from our k-means in this process, or from another program.
#pragma once

#include "clustering/refit.h"
#include "harness/suites/kmeans/kmeans.h"

typedef struct {
    const Device *device;
    Matrix base;
    Metric metric;
} FitInput;

// A figure is NaN where the method does not tell it.
typedef struct {
    Clustering clustering; // another program gives only the centroids
    double iterations, evaluations, extra_bytes, device_bytes;
} Fitted;

// Only `fit` is timed.
typedef struct {
    // `*state` goes to `close` even on failure. It borrows `input`.
    Status (*open)(const Task *build, const FitInput *input, void **state, Error *error);
    Status (*before_fit)(void *state, Error *error);
    Status (*fit)(void *state, Error *error);
    // Once, straight after the last fit. Hands over its clustering.
    Status (*collect)(void *state, Fitted *fitted, Error *error);
    const cJSON *(*environment)(const void *state); // optional
    void (*close)(void *state);
} Fitter;

extern const Fitter native_fitter, external_fitter;

// Those that every method has, and those of an external one, which include them.
extern const ParamTable common_fit_params, external_fit_params;

// kmeans_refit(), or kmeans_fit() if `earlier` is NULL, from rows in host memory.
MUST_CHECK Status native_fit(const FitInput *input, const FitParams *params,
                             const Labelled *earlier, Clustering *clustering, Error *error);
