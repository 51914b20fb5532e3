// The command line of `anngrid cluster`, whose first word chooses an action.
#include "harness/cli/cluster.h"

#include "clustering/fit.h"
#include "clustering/model/params.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    Command command; // first, so that an Action can be found from its Command
    ClusterAction *carry_out;
    OptionTarget targets[6]; // the parameters that it takes
} Action;

// Lists only what was given, because for the rest a model has values of its own.
static const char **given_texts(const ClusterJob *job, const OptionTarget *targets) {
    const char **texts = must_allocate(job->arguments->overrides.count + 3, sizeof *texts);
    for (const char **end = texts; targets->table; targets++)
        for (size_t i = 0; targets->table != &table_params && i < targets->table->count; i++)
            if ((*end = options_text(&job->given, targets->table->params[i].name)))
                end++;
    return texts;
}

// The options are checked here as well as in the library, so that a message names the flag, and
// comes before any file is read.
static Status run(const Arguments *arguments, Error *error) {
    const Action *action = (const Action *)arguments->command;
    ClusterJob job = {.arguments = arguments, .given = arguments->params};
    job.given.prefix = "kmeans";
    TRY(options_resolve(&job.given, action->targets, NULL, error));
    TRY(options_fill(&job.given, OPTION_TARGETS({&table_params, &job.table}), NULL, error));
    job.options = given_texts(&job, action->targets);
    job.host_options = given_texts(&job, OPTION_TARGETS({&host_params, NULL}));
    const Status status = action->carry_out(&job, error);
    anngrid_model_free(job.model);
    matrix_destroy(&job.data);
    free(job.true_labels);
    neighbours_destroy(&job.found);
    free(job.options);
    free(job.host_options);
    return status;
}

Status library_status(anngrid_status status, Error *error) {
    if (status == ANNGRID_OK)
        return STATUS_OK;
    error_set(error, "%s", anngrid_error());
    return status == ANNGRID_BAD_INPUT     ? STATUS_BAD_INPUT
           : status == ANNGRID_UNSUPPORTED ? STATUS_UNSUPPORTED
                                           : STATUS_FAILED;
}

Status cluster_load(ClusterJob *job, bool edit, Error *error) {
    const char *path = job->arguments->operands[0];
    TRY(library_status((edit ? anngrid_model_edit : anngrid_model_load)(path, &job->model), error));
    job->stats = anngrid_model_stats(job->model);
    return STATUS_OK;
}

// clang-format off
#define OPTION_JSON {"--json", NULL, "Print the description of the model as JSON", NULL}
#define OPTIONS_OF_DESCRIPTION                                                                     \
    {"--labels", "FILE", "Write each item's cluster: .npy, .ivecs, .ibin, .idx, .csv or .tsv", NULL}, \
    {"--centroids", "FILE", "Write the centroids: .npy, .fvecs, .fbin, .idx, .csv or .tsv", NULL}, \
    {"--true-labels", "FILE",                                                                      \
     "Read each item's true cluster, an integer, for the adjusted Rand index", NULL},              \
    OPTION_JSON
#define DEVICE_TARGETS {&device_params, NULL}, {&host_params, NULL}
// clang-format on

static const Option fit_options[] = {
    {"--clusters", "K|auto",
     "The number of clusters; auto chooses it by the gap statistic or the elbow method, and plots "
     "both",
     "clusters"},
    {"--model", "FILE", "Save the model, for the other actions", NULL},
    {"--force", NULL, "Replace the file of --model even if it has added items, or is not a model",
     NULL},
    {"--metric", "METRIC", "euclidean or cosine; default: an HDF5 file's, or euclidean", "metric"},
    {"--seed", "S", "The random seed for the first centroids (default: 42)", "seed"},
    {"--plots", "DIR", "The folder for the plot of --clusters auto (default: results/cluster-TIME)",
     NULL},
    OPTIONS_OF_DESCRIPTION,
    OPTIONS_OF_WORK,
    {0},
};

