// Cells that several tables have in common are measured once.
#pragma once

#include "harness/run/runner.h"

// The field of a copied row that names the table it was measured for.
#define SHARED_FROM "shared_from"

// Adds the ok rows of a table's folder to `pool`, from which later tables may take them.
MUST_CHECK Status sharing_offer(const char *folder, Results *pool, Error *error);

// The row that the step would give, with no figures but the count of scored queries.
cJSON *sharing_expected_row(const Plan *plan, const Step *step);

// A row of the pool with the same data, method, parameters, question, sample and hardware; or NULL.
const cJSON *sharing_find(const Results *pool, const cJSON *expected);

// As runner_run(), but copies the rows that `pool` has, and measures equal cells of its own once.
// Makes no data unless something is left to measure.
MUST_CHECK Status sharing_run(Run *run, const Results *pool, Error *error);
