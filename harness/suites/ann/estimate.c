#include "harness/suites/ann/estimate.h"

enum { MOST_SAMPLED = 1000 };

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
        neighbours_drop_self(&truth, rows);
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
