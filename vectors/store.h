// The one thing that knows how points are kept: in which type, in which order and on which device.
//
// Exhaustive search, IVF, k-means and the graphs all reach their vectors through a store, by three
// operations:
// - vector_store_search() finds the nearest of many queries, among all points or in some lists;
// - scorer_score() measures one query against a list of points, approximately (scorer.h);
// - scorer_rerank() orders a list of points by their exact distances, as rerank() does after codes.
// Each chooses its kernel once for a batch or a list, and never for a single distance.
//
// A point's id is its row in the base, and never changes. Its place is its position in the store,
// which an index chooses so that points that are read together lie together.
#pragma once

#include "kernels/cpu/points.h"
#include "kernels/device_group.h"
#include "kernels/opencl/points.h"
#include "kernels/scan_memory.h"
#include "vectors/coding.h"
#include "vectors/frame.h"
#include "vectors/rerank.h"

// Changes rows after they are copied from the base, and so makes the store keep float32.
typedef struct {
    void (*apply)(const void *context, Matrix *rows);
    const void *context;
} RowTransform;

// What a store holds. It borrows the base's values.
typedef struct {
    Vectors base;
    StoreParams params;
    RowTransform transform; // optional, and only in a store for scoring
    bool undivided;         // of several devices, the first holds it all, as suits a small store

    // At most one of these is set, for scalar codes. If they come from a file and there are no
    // originals, the base has no values.
    CodeSource codes;
    const DeviceCodes *device_codes;
} StoreSource;

// `coding` may be NULL.
StoreSource store_source(const Vectors *base, const StoreParams *params, const Coding *coding);

// The frame of a store of this source, in an index whose own frame is `frame`.
static inline const Frame *store_source_frame(const StoreSource *source, const Frame *frame) {
    return source->device_codes ? &source->device_codes->frame : frame;
}

// How many candidates a search of the source's codes on the CPU keeps.
static inline size_t store_source_pool(const StoreSource *source, size_t k, double rerank) {
    return source->params.originals == ORIGINALS_NONE || rerank == RERANK_IF_CROWDED
               ? k
               : quantiser_pool(source->codes.quantiser, k, rerank);
}

typedef struct StoreSegment StoreSegment;

struct VectorStore {
    const Frame *frame;
    StoreSource source;
    size_t count;
    const int32_t *ids; // of each place, or NULL if the two are the same
    int32_t *own_ids;   // the same, if the store has to free them

    // Where the points are. A store for scans uses `host` or `segments`, by its device. A store for
    // scoring always uses `host`, and also `resident` once it is uploaded.
    CpuPoints host;
    ClRows resident;
    CpuCodes coded; // if the source has codes for the CPU; `host` then has the originals

    // Of a store for scans on OpenCL: see segments.h.
    const Device *device; // each of its members holds a segment
    StoreSegment *segments;
    ClPoints opencl;    // the points of the first segment, which on one device are all
    Vectors rows;       // these two are kept only if a segment streams from them
    int32_t *dealt_ids; // `ids` segment by segment, on several devices

    // Of a store for scans.
    bool merges_copies;
    Duplicates duplicates; // empty unless copies were left out
    uint32_t *kept_before; // how many stored points come before each position of the caller's order

    // Of a store for scoring. Under cosine each point has a factor, which normalises it. Otherwise
    // one factor for all keeps squares within float32's range.
    float *factors;
    float slack; // covers the rounding of a score: relative, but under ip an amount
};

// A store for scans of every row of the base. `order`, unless NULL, is a permutation of the ids,
// which the store borrows; a list is then a range of it. Where copies are common, equal points are
// stored once and equal queries are answered once, so equal points have to share a list, and equal
// queries their probes. The store must not move.
MUST_CHECK Status vector_store_create(const Frame *frame, const StoreSource *source,
                                      const int32_t *order, VectorStore *store, Error *error);

// A store for scans of float32 rows, such as centroids, that gives every row a place of its own.
// It is undivided.
MUST_CHECK Status vector_store_of_matrix(const Frame *frame, const Matrix *rows, VectorStore *store,
                                         Error *error);
void vector_store_destroy(VectorStore *store);

// What a search needs, the vectors included, whether the store owns or borrows them. Mapped
// originals are left out.
Footprint vector_store_footprint(const VectorStore *store);

// The place at which a position of the caller's order starts.
static inline size_t vector_store_kept_before(const VectorStore *store, size_t position) {
    return store->kept_before ? store->kept_before[position] : position;
}

typedef struct {
    const Matrix *queries;
    const Probes *probes; // or NULL, for all points
    double rerank;        // see StoreParams
} ScanRequest;

// Finds each query's found->k nearest: by the store's scalar codes if it has any, and otherwise
// exactly.
MUST_CHECK Status vector_store_search(const VectorStore *store, const ScanRequest *request,
                                      Neighbours *found, Error *error);

// The exact search, among all points or among each query's `probes` unless that is NULL.
MUST_CHECK Status vector_store_scan(const VectorStore *store, const Matrix *queries,
                                    const Probes *probes, Neighbours *found, Error *error);

// The same for the listed queries alone. `probes` is zeroed for a scan of all points.
MUST_CHECK Status vector_store_scan_some(const VectorStore *store, const Matrix *queries,
                                         const int32_t *listed, size_t count, Probes probes,
                                         Neighbours *found, Error *error);

// How many of `count` queries to list at a time, so that their copies stay small.
size_t vector_store_gathered_queries(size_t count, size_t dim, size_t k);

// The host memory that a store for scans of so many rows will take, beyond the base and any scalar
// codes.
size_t vector_store_memory(const ScanSetup *setup, size_t rows, ElementType element,
                           const StoreParams *params, bool has_lists);

// For the two kinds of store: fills in `coded`, if the source has codes for the CPU.
MUST_CHECK Status vector_store_fill_codes(VectorStore *store, bool in_panels, Error *error);

// As scan_memory(), for a scan of a store that is divided among all the devices.
size_t vector_store_scan_memory(const ScanSetup *setup, size_t queries, size_t k, size_t lists);
