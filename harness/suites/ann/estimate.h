// The recall of an answer that has no ground truth, from exact search for a sample of its queries.
#pragma once

#include "harness/suites/ann/score.h"
#include "indices/index.h"

typedef struct {
    IndexInput exact; // where the sample's true neighbours are searched for
    const Matrix *queries;
    const Neighbours *found;
    bool self_excluded; // the queries are the base, and each was left out of its own neighbours
} EstimateRequest;

typedef struct {
    Score score;
    size_t sampled;
} Estimate;

// The sample depends only on the number of queries. STATUS_WRONG as for score_answer().
MUST_CHECK Status recall_estimate(const EstimateRequest *request, Estimate *estimate, Error *error);
