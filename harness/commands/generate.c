#include "harness/commands/command.h"

#include "base/memory.h"
#include "datasets/generator.h"
#include "datasets/write.h"
#include "harness/suites/ann/ann.h"
#include "harness/support/console.h"

static Status write_vectors(const char *path, const Matrix *vectors, Error *error) {
    TRY(array_write(path, 'f', vectors->values, vectors->rows, vectors->dim, error));
    console_note("Wrote %zu × %zu to %s", vectors->rows, vectors->dim, path);
    return STATUS_OK;
}

// `queries_path` may be NULL.
static Status write_files(const Generator *generator, const GeneratorParams *params,
                          const char *base_path, const char *queries_path, Error *error) {
    TRY(array_check_writable(base_path, 'f', error));
    if (queries_path)
        TRY(array_check_writable(queries_path, 'f', error));
    Matrix base = {0}, queries = {0};
    Status status;
    TRY_OR_DONE(generate_base(generator, params, &base, error));
    TRY_OR_DONE(write_vectors(base_path, &base, error));
    if (queries_path) {
        TRY_OR_DONE(generate_queries(params, &base, &queries, error));
        TRY_OR_DONE(write_vectors(queries_path, &queries, error));
    }
done:
    matrix_destroy(&base);
    matrix_destroy(&queries);
    return status;
}

static Status run(const Arguments *arguments, Error *error) {
    Kind source;
    TRY(kind_find(ann_source_at, arguments->operands[0], "generator", &source, error));
    if (!argument(arguments, "--out"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "--out is missing; name the file to write, as in --out base.npy");
    TRY(arguments_check_files(arguments, (const char *const[]){"--out", "--queries", NULL},
                              (const char *const[]){NULL}, error));
    cJSON *settings = NULL;
    TRY(overrides_settings(&arguments->overrides, "dataset",
                           &(Tables){{source.params, &host_params}}, NULL, &settings, error));
    GeneratorParams *params = settings_to_struct(settings, source.params);
    HostParams host;
    settings_fill(settings, &host_params, &host);
    host_apply(&host);
    Status status;
    TRY_OR_DONE(memory_check((params->n + params->n_queries) * (params->dim + 1) * sizeof(float),
                             memory_limit(), error));
    TRY_OR_DONE(generator_check(source.descriptor, params, error));
    TRY_OR_DONE(write_files(source.descriptor, params, argument(arguments, "--out"),
                            argument(arguments, "--queries"), error));
done:
    free(params);
    cJSON_Delete(settings);
    return status;
}

static const Option options[] = {
    {"--n", "N", "Points", "n"},
    {"--dim", "D", "Dimensions", "dim"},
    {"--seed", "S", "Chooses the draw (default: 42)", "seed"},
    {"--out", "FILE", "Where the points go: .npy, .fvecs, .idx or .tsv, perhaps with .gz", NULL},
    {"--queries", "FILE", "Write the noisy queries too", NULL},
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
