// One published table beside the rows that a folder holds for it, with a verdict for each row.
#pragma once

#include "harness/report/table.h"
#include "harness/reproduce/published.h"

// The first three come from a recall.
typedef enum {
    VERDICT_REPRODUCED,
    VERDICT_BETTER,
    VERDICT_SHORT,
    VERDICT_FAILED,
    VERDICT_WRONG,
    VERDICT_NOT_RUN,
    VERDICT_NOT_JUDGED, // the run's data or methods were not the published ones
    VERDICT_COUNT,
} Verdict;

extern const char *const verdict_names[VERDICT_COUNT];

typedef struct {
    const cJSON *published, *ours; // ours may be NULL
    Verdict verdict;
} RowPair;

typedef struct {
    const PublishedTable *table;
    Results results;
    Names hardware;
    char *altered;  // the key in which the run's config departs from the shipped one, or NULL
    size_t sample;  // the points that self and extract rows were scored on, or 0 if on all
    RowPair *pairs; // one for each published row
} Comparison;

// Whether FOLDER/TABLE holds rows.
bool table_is_in(const char *folder, const PublishedTable *table);

// Reads FOLDER/TABLE. If that holds nothing, no row was run.
MUST_CHECK Status comparison_read(const char *folder, const PublishedTable *table,
                                  Comparison *comparison, Error *error);
void comparison_destroy(Comparison *comparison);

// Our recall_ids less the published recall, or NaN.
double pair_difference(const RowPair *pair);

// Where our row ran, in words that never pass another OpenCL device off as a GPU.
const char *pair_device(const RowPair *pair);

static inline bool pair_is_judged(const RowPair *pair) {
    return pair->verdict <= VERDICT_SHORT;
}
