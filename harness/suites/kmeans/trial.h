// The suite's state in a worker, on which its native method works in place.
#pragma once

#include "clustering/refit.h"
#include "harness/suites/kmeans/kmeans.h"

typedef struct {
    Matrix base;
    Metric metric;
    FitParams params;
    Clustering fitted; // another program gives only the centroids
    size_t resident;   // of the native method: the bytes in memory before its fit

    // Of the current cell:
    KmeansQuestion question;
    Matrix present;     // the base, and the rows that were added
    Clustering updated; // of those rows; in the mode add, only the labels
} KmeansTrial;
