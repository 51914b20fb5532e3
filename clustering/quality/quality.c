// Measures a clustering without known labels: its inertia, the sizes of its clusters, the
// Davies-Bouldin and Calinski-Harabasz indices, and the silhouette.
#include "clustering/quality/quality.h"

#include "base/sort.h"
#include "clustering/quality/silhouette.h"

static double unit_scale(const CpuKernels *kernels, const float *vector, size_t dim) {
    const double squared_norm = kernels->product(vector, vector, dim);
    return squared_norm > 0 ? 1 / sqrt(squared_norm) : 0;
}

static double row_inertia(const CpuKernels *kernels, const LabelledRows *labelled, size_t row) {
    const size_t dim = labelled->rows->dim;
    const float *vector = matrix_row(labelled->rows, row),
                *centroid = matrix_row(labelled->centroids, labelled->labels[row]);
    if (labelled->metric != METRIC_COSINE)
        return kernels->distance(vector, centroid, dim);
    return kernels->scaled_distance(vector, unit_scale(kernels, vector, dim), centroid,
                                    unit_scale(kernels, centroid, dim), dim);
}

double quality_inertia(const CpuKernels *kernels, const LabelledRows *labelled) {
    enum { PARTS = 256 };
    const size_t n = labelled->rows->rows;
    double parts[PARTS], inertia = 0;
#pragma omp parallel for schedule(dynamic)
    for (size_t part = 0; part < PARTS; part++) {
        double sum = 0;
        for (size_t row = part_start(part, PARTS, n); row < part_start(part + 1, PARTS, n); row++)
            sum += row_inertia(kernels, labelled, row);
        parts[part] = sum;
    }
    for (size_t part = 0; part < PARTS; part++)
        inertia += parts[part];
    return inertia;
}

// `sizes` is scratch, with room for every group.
static SizeStatistics size_statistics(const ClusterStats *stats, double *sizes) {
    const size_t count = stats->groups.count;
    const double mean = (double)stats->rows.rows / (double)count;
    double squares = 0;
    for (size_t label = 0; label < count; label++) {
        sizes[label] = (double)group_size(&stats->groups, label);
        squares += (sizes[label] - mean) * (sizes[label] - mean);
    }
    sort_doubles(sizes, count);
    return (SizeStatistics){.least = (size_t)sizes[0],
                            .most = (size_t)sizes[count - 1],
                            .empty = count - stats->count,
                            .mean = mean,
                            .median = (sizes[(count - 1) / 2] + sizes[count / 2]) / 2,
                            .deviation = sqrt(squares / (double)count)};
}

// A cluster's term in the Davies-Bouldin index: the highest ratio, over the other clusters, of the
// two scatters' sum to the distance between the means. As in scikit-learn, a cluster with exactly
// the same mean is skipped.
static double worst_overlap(const ClusterStats *stats, size_t cluster) {
    double worst = 0;
    for (size_t other = 0; other < stats->count; other++) {
        const double apart =
            sqrt(stats->cpu->cpu.distance(matrix_row(&stats->summaries, cluster),
                                          matrix_row(&stats->summaries, other), stats->rows.dim));
        const double scatter = stats->clusters[cluster].scatter + stats->clusters[other].scatter;
        if (apart > 0 && scatter > worst * apart)
            worst = scatter / apart;
    }
    return worst;
}

// `overlaps` is scratch, with room for every cluster.
static double davies_bouldin(const ClusterStats *stats, double *overlaps) {
#pragma omp parallel for schedule(dynamic)
    for (size_t cluster = 0; cluster < stats->count; cluster++)
        overlaps[cluster] = worst_overlap(stats, cluster);
    double sum = 0;
    for (size_t cluster = 0; cluster < stats->count; cluster++)
        sum += overlaps[cluster];
    return sum / (double)stats->count;
}

// The ratio of the variance between clusters to that within them. As in scikit-learn, it is 1 if
// there is no variance within them.
static double calinski_harabasz(const ClusterStats *stats) {
    const size_t n = stats->rows.rows, dim = stats->rows.dim, count = stats->count;
    double between = 0, within = 0;
    for (size_t d = 0; d < dim; d++) {
        double sum = 0;
        for (size_t cluster = 0; cluster < count; cluster++)
            sum += (double)stats->clusters[cluster].size * stats->means[cluster * dim + d];
        for (size_t cluster = 0; cluster < count; cluster++) {
            const double offset = stats->means[cluster * dim + d] - sum / (double)n;
            between += (double)stats->clusters[cluster].size * offset * offset;
        }
    }
    for (size_t cluster = 0; cluster < count; cluster++)
        within += stats->clusters[cluster].within;
    return within == 0 ? 1 : between / (double)(count - 1) / (within / (double)(n - count));
}

static Status check_labels(const LabelledRows *labelled, Error *error) {
    if (labelled->rows->rows == 0)
        return FAIL(error, STATUS_BAD_INPUT, "there are no rows to judge the clusters by");
    for (size_t row = 0; row < labelled->rows->rows; row++)
        if ((size_t)labelled->labels[row] >= labelled->centroids->rows)
            return FAIL(error, STATUS_BAD_INPUT,
                        "row %zu has the label %d, but the clusters are numbered from 0 to %zu",
                        row, labelled->labels[row], labelled->centroids->rows - 1);
    return STATUS_OK;
}

Status quality_measure(const Device *cpu, const LabelledRows *labelled, Quality *quality,
                       Error *error) {
    TRY(check_labels(labelled, error));
    const size_t clusters = labelled->centroids->rows;
    ClusterStats stats;
    double *scratch = NULL;
    Status status;
    TRY_OR_DONE(cluster_stats_measure(cpu, labelled->rows, labelled->metric, labelled->labels,
                                      clusters, &stats, error));
    TRY_OR_DONE(ALLOCATE(scratch, clusters, error));
    *quality = (Quality){.inertia = quality_inertia(&cpu->cpu, labelled),
                         .silhouette = NAN,
                         .davies_bouldin = NAN,
                         .calinski_harabasz = NAN,
                         .sizes = size_statistics(&stats, scratch)};
    if (stats.count > 1 && stats.count < labelled->rows->rows) {
        quality->davies_bouldin = davies_bouldin(&stats, scratch);
        quality->calinski_harabasz = calinski_harabasz(&stats);
        status = silhouette_measure(&stats, &quality->silhouette, &quality->silhouette_rows, error);
    }
done:
    cluster_stats_destroy(&stats);
    free(scratch);
    return status;
}
