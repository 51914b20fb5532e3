// The sets of queries that a setting is measured on, and the row that its measurements add up to.
#pragma once

#include "harness/model/suite.h"

// In order of rising weight.
typedef enum {
    LOOK_UNKNOWN = -1,
    LOOK_PROBE,   // a handful of the search's queries, for the time of one in a small batch
    LOOK_GLANCE,  // a few hundred of them, for a rough recall
    LOOK_TRIAL,   // all the search's queries
    LOOK_CONFIRM, // the other queries
    LOOK_WHOLE    // rows of the whole base: see whole.h
} Look;

typedef struct {
    QueryRange parts[LOOK_WHOLE + 1];
    Look first;   // that a ladder gets
    size_t count; // of all queries
    size_t batch; // queries a call, or 0 for all at once
} Looks;

// Half of the queries confirm, or up to `wanted_confirming` where they are scarce.
Looks looks_split(size_t queries, size_t batch, double wanted_confirming);

// The least time a query that all the queries can take, given the time a query of one look.
double looks_least_ms(const Looks *looks, Look look, double ms_a_query);

// Makes a measurement of a worker's row: notes the look in its member "tune", and scales its times
// to all the queries, which is the count that a table gives.
void look_label(const Looks *looks, Look look, cJSON *row);

// The look that a measurement's or a row's recall is from.
Look row_look(const cJSON *row);

// Sets `hits`, of MAX_K + 1, as recall_bound() takes them, scaled to so many `queries`.
void measurement_hits(const cJSON *measurement, double queries, double *hits);

// Adds a measurement to a rung's `*row`, which may be NULL. The row is that of the weightiest look,
// with the median of all the times that can be compared with that look's.
void row_add_measurement(const Looks *looks, const cJSON *measurement, cJSON **row);

// Makes it the row of a tuning that has not finished.
void row_clear_verdict(cJSON *row);