static const Option predict_options[] = {
    {"--labels", "FILE",
     "Write each vector's cluster instead of printing: .npy, .ivecs, .ibin, .idx, .csv or .tsv",
     NULL},
    {"--distances", "FILE",
     "Write the distances instead of printing: .npy, .fvecs, .fbin, .idx, .csv or .tsv", NULL},
    OPTIONS_OF_WORK,
    {0},
};

static const Option add_options[] = {
    {"--labels", "FILE", "Write the new items' clusters instead of printing", NULL},
    {"--move-centroids", NULL, "Also move each centroid towards its new items", NULL},
    {"--json", NULL, "Print the state of the model as JSON instead, with refit_due", NULL},
    OPTIONS_OF_WORK,
    {0},
};

static const Option refit_options[] = {OPTIONS_OF_DESCRIPTION, OPTIONS_OF_WORK, {0}};

static const Option related_options[] = {
    {"-k", "K",
     "Print the K nearest items instead, searching all clusters unless --similar is given", NULL},
    {"--similar", "N", "Use the item's own cluster and the N clusters nearest to it", NULL},
    OPTION_THREADS,
    {0},
};

static const Option similar_options[] = {
    {"-k", "K", "The number of clusters to list (default: 10)", NULL},
    {0},
};

static const Option stats_options[] = {
    {"--brief", NULL, "Leave out the quality scores, which take a pass over the items", NULL},
    {"--sizes", NULL, "Print each cluster's size instead", NULL},
    OPTIONS_OF_DESCRIPTION,
    OPTION_THREADS,
    OPTION_ISA,
    {0},
};

static const Action actions[] = {
    {{"cluster fit", "DATA --clusters K|auto", 1, 1,
      "Cluster a file of vectors, and print the quality", fit_options, run},
     cluster_fit,
     {{&model_fit_params, NULL}, {&fit_params, NULL}, {&table_params, NULL}, DEVICE_TARGETS}},
    {{"cluster predict", "MODEL DATA", 2, 2, "Find each vector's nearest cluster", predict_options,
      run},
     cluster_predict,
     {{&table_params, NULL}, DEVICE_TARGETS}},
    {{"cluster add", "MODEL DATA", 2, 2, "Add vectors as items, and say if a refit is due",
      add_options, run},
     cluster_add,
     {{&model_add_params, NULL}, {&table_params, NULL}, DEVICE_TARGETS}},
    {{"cluster refit", "MODEL", 1, 1, "Fit all the items again, keeping the clusters' numbers",
      refit_options, run},
     cluster_refit,
     {{&model_threshold_params, NULL}, {&fit_params, NULL}, DEVICE_TARGETS}},
    {{"cluster related", "MODEL ITEM...", 2, SIZE_MAX,
      "List the items in an item's cluster, or its nearest items", related_options, run},
     cluster_related,
     {{&host_params, NULL}}},
    {{"cluster similar", "MODEL CLUSTER...", 2, SIZE_MAX, "List a cluster's nearest clusters",
      similar_options, run},
     cluster_similar,
     {{0}}},
    {{"cluster stats", "MODEL", 1, 1, "Describe a model", stats_options, run},
     cluster_stats,
     {{&host_params, NULL}}},
};

static const char *word_of(const Action *action) {
    return strchr(action->command.name, ' ') + 1;
}

static Status list_actions(const Arguments *arguments, Error *error) {
    (void)arguments, (void)error;
    printf("Usage: anngrid cluster ACTION ...\n\n%s.\n\n", cluster_command.help);
    for (const Action *action = actions; action < actions + COUNT_OF(actions); action++)
        printf("  %-8s%-24s%s\n", word_of(action), action->command.operands, action->command.help);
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
    Suggestion suggestion = {.given = word};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        *action = &actions[i].command;
        if (suggestion_offer(&suggestion, word_of(&actions[i])))
            return STATUS_OK;
    }
    return suggestion_explain(&suggestion, "action", error);
}
