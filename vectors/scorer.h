// Measures one query at a time against chosen points of a store, as a graph's search does.
//
// A score is quick and approximate: the squared distance in float32, between vectors that are
// multiplied by the store's factors, or under ip the negated product with the scaled query. It is
// NaN for a zero vector under cosine. For a coded query it is the score of the store's codes. Only
// scorer_rerank() is exact.
#pragma once

#include "base/scratch.h"
#include "vectors/store.h"

// A store for scoring, which holds the rows `ids` of the base in that order. It takes over `ids`.
MUST_CHECK Status vector_store_for_scoring(const Frame *frame, const StoreSource *source,
                                           int32_t *ids, size_t count, VectorStore *store,
                                           Error *error);

// These make it again with the same points in their places: from another source of the same base,
// or with another transform.
MUST_CHECK Status vector_store_refill(VectorStore *store, const Frame *frame,
                                      const StoreSource *source, Error *error);
MUST_CHECK Status vector_store_reframe(VectorStore *store, const Frame *frame,
                                       RowTransform transform, Error *error);

// A source for a store of some of its points, whose ids are their places here.
StoreSource vector_store_as_source(const VectorStore *store);

// Moves the point at the place `order[i]` to the place i.
MUST_CHECK Status vector_store_reorder(VectorStore *store, const int32_t *order, Error *error);

// Puts the points on the OpenCL device, if there is one and they are not there yet. Each call above
// may undo this.
MUST_CHECK Status vector_store_upload(VectorStore *store, Error *error);

// Puts them on another device too. The caller owns the copy.
MUST_CHECK Status vector_store_upload_copy(const VectorStore *store, const ClSpace *space,
                                           ClRows *copy, Error *error);

// As vector_store_scan() of all points, but always on the CPU, and it answers with their places.
MUST_CHECK Status vector_store_scan_places(const VectorStore *store, const Matrix *queries,
                                           Neighbours *found, Error *error);

// The points of a store for scoring as it keeps them, a row for each place.
static inline Vectors vector_store_rows(const VectorStore *store) {
    return vectors_borrow(&store->host.rows);
}

static inline float vector_store_factor(const VectorStore *store, size_t place) {
    return store->factors[store->host.scales ? place : 0];
}

// One thread's query and scratch.
typedef struct {
    const VectorStore *store;
    ScaledRows rows;
    const float *query;
    const CodedQuery *coded; // if the query is to be scored against the codes
    double scale;            // the query's space_query_scale()
    float *scaled;           // the query as scores take it
    float *widened_query, *widened_points;
} Scorer;

Scorer scorer_in(Arena *arena, const VectorStore *store);

// The scorer borrows the query.
void scorer_set_query(Scorer *scorer, const float *query);
void scorer_set_query_row(Scorer *scorer, const Vectors *queries, size_t row);

static inline void scorer_set_coded_query(Scorer *scorer, const CodedQuery *query) {
    scorer->coded = query;
}

static inline void scorer_set_query_place(Scorer *scorer, size_t place) {
    scorer_set_query_row(scorer, &scorer->store->host.rows, place);
}

// A point as float32, which lasts until the scorer's next call.
static inline const float *scorer_point(const Scorer *scorer, size_t place) {
    return cpu_points_row(&scorer->store->host, place, scorer->widened_points);
}

static inline void scorer_prefetch(const Scorer *scorer, const int32_t *places, size_t count) {
    const ScaledRows *rows = &scorer->rows;
    const CpuCodes *codes = &scorer->store->coded;
    const char *values = scorer->coded ? (const void *)codes->bytes : rows->values;
    const size_t bytes =
        scorer->coded ? code_size(codes->shape) : rows->dim * element_bytes(rows->element);
    for (size_t i = 0; i < count; i++)
        prefetch(values + (size_t)places[i] * bytes, bytes);
}

// `scores` has room for PAIR_ROWS more than `count`.
static inline void scorer_score(const Scorer *scorer, const int32_t *places, size_t count,
                                float *scores) {
    const CpuPoints *points = &scorer->store->host;
    if (scorer->coded) {
        const CpuCodes *codes = &scorer->store->coded;
        points->kernels->codes.score(scorer->coded, codes->shape, codes->bytes, places, count,
                                     scores);
        return;
    }
    (points->space->metric == METRIC_IP
         ? points->kernels->products_to
         : points->kernels->distances_to)(scorer->scaled, &scorer->rows, places, count, scores);
}

// Packs the points, times their factors, into panels for CpuKernels.pair_distances. The last panel
// is padded with copies of the last point. This takes the place of the query.
void scorer_pack(const Scorer *scorer, const int32_t *places, size_t count, float *panels);

// Writes the row->k nearest of the places by exact distance, as their ids or as they are. `heap`
// is scratch for as many.
void scorer_rerank(const Scorer *scorer, const int32_t *places, size_t count, bool as_ids,
                   Candidate *heap, Neighbours *row);
