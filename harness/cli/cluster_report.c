// What the actions say and draw of a model.
#include "harness/cli/cluster.h"

#include "base/files.h"
#include "harness/report/plotter.h"
#include "harness/support/console.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void add_quality(cJSON *object, const anngrid_quality *quality) {
    cJSON_AddNumberToObject(object, "inertia", quality->inertia);
    cJSON_AddNumberToObject(object, "silhouette", quality->silhouette);
    json_add_size(object, "silhouette_sample", quality->silhouette_sample);
    cJSON_AddNumberToObject(object, "davies_bouldin", quality->davies_bouldin);
    cJSON_AddNumberToObject(object, "calinski_harabasz", quality->calinski_harabasz);
    if (!isnan(quality->adjusted_rand))
        cJSON_AddNumberToObject(object, "adjusted_rand", quality->adjusted_rand);
    json_add_size(object, "size_min", quality->size_min);
    cJSON_AddNumberToObject(object, "size_median", quality->size_median);
    cJSON_AddNumberToObject(object, "size_mean", quality->size_mean);
    json_add_size(object, "size_max", quality->size_max);
    cJSON_AddNumberToObject(object, "size_deviation", quality->size_deviation);
    json_add_size(object, "empty_clusters", quality->empty_clusters);
}

static void add_state(cJSON *object, const anngrid_stats *stats) {
    json_add_size(object, "added", stats->added);
    json_add_size(object, "refit_threshold", stats->refit_threshold);
    cJSON_AddNumberToObject(object, "expected_error", stats->expected_error);
    cJSON_AddNumberToObject(object, "added_error", stats->added_error);
    cJSON_AddNumberToObject(object, "latest_error", stats->latest_error);
    cJSON_AddBoolToObject(object, "too_many", stats->too_many);
    cJSON_AddBoolToObject(object, "drifted", stats->drifted);
    cJSON_AddBoolToObject(object, "refit_due", stats->too_many || stats->drifted);
}

static void add_params(cJSON *params, const char *const *options) {
    for (; *options; options++) {
        const char *equals = strchr(*options, '=');
        char *name = formatted("%.*s", (int)(equals - *options), *options);
        cJSON *number = cJSON_Parse(equals + 1);
        cJSON_AddItemToObject(params, name, number ? number : cJSON_CreateString(equals + 1));
        free(name);
    }
}

static void add_gaps(cJSON *list, const anngrid_stats *stats) {
    for (const anngrid_gap *gap = stats->gaps; gap < stats->gaps + stats->gap_count; gap++) {
        cJSON *point = cJSON_CreateObject();
        json_add_size(point, "clusters", gap->clusters);
        cJSON_AddNumberToObject(point, "gap", gap->gap);
        cJSON_AddNumberToObject(point, "error", gap->error);
        cJSON_AddNumberToObject(point, "inertia", gap->inertia);
        cJSON_AddItemToArray(list, point);
    }
}

cJSON *cluster_describe(const anngrid_stats *stats, const anngrid_quality *quality) {
    cJSON *object = cJSON_CreateObject();
    json_add_size(object, "items", stats->items);
    json_add_size(object, "dim", stats->dim);
    json_add_size(object, "clusters", stats->clusters);
    cJSON_AddStringToObject(object, "metric", stats->metric);
    json_add_size(object, "iterations", stats->iterations);
    cJSON_AddBoolToObject(object, "converged", stats->converged);
    if (quality)
        add_quality(object, quality);
    add_state(object, stats);
    add_params(cJSON_AddObjectToObject(object, "params"), stats->options);
    cJSON *sizes = cJSON_AddArrayToObject(object, "sizes");
    for (size_t cluster = 0; cluster < stats->clusters; cluster++)
        cJSON_AddItemToArray(sizes, cJSON_CreateNumber((double)stats->sizes[cluster]));
    if (stats->gaps) {
        cJSON_AddStringToObject(object, "chosen_by", stats->gap_by_elbow ? "elbow" : "gap");
        add_gaps(cJSON_AddArrayToObject(object, "gaps"), stats);
    }
    return object;
}

static void print_lines(const cJSON *object, const char *prefix) {
    for (const cJSON *member = object->child; member; member = member->next) {
        const double number = member->valuedouble;
        if (cJSON_IsObject(member))
            print_lines(member, "params.");
        else if (cJSON_IsNumber(member) && isnan(number))
            printf("%s%s\tnan\n", prefix, member->string);
        else if (cJSON_IsNumber(member))
            printf("%s%s\t%.*g\n", prefix, member->string, number == floor(number) ? 15 : 9,
                   number);
        else if (cJSON_IsBool(member))
            printf("%s%s\t%s\n", prefix, member->string, cJSON_IsTrue(member) ? "true" : "false");
        else if (cJSON_IsString(member))
            printf("%s%s\t%s\n", prefix, member->string, member->valuestring);
    }
}

void cluster_print(cJSON *description, bool json) {
    if (json) {
        char *text = json_value_text(description);
        puts(text);
        free(text);
    } else {
        puts("name\tvalue");
        print_lines(description, "");
    }
    cJSON_Delete(description);
}

void cluster_advise(const anngrid_stats *stats, const char *model_path) {
    if (!stats->too_many && !stats->drifted)
        return;
    Text advice = {0};
    if (stats->too_many)
        text_add(&advice,
                 "%zu items have come since the last fit, more than the refit_threshold of %zu; ",
                 stats->added, stats->refit_threshold);
    if (stats->drifted) {
        const bool latest = stats->latest_error > stats->added_error;
        text_add(&advice,
                 "the %s items have drifted, with a mean error of %.4g where %.4g was expected; ",
                 latest ? "latest" : "added", latest ? stats->latest_error : stats->added_error,
                 stats->expected_error);
    }
    text_add(&advice, "run: anngrid cluster refit ");
    text_add_shell_word(&advice, model_path);
    console_warn("a refit is due: %s", advice.bytes);
    free(advice.bytes);
}

Status cluster_plot(const anngrid_stats *stats, const char *data_path, const char *folder,
                    Error *error) {
    Text data = {0};
    text_add(&data, "Chosen = %zu\n$curve << END\n", stats->clusters);
    for (const anngrid_gap *gap = stats->gaps; gap < stats->gaps + stats->gap_count; gap++)
        text_add(&data, "%zu %.9g %.9g %.9g\n", gap->clusters, gap->gap, gap->error, gap->inertia);
    text_add(&data, "END\n");
    const ReportTable heading = {
        .number = 1,
        .title = path_name(data_path),
        .caption = formatted("Clusters: %zu, chosen %son %zu of %zu vectors, %zu dimensions, %s",
                             stats->clusters,
                             stats->gap_by_elbow ? "by the elbow (no natural number) " : "",
                             stats->gap_sample, stats->items, stats->dim, stats->metric)};
    Plotter plotter = {.folder = folder};
    const Status status =
        plotter_draw(&plotter, &heading, &(Plot){"gap", "gap.gp", data.bytes, 1100, 480}, error);
    if (plotter.gnuplot_missing)
        console_warn("no plot was drawn, because gnuplot is not installed; install it "
                     "(gnuplot-nox): the script in %s says how to draw it",
                     folder);
    else if (plotter.drawn > 0)
        console_note("Plots: %s", folder);
    free(heading.caption);
    free(data.bytes);
    return status;
}
