// Whether a row keeps its floors. A row saves those that its config gave it, so that every report
// and comparison reaches the verdict that its run did.
#pragma once

#include "harness/model/row.h"

#define FLOORS_KEY "floors"
#define BREACHES_KEY "breaches"

typedef struct {
    const char *metric;
    bool least; // or else the most
    double bound;
} Floor;

static inline bool floor_holds(const Floor *floor, double value) {
    return floor->least ? value >= floor->bound : value <= floor->bound;
}

// As an item of a row's "floors".
cJSON *floor_to_json(const Floor *floor);
Floor floor_from_json(const cJSON *json);

// A new string that says how a metric's value breaks the floor, as NaN does; or NULL if it does
// not.
char *floor_breach(const Floor *floor, double value);

// Likewise for a row, which breaks it too if it is NULL or not ok.
char *floor_breach_by_row(const Floor *floor, const cJSON *row);

// A new list of such strings for the row's own floors, or NULL if it keeps them all.
cJSON *row_list_breaches(const cJSON *row);
