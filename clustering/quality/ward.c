// Agglomerative clustering by Ward's rule (Ward, 1963): repeatedly merges the two clusters whose
// union adds least to the inertia. Each cluster remembers its cheapest partner. A merge never gives
// a third cluster a cheaper partner than it had, so only the clusters whose partner was merged have
// to search again.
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
} Ward;

static void find_partner(const Ward *ward, size_t number) {
    const Matrix *centroids = ward->centroids;
    Cluster *cluster = &ward->clusters[number];
    cluster->cost = INFINITY;
    for (size_t i = 0; i < centroids->rows; i++) {
        const Cluster *other = &ward->clusters[i];
        if (i == number || other->gone)
            continue;
        const double cost = cluster->size * other->size / fmax(cluster->size + other->size, 1) *
                            ward->kernels->distance(matrix_row(centroids, number),
                                                    matrix_row(centroids, i), centroids->dim);
        if (cost < cluster->cost) {
            cluster->cost = cost;
            cluster->partner = i;
        }
    }
}

static void merge_cheapest(const Ward *ward) {
    const Matrix *centroids = ward->centroids;
    Cluster *clusters = ward->clusters;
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
            find_partner(ward, i);
}

Status ward_merge(const CpuKernels *kernels, Clustering *clustering, size_t rows, size_t target,
                  Error *error) {
    Matrix *centroids = &clustering->centroids;
    Ward ward = {kernels, centroids, NULL};
    TRY(ALLOCATE(ward.clusters, centroids->rows, error));
    for (size_t row = 0; row < rows; row++)
        ward.clusters[clustering->labels[row]].size++;
    for (size_t i = 0; i < centroids->rows; i++)
        find_partner(&ward, i);
    for (size_t left = centroids->rows; left > target; left--)
        merge_cheapest(&ward);
    for (size_t i = 0, place = 0; i < centroids->rows; i++)
        if (!ward.clusters[i].gone)
            memmove(matrix_row(centroids, place++), matrix_row(centroids, i),
                    centroids->dim * sizeof(float));
    centroids->rows = target;
    free(ward.clusters);
    return STATUS_OK;
}
