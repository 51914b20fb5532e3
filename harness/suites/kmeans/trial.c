// The suite in a worker: one fit, and what each cell asks of it.
#include "harness/suites/kmeans/trial.h"

#include "harness/external/method.h"
#include "harness/suites/figures.h"
#include "harness/suites/kmeans/lookups.h"
#include "harness/suites/kmeans/verify.h"
#include "harness/suites/shared_dataset.h"

// The centroids are fetched first: whatever a program writes after its last fit is too late.
static Status plan_build(Trial *trial, Error *error) {
    KmeansTrial *kmeans = trial->state;
    const KmeansData *data = trial->data;
    const cJSON *settings = trial->task->settings;
    kmeans->base = (Matrix){shared_dataset_at(data, data->rows_offset), data->n, data->dim};
    kmeans->metric = data->metric;
    settings_fill(settings, &fit_params, &kmeans->params);
    const size_t clusters = kmeans->params.clusters;
    if (trial->method->operations[OPERATION_FETCH])
        TRY(matrix_create(clusters, data->dim, &kmeans->fitted.centroids, error));

    cJSON *fields = cJSON_CreateObject();
    cJSON_AddStringToObject(fields, "metric", metric_names[data->metric]);
    settings_copy(settings, &common_fit_params, fields);
    cJSON_AddItemToObject(fields, "params", external_group(settings, "build"));
    const NamedArray base = {"base", DTYPE_FLOAT32, data->n, data->dim,
                             .values = kmeans->base.values},
                     centroids = {"centroids", DTYPE_FLOAT32, clusters, data->dim,
                                  .writable = true};
    ADD_OPERATION(trial->build, OPERATION_LOAD, RUN_BEFORE_EACH, fields,
                  .arrays = {base, centroids});
    ADD_OPERATION(trial->build, OPERATION_FIT, .when = RUN_TIMED);
    ADD_OPERATION(trial->build, OPERATION_FETCH, .count = clusters * data->dim,
                  .destination = kmeans->fitted.centroids.values);
    ADD_OPERATION(trial->build, .type = OPERATION_DESCRIBE);
    return STATUS_OK;
}

static OperationType update_of(const KmeansTrial *kmeans) {
    return kmeans->question.modes == KMEANS_ADD ? OPERATION_ADD : OPERATION_REFIT;
}

// The mode fit scores the build, and has no operations of its own.
static Status plan_cell(Trial *trial, const Task *cell, Error *error) {
    (void)error;
    KmeansTrial *kmeans = trial->state;
    kmeans->question = kmeans_question(cell->settings);
    kmeans->present = kmeans->base;
    kmeans->present.rows += kmeans->question.added;
    clustering_destroy(&kmeans->updated);
    if (kmeans->question.modes == KMEANS_FIT)
        return STATUS_OK;
    ADD_OPERATION(trial->cell, OPERATION_RESET, .when = RUN_BEFORE_EACH);
    ADD_OPERATION(trial->cell, update_of(kmeans), RUN_TIMED, .first = kmeans->base.rows,
                  .count = kmeans->question.added);
    return STATUS_OK;
}

// Checks what the cell is scored on. Centroids that came without labels get them here.
static Status verify(const Trial *trial, const Device *cpu, LabelledRows *labelled, cJSON *result,
                     Error *error) {
    KmeansTrial *kmeans = trial->state;
    const KmeansMode mode = kmeans->question.modes;
    const FitParams *params = &kmeans->params;
    const Clustering *latest = mode == KMEANS_REFIT ? &kmeans->updated : &kmeans->fitted;
    *labelled = (LabelledRows){&kmeans->present, &latest->centroids,
                               mode == KMEANS_FIT ? kmeans->fitted.labels : kmeans->updated.labels,
                               kmeans->metric};
    TRY(verify_centroids(labelled, error));
    if (!trial->method->full_results) {
        TRY(nearest_labels(cpu, labelled, &kmeans->updated.labels, error));
        labelled->labels = kmeans->updated.labels;
        return STATUS_OK;
    }
    if (latest->centroids.rows != params->clusters)
        return FAIL(error, STATUS_WRONG, "the fit has %zu centroids, and %zu were asked for",
                    latest->centroids.rows, params->clusters);
    TRY(verify_labels(cpu, labelled, error));
    ADD_METRICS(result, {"converged", latest->converged});
    const bool stable = latest->converged && params->tolerance == 0 && mode != KMEANS_ADD;
    return stable && params->variant == VARIANT_LLOYD ? verify_means(labelled, error) : STATUS_OK;
}

