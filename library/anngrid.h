// libanngrid: nearest-neighbour indices, kNN graphs and k-means, on the CPU and on OpenCL.
//
// Options are a list of "name=value" texts that ends with NULL, or NULL for the defaults. They are
// the parameters of a config, such as "metric=cosine", "nlist=256", "device=opencl" or "threads=4".
//
// Threads may use different handles freely, and may share one in the calls that take it as const.
// The library never prints or exits. Ids count from 0, and -1 stands for none.
#ifndef ANNGRID_H
#define ANNGRID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    ANNGRID_OK,
    ANNGRID_BAD_INPUT,   // an argument, an option or a file is at fault
    ANNGRID_UNSUPPORTED, // a fair request that this machine or this data cannot serve
    ANNGRID_FAILED,      // memory, the disk or the device gave out
} anngrid_status;

// Why this thread's last failed call failed.
const char *anngrid_error(void);
const char *anngrid_version(void);

// Row-major, and finite.
typedef struct {
    const float *values;
    size_t rows, dim;
} anngrid_vectors;

// ANNGRID_FLOAT16 is IEEE half precision.
typedef enum { ANNGRID_FLOAT32, ANNGRID_FLOAT16, ANNGRID_UINT8, ANNGRID_INT8 } anngrid_element;

// Finite rows in their own type, for the functions whose names end in _typed.
typedef struct {
    const void *values; // aligned for the element
    size_t rows, dim;
    anngrid_element element;
    size_t stride; // bytes from the start of one row to the next, or 0 if they lie side by side
} anngrid_typed_vectors;

// ---- Indices. Results have k places a query, nearest first; `distances` may be NULL.

typedef struct anngrid_index anngrid_index;

// `type` names an index, such as "exhaustive", "ivf" or "cagra". `anngrid params` lists them all.
// The index copies the rows in their own type, unless "vectors=borrow" has it read the caller's.
// With "codes=fp16" it keeps float32 rows only as rounded to fp16, and its distances are those to
// the rounded rows. With "originals=none" it keeps only codes, and its distances are estimates.
anngrid_status anngrid_index_build(const char *type, anngrid_vectors base,
                                   const char *const *options, anngrid_index **index);
anngrid_status anngrid_index_build_typed(const char *type, anngrid_typed_vectors base,
                                         const char *const *options, anngrid_index **index);
anngrid_status anngrid_index_search(const anngrid_index *index, anngrid_vectors queries, size_t k,
                                    const char *const *options, int32_t *ids, float *distances);
size_t anngrid_index_rows(const anngrid_index *index);
size_t anngrid_index_dim(const anngrid_index *index);
anngrid_status anngrid_index_save(const anngrid_index *index, const char *path);
anngrid_status anngrid_index_load(const char *path, const char *const *options,
                                  anngrid_index **index);
void anngrid_index_free(anngrid_index *index);

// Each row's k nearest other rows. Unless a search parameter is given, their recall is at least
// 0.95, or what the option "recall" says, and the search is exact where that costs less. The type
// "auto" takes the fastest way.
anngrid_status anngrid_knn_graph(const char *type, anngrid_vectors base, size_t k,
                                 const char *const *options, int32_t *ids, float *distances);
anngrid_status anngrid_knn_graph_typed(const char *type, anngrid_typed_vectors base, size_t k,
                                       const char *const *options, int32_t *ids, float *distances);

// ---- Cluster models. An item's id is its place among all that were fitted and added. A call that
// fails leaves the model, and its file, as they were.

typedef struct anngrid_model anngrid_model;

// Without "clusters=K", the gap statistic chooses. With "vectors=borrow" the model keeps no copy
// of the values, which then have to outlive it unchanged.
anngrid_status anngrid_model_fit(anngrid_vectors items, const char *const *options,
                                 anngrid_model **model);
// Each vector's nearest cluster. `distances` may be NULL.
anngrid_status anngrid_model_predict(const anngrid_model *model, anngrid_vectors vectors,
                                     const char *const *options, int32_t *labels, float *distances);
anngrid_status anngrid_model_add(anngrid_model *model, anngrid_vectors items,
                                 const char *const *options);
anngrid_status anngrid_model_refit(anngrid_model *model, const char *const *options);

// The true k nearest other items of each of `count` items. Here and below, `distances` may be NULL.
anngrid_status anngrid_model_nearest(const anngrid_model *model, const int32_t *items, size_t count,
                                     size_t k, const char *const *options, int32_t *ids,
                                     float *distances);
// The other items of an item's cluster, and of the `similar` clusters nearest to that one. Counts
// them all, and writes the first `capacity`.
anngrid_status anngrid_model_related(const anngrid_model *model, size_t item, size_t similar,
                                     size_t capacity, int32_t *ids, size_t *count);
// The k of those that are nearest to the item. Nearer ones may lie in other clusters, unless
// `similar` is SIZE_MAX.
anngrid_status anngrid_model_rank(const anngrid_model *model, size_t item, size_t similar, size_t k,
                                  int32_t *ids, float *distances);
anngrid_status anngrid_model_similar(const anngrid_model *model, size_t cluster, size_t k,
                                     int32_t *clusters, float *distances);

typedef struct {
    size_t clusters;
    double inertia, gap, error; // the inertia is an item's, and the error is the gap's
} anngrid_gap;

typedef struct {
    size_t items, dim, clusters;
    const char *metric;
    const char *const *options; // that the model keeps
    const float *centroids;
    const int32_t *labels;
    const size_t *sizes;
    size_t iterations; // of the last fit
    bool converged;
    size_t added, refit_threshold;                    // items since the last fit
    double expected_error, added_error, latest_error; // mean squared distances; NaN without items
    bool too_many, drifted;                           // either calls for a refit
    const anngrid_gap *gaps;                          // if the gap statistic chose; not saved
    size_t gap_count, gap_sample;
    bool gap_at_limit;  // more clusters than were tried would fit better
    bool gap_by_elbow;  // the data has no natural number of clusters, so the elbow chose
    bool has_additions; // some items came from `add`, whether or not a refit has followed
} anngrid_stats;

// Takes no time. All of it belongs to the model, and holds until that changes.
const anngrid_stats *anngrid_model_stats(const anngrid_model *model);

// What is not defined is NaN.
typedef struct {
    double inertia, silhouette, davies_bouldin, calinski_harabasz, adjusted_rand;
    size_t silhouette_sample, size_min, size_max, empty_clusters;
    double size_mean, size_median, size_deviation;
} anngrid_quality;

// `true_labels` has one for each item, or is NULL.
anngrid_status anngrid_model_quality(const anngrid_model *model, const int32_t *true_labels,
                                     const char *const *options, anngrid_quality *quality);

anngrid_status anngrid_model_save(anngrid_model *model, const char *path);
anngrid_status anngrid_model_load(const char *path, anngrid_model **model);
// Loads, and until the handle is freed makes all others wait that would edit or save that file.
anngrid_status anngrid_model_edit(const char *path, anngrid_model **model);
void anngrid_model_free(anngrid_model *model);

#ifdef __cplusplus
}
#endif

#endif
