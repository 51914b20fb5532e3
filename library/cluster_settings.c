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
static void keep_options(const OptionList *options, const ParamTable *table, const void *params,
                         SavedParams *saved_params) {
    enum { DIGITS = 15 };
    for (const Param *param = table->params; param < table->params + table->count; param++) {
        if (strcmp(param->name, "clusters") == 0 || (param->applies && !param->applies(params)))
            continue;
        char *text = saved_params->options[saved_params->count++];
        if (param->automatic && !options_give(options, param->name))
            snprintf(text, SAVED_PARAM_BYTES, "%s=auto", param->name);
        else
            option_format(param, params, DIGITS, text, SAVED_PARAM_BYTES);
    }
}

// The caller's options override the model's, and the request's number of clusters overrides both.
Status cluster_settings(const ClusterRequest *request, ClusterSettings *settings, Error *error) {
    const char *kept_texts[MOST_SAVED_PARAMS + 1] = {0};
    for (size_t i = 0; request->kept && i < request->kept->count; i++)
        kept_texts[i] = request->kept->options[i];
    char clusters[SAVED_PARAM_BYTES];
    snprintf(clusters, sizeof clusters, "clusters=%zu", request->clusters);
    const char *const count_texts[] = {request->clusters > 0 ? clusters : NULL, NULL};
    const OptionList kept = {.texts = kept_texts}, given = {request->options, .earlier = &kept},
                     options = {count_texts, .earlier = &given};

    memset(settings, 0, sizeof *settings);
    DataShape shape = request->shape;
    TRY(options_resolve(
        &options,
        OPTION_TARGETS({request->table, &settings->model}, {&fit_params, &settings->fit},
                       {&device_params, &settings->device}, {&host_params, &settings->host},
                       {request->kept ? NULL : &first_fit_params, settings}),
        &shape, error));
    keep_options(&options, &fit_params, &settings->fit, &settings->saved_params);
    keep_options(&options, &model_threshold_params, &settings->model, &settings->saved_params);
    return STATUS_OK;
}

static double mean_error(const Moments *moments) {
    return moments->count > 0 ? moments->mean : NAN;
}

void cluster_adopt(anngrid_model *handle, const ClusterSettings *settings) {
    ClusterModel *model = &handle->model;
    model->saved_params = settings->saved_params;
    for (size_t i = 0; i < model->saved_params.count; i++)
        handle->options[i] = model->saved_params.options[i];
    handle->options[model->saved_params.count] = NULL;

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
    TRY(options_resolve(&(OptionList){.texts = options},
                        OPTION_TARGETS({&device_params, &params}, {&host_params, &host}), NULL,
                        error));
    return call_open_device(&params, &host, device, error);
}
