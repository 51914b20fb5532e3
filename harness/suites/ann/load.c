// Lays a dataset and its truth out in shared memory, as SharedData describes.
#include "harness/suites/ann/truth.h"

#include "base/memory.h"
#include "harness/suites/shared_dataset.h"
#include "harness/suites/warnings.h"

typedef struct {
    const RunParams *run;
    const Device *cpu;
    SharedDataset out;
    SharedData header;
    Matrix base, queries, sample;
    const char *supplied_truth;
} Loader;

// The same rows for every method and every run on data of this size.
static Status add_sample(Loader *loader, Error *error) {
    const size_t count = loader->run->sample;
    int32_t *rows = NULL;
    TRY(ALLOCATE(rows, count, error));
    Random random = random_stream(0, "sample", 0);
    random_sample(&random, loader->base.rows, count, rows);
    Status status = matrix_gather(&loader->base, rows, count, &loader->sample, error);
    if (status == STATUS_OK)
        status = shared_dataset_append(&loader->out, rows, count * sizeof *rows,
                                       &loader->header.sample_offset, error);
    free(rows);
    return status;
}

static Status add_mode(Loader *loader, Mode mode, Error *error) {
    SharedData *header = &loader->header;
    const bool sampled = loader->run->sample > 0 && loader->run->sample < loader->base.rows;
    if (mode == MODE_SELF && sampled)
        TRY(add_sample(loader, error));
    const Matrix *queries = mode == MODE_QUERY ? &loader->queries
                            : sampled          ? &loader->sample
                                               : &loader->base;
    header->modes[mode].count = queries->rows;

    const TruthRequest request = {header->metric,
                                  &loader->base,
                                  queries,
                                  header->modes[mode].k,
                                  mode == MODE_QUERY ? loader->supplied_truth : NULL,
                                  loader->run,
                                  loader->cpu};
    Neighbours truth;
    Status status = truth_find(&request, &truth, error);
    if (status == STATUS_OK)
        status =
            shared_dataset_append(&loader->out, truth.ids, truth.rows * truth.k * sizeof *truth.ids,
                                  &header->modes[mode].truth_offset, error);
    neighbours_destroy(&truth);
    if (status == STATUS_OK && queries != &loader->base)
        status = shared_dataset_move(&loader->out, queries->values, matrix_bytes(queries),
                                     &header->modes[mode].offset, error);
    return status;
}

static Status load(Loader *loader, Dataset *dataset, const cJSON *questions, Error *error) {
    TRY(ann_read_source(dataset, &loader->base, &loader->queries, &loader->supplied_truth, error));
    char *fingerprint = content_fingerprint(&loader->base, &loader->queries);
    cJSON_AddStringToObject(dataset->description, "fingerprint", fingerprint);
    free(fingerprint);

    SourceParams params;
    settings_fill(dataset->settings, &ann_data_params, &params);
    warn_of_zero_vectors(params.metric, &loader->base, &loader->queries);
    SharedData *header = &loader->header;
    *header =
        (SharedData){.metric = params.metric, .n = loader->base.rows, .dim = loader->base.dim};
    for (const cJSON *settings = questions->child; settings; settings = settings->next) {
        const Question question = ann_question(settings);
        const Mode mode = scored_mode(question.modes);
        header->modes[mode].k = max_size(header->modes[mode].k, question.k);
    }
    for (Mode mode = MODE_QUERY; mode <= MODE_SELF; mode++)
        if (header->modes[mode].k > 0)
            TRY(add_mode(loader, mode, error));
    TRY(shared_dataset_move(&loader->out, loader->base.values, matrix_bytes(&loader->base),
                            &header->base_offset, error));
    if (!header->sample_offset)
        header->modes[MODE_SELF].offset = header->base_offset;
    return shared_dataset_place(&loader->out, 0, header, sizeof *header, error);
}

Status ann_load(Dataset *dataset, const cJSON *questions, const RunParams *run, const Device *cpu,
                int descriptor, Error *error) {
    Loader loader = {.run = run, .cpu = cpu, .out = {descriptor, sizeof(SharedData)}};
    const Status status = load(&loader, dataset, questions, error);
    matrix_destroy(&loader.base);
    matrix_destroy(&loader.queries);
    matrix_destroy(&loader.sample);
    return status;
}
