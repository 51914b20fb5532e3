// The subsets of the queries that a setting is measured on, and the row that its measurements add
// up to. A measurement is a row too, of one setting on one split.
#pragma once

#include "harness/model/suite.h"

// A measurement on a later split says more than one on an earlier split.
typedef enum {
    SPLIT_UNKNOWN = -1,
    SPLIT_TINY,     // a handful of the search's queries, to time a query in a small batch
    SPLIT_SMALL,    // a few hundred of them, for a rough recall
    SPLIT_SEARCH,   // all the queries that guide the search
    SPLIT_CONFIRM,  // the other queries, which only test the winner
    SPLIT_FULL_BASE // rows of the base itself: see full_base_check.c
} QuerySplit;

typedef struct {
    QueryRange ranges[SPLIT_FULL_BASE + 1];
    QuerySplit first; // where the search of a sweep starts
    size_t count;     // of all queries
    size_t batch;     // queries a call, or 0 for all at once
} QuerySplits;

// Half of the queries confirm, or up to `wanted_confirming` where they are scarce.
QuerySplits splits_create(size_t queries, size_t batch, double wanted_confirming);

// The least time a query can take when all are asked, given its time on this split.
double splits_least_ms(const QuerySplits *splits, QuerySplit split, double ms_per_query);

// Turns a worker's row into a measurement: notes the split in its member "tune", and scales its
// times to all the queries, which is the count that a table gives.
void measurement_label(const QuerySplits *splits, QuerySplit split, cJSON *row);

// Fills `hits`, which has MAX_K + 1 places, for recall_bound(), scaled to so many `queries`.
void measurement_hits(const cJSON *measurement, double queries, double *hits);

// The split that a measurement's or a row's recall is from.
QuerySplit row_split(const cJSON *row);

// Adds a measurement to a level's `*row`, which may be NULL. The row has the figures of its latest
// split, with the median of all the times that can be compared with that split's.
void row_add_measurement(const QuerySplits *splits, const cJSON *measurement, cJSON **row);

// Makes it the row of a tuning that has not finished.
void row_clear_verdict(cJSON *row);
