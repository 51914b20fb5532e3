// Opens a file, tells its format from its first bytes and its name, and hands it to that format's
// reader. Every reader delivers to a Sink, which checks the values and keeps them.
#include "datasets/read.h"

#include "base/params.h"
#include "datasets/array.h"
#include "datasets/known_formats.h"
#include "datasets/text/lines.h"
#include "datasets/text/matrix_market.h"
#include "datasets/text/text.h"

#include <stdlib.h>
#include <string.h>

// The signature may follow a block of the user's own, as in MATLAB's files.
static bool is_hdf5(const InputFile *input) {
    static const char magic[8] = "\x89HDF\r\n\x1a\n";
    for (size_t at = 0; at + sizeof magic <= input->head_length; at = max_size(2 * at, 512))
        if (memcmp(input->head + at, magic, sizeof magic) == 0)
            return true;
    return false;
}

// Whether it is in a format that settles its own layout, so that no key of a table applies.
static bool has_fixed_layout(const char *path) {
    InputFile input;
    const bool fixed = input_open(path, &input, &(Error){0}) == STATUS_OK &&
                       (is_hdf5(&input) || array_recognises(&input, PART_BASE) ||
                        known_format(&input).kind == FORMAT_MATRIX_MARKET);
    input_close(&input);
    return fixed;
}

Status vectors_check_params(const char *const *paths, const TableParams *params, Error *error) {
    const char *key = table_params_given(params);
    for (const char *const *path = paths; key && *path; path++)
        if (!has_fixed_layout(*path))
            return STATUS_OK;
    return key ? FAIL(error, STATUS_BAD_INPUT,
                      "%s is for CSV and other text tables, and %s is not one; drop it", key,
                      *paths)
               : STATUS_OK;
}

static Status refuse_format(const Sink *sink, KnownFormat format, Error *error) {
    const char *wanted = sink->of_labels                    ? "labels"
                         : sink->request.part == PART_TRUTH ? "ids"
                                                            : "vectors";
    const char *advice = format.advice                 ? format.advice
                         : format.kind == FORMAT_GRAPH ? "anngrid graph reads it"
                                                       : "save the numbers as .npy or as plain CSV";
    return FAIL(error, STATUS_BAD_INPUT, "%s is %s, which anngrid does not read as %s; %s",
                sink->request.path, format.name, wanted, advice);
}

// A reader takes an open InputFile, and delivers to the Sink.
static Status read_input(InputFile *input, Sink *sink, Error *error) {
    if (is_hdf5(input) && input->gzipped)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is gzipped HDF5, which cannot be read in place; gunzip it", input->path);
    if (is_hdf5(input))
        return hdf5_read(sink, error);
    // An array's header may start with any bytes, so only one that does not fit is something else.
    const bool is_array = array_recognises(input, sink->request.part) || hdf5_is_named(input->path);
    const Status status = is_array ? array_read(input, sink, error) : STATUS_OK;
    const bool has_fitted = sink->dim > 0;
    if (has_fitted)
        return status;
    const KnownFormat format = known_format(input);
    if (format.kind == FORMAT_MATRIX_MARKET)
        return matrix_market_read(input, sink, error);
    if (format.name)
        return refuse_format(sink, format, error);
    if (is_array)
        return status;
    return is_text(input) ? text_read(input, sink, error) : array_read(input, sink, error);
}

// The sink's values are the caller's to free, even after a failure.
static Status read_file(Sink *sink, Error *error) {
    InputFile input;
    Status status = input_open(sink->request.path, &input, error);
    if (status == STATUS_OK)
        status = read_input(&input, sink, error);
    input_close(&input);
    free(sink->anchors);
    return status;
}

Status vectors_read(const ReadRequest *request, Vectors *vectors, ReadWarnings *warnings,
                    Error *error) {
    Sink sink = {.request = *request};
    const Status status = read_file(&sink, error);
    *vectors = sink.vectors;
    *warnings = (ReadWarnings){
        sink_lost_precision(&sink),
        table_params_given(request->params) && has_fixed_layout(request->path), sink.warning};
    return status;
}

Status ids_read(const char *path, size_t most_rows, Neighbours *ids, Error *error) {
    Sink sink = {.request = {path, PART_TRUTH, &no_table_params, most_rows, KEEP_FLOAT32, NULL}};
    const Status status = read_file(&sink, error);
    *ids = (Neighbours){.ids = sink.ids, .rows = sink.rows, .k = sink.dim};
    return status;
}

Status labels_read(const char *path, size_t most, int32_t **labels, size_t *count, Error *error) {
    Sink sink = {.request = {path, PART_TRUTH, &no_table_params, most, KEEP_FLOAT32, NULL},
                 .of_labels = true};
    const Status status = read_file(&sink, error);
    *labels = sink.ids;
    *count = sink.rows;
    if (status == STATUS_OK && sink.dim != 1)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s has %zu values a row, and labels are one integer a row; save them alone",
                    path, sink.dim);
    return status;
}

Status contents_read(const char *path, Contents *contents, Error *error) {
    *contents = (Contents){0};
    InputFile input;
    Status status = input_open(path, &input, error);
    if (status == STATUS_OK && is_hdf5(&input) && !input.gzipped)
        status = hdf5_contents(path, contents, error);
    input_close(&input);
    return status;
}

Status metric_read(const char *const *paths, Metric *metric, Error *error) {
    Contents contents = {0};
    const char *path = NULL, *name = contents.distance;
    while (*paths && !*name) {
        path = *paths++;
        TRY(contents_read(path, &contents, error));
    }
    // "normalized" is 1 - dot on unit vectors, which is their cosine distance.
    static const char *const cosines[] = {"angular", "normalized", NULL};
    const int index = !*name                           ? METRIC_EUCLIDEAN
                      : name_index(cosines, name) >= 0 ? METRIC_COSINE
                                                       : name_index(metric_names, name);
    if (index < 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: its attribute \"distance\" is \"%s\", and not euclidean, angular, cosine, "
                    "normalized or ip; give the metric yourself",
                    path, name);
    *metric = (Metric)index;
    return STATUS_OK;
}

Status vectors_check_pair(const char *base_path, size_t base_dim, const char *queries_path,
                          size_t queries_dim, Error *error) {
    if (base_dim == queries_dim)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has %zu dimensions, but the queries in %s have %zu; give queries for this base",
                base_path, base_dim, queries_path, queries_dim);
}
