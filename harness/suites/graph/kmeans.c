// Joins our k-means to spectral clustering, since graphs know no index.
#include "harness/suites/graph/graph.h"

#include "indices/kmeans/quality/quality.h"

#include <math.h>
#include <string.h>

// One fit may seed two centroids in one cluster.
enum { FITS = 5 };

Status graph_kmeans(const Device *device, const Matrix *rows, size_t clusters, size_t seed,
                    int32_t *labels, Error *error) {
    FitParams params = {0};
    for (const Param *param = fit_params.params; param < fit_params.params + fit_params.count;
         param++)
        param_store(param,
                    param_default(param, &params, &(DataShape){.n = rows->rows, .dim = rows->dim}),
                    &params);
    params.clusters = clusters;
    Frame frame = {0};
    Status status = frame_create(device, rows, METRIC_EUCLIDEAN, &frame, error);
    double least = INFINITY;
    for (size_t fit = 0; fit < FITS && status == STATUS_OK; fit++) {
        Clustering found = {0};
        params.seed = seed * FITS + fit;
        status = kmeans_fit(&frame, rows, &params, NULL, &found, error);
        const Labelled labelled = {rows, &found.centroids, found.labels, METRIC_EUCLIDEAN};
        const double inertia = status == STATUS_OK ? quality_inertia(&device->cpu, &labelled) : NAN;
        if (inertia < least) {
            least = inertia;
            memcpy(labels, found.labels, rows->rows * sizeof *labels);
        }
        clustering_destroy(&found);
    }
    frame_destroy(&frame);
    return status;
}
