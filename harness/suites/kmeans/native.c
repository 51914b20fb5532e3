// The suite's native method: our own k-means.
#include "harness/suites/kmeans/trial.h"

#include "base/files.h"
#include "harness/suites/figures.h"
#include "kernels/device_group.h"

#include <malloc.h>
#include <math.h>
#include <string.h>

// A driver may compile a kernel once for small launches, and again for large ones.
static const size_t warm_up_rows[] = {4096, 65536};

enum { WARM_UP_ITERATIONS = 3 };

// kmeans_refit(), or kmeans_fit() if `earlier` is NULL.
static Status fit_rows(const Trial *trial, const Matrix *rows, const FitParams *params,
                       const LabelledRows *earlier, Clustering *clustering, Error *error) {
    const KmeansTrial *kmeans = trial->state;
    Frame frame = {0};
    Status status = frame_create(trial->device, vectors_of(rows), kmeans->metric, &frame, error);
    if (status == STATUS_OK)
        status = earlier ? kmeans_refit(&frame, rows, params, earlier, clustering, error)
                         : kmeans_fit(&frame, rows, params, NULL, clustering, error);
    frame_destroy(&frame);
    return status;
}

// A fit that waits for a compiler is run again, so short fits of the first rows have the kernels
// compiled before the long one. Their failures are left for the long one to report.
static Status warm_up(Trial *trial, Error *error) {
    const KmeansTrial *kmeans = trial->state;
    FitParams params = kmeans->params;
    params.max_iters = min_size(params.max_iters, WARM_UP_ITERATIONS);
    for (size_t i = 0; i < COUNT_OF(warm_up_rows) && trial->device->opencl; i++) {
        Matrix rows = kmeans->base;
        rows.rows = max_size(warm_up_rows[i], params.clusters);
        Clustering clustering = {0};
        if (rows.rows <= kmeans->base.rows)
            (void)!fit_rows(trial, &rows, &params, NULL, &clustering, error);
        clustering_destroy(&clustering);
    }
    return STATUS_OK;
}

// Returns what is resident. Freed memory goes back first, or the next fit would find it for
// nothing. Where the system keeps the old peak, that makes the extra memory an upper bound.
static size_t restart_peak(void) {
    malloc_trim(0);
    FILE *control = fopen("/proc/self/clear_refs", "w");
    if (control) {
        fputs("5", control);
        fclose(control);
    }
    char kibibytes[32];
    return file_find_line("/proc/self/status", "VmRSS:", kibibytes, sizeof kibibytes)
               ? strtoull(kibibytes, NULL, 10) * KIB
               : 0;
}

static Status load(Trial *trial, const Operation *operation, Error *error) {
    (void)operation, (void)error;
    KmeansTrial *kmeans = trial->state;
    clustering_destroy(&kmeans->fitted);
    kmeans->resident = restart_peak();
    return STATUS_OK;
}

static Status fit(Trial *trial, const Operation *operation, Error *error) {
    (void)operation;
    KmeansTrial *kmeans = trial->state;
    return fit_rows(trial, &kmeans->base, &kmeans->params, NULL, &kmeans->fitted, error);
}

static Status describe(Trial *trial, const Operation *operation, Error *error) {
    (void)operation, (void)error;
    const KmeansTrial *kmeans = trial->state;
    const size_t on_host = max_size(memory_peak(), kmeans->resident) - kmeans->resident;
    size_t on_device = 0, apart = 0;
    for (size_t i = 0; trial->device->opencl && i < device_count(trial->device); i++) {
        const ClDevice *opencl = device_member(trial->device, i)->opencl;
        on_device += cl_memory_peak(opencl);
        apart += cl_info(opencl)->shares_host_memory ? 0 : cl_memory_peak(opencl);
    }
    SET_FIGURES(trial->reply, {"iterations", (double)kmeans->fitted.iterations},
                {"distance_evals", (double)kmeans->fitted.evaluations},
                {"extra_bytes", kmeans->resident ? (double)(on_host + apart) : NAN},
                {"device_bytes", (double)on_device});
    return STATUS_OK;
}

// In the mode add, the rows of the fit keep their labels.
static Status reset(Trial *trial, const Operation *operation, Error *error) {
    (void)operation;
    KmeansTrial *kmeans = trial->state;
    clustering_destroy(&kmeans->updated);
    if (kmeans->question.modes != KMEANS_ADD)
        return STATUS_OK;
    TRY(ALLOCATE(kmeans->updated.labels, kmeans->present.rows, error));
    memcpy(kmeans->updated.labels, kmeans->fitted.labels,
           kmeans->base.rows * sizeof *kmeans->updated.labels);
    return STATUS_OK;
}

static Status add(Trial *trial, const Operation *operation, Error *error) {
    const KmeansTrial *kmeans = trial->state;
    if (operation->count == 0)
        return STATUS_OK;
    const Matrix additions = matrix_slice(&kmeans->present, operation->first, operation->count);
    Frame frame = {0};
    Status status =
        frame_create(trial->device, vectors_of(&additions), kmeans->metric, &frame, error);
    if (status == STATUS_OK)
        status = kmeans_assign(&frame, &additions, &kmeans->fitted.centroids,
                               kmeans->updated.labels + operation->first, error);
    frame_destroy(&frame);
    return status;
}

static Status refit(Trial *trial, const Operation *operation, Error *error) {
    (void)operation;
    KmeansTrial *kmeans = trial->state;
    const LabelledRows earlier = {&kmeans->base, &kmeans->fitted.centroids, kmeans->fitted.labels,
                                  kmeans->metric};
    return fit_rows(trial, &kmeans->present, &kmeans->params, &earlier, &kmeans->updated, error);
}

const Method kmeans_native_method = {
    .in_process = true,
    .full_results = true,
    .open = warm_up,
    .operations = {[OPERATION_LOAD] = load,
                   [OPERATION_FIT] = fit,
                   [OPERATION_DESCRIBE] = describe,
                   [OPERATION_RESET] = reset,
                   [OPERATION_ADD] = add,
                   [OPERATION_REFIT] = refit},
};
