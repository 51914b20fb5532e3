// The command line of `anngrid cluster`, whose first word chooses an action.
#include "harness/cli/cluster.h"

#include "clustering/fit.h"
#include "clustering/model/params.h"
#include "datasets/text/params.h"

#include <stdio.h>
#include <string.h>

// Passes on only what was given, because for the rest a model has values of its own.
static Status gather_options(ClusterJob *job, const Tables *tables, Error *error) {
    const Overrides *overrides = &job->arguments->overrides;
    cJSON *checked = NULL;
    TRY(overrides_settings(overrides, "kmeans", tables, &(DataShape){.n = 1, .dim = 1}, &checked,
                           error));
    cJSON_Delete(checked);
    for (size_t i = 0; i < overrides->count; i++) {
        const Override *override = &overrides->items[i];
        const char *dot = strchr(override->key, '.'), *name = dot ? dot + 1 : override->key;
        if (param_find(&table_params, name))
            continue;
        cJSON *json = cJSON_Parse(override->value);
        const char *value = cJSON_IsString(json) ? json->valuestring : override->value;
        library_options_add(&job->options, "%s=%s", name, value);
        if (param_find(&host_params, name))
            library_options_add(&job->host_options, "%s=%s", name, value);
        cJSON_Delete(json);
    }
    return STATUS_OK;
}

static Status carry_out(ClusterAction *action, const Tables *tables, const Arguments *arguments,
                        Error *error) {
    ClusterJob job = {.arguments = arguments};
    Status status = gather_options(&job, tables, error);
    if (status == STATUS_OK)
        status = action(&job, error);
    anngrid_model_free(job.model);
    matrix_destroy(&job.data);
    free(job.true_labels);
    neighbours_destroy(&job.found);
    library_options_destroy(&job.options);
    library_options_destroy(&job.host_options);
    return status;
}

Status cluster_load(ClusterJob *job, bool edit, Error *error) {
    const char *path = job->arguments->operands[0];
    TRY(library_status((edit ? anngrid_model_edit : anngrid_model_load)(path, &job->model), error));
    job->stats = anngrid_model_stats(job->model);
    return STATUS_OK;
}

static Status fit(const Arguments *arguments, Error *error) {
    const Tables tables = {
        {&model_fit_params, &fit_params, &table_params, &device_params, &host_params}};
    return carry_out(cluster_fit, &tables, arguments, error);
}

static Status predict(const Arguments *arguments, Error *error) {
    return carry_out(cluster_predict, &(Tables){{&table_params, &device_params, &host_params}},
                     arguments, error);
}

static Status add(const Arguments *arguments, Error *error) {
    const Tables tables = {{&model_add_params, &table_params, &device_params, &host_params}};
    return carry_out(cluster_add, &tables, arguments, error);
}

static Status refit(const Arguments *arguments, Error *error) {
    const Tables tables = {{&model_threshold_params, &fit_params, &device_params, &host_params}};
    return carry_out(cluster_refit, &tables, arguments, error);
}

static Status related(const Arguments *arguments, Error *error) {
    return carry_out(cluster_related, &(Tables){{&host_params}}, arguments, error);
}

static Status similar(const Arguments *arguments, Error *error) {
    return carry_out(cluster_similar, &(Tables){0}, arguments, error);
}

static Status stats(const Arguments *arguments, Error *error) {
    return carry_out(cluster_stats, &(Tables){{&host_params}}, arguments, error);
}

// clang-format off
#define OPTION_JSON {"--json", NULL, "Print the description of the model as JSON", NULL}
#define OPTIONS_OF_WORK OPTION_SET, OPTION_DEVICE, OPTION_THREADS, OPTION_ISA
#define OPTIONS_OF_DESCRIPTION                                                                     \
    {"--labels", "FILE", "Write each item's cluster: .npy, .ivecs, .ibin, .idx, .csv or .tsv", NULL}, \
    {"--centroids", "FILE", "Write the centroids: .npy, .fvecs, .fbin, .idx, .csv or .tsv", NULL}, \
    {"--true-labels", "FILE", "Read an integer an item, for the adjusted Rand index", NULL},       \
    OPTION_JSON
// clang-format on

