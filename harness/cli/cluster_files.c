// Which files the actions may write, and when the model takes its new contents.
#include "harness/cli/cluster.h"

#include "datasets/output.h"
#include "harness/cli/delivery.h"

#include <sys/stat.h>

Status cluster_check_files(const Arguments *arguments, Error *error) {
    TRY(arguments_check_files(arguments,
                              OPTION_FLAGS("--model", "--labels", "--centroids", "--distances"),
                              OPTION_FLAGS("--true-labels"), error));
    if (argument(arguments, "--model"))
        TRY(output_check(argument(arguments, "--model"), error));
    TRY(arguments_check_array(arguments, "--labels", 'i', error));
    TRY(arguments_check_array(arguments, "--centroids", 'f', error));
    return arguments_check_array(arguments, "--distances", 'f', error);
}

Status cluster_check_replaceable(const Arguments *arguments, Error *error) {
    const char *path = argument(arguments, "--model");
    struct stat facts;
    if (!path || argument(arguments, "--force") || stat(path, &facts) != 0 || facts.st_size == 0)
        return STATUS_OK;
    anngrid_model *old = NULL;
    const anngrid_status status = anngrid_model_load(path, &old);
    if (status == ANNGRID_BAD_INPUT)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "%s exists, and cannot be read as a cluster model; choose another --model, or add "
            "--force to replace it",
            path);
    TRY(library_status(status, error));
    const bool has_additions = anngrid_model_stats(old)->has_additions;
    anngrid_model_free(old);
    if (has_additions)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "the model %s has added items, which a new fit would lose; use `anngrid cluster "
            "refit` to keep them, choose another --model, or add --force to replace it",
            path);
    return STATUS_OK;
}

Status cluster_save(const ClusterJob *job, const char *path, Error *error) {
    TRY(delivery_complete(error));
    return library_status(anngrid_model_save(job->model, path), error);
}
