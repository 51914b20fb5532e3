// How far a row's times can be trusted. A row keeps the spread of each time that has several
// samples in "spread", and lists those that are too noisy to rank in "noisy".
#pragma once

#include "harness/model/row.h"
#include "harness/model/suite.h"

// A time is too noisy to rank once it may be this share too long.
#define MOST_NOISE 0.5

#define NOISY_MARK "?"
#define NOISY_NOTE "too noisy to rank"

// Works out the spreads from the samples, and adds the times that they rule out to the list.
void row_note_noise(cJSON *row);
void row_mark_noisy(cJSON *row, const char *metric);
void row_forget_noise(cJSON *row);

// Whether this time is in the list.
bool row_is_noisy(const cJSON *row, const char *metric);

// The time that the row is ranked by: that of its answer, or else of its build. May be NULL.
const Column *row_main_time(const cJSON *row);
bool row_is_too_noisy_to_rank(const cJSON *row);

// Whether this figure is a noisy time, or follows from one.
bool figure_is_noisy(const cJSON *row, const char *metric);

// NaN unless the time has several samples.
static inline double row_spread(const cJSON *row, const char *metric) {
    return json_number(json_get(row, "spread"), metric);
}
