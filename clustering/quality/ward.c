// Each cluster remembers its cheapest partner. A join never makes a cheaper one for a third
// cluster, so only those that lost their partner have to look again.
#include "clustering/quality/ward.h"

#include <string.h>

typedef struct {
    double size, cost;
    size_t partner;
    bool gone;
} Cluster;

typedef struct {
    const CpuKernels *kernels;
    const Matrix *centroids;
    Cluster *clusters;
} Joining;

static void find_partner(const Joining *joining, size_t number) {
    const Matrix *centroids = joining->centroids;
    Cluster *cluster = &joining->clusters[number];
    cluster->cost = INFINITY;
    for (size_t i = 0; i < centroids->rows; i++) {
        const Cluster *other = &joining->clusters[i];
        if (i == number || other->gone)
            continue;
        const double cost = cluster->size * other->size / fmax(cluster->size + other->size, 1) *
                            joining->kernels->distance(matrix_row(centroids, number),
                                                       matrix_row(centroids, i), centroids->dim);
        if (cost < cluster->cost) {
            cluster->cost = cost;
            cluster->partner = i;
        }
    }
}

static void join_cheapest(const Joining *joining) {
    const Matrix *centroids = joining->centroids;
    Cluster *clusters = joining->clusters;
    size_t kept = 0;
    for (size_t i = 1; i < centroids->rows; i++)
        kept = clusters[i].cost < clusters[kept].cost ? i : kept;
    const size_t lost = clusters[kept].partner;
    clusters[kept].size += clusters[lost].size;
    const float share = (float)(clusters[lost].size / fmax(clusters[kept].size, 1));
    float *centroid = matrix_row(centroids, kept);
    for (size_t d = 0; d < centroids->dim; d++)
        centroid[d] += share * (matrix_row(centroids, lost)[d] - centroid[d]);
    clusters[lost] = (Cluster){.cost = INFINITY, .gone = true};
    for (size_t i = 0; i < centroids->rows; i++)
        if (!clusters[i].gone && (clusters[i].partner == kept || clusters[i].partner == lost))
            find_partner(joining, i);
}

Status ward_join(const CpuKernels *kernels, Clustering *clustering, size_t rows, size_t target,
                 Error *error) {
    Matrix *centroids = &clustering->centroids;
    Joining joining = {kernels, centroids, NULL};
    TRY(ALLOCATE(joining.clusters, centroids->rows, error));
    for (size_t row = 0; row < rows; row++)
        joining.clusters[clustering->labels[row]].size++;
    for (size_t i = 0; i < centroids->rows; i++)
        find_partner(&joining, i);
    for (size_t left = centroids->rows; left > target; left--)
        join_cheapest(&joining);
    for (size_t i = 0, place = 0; i < centroids->rows; i++)
        if (!joining.clusters[i].gone)
            memmove(matrix_row(centroids, place++), matrix_row(centroids, i),
                    centroids->dim * sizeof(float));
    centroids->rows = target;
    free(joining.clusters);
    return STATUS_OK;
}
