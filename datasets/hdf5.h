// Datasets in HDF5, as ann-benchmarks and VIBE lay them out: the arrays train, test, neighbors and
// distances, and attributes that name the metric.
#pragma once

#include "base/files.h"
#include "base/matrix.h"
#include "base/neighbours.h"
#include "datasets/sink.h"

// What a file has beside its base.
typedef struct {
    bool queries, truth;
    char distance[64]; // the attribute in lower case, or ""
} Contents;

static inline bool hdf5_is_named(const char *path) {
    return has_suffix(path, ".hdf5") || has_suffix(path, ".h5");
}

// STATUS_UNSUPPORTED in a build without the library, which has hdf5_absent.c for all of these.
MUST_CHECK Status hdf5_check_available(const char *path, Error *error);

MUST_CHECK Status hdf5_contents(const char *path, Contents *contents, Error *error);
MUST_CHECK Status hdf5_read(Sink *sink, Error *error);

// The base must be float32, with its rows side by side. Any older file stays until the new one is
// whole.
MUST_CHECK Status hdf5_write(const char *path, Metric metric, const Vectors *base,
                             const Matrix *queries, const Neighbours *truth, Error *error);
