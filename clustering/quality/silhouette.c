// A row's silhouette is (b - a) / max(a, b), where a is its mean distance to the rest of its own
// cluster, and b is its least mean distance to another cluster (Rousseeuw, 1987).
//
// The exact mean silhouette takes quadratic time. On large data it is estimated from a sample of
// the rows, each compared with up to 256 members of its own and its nearest clusters. Those members
// come from all the rows: the silhouette within a subsample alone goes wrong once the subsample has
// only a few rows of each cluster.
#include "clustering/quality/silhouette.h"

#include "vectors/store.h"

// The most work for which the silhouette is exact, in dimensions compared. Each pair of rows also
// has an overhead of PAIR_WORK dimensions.
#define MOST_EXACT_WORK 0x1p33

enum {
    PAIR_WORK = 32,
    SAMPLE_VALUES = 2000000,
    LEAST_SAMPLE = 2000,
    MOST_SAMPLE = 8000,
    NEAR_CLUSTERS = 4, // the row's own cluster is usually one of them
    MOST_MEMBERS = 256,
};

typedef struct {
    size_t row, cluster;
    double silhouette;
} SampledRow;

typedef struct {
    const ClusterStats *stats;
    bool exact;
    SampledRow *entries;
    Matrix centred;  // the sampled rows, in the form of summaries with a scatter of 0
    Neighbours near; // their nearest summaries
} SilhouetteSample;

// A stratified sample: one row from each equal range of the rows sorted by cluster.
static void choose_rows(SilhouetteSample *sampled) {
    const ClusterStats *stats = sampled->stats;
    const size_t count = sampled->centred.rows, dim = stats->rows.dim;
    Random random = random_stream(0, "silhouette rows", 0);
    for (size_t i = 0, cluster = 0; i < count; i++) {
        const size_t first = part_start(i, count, stats->rows.rows),
                     end = part_start(i + 1, count, stats->rows.rows);
        const int32_t *member = stats->groups.members + first + random_below(&random, end - first);
        while (member >= stats->clusters[cluster].members + stats->clusters[cluster].size)
            cluster++;
        sampled->entries[i] = (SampledRow){.row = (size_t)*member, .cluster = cluster};
        const float *row = matrix_row(&stats->rows, *member);
        const double scale = cluster_stats_scale(stats, *member);
        float *centred = matrix_row(&sampled->centred, i);
        for (size_t d = 0; d < dim; d++)
            centred[d] = (float)(row[d] * scale - stats->space.centre[d]);
        centred[dim] = 0;
    }
}

static Status find_near_clusters(SilhouetteSample *sampled, Error *error) {
    const ClusterStats *stats = sampled->stats;
    Frame frame;
    VectorStore summaries = {0};
    Status status;
    TRY_OR_DONE(
        frame_create(stats->cpu, vectors_of(&stats->summaries), METRIC_EUCLIDEAN, &frame, error));
    TRY_OR_DONE(vector_store_of_matrix(&frame, &stats->summaries, &summaries, error));
    TRY_OR_DONE(neighbours_create(sampled->centred.rows, min_size(NEAR_CLUSTERS, stats->count),
                                  &sampled->near, error));
    TRY_OR_DONE(vector_store_scan(&summaries, &sampled->centred, NULL, &sampled->near, error));
done:
    vector_store_destroy(&summaries);
    frame_destroy(&frame);
    return status;
}

static double distance_between(const ClusterStats *stats, size_t a, size_t b) {
    const CpuKernels *kernels = &stats->cpu->cpu;
    const float *first = matrix_row(&stats->rows, a), *second = matrix_row(&stats->rows, b);
    return sqrt(stats->scales ? kernels->scaled_distance(first, stats->scales[a], second,
                                                         stats->scales[b], stats->rows.dim)
                              : kernels->distance(first, second, stats->rows.dim));
}

// A row's mean distance to a cluster's members: all of them, or evenly spaced ones. Each row starts
// at a different member, so that the sampling errors cancel.
static double mean_distance(const SilhouetteSample *sampled, size_t row, size_t cluster) {
    const ClusterSpread *spread = &sampled->stats->clusters[cluster];
    const size_t count = sampled->exact ? spread->size : min_size(spread->size, MOST_MEMBERS);
    Random random = random_stream(row, "silhouette members", cluster);
    const size_t start = random_below(&random, spread->size);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += distance_between(sampled->stats, row,
                                spread->members[(i * spread->size + start) / count]);
    return sum / (double)count;
}

// Lowers `least` to the row's mean distance to another cluster, if that is less. The distance to
// the cluster's mean is a lower bound on it, which often saves computing it.
static void try_cluster(const SilhouetteSample *sampled, size_t i, size_t cluster, double *least) {
    const ClusterStats *stats = sampled->stats;
    if (cluster == sampled->entries[i].cluster ||
        stats->cpu->cpu.distance(matrix_row(&sampled->centred, i),
                                 matrix_row(&stats->summaries, cluster),
                                 stats->rows.dim) > *least * *least)
        return;
    *least = fmin(*least, mean_distance(sampled, sampled->entries[i].row, cluster));
}

static double row_silhouette(const SilhouetteSample *sampled, size_t i) {
    const SampledRow *entry = &sampled->entries[i];
    const double size = (double)sampled->stats->clusters[entry->cluster].size;
    if (size == 1)
        return 0;
    const double own = mean_distance(sampled, entry->row, entry->cluster) * size / (size - 1);
    const int32_t *near = sampled->near.ids + i * sampled->near.k;
    double other = INFINITY;
    if (sampled->exact) {
        const size_t likeliest = (size_t)near[(size_t)near[0] == entry->cluster];
        try_cluster(sampled, i, likeliest, &other);
        for (size_t cluster = 0; cluster < sampled->stats->count; cluster++)
            if (cluster != likeliest)
                try_cluster(sampled, i, cluster, &other);
    } else {
        for (size_t rank = 0; rank < sampled->near.k; rank++)
            try_cluster(sampled, i, near[rank], &other);
    }
    return own == other ? 0 : (other - own) / fmax(own, other);
}

Status silhouette_measure(const ClusterStats *stats, double *silhouette, size_t *rows,
                          Error *error) {
    const size_t n = stats->rows.rows, dim = stats->rows.dim;
    const size_t sample = clamp_size(SAMPLE_VALUES / dim, LEAST_SAMPLE, MOST_SAMPLE);
    SilhouetteSample sampled = {
        .stats = stats,
        .exact = n <= sample || (double)(n * n) * (double)(dim + PAIR_WORK) <= MOST_EXACT_WORK};
    const size_t count = sampled.exact ? n : sample;
    Status status;
    TRY_OR_DONE(ALLOCATE(sampled.entries, count, error));
    TRY_OR_DONE(matrix_create(count, dim + 1, &sampled.centred, error));
    choose_rows(&sampled);
    TRY_OR_DONE(find_near_clusters(&sampled, error));
#pragma omp parallel for schedule(dynamic, 8)
    for (size_t i = 0; i < count; i++)
        sampled.entries[i].silhouette = row_silhouette(&sampled, i);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sampled.entries[i].silhouette;
    *silhouette = sum / (double)count;
    *rows = count;
done:
    free(sampled.entries);
    matrix_destroy(&sampled.centred);
    neighbours_destroy(&sampled.near);
    return status;
}
