// Finding neighbours at a promised recall: all of the knn command and of anngrid_knn_graph().
//
// A job that is given no search parameter builds its index only if the model of work expects that
// to cost less than exact search. It then raises the index's effort until a sample of the queries
// shows the recall, and turns to exact search once that would be the cheaper. The sample's rows of
// the whole answer are checked at the end, since a search from a point may differ from a query's.
//
// Recall is always judged against the true vectors, even if the index searches codes, and the exact
// search that a job turns to is on the true vectors too.
#pragma once

#include "indices/recall/sample.h"

typedef struct {
    double recall; // 0 if it was not given
    enum { EFFORT_CALIBRATED, EFFORT_FIXED } effort;
} RecallParams;

// The table entries of a parameter struct that starts with a RecallParams.
// clang-format off
#define RECALL_PARAMS                                                                              \
    {PARAM(RecallParams, recall, PARAM_REAL, STAGE_DATA), .least = 0.01, .most = 1,                \
     .help = "The least recall to deliver, which is 0.95 unless it is given"},                     \
    {PARAM(RecallParams, effort, PARAM_CHOICE, STAGE_DATA),                                        \
     .choices = (const char *const[]){"calibrated", "fixed", NULL},                                \
     .help = "Whether the search parameters are chosen for the recall, or stay at their defaults"}
// clang-format on

typedef struct {
    const IndexType *type;
    const void *params; // which have passed index_check()
    IndexInput input;
    const Matrix *queries; // or NULL for the rows of the base
    DataShape shape;       // its k has a place for a row's own id, if that is to be excluded
    bool self_excluded;
    bool search_given; // the user gave a search parameter, so the index searches as it is told
    RecallParams target;
} KnnJob;

// What `knn --index` and anngrid_knn_graph() call the type that knn_job_choose() chooses.
#define AUTO_INDEX "auto"

// For a job that was given no build parameter: suits `params`, which are the job's, to the job.
void knn_job_suit(KnnJob *job, void *params);

// For a job of exact search. If another type should cost less, this gives the job that type, and
// replaces `*params` by its parameters.
MUST_CHECK Status knn_job_choose(KnnJob *job, void **params, Error *error);

typedef struct {
    enum {
        KNN_AS_TOLD, // the index searched with the parameters that it had, and nothing was checked
        KNN_EXACT,   // exact search of the true vectors took the index's place
        KNN_CHECKED, // a graph that was read out, or a scan of codes, showed the recall as it was
        KNN_CALIBRATED, // the effort was raised until the answer showed the recall
    } method;
    size_t effort;       // that calibration chose
    RecallSample sample; // that the answer was checked on, unless it is as told or exact
} KnnOutcome;

// Whether the job's own index gives the true neighbours: it is exhaustive, and its codes, if it has
// any, lose nothing of this base.
bool knn_job_is_exact(const KnnJob *job);

// Refuses a recall that the other parameters rule out, and a job that would not fit in memory.
MUST_CHECK Status knn_job_check(const KnnJob *job, Error *error);

// `found` has the shape's k, and loses a place if rows are excluded from their own neighbours. The
// caller destroys the outcome's sample, after a failure too.
MUST_CHECK Status knn_job_run(const KnnJob *job, Neighbours *found, KnnOutcome *outcome,
                              Error *error);

// The sample that calibration draws, for a caller that wants the recall of a search as told.
MUST_CHECK Status knn_job_sample(const KnnJob *job, RecallSample *sample, Error *error);
