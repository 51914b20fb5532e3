// The suite in a worker: one fit, and what each cell asks of it.
#include "harness/suites/kmeans/fitter.h"

#include "harness/suites/figures.h"
#include "harness/suites/kmeans/lookups.h"
#include "harness/suites/kmeans/verify.h"
#include "harness/suites/shared_dataset.h"

#include <string.h>

typedef struct {
    const KmeansData *data;
    FitInput input;
    Device cpu; // for scoring
    const Fitter *fitter;
    void *fit; // the fitter's state
    Fitted fitted;

    // Of the current cell:
    KmeansQuestion question;
    FitParams params;   // unless the method is external
    FitInput present;   // the rows, with those that were added
    Clustering updated; // of those; in the mode add, only the labels
} Trial;

Status kmeans_open(const void *data, const Device *device, const Task *build, void **state,
                   Error *error) {
    const KmeansData *shared = data;
    Trial *trial = *state = must_allocate(1, sizeof *trial);
    *trial = (Trial){
        .data = shared,
        .input = {device,
                  {shared_dataset_at(shared, shared->rows_offset), shared->n, shared->dim},
                  shared->metric},
        .cpu = *device,
        .fitter = is_external(&build->method) ? &external_fitter : &native_fitter,
    };
    trial->cpu.opencl = NULL;
    return trial->fitter->open(build, &trial->input, &trial->fit, error);
}

Status kmeans_before_build(void *state, Error *error) {
    Trial *trial = state;
    return trial->fitter->before_fit(trial->fit, error);
}

Status kmeans_build(void *state, Error *error) {
    Trial *trial = state;
    return trial->fitter->fit(trial->fit, error);
}

Status kmeans_prepare(void *state, const Task *cell, Error *error) {
    Trial *trial = state;
    if (!trial->fitted.clustering.centroids.values)
        TRY(trial->fitter->collect(trial->fit, &trial->fitted, error));
    trial->question = kmeans_question(cell->settings);
    settings_fill(cell->settings, &fit_params, &trial->params);
    trial->present = trial->input;
    trial->present.base.rows += trial->question.added;
    return STATUS_OK;
}

Status kmeans_before_answer(void *state, Error *error) {
    Trial *trial = state;
    clustering_destroy(&trial->updated);
    if (trial->question.modes != KMEANS_ADD)
        return STATUS_OK;
    TRY(ALLOCATE(trial->updated.labels, trial->present.base.rows, error));
    memcpy(trial->updated.labels, trial->fitted.clustering.labels,
           trial->data->n * sizeof *trial->updated.labels);
    return STATUS_OK;
}

static Status label_additions(const Trial *trial, Error *error) {
    const Matrix additions = matrix_slice(&trial->present.base, trial->data->n, SIZE_MAX);
    Frame frame = {0};
    Status status = frame_create(trial->input.device, vectors_of(&additions), trial->input.metric,
                                 &frame, error);
    if (status == STATUS_OK)
        status = kmeans_assign(&frame, &additions, &trial->fitted.clustering.centroids,
                               trial->updated.labels + trial->data->n, error);
    frame_destroy(&frame);
    return status;
}

Status kmeans_answer(void *state, Error *error) {
    Trial *trial = state;
    const Clustering *fitted = &trial->fitted.clustering;
    const Labelled earlier = {&trial->input.base, &fitted->centroids, fitted->labels,
                              trial->input.metric};
    if (trial->question.modes == KMEANS_REFIT)
        return native_fit(&trial->present, &trial->params, &earlier, &trial->updated, error);
    return trial->question.added > 0 ? label_additions(trial, error) : STATUS_OK;
}

static void add_costs(const Trial *trial, const Timing *build, cJSON *result) {
    const Fitted *fitted = &trial->fitted;
    const Figure figures[] = {
        {"fit_ms", build->median},
        {"iteration_ms", build->median / fitted->iterations},
        {"iterations", fitted->iterations},
        {"extra_mb", fitted->extra_bytes / MIB},
        {"device_mb", fitted->device_bytes / MIB},
        {"distance_evals", fitted->evaluations / (double)trial->data->n},
    };
    result_add_metrics(result, figures, COUNT_OF(figures));
    result_add_samples(result, "fit_ms", build, 1);
    if (trial->fitter->environment)
        json_set(result, "environment",
                 cJSON_Duplicate(trial->fitter->environment(trial->fit), true));
}

