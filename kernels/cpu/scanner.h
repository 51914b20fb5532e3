// One thread's exact top-k search of a batch of queries over ranges of points.
#pragma once

#include "base/neighbours.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/top_k.h"
#include "kernels/space.h"

// Points stay as plain rows, the only copy. A scan packs them into panels a block at a time, which
// costs about as much as five more queries, and leaves the rows in the cache for ranking.
typedef struct {
    const CpuKernels *kernels;
    const Space *space;
    Matrix rows;
    const int32_t *ids; // of the rows, or NULL if a row's number is its id
    double *scales;     // for cosine
} CpuPoints;

// The squared distance or -dot that ranks a row. `scale` is the query's space_query_scale().
double cpu_points_distance(const CpuPoints *points, size_t row, const float *query, double scale);

// The same between any two vectors.
double cpu_distance(const CpuKernels *kernels, const Space *space, const float *a, const float *b);

typedef struct {
    const float *vector;
    double scale;
    float bias, limit;
} ScannedQuery;

// Is shown the scores of one query for the whole block, before any is ranked.
typedef struct {
    void (*see)(void *context, size_t slot, const float *scores);
    void *context;
} Witness;

// A query is known by its slot, from 0 to the capacity.
typedef struct {
    Hits hits[TILE_QUERIES];
    const CpuPoints *points;
    size_t k;
    ScannedQuery *queries;
    Matrix centred;
    Candidate *best; // k a slot
    Block block;
    size_t block_capacity, block_first, block_end; // in rows
    Witness witness;                               // optional
} Scanner;

MUST_CHECK Status scanner_create(const CpuPoints *points, size_t capacity, size_t k,
                                 Scanner *scanner, Error *error);
void scanner_destroy(Scanner *scanner);

void scanner_start(Scanner *scanner, size_t slot, const float *query);

// Ranks one row for one query, without filtering.
void scanner_offer(Scanner *scanner, size_t slot, size_t row);

// Searches rows `first` to `end` for the queries in `slots`, or if NULL in the first `count`.
void scanner_scan(Scanner *scanner, size_t first, size_t end, const int32_t *slots, size_t count);

void scanner_finish(Scanner *scanner, size_t slot, Neighbours *row);
