// Where a dataset's vectors come from, in any suite: a generator, or files.
#pragma once

#include "datasets/read.h"
#include "harness/model/suite.h"

// A suite's struct of data_params starts with this.
typedef struct {
    Metric metric;
    const char *name;
} SourceParams;

// clang-format off
#define SOURCE_PARAMS                                                                              \
    {PARAM(SourceParams, metric, PARAM_CHOICE, STAGE_DATA), .choices = metric_names,               \
     .always_in_key = true, .automatic_help = "euclidean, or an HDF5 file's own",                  \
     .help = "The distance"},                                                                      \
    {PARAM(SourceParams, name, PARAM_TEXT, STAGE_DATA),                                            \
     .automatic_help = "the generator or the file", .help = "The dataset's name in tables"}

// For a struct with these two fields.
#define SOURCE_BASE_PARAM(Struct)                                                                  \
    {PARAM(Struct, base, PARAM_PATH, STAGE_DATA), .required = true,                                \
     .help = "The file of vectors to use as the points. A dataset needs either this or a "         \
             "generator"}
#define SOURCE_ROWS_PARAM(Struct)                                                                  \
    {PARAM(Struct, n, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_POINTS,                  \
     .automatic_help = "all", .help = "Use only this many rows from the start of the base"}
// clang-format on

// A suite's source_at(): its own source of files, and then the generators.
bool source_after(const Kind *files, size_t index, Kind *source);

// Checks the parameters of a generator of vectors, or the file "base", and sets the dataset's
// shape. Files may set its metric too.
MUST_CHECK Status source_inspect_base(Dataset *dataset, Error *error);

// Checks the first `count` rows, or all if that is 0. `count_name` is the parameter that says so.
// `shape` gets no values.
MUST_CHECK Status source_inspect_file(const Dataset *dataset, const char *path, FilePart part,
                                      const char *count_name, size_t count, Vectors *shape,
                                      Error *error);

// Starts the dataset's description. `others` is what it calls the rows of `shape.queries`.
void source_describe(Dataset *dataset, const char *others);

// Reads what source_inspect_file() found: `most_rows` rows. The dataset supplies the `params`.
MUST_CHECK Status source_read_vectors(const Dataset *dataset, ReadRequest request, size_t dim,
                                      Vectors *vectors, Error *error);

// Likewise, as float32 in memory.
MUST_CHECK Status source_read(const Dataset *dataset, const char *path, FilePart part, size_t rows,
                              size_t dim, Matrix *matrix, Error *error);

// Generates or reads the base that source_inspect_base() found, as float32 in memory.
MUST_CHECK Status source_load_base(const Dataset *dataset, Matrix *base, Error *error);

// If the dataset has a file of "labels", reads one for each row into a new array, which is the
// caller's even on failure. The second function only checks them.
MUST_CHECK Status source_read_labels(const Dataset *dataset, int32_t **labels, Error *error);
MUST_CHECK Status source_check_labels(const Dataset *dataset, Error *error);

// A file's labels count in the fingerprint too, since rows are scored on them. They may be NULL.
void source_set_fingerprint(Dataset *dataset, Phrase fingerprint, const int32_t *labels);

// A hash that stands for the shapes and values of both. It is of the values as float32, so it
// does not depend on the type that they came in.
Phrase content_fingerprint(Vectors base, Vectors queries);

// Starts a row's caption with its dataset's name, shape and metric.
void source_add_caption(const cJSON *row, Text *text);
