// One thread's exact top-k search of a batch of queries over ranges of points.
#pragma once

#include "base/neighbours.h"
#include "kernels/cpu/points.h"
#include "kernels/cpu/shortlist.h"
#include "kernels/cpu/sorting.h"

// An estimate is a score plus its query's bias: at most half the squared distance, wherever the
// centre was. Under ip it is the score.
typedef struct {
    const float *vector;
    double scale;
    float limit;         // on estimates
    float margin;        // for the rounding of those on the shortlist: see space_farthest()
    Shortlist shortlist; // of survivors that are not ranked yet
    size_t ranked;       // the first of its `best` that are in use
    uint32_t kth_id;     // of the last of them, once there are k
    float later_limit;   // for later ids, which lose a tie: see ties.h
} ScannedQuery;

// The limit for some rows, given the least of their ids.
static inline float scanner_limit(const ScannedQuery *query, uint32_t least_id) {
    return least_id > query->kth_id && query->later_limit < query->limit ? query->later_limit
                                                                         : query->limit;
}

// A query as the current scan has centred it.
typedef struct {
    size_t slot;
    float bias, margin, unit; // under ip the first two are 0
} PreparedQuery;

// Is shown the scores of one query for the whole block, before any is ranked.
typedef struct {
    void (*see)(void *context, const PreparedQuery *prepared, const float *scores);
    void *context;
} ScoreObserver;

// A query is known by its slot, from 0 to the capacity.
typedef struct {
    Hits hits[TILE_QUERIES];
    const CpuPoints *points;
    Space space; // the points', with more slack if it may use the int16 filter
    size_t k;
    ScoreObserver observer;

    ScannedQuery *queries;
    Candidate *best; // k per slot, nearest first
    float *listed_estimates;
    uint32_t *listed_rows;
    Sorter sorter;

    // The int16 filter is used for as long as it has few false positives: survivors that are ranked
    // exactly, and turn out to be farther than the k-th.
    bool uses_int16;
    uint64_t pairs, false_positives;

    float *widened; // a panel of points, unless they are float32
    float *centre;
    PreparedQuery *prepared;
    Matrix centred; // a row per prepared query; the int16 filter uses only the first
    Int16Pair *quantised;

    Block block;
    size_t block_capacity, block_first, block_end; // in rows
    float block_margin;                            // under ip, its lowest bias, negated
    uint32_t block_least_id, panel_least_ids[MAX_BLOCK_PANELS];
} Scanner;

// `observer` may be zeroed. If it is set, the scan uses only the float32 filter.
MUST_CHECK Status scanner_create(const CpuPoints *points, size_t capacity, size_t k,
                                 ScoreObserver observer, Scanner *scanner, Error *error);
void scanner_destroy(Scanner *scanner);

void scanner_start(Scanner *scanner, size_t slot, const float *query);

// With k = 1, ranks a row before the scan. The nearer it is, the faster the scan.
void scanner_guess(Scanner *scanner, size_t slot, size_t row);

// Searches all rows for the queries in the first `count` slots.
void scanner_scan_all(Scanner *scanner, size_t count);

// Searches rows that lie near one another, and so are filtered best around a centre of their own.
void scanner_scan_list(Scanner *scanner, size_t first, size_t end, const int32_t *slots,
                       size_t count);

// Ranks what is left on the query's shortlist. Returns its k nearest, until the next call.
const Candidate *scanner_rank_remaining(Scanner *scanner, size_t slot);

void scanner_finish(Scanner *scanner, size_t slot, Neighbours *row);

// Defined in ranking.c, for scanner.c. Adds a query's survivors to its shortlist. `filtered_by` is
// the limit that the filter used.
void scanner_take_hits(Scanner *scanner, const PreparedQuery *prepared, const Hits *hits,
                       float filtered_by);
