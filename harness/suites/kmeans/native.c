// The fitter of our own k-means.
#include "harness/suites/kmeans/fitter.h"

#include "base/files.h"

#include <malloc.h>
#include <math.h>

enum { LEAST_WARM_UP_ROWS = 4096, WARM_UP_ROWS_A_CLUSTER = 4, WARM_UP_ITERATIONS = 3 };

// A fit of fewer times the warm-up's rows is as quickly run twice.
enum { WARM_UP_GAIN = 8 };

typedef struct {
    const IndexInput *input;
    FitParams params;
    Clustering clustering;
    size_t resident; // before the fit
} Native;

Status native_fit(const IndexInput *input, const FitParams *params, const Matrix *start,
                  Clustering *clustering, Error *error) {
    Frame frame = {0};
    Status status = frame_create(input->device, &input->base, input->metric, &frame, error);
    if (status == STATUS_OK)
        status = kmeans_fit(&frame, &input->base, params, start, clustering, error);
    frame_destroy(&frame);
    return status;
}

// A fit that waits for a compiler is run again, so a short one has the kernels compiled first.
// Whether the fit can be done is for the real one to say.
static void warm_up(const Native *native) {
    IndexInput input = *native->input;
    FitParams params = native->params;
    const size_t rows = max_size(LEAST_WARM_UP_ROWS, WARM_UP_ROWS_A_CLUSTER * params.clusters);
    if (!input.device->opencl || input.base.rows < WARM_UP_GAIN * rows)
        return;
    input.base.rows = rows;
    params.max_iters = min_size(params.max_iters, WARM_UP_ITERATIONS);
    Clustering clustering = {0};
    (void)!native_fit(&input, &params, NULL, &clustering, &(Error){0});
    clustering_destroy(&clustering);
}

static Status open_fitter(const Task *build, const IndexInput *input, void **state, Error *error) {
    (void)error;
    Native *native = *state = must_allocate(1, sizeof *native);
    native->input = input;
    settings_fill(build->settings, &fit_params, &native->params);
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
