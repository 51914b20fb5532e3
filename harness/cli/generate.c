#include "harness/cli/export.h"

#include "base/files.h"
#include "harness/suites/ann/ann.h"

static Status run(const Arguments *arguments, Error *error) {
    Export export = {.queries_flag = "--queries"};
    TRY(kind_find(ann_source_at, arguments->operands[0], "generator", &export.source, error));
    export.params = export.source.params;
    // Every other command reads the file that --queries names, so it may well hold real ones.
    const char *queries = argument(arguments, "--queries");
    if (queries && file_exists(queries) && !argument(arguments, "--force"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "generate writes its queries to --queries, and %s exists; choose another name, "
                    "or add --force to replace it",
                    queries);
    return export_dataset(&export, arguments, error);
}

static const Option options[] = {
    {"--n", "N", "The number of points", "n"},
    {"--dim", "D", "The number of dimensions", "dim"},
    {"--seed", "S", "The random seed (default: 42)", "seed"},
    OPTION_OUT,
    {"--queries", "FILE", "Also write queries, which are points with added noise", NULL},
    {"--force", NULL, "Replace the file of --queries, if it exists", NULL},
    OPTION_TRUTH_METRIC,
    OPTION_TRUTH_DEPTH,
    OPTION_SET,
    OPTION_THREADS,
    {0},
};

const Command generate_command = {"generate",
                                  "GENERATOR --n N --dim D --out FILE",
                                  1,
                                  1,
                                  "Write gaussian, correlated or lowrank vectors to a file",
                                  options,
                                  run};