// Checks what the cell is scored on. Another program's centroids get their labels here.
static Status verify(Trial *trial, Labelled *labelled, cJSON *result, Error *error) {
    const KmeansMode mode = trial->question.modes;
    Clustering *fitted = &trial->fitted.clustering;
    const Clustering *latest = mode == KMEANS_REFIT ? &trial->updated : fitted;
    *labelled = (Labelled){&trial->present.base, &latest->centroids,
                           mode == KMEANS_FIT ? fitted->labels : trial->updated.labels,
                           trial->input.metric};
    TRY(verify_centroids(labelled, error));
    if (trial->fitter == &external_fitter) {
        TRY(nearest_labels(&trial->cpu, labelled, &trial->updated.labels, error));
        labelled->labels = trial->updated.labels;
        return STATUS_OK;
    }
    if (latest->centroids.rows != trial->params.clusters)
        return FAIL(error, STATUS_WRONG, "the fit has %zu centroids, and %zu were asked for",
                    latest->centroids.rows, trial->params.clusters);
    TRY(verify_labels(&trial->cpu, labelled, error));
    result_add_metrics(result, &(Figure){"converged", latest->converged}, 1);
    const bool at_rest = latest->converged && trial->params.tolerance == 0 && mode != KMEANS_ADD;
    return at_rest && trial->params.variant == VARIANT_LLOYD ? verify_means(labelled, error)
                                                             : STATUS_OK;
}

static Status score_fit(const Trial *trial, const Labelled *labelled, cJSON *result, Error *error) {
    Quality quality;
    TRY(quality_measure(&trial->cpu, labelled, &quality, error));
    const Figure figures[] = {
        {"inertia", quality.inertia},
        {"silhouette", quality.silhouette},
        {"davies_bouldin", quality.davies_bouldin},
        {"calinski_harabasz", quality.calinski_harabasz},
        {"silhouette_rows", (double)quality.silhouette_rows},
        {"size_least", (double)quality.sizes.least},
        {"size_median", quality.sizes.median},
        {"size_most", (double)quality.sizes.most},
        {"size_deviation", quality.sizes.deviation},
        {"empty_clusters", (double)quality.sizes.empty},
    };
    result_add_metrics(result, figures, COUNT_OF(figures));
    if (!trial->data->labels_offset)
        return STATUS_OK;
    Agreement agreement;
    TRY(quality_agreement(labelled->labels,
                          shared_dataset_at(trial->data, trial->data->labels_offset),
                          trial->data->n, &agreement, error));
    result_add_metrics(result, &(Figure){"adjusted_rand", agreement.adjusted_rand}, 1);
    return STATUS_OK;
}

static Status score_update(const Trial *trial, const Labelled *labelled, const Timing *answer,
                           cJSON *result, Error *error) {
    Lookups lookups;
    TRY(lookups_score(&trial->cpu, labelled, trial->question.k, trial->question.related, &lookups,
                      error));
    const Figure figures[] = {
        {"inertia", quality_inertia(&trial->cpu.cpu, labelled)},
        {"update_ms", answer->median},
        {"update_iterations", (double)trial->updated.iterations},
        {"recall", lookups.recall},
        {"candidates", lookups.candidates},
        {"lookups", (double)lookups.count},
    };
    result_add_metrics(result, figures, COUNT_OF(figures));
    result_add_samples(result, "update_ms", answer, 1);
    return STATUS_OK;
}

Status kmeans_score(void *state, const Timing *build, const Timing *answer, cJSON *result,
                    Error *error) {
    Trial *trial = state;
    add_costs(trial, build, result);
    Labelled labelled;
    TRY(verify(trial, &labelled, result, error));
    return trial->question.modes == KMEANS_FIT
               ? score_fit(trial, &labelled, result, error)
               : score_update(trial, &labelled, answer, result, error);
}

void kmeans_close(void *state) {
    Trial *trial = state;
    trial->fitter->close(trial->fit);
    clustering_destroy(&trial->fitted.clustering);
    clustering_destroy(&trial->updated);
    free(trial);
}
