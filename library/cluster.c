// The calls that make, change, save and load a cluster model.
#include "library/cluster.h"

#include "clustering/quality/gap.h"
#include "clustering/refit.h"
#include "kernels/scan_memory.h"

#include <string.h>

// `memory` is fit_memory() or refit_memory().
static Status check_fit(const ClusterSettings *settings, const DataShape *shape, Metric metric,
                        size_t copies, size_t (*memory)(const FitParams *, const DataShape *),
                        Error *error) {
    TRY(fit_check(&settings->fit, shape, metric, error));
    return memory_check(PROGRAM_BYTES + copies * shape->n * shape->dim * sizeof(float) +
                            with_allocator_slack(memory(&settings->fit, shape)),
                        memory_limit(), error);
}

static Status choose_clusters(anngrid_model *handle, const Device *device, const Matrix *rows,
                              const ClusterSettings *settings, size_t *clusters, Error *error) {
    GapCurve curve = {0};
    Status status;
    TRY_OR_DONE(gap_choose(device, rows, settings->model.metric, settings->model.max_clusters,
                           settings->fit.seed, &curve, error));
    TRY_OR_DONE(ALLOCATE(handle->gaps, curve.count, error));
    for (size_t i = 0; i < curve.count; i++) {
        const GapPoint *point = &curve.points[i];
        handle->gaps[i] = (anngrid_gap){point->clusters, point->inertia, point->gap, point->error};
    }
    handle->stats = (anngrid_stats){.gaps = handle->gaps,
                                    .gap_count = curve.count,
                                    .gap_sample = curve.sampled,
                                    .gap_at_limit = curve.at_limit,
                                    .gap_by_elbow = curve.by_elbow};
    *clusters = curve.chosen;
done:
    free(curve.points);
    return status;
}

static Status fit(anngrid_model *handle, anngrid_vectors items, const char *const *options,
                  Error *error) {
    Matrix rows;
    TRY(call_matrix(items, "the items", 0, &rows, error));
    const bool automatic = !options_give(&(OptionList){.texts = options}, "clusters");
    ClusterRequest request = {
        options, &model_fit_params, NULL, automatic ? 1 : 0, {.n = rows.rows, .dim = rows.dim}};
    ClusterSettings settings;
    TRY(cluster_settings(&request, &settings, error));
    const Metric metric = settings.model.metric;
    const bool copy = !settings.borrows;
    TRY(check_fit(&settings, &request.shape, metric, 1 + copy, fit_memory, error));
    Device device = {0};
    Status status;
    TRY_OR_DONE(call_open_device(&settings.device, &settings.host, &device, error));
    if (automatic) {
        TRY_OR_DONE(choose_clusters(handle, &device, &rows, &settings, &request.clusters, error));
        TRY_OR_DONE(cluster_settings(&request, &settings, error));
        TRY_OR_DONE(check_fit(&settings, &request.shape, metric, 1 + copy, fit_memory, error));
    }
    TRY_OR_DONE(model_create(&rows, copy, metric, &handle->model, error));
    TRY_OR_DONE(model_fit(&handle->model, &device, &settings.fit, error));
    cluster_adopt(handle, &settings);
done:
    device_close(&device);
    return status;
}

static Status create_empty(anngrid_model **model, Error *error) {
    TRY(CALL_NEEDS(model, error));
    return ALLOCATE(*model, 1, error);
}

// Ends a call that makes a handle.
static anngrid_status return_model(const LibraryCall *call, Status status, anngrid_model **model) {
    if (status != STATUS_OK && model) {
        anngrid_model_free(*model);
        *model = NULL;
    }
    return call_end(call, status);
}

anngrid_status anngrid_model_fit(anngrid_vectors items, const char *const *options,
                                 anngrid_model **model) {
    LibraryCall call;
    call_begin(&call);
    Status status = create_empty(model, &call.error);
    if (status == STATUS_OK)
        status = fit(*model, items, options, &call.error);
    return return_model(&call, status, model);
}

// Automatic values follow the `fitted` items.
static Status settings_of(const ClusterModel *model, const char *const *options,
                          const ParamTable *table, size_t fitted, ClusterSettings *settings,
                          Error *error) {
    return cluster_settings(&(ClusterRequest){options,
                                              table,
                                              &model->saved_params,
                                              model->centroids.rows,
                                              {.n = fitted, .dim = model->centroids.dim}},
                            settings, error);
}

