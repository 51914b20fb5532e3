// `cluster related` and `cluster similar`, which look up items and clusters in a model.
#include "harness/cli/cluster.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_SIMILAR = 10 };

#define RANKED_HEADING "item\trank\tid\tcluster\tdistance"

// Leaves `*number` as it is if `text` is NULL.
static Status read_number(const char *name, const char *text, size_t least, size_t most,
                          size_t *number, Error *error) {
    if (!text)
        return STATUS_OK;
    *number = strtoull(text, NULL, 10);
    if (!*text || text[strspn(text, "0123456789")] || *number < least || *number > most)
        return FAIL(error, STATUS_BAD_INPUT, "%s takes an integer from %zu to %zu, not \"%.200s\"",
                    name, least, most, text);
    return STATUS_OK;
}

// Checks all the operands before anything is printed.
static Status check_operands(const Arguments *arguments, const char *name, size_t count,
                             Error *error) {
    for (size_t i = 1; i < arguments->operand_count; i++) {
        if (read_number(name, arguments->operands[i], 0, count - 1, &(size_t){0}, error) !=
            STATUS_OK) {
            error_prefix(error, "in the model %s, ", arguments->operands[0]);
            return STATUS_BAD_INPUT;
        }
    }
    return STATUS_OK;
}

static size_t operand_number(const Arguments *arguments, size_t i) {
    return strtoull(arguments->operands[i], NULL, 10);
}

static Status list_related(const ClusterJob *job, size_t item, size_t similar, Error *error) {
    const Neighbours *found = &job->found;
    size_t count = 0;
    TRY(library_status(
        anngrid_model_related(job->model, item, similar, found->k, found->ids, &count), error));
    for (size_t i = 0; i < count; i++)
        printf("%zu\t%d\t%d\n", item, found->ids[i], job->stats->labels[found->ids[i]]);
    return STATUS_OK;
}

static void print_ranked(const ClusterJob *job, size_t item, Neighbours found) {
    for (size_t i = 0; i < found.k && found.ids[i] != NO_NEIGHBOUR; i++)
        printf("%zu\t%zu\t%d\t%d\t%.9g\n", item, i + 1, found.ids[i],
               job->stats->labels[found.ids[i]], found.distances[i]);
}

static Status rank_related(const ClusterJob *job, size_t item, size_t similar, Error *error) {
    const Neighbours *found = &job->found;
    TRY(library_status(
        anngrid_model_rank(job->model, item, similar, found->k, found->ids, found->distances),
        error));
    print_ranked(job, item, *found);
    return STATUS_OK;
}

// One search of all items serves every operand.
static Status rank_all(ClusterJob *job, size_t k, Error *error) {
    const Neighbours *found = &job->found;
    TRY(neighbours_create(job->arguments->operand_count - 1, k, &job->found, error));
    int32_t *items = must_allocate(found->rows, sizeof *items);
    for (size_t row = 0; row < found->rows; row++)
        items[row] = (int32_t)operand_number(job->arguments, row + 1);
    const Status status =
        library_status(anngrid_model_nearest(job->model, items, found->rows, k, job->options,
                                             found->ids, found->distances),
                       error);
    free(items);
    TRY(status);
    puts(RANKED_HEADING);
    for (size_t row = 0; row < found->rows; row++)
        print_ranked(job, operand_number(job->arguments, row + 1), neighbours_slice(found, row, 1));
    return STATUS_OK;
}

Status cluster_related(ClusterJob *job, Error *error) {
    const Arguments *arguments = job->arguments;
    size_t similar = 0, k = 0;
    TRY(read_number("--similar", argument(arguments, "--similar"), 0, MAX_POINTS, &similar, error));
    TRY(read_number("-k", argument(arguments, "-k"), 1, MAX_K, &k, error));
    TRY(cluster_load(job, false, error));
    TRY(check_operands(arguments, "ITEM", job->stats->items, error));
    if (k > 0 && !argument(arguments, "--similar"))
        return rank_all(job, k, error);
    TRY(neighbours_create(1, k > 0 ? k : job->stats->items, &job->found, error));
    puts(k > 0 ? RANKED_HEADING : "item\tid\tcluster");
    for (size_t i = 1; i < arguments->operand_count; i++)
        TRY((k > 0 ? rank_related : list_related)(job, operand_number(arguments, i), similar,
                                                  error));
    return STATUS_OK;
}

Status cluster_similar(ClusterJob *job, Error *error) {
    const Arguments *arguments = job->arguments;
    const Neighbours *found = &job->found;
    size_t k = DEFAULT_SIMILAR;
    TRY(read_number("-k", argument(arguments, "-k"), 1, MAX_K, &k, error));
    TRY(cluster_load(job, false, error));
    TRY(check_operands(arguments, "CLUSTER", job->stats->clusters, error));
    TRY(neighbours_create(1, k, &job->found, error));
    puts("cluster\trank\tsimilar\tdistance\tsize");
    for (size_t i = 1; i < arguments->operand_count; i++) {
        const size_t cluster = operand_number(arguments, i);
        TRY(library_status(
            anngrid_model_similar(job->model, cluster, k, found->ids, found->distances), error));
        for (size_t rank = 0; rank < k && found->ids[rank] != NO_NEIGHBOUR; rank++)
            printf("%zu\t%zu\t%d\t%.9g\t%zu\n", cluster, rank + 1, found->ids[rank],
                   found->distances[rank], job->stats->sizes[found->ids[rank]]);
    }
    return STATUS_OK;
}