static Status score_fit(const KmeansData *data, const Device *cpu, const LabelledRows *labelled,
                        cJSON *result, Error *error) {
    Quality quality;
    TRY(quality_measure(cpu, labelled, &quality, error));
    ADD_METRICS(result, {"inertia", quality.inertia}, {"silhouette", quality.silhouette},
                {"davies_bouldin", quality.davies_bouldin},
                {"calinski_harabasz", quality.calinski_harabasz},
                {"silhouette_rows", (double)quality.silhouette_rows},
                {"size_least", (double)quality.sizes.least}, {"size_median", quality.sizes.median},
                {"size_most", (double)quality.sizes.most},
                {"size_deviation", quality.sizes.deviation},
                {"empty_clusters", (double)quality.sizes.empty});
    if (!data->labels_offset)
        return STATUS_OK;
    Agreement agreement;
    TRY(quality_agreement(labelled->labels, shared_dataset_at(data, data->labels_offset), data->n,
                          &agreement, error));
    ADD_METRICS(result, {"adjusted_rand", agreement.adjusted_rand});
    return STATUS_OK;
}

static Status score_update(const Trial *trial, const Device *cpu, const LabelledRows *labelled,
                           cJSON *result, Error *error) {
    const KmeansTrial *kmeans = trial->state;
    Lookups lookups;
    TRY(lookups_score(cpu, labelled, kmeans->question.k, kmeans->question.related, &lookups,
                      error));
    ADD_METRICS(result, {"inertia", quality_inertia(&cpu->cpu, labelled)});
    result_add_timing(result, "update_ms",
                      &operations_find(&trial->cell, update_of(kmeans))->timing, 1);
    ADD_METRICS(result, {"update_iterations", (double)kmeans->updated.iterations},
                {"recall", lookups.recall}, {"candidates", lookups.candidates},
                {"lookups", (double)lookups.count});
    return STATUS_OK;
}

static Status score_cell(Trial *trial, cJSON *result, Error *error) {
    const KmeansTrial *kmeans = trial->state;
    const Timing *fit = &operations_find(&trial->build, OPERATION_FIT)->timing;
    const double iterations = trial_amount(trial, "iterations");
    result_add_timing(result, "fit_ms", fit, 1);
    ADD_METRICS(
        result, {"iteration_ms", fit->median / iterations}, {"iterations", iterations},
        {"extra_mb", trial_amount(trial, "extra_bytes") / MIB},
        {"device_mb", trial_amount(trial, "device_bytes") / MIB},
        {"distance_evals", trial_amount(trial, "distance_evals") / (double)kmeans->base.rows});
    Device cpu = *trial->device;
    cpu.opencl = NULL;
    LabelledRows labelled;
    TRY(verify(trial, &cpu, &labelled, result, error));
    return kmeans->question.modes == KMEANS_FIT
               ? score_fit(trial->data, &cpu, &labelled, result, error)
               : score_update(trial, &cpu, &labelled, result, error);
}

static void release(void *state) {
    KmeansTrial *kmeans = state;
    clustering_destroy(&kmeans->fitted);
    clustering_destroy(&kmeans->updated);
}

const TrialType kmeans_trial = {sizeof(KmeansTrial), plan_build, plan_cell, score_cell, release};
