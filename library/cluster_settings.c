#include "library/cluster.h"

#include <string.h>

static const Param first_fit_entries[] = {
    {.name = "vectors",
     .type = PARAM_CHOICE,
     .offset = offsetof(ClusterSettings, borrows),
     .choices = (const char *const[]){"copy", "borrow", NULL}},
};

static const ParamTable first_fit_params = PARAM_TABLE(ClusterSettings, first_fit_entries);

// An automatic value stays "auto", so that it follows the data through refits.
static void write_option(const Param *param, const char *given, double number,
                         char option[RECIPE_OPTION_BYTES]) {
    if (param->automatic && (!given || strcmp(given, "auto") == 0))
        snprintf(option, RECIPE_OPTION_BYTES, "%s=auto", param->name);
    else if (param->type == PARAM_CHOICE)
        snprintf(option, RECIPE_OPTION_BYTES, "%s=%s", param->name, param->choices[(size_t)number]);
    else
        snprintf(option, RECIPE_OPTION_BYTES, "%s=%.15g", param->name, number);
}

static void keep_options(const char *const *options, const ParamTable *table, const void *params,
                         Recipe *recipe) {
    for (const Param *param = table->params; param < table->params + table->count; param++)
        if (strcmp(param->name, "clusters") != 0 && (!param->applies || param->applies(params)))
            write_option(param, call_option(options, param->name), param_number(param, params),
                         recipe->options[recipe->count++]);
}

static size_t count_options(const char *const *options) {
    size_t count = 0;
    while (options && options[count])
        count++;
    return count;
}

// Of two options with one name, the later counts.
Status cluster_settings(const ClusterRequest *request, ClusterSettings *settings, Error *error) {
    const size_t kept = request->kept ? request->kept->count : 0;
    const size_t given = count_options(request->options);
    const char **options = NULL;
    TRY(ALLOCATE(options, kept + given + 2, error));
    for (size_t i = 0; i < kept + given; i++)
        options[i] = i < kept ? request->kept->options[i] : request->options[i - kept];
    char clusters[RECIPE_OPTION_BYTES];
    snprintf(clusters, sizeof clusters, "clusters=%zu", request->clusters);
    options[kept + given] = request->clusters > 0 ? clusters : NULL;

    memset(settings, 0, sizeof *settings);
    const OptionTarget targets[] = {{request->table, &settings->model},
                                    {&fit_params, &settings->fit},
                                    {&device_params, &settings->device},
                                    {&host_params, &settings->host},
                                    {&first_fit_params, settings}};
    const size_t count = COUNT_OF(targets) - (request->kept ? 1 : 0);
    DataShape shape = request->shape;
    const Status status = call_options(options, targets, count, &shape, error);
    if (status == STATUS_OK) {
        keep_options(options, &fit_params, &settings->fit, &settings->recipe);
        keep_options(options, &model_threshold_params, &settings->model, &settings->recipe);
    }
    free(options);
    return status;
}

static double mean_error(const Moments *moments) {
    return moments->count > 0 ? moments->mean : NAN;
}

void cluster_adopt(anngrid_model *handle, const ClusterSettings *settings) {
    Model *model = &handle->model;
    model->recipe = settings->recipe;
    for (size_t i = 0; i < model->recipe.count; i++)
        handle->options[i] = model->recipe.options[i];
    handle->options[model->recipe.count] = NULL;

    anngrid_stats *stats = &handle->stats;
    stats->items = model->members.count;
    stats->dim = model->centroids.dim;
    stats->clusters = model->centroids.rows;
    stats->metric = metric_names[model->metric];
    stats->options = handle->options;
    stats->centroids = model->centroids.values;
    stats->labels = model->members.labels;
    stats->sizes = model->members.sizes;
    stats->iterations = model->iterations;
    stats->converged = model->converged;
    stats->added = model->items.added.rows;
    stats->has_additions = stats->added > 0 || model->refitted_additions;
    stats->refit_threshold = settings->model.refit_threshold;
    stats->expected_error = mean_error(&model->drift.fitted);
    stats->added_error = mean_error(&model->drift.added);
    stats->latest_error = mean_error(&model->drift.latest);
    stats->too_many = stats->added > stats->refit_threshold;
    stats->drifted = drift_found(&model->drift, stats->clusters, settings->model.drift_threshold);
}

Status cluster_open_device(const char *const *options, Device *device, Error *error) {
    DeviceParams params;
    HostParams host;
    const OptionTarget targets[] = {{&device_params, &params}, {&host_params, &host}};
    TRY(call_options(options, targets, COUNT_OF(targets), &(DataShape){0}, error));
    return call_open_device(&params, &host, device, error);
}
