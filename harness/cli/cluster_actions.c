// The actions that read vectors, or describe a model. Each checks its files before the work, and
// saves the model last, so that a command that failed can be given again.
#include "harness/cli/cluster.h"

#include "datasets/output.h"
#include "harness/cli/delivery.h"
#include "harness/cli/vectors.h"
#include "harness/suites/warnings.h"
#include "harness/support/console.h"

#include <stdio.h>

static anngrid_vectors data_of(const ClusterJob *job) {
    return (anngrid_vectors){job->data.values, job->data.rows, job->data.dim};
}

static void add_option(ClusterJob *job, const char *text) {
    const char **end = job->options;
    while (*end)
        end++;
    *end = text;
}

static Status read_true_labels(ClusterJob *job, size_t items, Error *error) {
    const char *path = argument(job->arguments, "--true-labels");
    if (!path)
        return STATUS_OK;
    size_t count = 0;
    TRY(labels_read(path, SIZE_MAX, &job->true_labels, &count, error));
    if (count != items)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s holds %zu labels, but there are %zu items; give one for each", path, count,
                    items);
    return STATUS_OK;
}

static void warn_of_zeros(const char *metric, const Matrix *data) {
    warn_of_zero_vectors((Metric)name_index(metric_names, metric), vectors_of(data), NULL);
}

// Reads the vectors first, so that an addition keeps others waiting no longer than it has to.
static Status load_with_data(ClusterJob *job, bool edit, Error *error) {
    const char *model = job->arguments->operands[0], *data = job->arguments->operands[1];
    TRY(cluster_check_files(job->arguments, error));
    TRY(read_given_matrix(&job->table, data, &job->data, error));
    TRY(cluster_load(job, edit, error));
    if (job->data.dim != job->stats->dim)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s has %zu dimensions, but the model %s has %zu; give vectors of the kind "
                    "that it was fitted on",
                    data, job->data.dim, model, job->stats->dim);
    warn_of_zeros(job->stats->metric, &job->data);
    return STATUS_OK;
}

// Measures the model, and writes and prints what was asked for.
static Status describe(const ClusterJob *job, Error *error) {
    const anngrid_stats *stats = job->stats;
    const bool sizes = argument(job->arguments, "--sizes");
    const bool measured = job->true_labels || !(sizes || argument(job->arguments, "--brief"));
    anngrid_quality quality;
    if (measured)
        TRY(library_status(
            anngrid_model_quality(job->model, job->true_labels, job->host_options, &quality),
            error));
    TRY(arguments_write_array(job->arguments, "--labels", (TableNames){"item", "cluster"}, 'i',
                              stats->labels, stats->items, 1, error));
    TRY(arguments_write_array(job->arguments, "--centroids", (TableNames){"cluster", "x"}, 'f',
                              stats->centroids, stats->clusters, stats->dim, error));
    const bool json = argument(job->arguments, "--json");
    if (json || !sizes) {
        cluster_print(cluster_describe(stats, measured ? &quality : NULL), json);
        return STATUS_OK;
    }
    puts("cluster\tsize");
    for (size_t cluster = 0; cluster < stats->clusters; cluster++)
        printf("%zu\t%zu\n", cluster, stats->sizes[cluster]);
    return STATUS_OK;
}

static void warn_of_empty_clusters(const anngrid_stats *stats) {
    size_t empty = 0;
    for (size_t cluster = 0; cluster < stats->clusters; cluster++)
        empty += stats->sizes[cluster] == 0;
    if (empty > 0)
        console_warn("%zu of the %zu clusters have no item; the data may have fewer distinct "
                     "vectors than that",
                     empty, stats->clusters);
}

static Status report_choice(const ClusterJob *job, Error *error) {
    const anngrid_stats *stats = job->stats;
    const size_t limit = stats->gaps[stats->gap_count - 1].clusters;
    if (stats->gap_by_elbow)
        console_warn(
            "the data has no natural number of clusters up to %zu, so %zu was chosen at the "
            "elbow of the inertia; --clusters K gives coarser or finer ones",
            limit, stats->clusters);
    else
        console_note("The gap statistic chose %zu of up to %zu clusters, on %zu of the %zu items",
                     stats->clusters, limit, stats->gap_sample, stats->items);
    if (stats->gap_at_limit)
        console_warn("the gap was still rising at %zu clusters; try more, as in --set "
                     "max_clusters=%zu",
                     stats->clusters, 2 * stats->clusters);
    char *folder = NULL;
    Status status;
    TRY_OR_DONE(run_folder_choose(&(FolderChoice){.path = argument(job->arguments, "--plots")},
                                  "cluster", &folder, error));
    TRY_OR_DONE(folder_create(folder, error));
    TRY_OR_DONE(cluster_plot(stats, job->arguments->operands[0], folder, error));
done:
    free(folder);
    return status;
}

