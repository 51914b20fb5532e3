// A fit for tests, and what the oracle makes of it.
#pragma once

#include "clustering/fit.h"
#include "tests/support/defaults.h"
#include "tests/support/oracle.h"
#include "tests/support/unit.h"

// The defaults for these rows, but for the {name, value} pairs that follow.
#define FIT_PARAMS(data, ...) fit_params_with(data, (const Given[]){__VA_ARGS__, {0}})

static inline FitParams fit_params_with(const Matrix *rows, const Given *given) {
    FitParams *made =
        params_with(&fit_params, &(DataShape){.n = rows->rows, .dim = rows->dim}, given);
    const FitParams params = *made;
    free(made);
    return params;
}

static inline Device open_device(const char *name, size_t threads, double memory_mb) {
    Device device;
    assert_ok(device_open(&(DeviceParams){.device = name, .device_memory_mb = memory_mb},
                          &(HostParams){.threads = threads}, &device, &failure));
    return device;
}

// Tight, far apart and of equal size. Row i is in blob i % blobs.
static inline Matrix draw_blobs(uint64_t seed, size_t n, size_t dim, size_t blobs) {
    Matrix rows;
    assert_ok(matrix_create(n, dim, &rows, &failure));
    Random random = random_stream(seed, "rows", 0);
    for (size_t row = 0; row < n; row++) {
        Random centre = random_stream(seed, "centre", row % blobs);
        for (size_t d = 0; d < dim; d++)
            matrix_row(&rows, row)[d] =
                (float)(random_uniform(&centre, -50, 50) + random_normal(&random));
    }
    return rows;
}

static inline Status try_fit(const Device *device, Metric metric, const Matrix *rows,
                             FitParams params, const Matrix *start, Clustering *clustering) {
    Frame frame;
    assert_ok(frame_create(device, vectors_of(rows), metric, &frame, &failure));
    const Status status = kmeans_fit(&frame, rows, &params, start, clustering, &failure);
    frame_destroy(&frame);
    return status;
}

static inline Clustering fit(const Device *device, Metric metric, const Matrix *rows,
                             FitParams params, const Matrix *start) {
    Clustering clustering;
    assert_ok(try_fit(device, metric, rows, params, start, &clustering));
    return clustering;
}

static inline Oracle oracle_of(const Matrix *centroids, Metric metric) {
    return (Oracle){centroids->values, centroids->rows, centroids->dim,
                    oracle_metric(metric_names[metric])};
}

static inline double inertia_of(const Clustering *clustering, Metric metric, const Matrix *rows) {
    const Oracle centroids = oracle_of(&clustering->centroids, metric);
    long double inertia = 0;
    for (size_t row = 0; row < rows->rows; row++) {
        const long double distance =
            oracle_distance(&centroids, matrix_row(rows, row), (size_t)clustering->labels[row]);
        inertia += metric == METRIC_COSINE ? 2 * distance : distance * distance;
    }
    return (double)inertia;
}
