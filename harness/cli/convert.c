#include "harness/cli/export.h"

#include "harness/suites/ann/ann.h"

static Status run(const Arguments *arguments, Error *error) {
    const Export export = {.source = ann_file_source,
                           .params = &ann_subset_params,
                           .base = arguments->operands[0],
                           .queries = argument(arguments, "--queries"),
                           .queries_flag = "--out-queries"};
    return export_dataset(&export, arguments, error);
}

static const Option options[] = {
    OPTION_OUT,
    {"--queries", "FILE", "Read the queries (default: an HDF5 file's own, or held-out rows)", NULL},
    {"--out-queries", "FILE", "Write the queries to a file of their own", NULL},
    OPTION_TRUTH_METRIC,
    OPTION_TRUTH_DEPTH,
    OPTION_SET,
    OPTION_THREADS,
    {0},
};

const Command convert_command = {
    "convert", "IN --out FILE", 1, 1, "Write a file of vectors in another format", options, run};