static Status check_fit(const ClusterJob *job, Error *error) {
    const Arguments *arguments = job->arguments;
    if (!options_value(&job->given, "clusters"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "the number of clusters is missing; add it, as in --clusters 100 or --clusters "
                    "auto");
    const char *plots = argument(arguments, "--plots");
    if (plots && options_give(&job->given, "clusters"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "--plots is for the plot of --clusters auto; drop it, or the number");
    TRY(cluster_check_files(arguments, error));
    TRY(cluster_check_replaceable(arguments, error));
    return plots ? folder_create(plots, error) : STATUS_OK;
}

Status cluster_fit(ClusterJob *job, Error *error) {
    const char *data = job->arguments->operands[0], *model = argument(job->arguments, "--model");
    TRY(check_fit(job, error));
    TRY(read_given_matrix(&job->table, data, &job->data, error));
    TRY(read_true_labels(job, job->data.rows, error));
    if (!options_give(&job->given, "metric")) {
        Metric metric;
        TRY(metric_read((const char *const[]){data, NULL}, &metric, error));
        if (metric == METRIC_IP)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s is meant for the inner product, which k-means cannot use; give "
                        "--metric euclidean or cosine",
                        data);
        add_option(job, metric == METRIC_COSINE ? "metric=cosine" : "metric=euclidean");
    }
    add_option(job, "vectors=borrow");
    console_note("Fitting %zu vectors of %zu dimensions", job->data.rows, job->data.dim);
    TRY(library_status(anngrid_model_fit(data_of(job), job->options, &job->model), error));
    job->stats = anngrid_model_stats(job->model);
    warn_of_zeros(job->stats->metric, &job->data);
    warn_of_empty_clusters(job->stats);
    TRY(cluster_check_replaceable(job->arguments, error)); // items may have come meanwhile
    TRY(describe(job, error));
    TRY(model ? cluster_save(job, model, error) : delivery_complete(error));
    // The fit has been saved, so a plot that fails is only worth a warning.
    if (job->stats->gaps && report_choice(job, error) != STATUS_OK)
        console_warn("no plot was drawn: %s", error->message);
    if (!model)
        console_note("No model was saved; --model FILE keeps one");
    return STATUS_OK;
}

Status cluster_predict(ClusterJob *job, Error *error) {
    TRY(load_with_data(job, false, error));
    const Neighbours *found = &job->found;
    TRY(neighbours_create(job->data.rows, 1, &job->found, error));
    TRY(library_status(
        anngrid_model_predict(job->model, data_of(job), job->options, found->ids, found->distances),
        error));
    TRY(arguments_write_array(job->arguments, "--labels", (TableNames){"row", "cluster"}, 'i',
                              found->ids, found->rows, 1, error));
    TRY(arguments_write_array(job->arguments, "--distances", (TableNames){"row", "distance"}, 'f',
                              found->distances, found->rows, 1, error));
    if (argument(job->arguments, "--labels") || argument(job->arguments, "--distances"))
        return STATUS_OK;
    puts("row\tcluster\tdistance");
    for (size_t row = 0; row < found->rows; row++)
        printf("%zu\t%d\t%.9g\n", row, found->ids[row], found->distances[row]);
    return STATUS_OK;
}

Status cluster_add(ClusterJob *job, Error *error) {
    const char *path = job->arguments->operands[0];
    TRY(load_with_data(job, true, error));
    TRY(output_check(path, error));
    const anngrid_stats *stats = job->stats;
    const size_t first = stats->items;
    if (argument(job->arguments, "--move-centroids"))
        add_option(job, "move_centroids=1");
    TRY(library_status(anngrid_model_add(job->model, data_of(job), job->options), error));
    TRY(arguments_write_array(job->arguments, "--labels", (TableNames){"row", "cluster"}, 'i',
                              stats->labels + first, job->data.rows, 1, error));
    if (argument(job->arguments, "--json")) {
        cJSON *description = cluster_describe(stats, NULL);
        json_add_size(description, "first_id", first);
        cluster_print(description, true);
    } else if (!argument(job->arguments, "--labels")) {
        puts("id\tcluster");
        for (size_t id = first; id < stats->items; id++)
            printf("%zu\t%d\n", id, stats->labels[id]);
    }
    TRY(cluster_save(job, path, error));
    console_note("Added the items %zu to %zu, which makes %zu since the last fit", first,
                 stats->items - 1, stats->added);
    cluster_advise(stats, path);
    return STATUS_OK;
}

Status cluster_refit(ClusterJob *job, Error *error) {
    const char *path = job->arguments->operands[0];
    TRY(cluster_check_files(job->arguments, error));
    TRY(cluster_load(job, true, error));
    TRY(output_check(path, error));
    TRY(read_true_labels(job, job->stats->items, error));
    console_note("Refitting %zu items, %zu of them new", job->stats->items, job->stats->added);
    TRY(library_status(anngrid_model_refit(job->model, job->options), error));
    warn_of_empty_clusters(job->stats);
    TRY(describe(job, error));
    return cluster_save(job, path, error);
}

Status cluster_stats(ClusterJob *job, Error *error) {
    TRY(cluster_check_files(job->arguments, error));
    TRY(cluster_load(job, false, error));
    TRY(read_true_labels(job, job->stats->items, error));
    return describe(job, error);
}