static Status add(anngrid_model *model, anngrid_vectors items, const char *const *options,
                  Error *error) {
    TRY(CALL_NEEDS(model, error));
    ClusterModel *inner = &model->model;
    Matrix rows;
    TRY(call_matrix(items, "the items", inner->centroids.dim, &rows, error));
    // The parameters of k-means are kept, but an addition may not give them.
    TRY(options_resolve(
        &(OptionList){.texts = options},
        OPTION_TARGETS({&model_add_params, NULL}, {&device_params, NULL}, {&host_params, NULL}),
        NULL, error));
    ClusterSettings settings;
    TRY(settings_of(inner, options, &model_add_params, inner->items.fitted.rows, &settings, error));
    Device device = {0};
    Status status;
    TRY_OR_DONE(call_open_device(&settings.device, &settings.host, &device, error));
    if (rows.rows > 0)
        TRY_OR_DONE(model_add(inner, &device, &rows, settings.model.move_centroids, error));
    cluster_adopt(model, &settings);
done:
    device_close(&device);
    return status;
}

anngrid_status anngrid_model_add(anngrid_model *model, anngrid_vectors items,
                                 const char *const *options) {
    LibraryCall call;
    call_begin(&call);
    return call_end(&call, add(model, items, options, &call.error));
}

static Status refit(anngrid_model *model, const char *const *options, Error *error) {
    TRY(CALL_NEEDS(model, error));
    ClusterModel *inner = &model->model;
    if (options_value(&(OptionList){.texts = options}, "clusters"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "a refit keeps the model's %zu clusters; for another number of "
                    "clusters, fit a new model",
                    inner->centroids.rows);
    const DataShape shape = {.n = inner->members.count, .dim = inner->centroids.dim};
    ClusterSettings settings;
    TRY(settings_of(inner, options, &model_threshold_params, shape.n, &settings, error));
    TRY(check_fit(&settings, &shape, inner->metric, inner->items.added.rows > 0, refit_memory,
                  error));
    Device device = {0};
    Status status;
    TRY_OR_DONE(call_open_device(&settings.device, &settings.host, &device, error));
    TRY_OR_DONE(model_fit(inner, &device, &settings.fit, error));
    cluster_adopt(model, &settings);
done:
    device_close(&device);
    return status;
}

anngrid_status anngrid_model_refit(anngrid_model *model, const char *const *options) {
    LibraryCall call;
    call_begin(&call);
    return call_end(&call, refit(model, options, &call.error));
}

static Status save(anngrid_model *model, const char *path, Error *error) {
    TRY(CALL_NEEDS(model, error));
    TRY(CALL_NEEDS(path, error));
    return model_write(&model->model, path, &model->lock, error);
}

anngrid_status anngrid_model_save(anngrid_model *model, const char *path) {
    LibraryCall call;
    call_begin(&call);
    return call_end(&call, save(model, path, &call.error));
}

static Status load(const char *path, bool locked, anngrid_model **handle, Error *error) {
    TRY(create_empty(handle, error));
    TRY(CALL_NEEDS(path, error));
    if (locked)
        TRY(model_lock(path, &(*handle)->lock, error));
    ClusterModel *model = &(*handle)->model;
    TRY(model_read(path, model, error));
    ClusterSettings settings;
    const Status status = settings_of(model, NULL, &model_threshold_params,
                                      model->items.fitted.rows, &settings, error);
    if (status == STATUS_OK)
        cluster_adopt(*handle, &settings);
    else if (status == STATUS_BAD_INPUT)
        error_prefix(error, "%s is damaged, or from a newer anngrid: ", path);
    return status;
}

anngrid_status anngrid_model_load(const char *path, anngrid_model **model) {
    LibraryCall call;
    call_begin(&call);
    return return_model(&call, load(path, false, model, &call.error), model);
}

anngrid_status anngrid_model_edit(const char *path, anngrid_model **model) {
    LibraryCall call;
    call_begin(&call);
    return return_model(&call, load(path, true, model, &call.error), model);
}

void anngrid_model_free(anngrid_model *model) {
    if (!model)
        return;
    model_destroy(&model->model);
    model_unlock(&model->lock);
    free(model->gaps);
    free(model);
}
