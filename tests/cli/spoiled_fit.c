// Linked with --wrap into a build of the program whose fits are wrong in the way that the seed
// says.
#include "clustering/fit.h"

#include <math.h>

enum { LABEL_PAST_END = 1, LABEL_NOT_NEAREST, CENTROID_NAN, CENTROID_ASTRAY, CENTROID_NUDGED };

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
__typeof__(kmeans_fit) __real_kmeans_fit, __wrap_kmeans_fit;

Status __wrap_kmeans_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                         const Matrix *start, Clustering *clustering, Error *error) {
    TRY(__real_kmeans_fit(frame, rows, params, start, clustering, error));
    int32_t *label = &clustering->labels[rows->rows - 1];
    if (params->seed == LABEL_PAST_END)
        *label = (int32_t)params->clusters;
    if (params->seed == LABEL_NOT_NEAREST)
        *label = (*label + 1) % (int32_t)params->clusters;
    if (params->seed == CENTROID_NAN)
        clustering->centroids.values[0] = NAN;
    if (params->seed == CENTROID_ASTRAY)
        clustering->centroids.values[0] = 1e4F;
    if (params->seed == CENTROID_NUDGED)
        clustering->centroids.values[0] += 0.02F;
    return STATUS_OK;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
