// A batch of queries on the device, with the results that top_k.cl describes.
#pragma once

#include "base/neighbours.h"
#include "kernels/opencl/space.h"
#include "kernels/probes.h"
#include "kernels/ties.h"

typedef uint64_t ClKey; // mirrors Key in top_k.cl

typedef struct {
    const ClSpace *space;
    size_t capacity, k, slots;
    ClRows queries;
    ClBuffer centred; // the queries, except for the fused kernel in the GPU shape
    ClBuffer best;    // the keys of all queries, and then how many rows of lists each has visited
    ClBuffer found, found_counts;
    ClBuffer pairs; // the pairs of each list, in one pass

    // Where these lie behind the queries' values, in words, or 0: each query's gaps (see
    // kernels/ties.h), the starts of the lists, and the lists that each query visits.
    size_t gaps_at, starts_at, visited_at;

    // If its owner creates this, a scan of one piece of points keeps every score in it: see
    // scan.cl.
    ClBuffer scores;
} ClBatch;

// Takes up to half of the device memory that is left, so the capacity and the slots may be fewer
// than were asked for.
MUST_CHECK Status cl_batch_create(const ClSpace *space, size_t queries, size_t k, size_t slots,
                                  ClBatch *batch, Error *error);

// A batch of exactly that size with no queries of its own, for a second search with another's.
MUST_CHECK Status cl_batch_create_results(const ClSpace *space, size_t capacity, size_t k,
                                          size_t slots, ClBatch *batch, Error *error);
void cl_batch_destroy(ClBatch *batch);

// Uploads as many queries from `first` on as fit, with no neighbours yet.
MUST_CHECK Status cl_batch_load(ClBatch *batch, const Matrix *queries, size_t first, Error *error);

// The same, with what a search of points of this granularity needs. `probes` may be NULL.
MUST_CHECK Status cl_batch_load_search(ClBatch *batch, const Matrix *queries, size_t first,
                                       const Granularity *granularity, const Probes *probes,
                                       Error *error);
MUST_CHECK Status cl_batch_clear(const ClBatch *batch, Error *error);

// Folds in what the last scan found in its first `slots` slots.
MUST_CHECK Status cl_batch_merge(const ClBatch *batch, size_t slots, Error *error);

// Turns each heap of `best` into a list, nearest first.
MUST_CHECK Status cl_batch_sort(const ClBatch *batch, Error *error);

// Sorts the batch's results into its rows of `found`. Adds the rows that a scan of lists in the GPU
// shape has visited to `visited_rows`, unless that is NULL.
MUST_CHECK Status cl_batch_read(const ClBatch *batch, const Matrix *queries, Neighbours *found,
                                uint64_t *visited_rows, Error *error);

// The word of `best` at which those counts start.
static inline size_t cl_batch_visited_rows_at(const ClBatch *batch) {
    return batch->queries.count * batch->k * (sizeof(ClKey) / sizeof(uint32_t));
}

// Fills `found`, a row for each of `queries`, from keys, each row nearest first. Only ip reads the
// queries, to undo their scaling.
MUST_CHECK Status cl_decode_neighbours(const Space *host, const ClKey *keys, Vectors queries,
                                       Neighbours *found, Error *error);

// The same from keys on the device.
MUST_CHECK Status cl_read_neighbours(const Space *host, const ClBuffer *sorted, Vectors queries,
                                     Neighbours *found, Error *error);

enum { CL_SCORE_PANEL = 16 }; // each query has a multiple of so many kept scores

// How far apart the queries' kept scores lie, or 0 in the CPU shape: see score_at() in scan.cl.
static inline size_t cl_score_pitch(const ClSpace *space, const ClRows *points) {
    return space->shape == SCAN_SHAPE_GPU ? round_up(points->count, CL_SCORE_PANEL) : 0;
}

// Mirrors SCAN_PARAMETERS in scan.cl.
#define CL_SCAN_ARGUMENTS(points, batch)                                                           \
    CL_ROWS_ARGUMENTS(points), CL_ROWS_ARGUMENTS(&(batch)->queries), cl_buffer(&(points)->ids),    \
        cl_number((points)->first), cl_buffer(&(batch)->best), cl_buffer(&(batch)->found),         \
        cl_buffer(&(batch)->found_counts), cl_buffer(&(batch)->scores),                            \
        cl_number((batch)->gaps_at), cl_number(cl_score_pitch((batch)->space, points)),            \
        cl_number((batch)->queries.count), cl_number((batch)->k),                                  \
        cl_number((batch)->space->host->dim), cl_real((batch)->space->host->slack)
