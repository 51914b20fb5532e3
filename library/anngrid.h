// libanngrid: nearest-neighbour indices, kNN graphs and k-means, on the CPU and on OpenCL.
//
// Options are a list of "name=value" texts that ends with NULL, or NULL for the defaults. They are
// the parameters of a config, such as "metric=cosine", "nlist=256", "device=opencl" or "threads=4".
//
// Threads may use different handles freely, and may share one in the calls that take it as const.
// The library never prints or exits. Ids count from 0, and -1 stands for none.
#ifndef ANNGRID_H
#define ANNGRID_H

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

// ---- Indices. Results have k places a query, nearest first; `distances` may be NULL.

typedef struct anngrid_index anngrid_index;

// `type` is "exhaustive", "ivf", "kmeans", "nndescent" or "cagra".
anngrid_status anngrid_index_build(const char *type, anngrid_vectors base,
                                   const char *const *options, anngrid_index **index);
anngrid_status anngrid_index_search(const anngrid_index *index, anngrid_vectors queries, size_t k,
                                    const char *const *options, int32_t *ids, float *distances);
size_t anngrid_index_rows(const anngrid_index *index);
size_t anngrid_index_dim(const anngrid_index *index);
anngrid_status anngrid_index_save(const anngrid_index *index, const char *path);
anngrid_status anngrid_index_load(const char *path, const char *const *options,
                                  anngrid_index **index);
void anngrid_index_free(anngrid_index *index);

// Each row's k nearest other rows.
anngrid_status anngrid_knn_graph(const char *type, anngrid_vectors base, size_t k,
                                 const char *const *options, int32_t *ids, float *distances);

// ---- Cluster models.

#ifdef __cplusplus
}
#endif

#endif
