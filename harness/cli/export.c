#include "harness/cli/export.h"

#include "base/memory.h"
#include "datasets/output.h"
#include "datasets/write.h"
#include "harness/suites/ann/truth.h"
#include "harness/suites/warnings.h"
#include "harness/support/console.h"

enum { USUAL_DEPTH = 100 }; // as in ann-benchmarks

typedef struct {
    size_t k; // 0 if it was not given
    Metric metric;
} TruthParams;

static const Param truth_entries[] = {
    {PARAM(TruthParams, k, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_K,
     .help = "the depth of the truth"},
    {PARAM(TruthParams, metric, PARAM_CHOICE, STAGE_DATA), .choices = metric_names,
     .help = "the distance"},
};

static const ParamTable truth_params = PARAM_TABLE(TruthParams, truth_entries);

typedef struct {
    const char *path, *queries_path; // the second may be NULL
    bool hdf5;                       // the one file takes queries and truth too
    Dataset dataset;
    TruthParams params;
    HostParams host;
    Device cpu;
    Vectors base; // float32, the one type that is written
    Matrix queries;
    Neighbours truth;
} Writer;

static Status check_paths(const Export *export, const Arguments *arguments, Writer *writer,
                          Error *error) {
    if (!writer->path)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--out is missing; name the file to write, as in --out base.npy");
    TRY(arguments_check_files(arguments, OPTION_FLAGS("--out", export->queries_flag),
                              OPTION_FLAGS(export->queries ? "--queries" : NULL), error));
    writer->hdf5 = hdf5_is_named(writer->path);
    if (writer->hdf5 && ends_with(writer->path, ".gz"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot write %s, since nothing reads gzipped HDF5; drop the .gz",
                    writer->path);
    if (!writer->hdf5 && !array_is_named(writer->path))
        return FAIL(error, STATUS_BAD_INPUT,
                    "the name %s asks for no format; end it in .npy, .fvecs, .fbin, .idx, .csv, "
                    ".tsv or .hdf5",
                    writer->path);
    if (writer->hdf5)
        TRY(hdf5_check_available(writer->path, error));
    TRY(writer->hdf5 ? output_check(writer->path, error)
                     : array_check_writable(writer->path, 'f', error));
    if (writer->queries_path)
        return array_check_writable(writer->queries_path, 'f', error);
    if (export->queries && !writer->hdf5)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--queries names a file to read, and %s has no place for queries; write "
                    ".hdf5, or name a file for them with %s",
                    writer->path, export->queries_flag);
    return STATUS_OK;
}

// Makes the dataset that a config with these settings would have.
static Status inspect(const Export *export, const Arguments *arguments, Writer *writer,
                      Error *error) {
    Dataset *dataset = &writer->dataset;
    OptionList options = arguments->params;
    options.prefix = "dataset";
    void *source = must_allocate(1, export->params->struct_size);
    const OptionTarget *targets = OPTION_TARGETS(
        {export->params, source}, {&truth_params, &writer->params}, {&host_params, &writer->host});
    const Status resolved = options_resolve(&options, targets, NULL, error);
    dataset->settings = resolved == STATUS_OK ? settings_from_structs(targets) : NULL;
    free(source);
    TRY(resolved);
    if (export->base)
        json_set(dataset->settings, "base", cJSON_CreateString(export->base));
    if (export->queries)
        json_set(dataset->settings, "queries", cJSON_CreateString(export->queries));
    // Only truth has a metric, so nothing else needs to understand an input's.
    if (!writer->hdf5 || options_give(&options, "metric"))
        settings_copy(dataset->settings, &ann_data_params, dataset->given);
    if (!writer->hdf5 && (options_give(&options, "metric") || options_give(&options, "k")))
        console_warn("the metric and k have no effect on %s: only .hdf5 holds truth", writer->path);

    cJSON *questions = cJSON_Parse(
        writer->hdf5 || writer->queries_path ? "[{\"mode\": \"query\", \"k\": 1}]" : "[]");
    const Status status = ann_inspect(dataset, questions, error);
    cJSON_Delete(questions);
    return status;
}

static Status choose_depth(Writer *writer, Error *error) {
    const size_t n = writer->dataset.shape.n;
    settings_fill(writer->dataset.settings, &truth_params, &writer->params);
    if (!writer->hdf5)
        writer->params.k = 0;
    else if (writer->params.k == 0)
        writer->params.k = min_size(USUAL_DEPTH, n);
    if (writer->params.k > n)
        return FAIL(error, STATUS_BAD_INPUT, "k %zu is more than the %zu points; lower it",
                    writer->params.k, n);
    return STATUS_OK;
}

static Status check_memory(const Writer *writer, Error *error) {
    const DataShape *shape = &writer->dataset.shape;
    const size_t vectors = (shape->n + shape->queries) * (shape->dim + 1) * sizeof(float);
    const size_t truth = shape->queries * writer->params.k * (sizeof(int32_t) + sizeof(float));
    // The search for the truth keeps a copy of the points.
    return memory_check((writer->hdf5 ? 2 : 1) * vectors + truth, memory_limit(), error);
}

static Status write_vectors(const char *path, Vectors vectors, Error *error) {
    TRY(array_write(path, 'f', vectors.values, vectors.rows, vectors.dim, error));
    console_note("Wrote %zu × %zu to %s", vectors.rows, vectors.dim, path);
    return STATUS_OK;
}

static Status write_hdf5(Writer *writer, Error *error) {
    const TruthRequest request = {writer->params.metric, &writer->base, &writer->queries,
                                  writer->params.k, &writer->cpu};
    warn_of_zero_vectors(request.metric, writer->base, request.queries);
    TRY(neighbours_create(writer->queries.rows, request.k, &writer->truth, error));
    TRY(truth_compute(&request, &writer->truth, error));
    TRY(hdf5_write(writer->path, request.metric, request.base, request.queries, &writer->truth,
                   error));
    console_note("Wrote %zu × %zu, %zu queries and each query's %zu true neighbours (%s) to %s",
                 writer->base.rows, writer->base.dim, writer->queries.rows, request.k,
                 metric_names[request.metric], writer->path);
    return STATUS_OK;
}

static Status write_files(const Export *export, const Arguments *arguments, Writer *writer,
                          Error *error) {
    TRY(check_paths(export, arguments, writer, error));
    TRY(inspect(export, arguments, writer, error));
    TRY(choose_depth(writer, error));
    TRY(check_memory(writer, error));
    TRY(device_open(&(DeviceParams){.device = "cpu"}, &writer->host, &writer->cpu, error));
    TRY(ann_read_source(&writer->dataset, KEEP_FLOAT32, &writer->base, &writer->queries, error));
    if (json_is_true(writer->dataset.description, "held_out"))
        console_note("Holding %zu rows out of the base as queries", writer->queries.rows);
    TRY(writer->hdf5 ? write_hdf5(writer, error)
                     : write_vectors(writer->path, writer->base, error));
    return writer->queries_path
               ? write_vectors(writer->queries_path, vectors_of(&writer->queries), error)
               : STATUS_OK;
}

Status export_dataset(const Export *export, const Arguments *arguments, Error *error) {
    Writer writer = {.path = argument(arguments, "--out"),
                     .queries_path = argument(arguments, export->queries_flag),
                     .dataset = {.source = export->source,
                                 .given = cJSON_CreateObject(),
                                 .description = cJSON_CreateObject()}};
    const Status status = write_files(export, arguments, &writer, error);
    neighbours_destroy(&writer.truth);
    vectors_destroy(&writer.base);
    matrix_destroy(&writer.queries);
    device_close(&writer.cpu);
    cJSON_Delete(writer.dataset.settings);
    cJSON_Delete(writer.dataset.given);
    cJSON_Delete(writer.dataset.description);
    return status;
}
