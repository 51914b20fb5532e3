// From a step and its outcome to a line of results.jsonl. docs/reference/results.md describes the
// fields.
#pragma once

#include "harness/run/plan.h"

typedef enum {
    LABEL_WHOLE,  // IVF-CL-nl273-np13 (query)
    LABEL_SERIES, // IVF-CL-nl273 (query): what rows that differ only in the swept parameter share
    LABEL_BUILD,  // IVF-CL-nl273
} LabelPart;

// A new string.
char *row_label(const Plan *plan, const Step *step, LabelPart part);

// A new row. `outcome` is a worker's message, or a refusal.
cJSON *row_create(const Plan *plan, const Step *step, const cJSON *outcome);
