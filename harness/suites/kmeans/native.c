// The fitter of our own k-means.
#include "harness/suites/kmeans/fitter.h"

#include "base/files.h"

#include <malloc.h>
#include <math.h>

// A driver may compile a kernel once for small launches, and again for large ones.
static const size_t warm_up_rows[] = {4096, 65536};

enum { WARM_UP_ITERATIONS = 3 };

typedef struct {
    const FitInput *input;
    FitParams params;
    Clustering clustering;
    size_t resident; // before the fit
} Native;

Status native_fit(const FitInput *input, const FitParams *params, const Labelled *earlier,
                  Clustering *clustering, Error *error) {
    Frame frame = {0};
    Status status =
        frame_create(input->device, vectors_of(&input->base), input->metric, &frame, error);
    if (status == STATUS_OK)
        status = earlier ? kmeans_refit(&frame, &input->base, params, earlier, clustering, error)
                         : kmeans_fit(&frame, &input->base, params, NULL, clustering, error);
    frame_destroy(&frame);
    return status;
}

// A fit that waits for a compiler is run again, so short ones of the first rows have the kernels
// compiled before a longer one. Whether it can be done at all is for that one to say.
static void warm_up(const Native *native) {
    FitParams params = native->params;
    params.max_iters = min_size(params.max_iters, WARM_UP_ITERATIONS);
    for (size_t i = 0; i < COUNT_OF(warm_up_rows); i++) {
        FitInput input = *native->input;
        input.base.rows = max_size(warm_up_rows[i], params.clusters);
        Clustering clustering = {0};
        if (input.base.rows <= native->input->base.rows)
            (void)!native_fit(&input, &params, NULL, &clustering, &(Error){0});
        clustering_destroy(&clustering);
    }
}

static Status open_fitter(const Task *build, const FitInput *input, void **state, Error *error) {
    (void)error;
    Native *native = *state = must_allocate(1, sizeof *native);
    native->input = input;
    settings_fill(build->settings, &fit_params, &native->params);
    if (input->device->opencl)
        warm_up(native);
    return STATUS_OK;
}

// Returns what is resident. Freed memory goes back first, or the next fit would find it for
// nothing. Where the system keeps the old peak, that makes the extra memory an upper bound.
static size_t restart_peak(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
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

static Status before_fit(void *state, Error *error) {
    (void)error;
    Native *native = state;
    clustering_destroy(&native->clustering);
    native->resident = restart_peak();
    return STATUS_OK;
}

static Status fit(void *state, Error *error) {
    Native *native = state;
    return native_fit(native->input, &native->params, NULL, &native->clustering, error);
}

static Status collect(void *state, Fitted *fitted, Error *error) {
    (void)error;
    Native *native = state;
    const ClDevice *opencl = native->input->device->opencl;
    const size_t on_device = opencl ? cl_memory_peak(opencl) : 0;
    const size_t on_host = max_size(memory_peak(), native->resident) - native->resident;
    const size_t apart = opencl && !cl_info(opencl)->shares_host_memory ? on_device : 0;
    *fitted = (Fitted){.clustering = native->clustering,
                       .iterations = (double)native->clustering.iterations,
                       .evaluations = (double)native->clustering.evaluations,
                       .extra_bytes = native->resident ? (double)(on_host + apart) : NAN,
                       .device_bytes = (double)on_device};
    native->clustering = (Clustering){0};
    return STATUS_OK;
}

static void close_fitter(void *state) {
    Native *native = state;
    clustering_destroy(&native->clustering);
    free(native);
}

const Fitter native_fitter = {
    .open = open_fitter,
    .before_fit = before_fit,
    .fit = fit,
    .collect = collect,
    .close = close_fitter,
};
