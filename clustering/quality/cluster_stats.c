// One thread measures each cluster, in row order, so the thread count never changes the result.
#include "clustering/quality/cluster_stats.h"

#include "base/memory.h"

static void find_mean(ClusterStats *stats, const ClusterSpread *spread, double *mean) {
    const size_t dim = stats->rows.dim;
    for (size_t i = 0; i < spread->size; i++) {
        const float *row = matrix_row(&stats->rows, spread->members[i]);
        const double scale = space_scale(&stats->space, row);
        if (stats->scales)
            stats->scales[spread->members[i]] = scale;
        for (size_t d = 0; d < dim; d++)
            mean[d] += row[d] * scale;
    }
    for (size_t d = 0; d < dim; d++)
        mean[d] /= (double)spread->size;
}

static void find_spread(const ClusterStats *stats, const double *mean, ClusterSpread *spread) {
    for (size_t i = 0; i < spread->size; i++) {
        const float *row = matrix_row(&stats->rows, spread->members[i]);
        const double scale = cluster_stats_scale(stats, spread->members[i]);
        double squared = 0;
#pragma omp simd reduction(+ : squared)
        for (size_t d = 0; d < stats->rows.dim; d++)
            squared += (row[d] * scale - mean[d]) * (row[d] * scale - mean[d]);
        spread->within += squared;
        spread->scatter += sqrt(squared);
    }
    spread->scatter /= (double)spread->size;
}

static void measure_cluster(ClusterStats *stats, size_t cluster) {
    const size_t dim = stats->rows.dim;
    ClusterSpread *spread = &stats->clusters[cluster];
    double *mean = stats->means + cluster * dim;
    find_mean(stats, spread, mean);
    find_spread(stats, mean, spread);
    float *summary = matrix_row(&stats->summaries, cluster);
    for (size_t d = 0; d < dim; d++)
        summary[d] = (float)(mean[d] - stats->space.centre[d]);
    summary[dim] = (float)spread->scatter;
}

Status cluster_stats_measure(const Device *cpu, const Matrix *rows, Metric metric,
                             const int32_t *labels, size_t clusters, ClusterStats *stats,
                             Error *error) {
    *stats = (ClusterStats){.cpu = cpu, .rows = *rows};
    TRY(space_create(vectors_of(rows), metric, &stats->space, error));
    if (metric == METRIC_COSINE)
        TRY(ALLOCATE(stats->scales, rows->rows, error));
    Groups *groups = &stats->groups;
    TRY(groups_create(clusters, rows->rows, groups, error));
    groups_fill(groups, labels, rows->rows);
    TRY(ALLOCATE(stats->clusters, clusters, error));
    for (size_t label = 0; label < clusters; label++)
        if (group_size(groups, label) > 0)
            stats->clusters[stats->count++] = (ClusterSpread){
                .members = group_members(groups, label), .size = group_size(groups, label)};
    TRY(ALLOCATE(stats->means, stats->count * rows->dim, error));
    TRY(matrix_create(stats->count, rows->dim + 1, &stats->summaries, error));
#pragma omp parallel for schedule(dynamic)
    for (size_t cluster = 0; cluster < stats->count; cluster++)
        measure_cluster(stats, cluster);
    return STATUS_OK;
}

void cluster_stats_destroy(ClusterStats *stats) {
    space_destroy(&stats->space);
    free(stats->scales);
    groups_destroy(&stats->groups);
    free(stats->clusters);
    free(stats->means);
    matrix_destroy(&stats->summaries);
    *stats = (ClusterStats){0};
}
