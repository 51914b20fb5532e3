// The most memory that a cell takes: in the parent while it finds the truth, or in the worker.
#include "harness/suites/ann/ann.h"

#include "harness/suites/shared_dataset.h"

#define NEIGHBOUR (sizeof(int32_t) + sizeof(float))
#define SCORE_BYTES 48 // of a query while it is scored

static size_t truth_memory(const ScanSetup *cpu, const Dataset *dataset, size_t queries, size_t k,
                           bool self) {
    const MemoryRequest request = {
        *cpu,         dataset->shape.n,    k, k ? queries : 0, self, dataset->element,
        {CODES_NONE}, dataset->row_gap > 0};
    return index_memory(&exhaustive_index, NULL, &request, queries * k * NEIGHBOUR);
}

size_t ann_memory(const Dataset *dataset, const Task *cell, bool opencl_in_host_memory) {
    const DataShape *shape = &dataset->shape;
    const size_t n = shape->n, sample = cell->run->sample < n ? cell->run->sample : 0;
    const size_t scored = sample ? sample : n; // of the points
    const size_t base = n * (shape->dim * element_bytes(dataset->element) + dataset->row_gap);
    const size_t rows = (dataset->query_k ? shape->queries : 0) + (dataset->self_k ? sample : 0);
    const size_t truth = shape->queries * dataset->query_k + scored * dataset->self_k;
    const size_t shared = base + rows * shape->dim * sizeof(float) + truth * sizeof(int32_t);

    const ScanSetup setup = task_scan_setup(cell, dataset, opencl_in_host_memory);
    const ScanSetup cpu = {shape->dim, setup.threads, setup.metric, .opencl = false};
    const size_t loading =
        max_size(truth_memory(&cpu, dataset, shape->queries, dataset->query_k, false),
                 truth_memory(&cpu, dataset, scored, dataset->self_k, !sample));

    const IndexType *type = cell->method.descriptor;
    const Question question = ann_question(cell->settings);
    const bool self = question.modes != MODE_QUERY;
    const size_t queries = !self ? shape->queries : type->exhaustive ? scored : n;
    StoreParams store;
    settings_fill(cell->settings, &store_params, &store);
    const MemoryRequest request = {setup,      n,
                                   question.k, question.batch ? question.batch : queries,
                                   self,       dataset->element,
                                   store,      dataset->row_gap > 0};
    void *params = settings_to_struct(cell->settings, &type->params);
    const size_t working =
        index_memory(type, params, &request,
                     queries * question.k * NEIGHBOUR + (self ? scored : queries) * SCORE_BYTES);
    free(params);
    return shared_dataset_memory(shared, max_size(loading, working));
}
