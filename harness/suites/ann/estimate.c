#include "harness/suites/ann/estimate.h"

enum { MOST_SAMPLED = 1000 };

// Closes the gap in each row of `truth`. Where duplicates crowded a point out of its own row, the
// first places are right as they are.
static void drop_own_ids(Neighbours *truth, const int32_t *rows) {
    for (size_t row = 0; row < truth->rows; row++) {
        int32_t *ids = truth->ids + row * truth->k;
        for (size_t from = 0, to = 0; from < truth->k; from++)
            if (ids[from] != rows[row])
                ids[to++] = ids[from];
    }
}

Status recall_estimate(const EstimateRequest *request, Estimate *estimate, Error *error) {
    const size_t count = min_size(MOST_SAMPLED, request->queries->rows);
    estimate->sampled = count;
    int32_t rows[MOST_SAMPLED];
    Random random = random_stream(0, "sample", 0);
    random_sample(&random, request->queries->rows, count, rows);

    Matrix sample = {0};
    Neighbours truth = {0};
    Status status;
    TRY_OR_DONE(matrix_gather(request->queries, rows, count, &sample, error));
    TRY_OR_DONE(
        neighbours_create(count, request->found->k + request->self_excluded, &truth, error));
    TRY_OR_DONE(index_search_once(&exhaustive_index, NULL, &request->exact, MODE_QUERY, &sample,
                                  &truth, error));
    if (request->self_excluded)
        drop_own_ids(&truth, rows);
    const Answer answer = {.metric = request->exact.metric,
                           .base = request->exact.base,
                           .queries = sample,
                           .truth = truth.ids,
                           .truth_k = truth.k,
                           .found = request->found,
                           .found_rows = rows};
    status = score_answer(&answer, &estimate->score, error);
    if (status == STATUS_WRONG)
        error_prefix(error, "the index answered wrongly: in a sample of %zu, ", count);
done:
    matrix_destroy(&sample);
    neighbours_destroy(&truth);
    return status;
}
