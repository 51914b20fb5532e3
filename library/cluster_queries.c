// The calls that only read a cluster model.
#include "library/cluster.h"

#include "clustering/model/lookup.h"
#include "clustering/quality/quality.h"

static Status predict(const anngrid_model *model, anngrid_vectors vectors,
                      const char *const *options, int32_t *labels, float *distances, Error *error) {
    TRY(CALL_NEEDS(model, error));
    Matrix rows;
    TRY(call_matrix(vectors, "the vectors", model->stats.dim, &rows, error));
    Device device = {0};
    Status status;
    TRY_OR_DONE(cluster_open_device(options, &device, error));
    if (rows.rows > 0) {
        TRY_OR_DONE(CALL_NEEDS(labels, error));
        TRY_OR_DONE(model_predict(&model->model, &device, &rows, labels, distances, error));
    }
done:
    device_close(&device);
    return status;
}

anngrid_status anngrid_model_predict(const anngrid_model *model, anngrid_vectors vectors,
                                     const char *const *options, int32_t *labels,
                                     float *distances) {
    LibraryCall call;
    call_begin(&call);
    return call_end(&call, predict(model, vectors, options, labels, distances, &call.error));
}

static Status check_number(const char *what, size_t number, size_t count, Error *error) {
    if (number < count)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT, "the model has no %s %zu; choose one from 0 to %zu", what,
                number, count - 1);
}

static Status related(const anngrid_model *model, Relatives relatives, size_t capacity,
                      int32_t *ids, size_t *count, Error *error) {
    TRY(CALL_NEEDS(model, error));
    TRY(CALL_NEEDS(count, error));
    if (capacity > 0)
        TRY(CALL_NEEDS(ids, error));
    TRY(check_number("item", relatives.item, model->stats.items, error));
    return model_related(&model->model, relatives, capacity, ids, count, error);
}

anngrid_status anngrid_model_related(const anngrid_model *model, size_t item, size_t similar,
                                     size_t capacity, int32_t *ids, size_t *count) {
    LibraryCall call;
    call_begin(&call);
    return call_end(&call,
                    related(model, (Relatives){item, similar}, capacity, ids, count, &call.error));
}

// The caller's arrays as a row of neighbours. `spare` stands in for missing distances.
static Status view_answer(size_t k, int32_t *ids, float *distances, float spare[MAX_K],
                          Neighbours *found, Error *error) {
    TRY(CALL_NEEDS(ids, error));
    TRY(check_k(k, MAX_K, error));
    *found = (Neighbours){.rows = 1, .k = k};
    found->ids = ids;
    found->distances = distances ? distances : spare;
    return STATUS_OK;
}

static Status rank(const anngrid_model *model, Relatives relatives, size_t k, int32_t *ids,
                   float *distances, Error *error) {
    TRY(CALL_NEEDS(model, error));
    TRY(check_number("item", relatives.item, model->stats.items, error));
    float spare[MAX_K];
    Neighbours found;
    TRY(view_answer(k, ids, distances, spare, &found, error));
    return model_rank(&model->model, relatives, &found, error);
}

anngrid_status anngrid_model_rank(const anngrid_model *model, size_t item, size_t similar, size_t k,
                                  int32_t *ids, float *distances) {
    LibraryCall call;
    call_begin(&call);
    return call_end(&call, rank(model, (Relatives){item, similar}, k, ids, distances, &call.error));
}

static Status find_nearest(const anngrid_model *model, const int32_t *items,
                           const char *const *options, Neighbours found, Error *error) {
    TRY(CALL_NEEDS(model, error));
    TRY(check_k(found.k, MAX_K, error));
    if (found.rows == 0)
        return STATUS_OK;
    const int32_t *ids = found.ids;
    TRY(CALL_NEEDS(items, error));
    TRY(CALL_NEEDS(ids, error));
    for (size_t i = 0; i < found.rows; i++)
        TRY(check_number("item", (uint32_t)items[i], model->stats.items, error));
    float *spare = NULL;
    if (!found.distances) {
        TRY(ALLOCATE(spare, found.rows * found.k, error));
        found.distances = spare;
    }
    Device device = {0};
    Status status = cluster_open_device(options, &device, error);
    if (status == STATUS_OK)
        status = model_nearest(&model->model, &device, items, &found, error);
    device_close(&device);
    free(spare);
    return status;
}

