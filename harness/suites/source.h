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
     .automatic_help = "the generator or the file", .help = "What tables call the dataset"}

// For a struct with these two fields.
#define SOURCE_BASE_PARAM(Struct)                                                                  \
    {PARAM(Struct, base, PARAM_PATH, STAGE_DATA), .required = true,                                \
     .help = "The file of points; a dataset has this or a generator"}
#define SOURCE_ROWS_PARAM(Struct)                                                                  \
    {PARAM(Struct, n, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_POINTS,                  \
     .automatic_help = "all", .help = "Rows to take from the start of the base"}
// clang-format on

// A suite's source_at(): its own source of files, and then the generators.
bool source_after(const Kind *files, size_t index, Kind *source);

// Checks the generator's parameters, and sets the dataset's shape.
MUST_CHECK Status source_inspect_generator(Dataset *dataset, Error *error);

// Checks the first `count` rows, or all if that is 0. `count_name` is the parameter that says so.
// `shape` gets no values.
MUST_CHECK Status source_inspect_file(const Dataset *dataset, const char *path, FilePart part,
                                      const char *count_name, size_t count, Vectors *shape,
                                      Error *error);

// Unless the config gives a metric, takes the one that these files name. `paths` ends with NULL.
MUST_CHECK Status source_adopt_metric(Dataset *dataset, const char *const *paths, Error *error);

// Starts the dataset's description. `others` is what it calls the rows of `shape.queries`.
void source_describe(Dataset *dataset, const char *others);

// Reads what source_inspect_file() found: `most_rows` rows. The dataset supplies the `params`.
MUST_CHECK Status source_read_vectors(const Dataset *dataset, ReadRequest request, size_t dim,
                                      Vectors *vectors, Error *error);

// Likewise, as float32 in memory.
MUST_CHECK Status source_read(const Dataset *dataset, const char *path, FilePart part, size_t rows,
                              size_t dim, Matrix *matrix, Error *error);

// One label for each of the `rows` of `base`, in a new array that is the caller's even on failure.
// Where the base is taken `whole`, so must its labels be.
MUST_CHECK Status source_read_labels(const char *path, const char *base, size_t rows, bool whole,
                                     int32_t **labels, Error *error);

// A file's labels count in the fingerprint too, since rows are scored on them. They may be NULL.
void source_set_fingerprint(Dataset *dataset, const char *of_content, const int32_t *labels);

// A new string that stands for the shapes and values of both. It is of the values as float32, so it
// does not depend on the type that they came in.
char *content_fingerprint(Vectors base, Vectors queries);

// Starts a row's caption with its dataset's name, shape and metric.
void source_add_caption(const cJSON *row, Text *text);
