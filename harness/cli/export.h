// What `generate` and `convert` share: writing a dataset to the file that --out names.
#pragma once

#include "harness/cli/command.h"

typedef struct {
    Kind source;
    const ParamTable *params;   // those of the source's that the command line may set
    const char *base, *queries; // the source's files, or NULL
    const char *queries_flag;   // the option that names a second file to write, for the queries
} Export;

// clang-format off
#define OPTION_OUT                                                                                 \
    {"--out", "FILE",                                                                              \
     "The file to write: .npy, .fvecs, .fbin, .idx, .csv or .tsv, optionally with .gz; or .hdf5, " \
     "which also holds queries and ground truth", NULL}
#define OPTION_TRUTH_METRIC                                                                        \
    {"--metric", "METRIC",                                                                         \
     "The distance for an .hdf5 file's ground truth: euclidean, cosine or ip", "metric"}
#define OPTION_TRUTH_DEPTH                                                                         \
    {"-k", "K", "True neighbours per query in an .hdf5 file (default: 100, or n if fewer)", "k"}
// clang-format on

MUST_CHECK Status export_dataset(const Export *export, const Arguments *arguments, Error *error);