anngrid_status anngrid_model_nearest(const anngrid_model *model, const int32_t *items, size_t count,
                                     size_t k, const char *const *options, int32_t *ids,
                                     float *distances) {
    LibraryCall call;
    call_begin(&call);
    return call_end(&call, find_nearest(model, items, options,
                                        (Neighbours){ids, distances, count, k}, &call.error));
}

static Status find_similar(const anngrid_model *model, size_t cluster, size_t k, int32_t *ids,
                           float *distances, Error *error) {
    TRY(CALL_NEEDS(model, error));
    TRY(check_number("cluster", cluster, model->stats.clusters, error));
    float spare[MAX_K];
    Neighbours found;
    TRY(view_answer(k, ids, distances, spare, &found, error));
    return model_similar(&model->model, cluster, &found, error);
}

anngrid_status anngrid_model_similar(const anngrid_model *model, size_t cluster, size_t k,
                                     int32_t *clusters, float *distances) {
    LibraryCall call;
    call_begin(&call);
    return call_end(&call, find_similar(model, cluster, k, clusters, distances, &call.error));
}

const anngrid_stats *anngrid_model_stats(const anngrid_model *model) {
    return model ? &model->stats : NULL;
}

static anngrid_quality publish(const Quality *quality, double adjusted_rand) {
    return (anngrid_quality){.inertia = quality->inertia,
                             .silhouette = quality->silhouette,
                             .davies_bouldin = quality->davies_bouldin,
                             .calinski_harabasz = quality->calinski_harabasz,
                             .adjusted_rand = adjusted_rand,
                             .silhouette_sample = quality->silhouette_rows,
                             .size_min = quality->sizes.least,
                             .size_max = quality->sizes.most,
                             .empty_clusters = quality->sizes.empty,
                             .size_mean = quality->sizes.mean,
                             .size_median = quality->sizes.median,
                             .size_deviation = quality->sizes.deviation};
}

static Status measure(const anngrid_model *model, const int32_t *true_labels,
                      const char *const *options, anngrid_quality *quality, Error *error) {
    TRY(CALL_NEEDS(model, error));
    TRY(CALL_NEEDS(quality, error));
    const ClusterModel *inner = &model->model;
    HostParams host;
    TRY(options_resolve(&(OptionList){.texts = options}, OPTION_TARGETS({&host_params, &host}),
                        NULL, error));
    Device cpu = {0};
    Items joined = {0};
    const LabelledRows labelled = {&joined.fitted, &inner->centroids, inner->members.labels,
                                   inner->metric};
    Quality measured;
    Agreement agreement = {NAN, NAN};
    Status status;
    TRY_OR_DONE(call_open_device(&(DeviceParams){.device = "cpu"}, &host, &cpu, error));
    TRY_OR_DONE(items_join(&inner->items, &joined, error));
    TRY_OR_DONE(quality_measure(&cpu, &labelled, &measured, error));
    if (true_labels)
        TRY_OR_DONE(quality_agreement(labelled.labels, true_labels, inner->members.count,
                                      &agreement, error));
    *quality = publish(&measured, agreement.adjusted_rand);
done:
    items_destroy(&joined);
    device_close(&cpu);
    return status;
}

anngrid_status anngrid_model_quality(const anngrid_model *model, const int32_t *true_labels,
                                     const char *const *options, anngrid_quality *quality) {
    LibraryCall call;
    call_begin(&call);
    return call_end(&call, measure(model, true_labels, options, quality, &call.error));
}
