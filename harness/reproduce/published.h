// The published tables, as built into the program from configs/published/.
#pragma once

#include "harness/support/json.h"

#define PUBLISHED_SOURCE "GregorLueg/ann-search-rs 0.2.12 (MIT)"
#define PUBLISHED_MACHINE "Apple M1 Max, GPU rows through wgpu"

// Each row is an object with a member for each column of figures.csv; "params" is an object.
typedef struct {
    const char *name;
    size_t n, dim;
    size_t position; // in the source
    cJSON **rows;
    size_t count;
} PublishedTable;

// The smallest table comes first.
typedef struct {
    PublishedTable *tables;
    size_t count;
} Published;

Published published_load(void);
void published_destroy(Published *published);

// The table's position, or an error with a suggestion.
MUST_CHECK Status published_find(const Published *published, const char *name, size_t *index,
                                 Error *error);

// Whether the published row is this method in this mode, on whichever device.
bool published_is(const cJSON *published, const char *type, const char *mode, const cJSON *params);

bool published_on_gpu(const cJSON *published);
bool published_is_graph(const cJSON *published);

// The figure for "recall", "dist_ratio", "size_mb" or a time, with the source's flaws allowed for.
// NaN where it cannot be compared with ours.
double published_figure(const cJSON *published, const char *metric);

// How far a recall may lie from the published one, and still reproduce it.
double published_tolerance(const cJSON *published);
