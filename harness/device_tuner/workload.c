#include "harness/device_tuner/workload.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

enum { SIZING_RUNS = 3 };

Status workload_prepare(TuningWorkload *workload, Error *error) {
    workload_release(workload);
    workload->state = must_allocate(1, workload->type->state_size);
    return workload->type->prepare(workload, error);
}

void workload_release(TuningWorkload *workload) {
    if (workload->state)
        workload->type->release(workload->state);
    free(workload->state);
    workload->state = NULL;
    workload->answer = NULL;
}

Status workload_time(TuningWorkload *workload, double *ms, Error *error) {
    if (workload->answer) // so that an earlier run's answer cannot pass for this one's
        memset(workload->answer, 0xff,
               workload->answer_rows * workload->answer_width * sizeof *workload->answer);
    TRY(cl_wait(workload->device.opencl, error));
    const double start = clock_ms();
    TRY(workload->type->run(workload, error));
    *ms = clock_ms() - start;
    return workload->type->fetch ? workload->type->fetch(workload, error) : STATUS_OK;
}

// The first run may compile, and any may be disturbed.
static Status time_fastest(TuningWorkload *workload, double *fastest, Error *error) {
    *fastest = INFINITY;
    for (size_t run = 0; run < SIZING_RUNS; run++) {
        double ms = 0;
        TRY(workload_time(workload, &ms, error));
        *fastest = fmin(*fastest, ms);
    }
    return STATUS_OK;
}

Status workload_grow(TuningWorkload *workload, double run_ms, double prepare_ms, Error *error) {
    const ClDevice *opencl = workload->device.opencl;
    const size_t memory = cl_memory_left(opencl);
    for (workload->level = 0;; workload->level++) {
        const double start = clock_ms() - cl_compile_ms(opencl);
        TRY(workload_prepare(workload, error));
        const double prepared_ms = clock_ms() - cl_compile_ms(opencl) - start;
        double ms = 0;
        TRY(time_fastest(workload, &ms, error));
        if (ms >= run_ms || prepared_ms >= prepare_ms || cl_memory_left(opencl) < memory / 8 * 7 ||
            workload->level == workload->type->most_level)
            return STATUS_OK;
    }
}
