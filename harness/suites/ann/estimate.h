// The recall of an answer that has no ground truth, from exact search for a sample of its queries.
#pragma once

#include "harness/suites/ann/score.h"
#include "indices/recall/sample.h"

typedef struct {
    IndexInput exact; // where the sample's true neighbours are searched for
    const Matrix *queries;
    const Neighbours *found;
    bool self_excluded; // the queries are the base, and each was left out of its own neighbours
} EstimateRequest;

// Scores the sample's rows of an answer to all queries. STATUS_WRONG as for score_answer().
MUST_CHECK Status score_sample(const RecallSample *sample, const Neighbours *found, Score *score,
                               Error *error);

// Draws a sample, and scores it.
MUST_CHECK Status recall_estimate(const EstimateRequest *request, Score *score, Error *error);
