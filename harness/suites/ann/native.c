// The suite's native method: our own indices.
#include "harness/suites/ann/trial.h"

#include "harness/suites/figures.h"

static Status load(Trial *trial, const Operation *operation, Error *error) {
    (void)operation, (void)error;
    index_destroy(&((AnnTrial *)trial->state)->index);
    return STATUS_OK;
}

static Status build(Trial *trial, const Operation *operation, Error *error) {
    (void)operation;
    AnnTrial *ann = trial->state;
    return index_build(ann->type, ann->params, &ann->input, &ann->index, error);
}

static Status search(Trial *trial, const Operation *operation, Error *error) {
    AnnTrial *ann = trial->state;
    const Vectors queries = vectors_slice(&ann->queries, operation->first, operation->count);
    Neighbours found = neighbours_slice(&ann->found, operation->first, operation->count);
    const SearchRequest request = {ann->mode, vectors_matrix(&queries), ann->params,
                                   ann->input.store.rerank};
    return index_search(&ann->index, &request, &found, &ann->evaluations, error);
}

static Status describe(Trial *trial, const Operation *operation, Error *error) {
    (void)operation, (void)error;
    const AnnTrial *ann = trial->state;
    const Footprint footprint = index_footprint(&ann->index);
    SET_FIGURES(trial->reply, {"size_bytes", (double)(footprint.host + footprint.device)},
                {"device_bytes", (double)footprint.device},
                {"distance_evals", (double)ann->evaluations});
    const Coding *coding = ann->index.input.coding;
    if (coding)
        SET_FIGURES(trial->reply, {"mapped_bytes", (double)index_mapped_bytes(&ann->index)},
                    {"code_bits", (double)coding->quantiser.shape.bits},
                    {"code_dim", (double)code_dim(coding->quantiser.shape)});
    return STATUS_OK;
}

const Method ann_native_method = {
    .in_process = true,
    .full_results = true,
    .shared_params = &store_params,
    .operations = {[OPERATION_LOAD] = load,
                   [OPERATION_BUILD] = build,
                   [OPERATION_SEARCH] = search,
                   [OPERATION_DESCRIBE] = describe},
};