static const Option fit_options[] = {
    {"--clusters", "K|auto",
     "How many; auto chooses by the gap statistic or the elbow, and plots them", "clusters"},
    {"--model", "FILE", "Save the model, for the other actions", NULL},
    {"--force", NULL, "Replace that file even if it has added items, or is no model", NULL},
    {"--metric", "METRIC", "euclidean or cosine; default: an HDF5 file's, or euclidean", "metric"},
    {"--seed", "S", "Chooses the first centroids (default: 42)", "seed"},
    {"--plots", "DIR", "The folder for the plot of auto (default: results/cluster-TIME)", NULL},
    OPTIONS_OF_DESCRIPTION,
    OPTIONS_OF_WORK,
    {0},
};

static const Option predict_options[] = {
    {"--labels", "FILE",
     "Write the clusters there instead of printing: .npy, .ivecs, .ibin, .idx, .csv or .tsv", NULL},
    {"--distances", "FILE", "Likewise the distances: .npy, .fvecs, .fbin, .idx, .csv or .tsv",
     NULL},
    OPTIONS_OF_WORK,
    {0},
};

static const Option add_options[] = {
    {"--labels", "FILE", "Write the new items' clusters there instead of printing", NULL},
    {"--move-centroids", NULL, "Let the vectors move their centroids, as in a stream", NULL},
    {"--json", NULL, "Print the state of the model as JSON instead, with refit_due", NULL},
    OPTIONS_OF_WORK,
    {0},
};

static const Option refit_options[] = {OPTIONS_OF_DESCRIPTION, OPTIONS_OF_WORK, {0}};

static const Option related_options[] = {
    {"-k", "K", "Print the K nearest items instead, of all unless --similar narrows them", NULL},
    {"--similar", "N", "Take the item's own cluster and the N nearest to it", NULL},
    OPTION_THREADS,
    {0},
};

static const Option similar_options[] = {
    {"-k", "K", "How many (default: 10)", NULL},
    {0},
};

static const Option stats_options[] = {
    {"--brief", NULL, "Leave out the quality, which takes a pass over the items", NULL},
    {"--sizes", NULL, "Print each cluster's size instead", NULL},
    OPTIONS_OF_DESCRIPTION,
    OPTION_THREADS,
    OPTION_ISA,
    {0},
};

static const Command actions[] = {
    {"cluster fit", "DATA --clusters K|auto", 1, 1,
     "Cluster a file of vectors, and print the quality", fit_options, fit},
    {"cluster predict", "MODEL DATA", 2, 2, "Find each vector's nearest cluster", predict_options,
     predict},
    {"cluster add", "MODEL DATA", 2, 2, "Add vectors as items, and say if a refit is due",
     add_options, add},
    {"cluster refit", "MODEL", 1, 1, "Fit all the items again, keeping the clusters' numbers",
     refit_options, refit},
    {"cluster related", "MODEL ITEM...", 2, SIZE_MAX,
     "List an item's cluster, or its nearest items", related_options, related},
    {"cluster similar", "MODEL CLUSTER...", 2, SIZE_MAX, "List a cluster's nearest clusters",
     similar_options, similar},
    {"cluster stats", "MODEL", 1, 1, "Describe a model", stats_options, stats},
};

static const char *word_of(const Command *action) {
    return strchr(action->name, ' ') + 1;
}

static Status list_actions(const Arguments *arguments, Error *error) {
    (void)arguments, (void)error;
    printf("Usage: anngrid cluster ACTION ...\n\n%s.\n\n", cluster_command.help);
    for (const Command *action = actions; action < actions + COUNT_OF(actions); action++)
        printf("  %-8s%-24s%s\n", word_of(action), action->operands, action->help);
    puts("\n`anngrid cluster ACTION --help` lists an action's options.");
    return STATUS_OK;
}

const Command cluster_command = {"cluster",
                                 "ACTION ...",
                                 0,
                                 SIZE_MAX,
                                 "Cluster vectors by k-means, and look up and add related items",
                                 (const Option[]){{0}},
                                 list_actions};

Status cluster_find_action(const char *word, const Command **action, Error *error) {
    *action = &cluster_command;
    if (!word)
        return FAIL(error, STATUS_BAD_INPUT,
                    "an action is missing; usage: anngrid cluster "
                    "(fit|predict|add|refit|related|similar|stats) ...");
    if (name_index((const char *const[]){"--help", "-h", "help", NULL}, word) >= 0)
        return STATUS_OK;
    for (*action = actions; *action < actions + COUNT_OF(actions); ++*action)
        if (strcmp(word_of(*action), word) == 0)
            return STATUS_OK;
    Suggestion suggestion = {.given = word};
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        suggestion_offer(&suggestion, word_of(&actions[i]));
    suggestion_explain(&suggestion, "action", error);
    return STATUS_BAD_INPUT;
}
