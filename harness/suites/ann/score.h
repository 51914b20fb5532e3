// Judging an index's answer. Every distance is recomputed in float64 from the returned ids.
#pragma once

#include "indices/recall/sample.h"

typedef struct {
    Metric metric;
    Vectors base, queries;
    const int32_t *truth; // `truth_k` ids a query, at least as many as were found
    size_t truth_k;
    const Neighbours *found;   // if it has no distances, neither they nor the order are checked
    const int32_t *found_rows; // each query's row in `found`, or NULL if they are in step
    // How the index kept the base. Its distances, and `clear_misses`, are judged by the rows that
    // these codes stand for. Recall and the distance ratio always go by the true rows.
    StoreParams store;
} Answer;

typedef struct {
    double recall, recall_low, recall_high, recall_ids;
    double dist_ratio; // NaN if every query was left out, as all are under ip
    size_t left_out_of_ratio, missing, repeated;
    size_t clear_misses;      // those that not even ranking in float32 could explain
    size_t beat_truth;        // queries with an answer nearer than the truth, which is then wrong
    uint32_t hits[MAX_K + 1]; // how many queries found each number of their true neighbours
} Score;

// STATUS_WRONG, with `score` filled all the same, for an id that is no point's, a distance that
// is not its id's, or neighbours out of order.
MUST_CHECK Status score_answer(const Answer *answer, Score *score, Error *error);
// Likewise, for the rows of a sample within an answer to all queries.
MUST_CHECK Status score_sample(const RecallSample *sample, const Neighbours *found, Score *score,
                               Error *error);
