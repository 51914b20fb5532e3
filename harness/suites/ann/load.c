// Lays a dataset and its truth out in shared memory, as SharedData describes, and finds them there
// again in a worker. A base that is mapped stays in its file, which each worker maps for itself.
#include "harness/suites/ann/truth.h"

#include "base/memory.h"
#include "harness/suites/bus_error.h"
#include "harness/suites/shared_dataset.h"
#include "harness/suites/warnings.h"

typedef struct {
    Dataset *dataset;
    const RunParams *run;
    const Device *cpu;
    SharedDataset out;
    SharedData header;
    Vectors base;
    Matrix queries, sample;
} Loader;

// The same rows for every method and every run on data of this size.
static Status add_sample(Loader *loader, Error *error) {
    const size_t count = loader->run->sample;
    int32_t *rows = NULL;
    TRY(ALLOCATE(rows, count, error));
    Random random = random_stream(0, "sample", 0);
    random_sample(&random, loader->base.rows, count, rows);
    Status status = vectors_gather(&loader->base, rows, count, &loader->sample, error);
    if (status == STATUS_OK)
        status = shared_dataset_append(&loader->out, rows, count * sizeof *rows,
                                       &loader->header.sample_offset, error);
    free(rows);
    return status;
}

static Status add_mode(Loader *loader, Mode mode, size_t k, Error *error) {
    if (k == 0)
        return STATUS_OK;
    SharedData *header = &loader->header;
    const bool sampled = loader->run->sample > 0 && loader->run->sample < loader->base.rows;
    if (mode == MODE_SELF && sampled)
        TRY(add_sample(loader, error));
    const Matrix *queries = mode == MODE_QUERY ? &loader->queries
                            : sampled          ? &loader->sample
                                               : NULL;
    const TruthRequest request = {header->metric, &loader->base, queries, k, loader->cpu};
    Neighbours truth;
    Status status = truth_find(&request, loader->dataset, mode, loader->run, &truth, error);
    header->modes[mode].count = truth.rows;
    header->modes[mode].k = k;
    if (status == STATUS_OK)
        status =
            shared_dataset_append(&loader->out, truth.ids, truth.rows * truth.k * sizeof *truth.ids,
                                  &header->modes[mode].truth_offset, error);
    neighbours_destroy(&truth);
    if (status == STATUS_OK && queries)
        status = shared_dataset_move(&loader->out, queries->values, matrix_bytes(queries),
                                     &header->modes[mode].offset, error);
    return status;
}

static Status load(Loader *loader, const cJSON *questions, Error *error) {
    Dataset *dataset = loader->dataset;
    Vectors *base = &loader->base;
    TRY(ann_read_source(dataset, KEEP_OWN_TYPE, base, &loader->queries, error));
    source_set_fingerprint(dataset, content_fingerprint(*base, vectors_of(&loader->queries)), NULL);

    warn_of_zero_vectors(dataset_metric(dataset), *base, &loader->queries);
    SharedData *header = &loader->header;
    *header = (SharedData){.metric = dataset_metric(dataset),
                           .base = {NULL, base->rows, base->dim, base->stride, base->element},
                           .file = dataset->file};
    for (Mode mode = MODE_QUERY; mode <= MODE_SELF; mode++)
        TRY(add_mode(loader, mode, ann_truth_depth(questions, mode), error));
    if (!mapped_file_is_open(&header->file))
        TRY(shared_dataset_move(&loader->out, base->memory, vectors_bytes(base),
                                &header->base_offset, error));
    return shared_dataset_place(&loader->out, 0, header, sizeof *header, error);
}

Status ann_load(Dataset *dataset, const cJSON *questions, const RunParams *run, const Device *cpu,
                int descriptor, Error *error) {
    Loader loader = {dataset, run, cpu, .out = {descriptor, sizeof(SharedData)}};
    const Status status = load(&loader, questions, error);
    vectors_destroy(&loader.base);
    matrix_destroy(&loader.queries);
    matrix_destroy(&loader.sample);
    TRY(mapped_file_check(&dataset->file, error)); // a change would also explain a failure
    return status;
}

Status ann_open_base(const SharedData *data, Vectors *base, Error *error) {
    *base = data->base;
    if (mapped_file_is_open(&data->file))
        TRY(mapped_file_map(&data->file, base, error));
    else
        base->values = shared_dataset_at(data, data->base_offset);
    explain_bus_errors(&data->file, base);
    return STATUS_OK;
}

Vectors ann_scored_queries(const SharedData *data, const Vectors *base, Mode mode) {
    const Matrix queries = {shared_dataset_at(data, data->modes[mode].offset),
                            data->modes[mode].count, base->dim};
    return data->modes[mode].offset ? vectors_of(&queries) : vectors_borrow(base);
}
