// Points split into lists by k-means. The ivf and kmeans indices share this, and differ only in how
// a query chooses its lists.
#pragma once

#include "clustering/fit.h"
#include "indices/index.h"
#include "vectors/store.h"

typedef struct {
    size_t clusters; // at most train_size
    size_t max_iters;
    size_t train_per_list; // only for the default of the next
    size_t train_size;     // rows sampled to learn from
    size_t seed;
} PartitionParams;

typedef struct {
    Frame frame;
    Matrix centroid_rows;
    Groups lists;
    VectorStore centroids, points;

    // Under ip, `centroids` holds these instead of the centroid rows: see inner_product.h.
    Matrix summaries;
    Frame summary_frame;

    // If the points have codes on the CPU, so have the centroids, at 8 bits.
    Quantiser centroid_quantiser;
    VectorStore coded_centroids;
    bool saves_summaries; // since there will be no originals to make them from
} Partition;

// Writes the `chosen->k` distinct lists that each query is to visit, the most promising first.
typedef Status ChooseLists(const Partition *partition, const Matrix *queries, Neighbours *chosen,
                           uint64_t *evaluations, Error *error);

// Searches, for each query, the members of the `width` lists chosen for it.
MUST_CHECK Status partition_search(const Partition *partition, ChooseLists *choose, size_t width,
                                   const SearchRequest *request, Neighbours *found,
                                   uint64_t *evaluations, Error *error);

// The lists whose centroids are nearest to each query; under ip, whose summaries are.
ChooseLists partition_nearest_lists;

// For lists that are searched only once, so that better centroids would cost more time than they
// save.
static inline PartitionParams partition_quick_params(size_t lists, size_t points, size_t seed) {
    enum { ITERATIONS = 4, TRAINING_ROWS_PER_LIST = 48 };
    return (PartitionParams){lists, ITERATIONS, TRAINING_ROWS_PER_LIST,
                             min_size(points, TRAINING_ROWS_PER_LIST * lists), seed};
}

// `name` is what the index calls the number of lists.
MUST_CHECK Status partition_check(const PartitionParams *params, const char *name,
                                  const DataShape *shape, Error *error);

// An IndexType's functions and defaults, for parameter structs that start with a PartitionParams.
MUST_CHECK Status partition_build(const void *params, const IndexInput *input, void **index,
                                  Error *error);
MUST_CHECK Status partition_save(const void *index, ArchiveWriter *writer, Error *error);
MUST_CHECK Status partition_load(const void *params, const IndexInput *input, ArchiveReader *reader,
                                 void **index, Error *error);
const VectorStore *partition_store(const void *index);
const int32_t *partition_point_order(const void *index);
Footprint partition_footprint(const void *index);
void partition_destroy(void *index);
double partition_auto_train_size(const void *params, const DataShape *shape);

// The table entries of that PartitionParams.
// clang-format off
#define PARTITION_PARAMS(clusters_name, clusters_label)                                            \
    {.name = (clusters_name), .type = PARAM_INTEGER, .offset = offsetof(PartitionParams, clusters),    \
     .stage = STAGE_BUILD, .least = 1, .most = MAX_POINTS, .label = (clusters_label),              \
     .automatic = kmeans_auto_clusters, .automatic_help = "√n",                                 \
     .sweep = kmeans_sweep_clusters, .sweep_help = "√(n/2), √n, √(2n)",                         \
     .help = "The number of lists (clusters) that k-means splits the points into"},                \
    {PARAM(PartitionParams, max_iters, PARAM_INTEGER, STAGE_BUILD), .most = 1e6,                       \
     .fallback.number = 10, .help = "The maximum number of k-means iterations"},                   \
    {PARAM(PartitionParams, train_per_list, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = 1e6,  \
     .fallback.number = 64, .help = "The training points for each list, if train_size is not given"}, \
    {PARAM(PartitionParams, train_size, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = MAX_POINTS,   \
     .automatic = partition_auto_train_size, .automatic_help = "min(train_per_list·lists, 250,000, n)",  \
     .help = "The number of points that k-means is trained on"},                                   \
    {PARAM(PartitionParams, seed, PARAM_INTEGER, STAGE_BUILD), .most = MAX_SEED,                       \
     .fallback.number = 42,                                                                        \
     .help = "The random seed for the training points and the first centroids"}
// clang-format on
