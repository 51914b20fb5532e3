#include "harness/suites/ann/estimate.h"

Status score_sample(const RecallSample *sample, const Neighbours *found, Score *score,
                    Error *error) {
    const Answer answer = {.metric = sample->space.metric,
                           .base = sample->base,
                           .queries = vectors_of(&sample->queries),
                           .truth = sample->truth.ids,
                           .truth_k = sample->truth.k,
                           .found = found,
                           .found_rows = sample->rows,
                           .codes = sample->codes};
    const Status status = score_answer(&answer, score, error);
    if (status == STATUS_WRONG)
        error_prefix(error, "the index answered wrongly: in a sample of %zu, ",
                     sample->queries.rows);
    return status;
}

Status recall_estimate(const EstimateRequest *request, Score *score, Error *error) {
    const SampleRequest wanted = {.input = &request->exact,
                                  .queries = request->queries,
                                  .size = USUAL_SAMPLE_SIZE,
                                  .k = request->found->k + request->self_excluded,
                                  .self_excluded = request->self_excluded};
    RecallSample sample;
    Status status = recall_sample_create(&wanted, &sample, error);
    if (status == STATUS_OK)
        status = score_sample(&sample, request->found, score, error);
    recall_sample_destroy(&sample);
    return status;
}
