// What the actions of `anngrid cluster` share. They reach a model through anngrid.h alone.
#pragma once

#include "base/neighbours.h"
#include "datasets/text/params.h"
#include "harness/cli/command.h"
#include "library/anngrid.h"

// All that an action may hold, so that one place releases it.
typedef struct {
    const Arguments *arguments;
    OptionList given;
    TableParams table;
    const char **options;      // those given that are for the library, with room for two more
    const char **host_options; // the host's, of those
    Matrix data;
    int32_t *true_labels;
    Neighbours found;
    anngrid_model *model;
    const anngrid_stats *stats; // of the model
} ClusterJob;

typedef Status ClusterAction(ClusterJob *job, Error *error);

ClusterAction cluster_fit, cluster_predict, cluster_add, cluster_refit, cluster_stats,
    cluster_related, cluster_similar;

// A library call's outcome, with its message.
MUST_CHECK Status library_status(anngrid_status status, Error *error);

// Loads the model that the first operand names. With `edit`, waits until nobody else is changing
// it.
MUST_CHECK Status cluster_load(ClusterJob *job, bool edit, Error *error);

// Refuses an output file that cannot be written, before the work that would fill it.
MUST_CHECK Status cluster_check_files(const Arguments *arguments, Error *error);

// Refuses to replace the file of --model without --force, unless a fit could make it again.
MUST_CHECK Status cluster_check_replaceable(const Arguments *arguments, Error *error);

// Delivers all other output and then saves the model, so nothing can fail once that has changed.
MUST_CHECK Status cluster_save(const ClusterJob *job, const char *path, Error *error);

// A new object that describes the model. `quality` may be NULL.
cJSON *cluster_describe(const anngrid_stats *stats, const anngrid_quality *quality);

// Prints the description as JSON, or as TSV without its lists, and releases it.
void cluster_print(cJSON *description, bool json);

// Warns if a refit is due, and says why.
void cluster_advise(const anngrid_stats *stats, const char *model_path);

// Draws the gap statistic and the elbow curve into `folder`, which exists.
MUST_CHECK Status cluster_plot(const anngrid_stats *stats, const char *data_path,
                               const char *folder, Error *error);
