// CLBlast's SGEMM, with its scratch under our memory cap.
#include "kernels/opencl/internal.h"

#include "base/clock.h"

#include <clblast_c.h>

// Its caches belong to the process, whatever the device.
static pthread_mutex_t clblast_lock = PTHREAD_MUTEX_INITIALIZER;

static Status multiply(ClProductShape shape, const ClBuffer *a, const ClBuffer *b,
                       const ClBuffer *product, ClBuffer *scratch, Error *error) {
    ClDevice *device = a->device;
    size_t scratch_bytes = 0;
    TRY(cl_check(CLBlastSGemmTempBufferSize(CLBlastLayoutRowMajor, CLBlastTransposeNo,
                                            CLBlastTransposeYes, shape.m, shape.n, shape.depth, 0,
                                            shape.depth, 0, shape.depth, 0, shape.n, &device->queue,
                                            &scratch_bytes),
                 "sizing CLBlast's scratch", error));
    if (scratch_bytes > scratch->bytes) {
        cl_buffer_destroy(scratch);
        TRY(cl_buffer_create(device, scratch_bytes, scratch, error));
    }
    return cl_check(CLBlastSgemmWithTempBuffer(CLBlastLayoutRowMajor, CLBlastTransposeNo,
                                               CLBlastTransposeYes, shape.m, shape.n, shape.depth,
                                               1, a->handle, 0, shape.depth, b->handle, 0,
                                               shape.depth, 0, product->handle, 0, shape.n,
                                               &device->queue, NULL, scratch->handle),
                    "CLBlast's SGEMM", error);
}

static Status multiply_first(ClProductShape shape, const ClBuffer *a, const ClBuffer *b,
                             const ClBuffer *product, ClBuffer *scratch, Error *error) {
    ClDevice *device = a->device;
    TRY(cl_wait(device, error));
    const double start = clock_ms();
    device->clblast_warm = true;
    TRY(multiply(shape, a, b, product, scratch, error));
    TRY(cl_wait(device, error));
    device->compile_ms += clock_ms() - start;
    return STATUS_OK;
}

Status cl_multiply(ClProductShape shape, const ClBuffer *a, const ClBuffer *b,
                   const ClBuffer *product, ClBuffer *scratch, Error *error) {
    pthread_mutex_lock(&clblast_lock);
    Status status = a->device->clblast_warm ? multiply(shape, a, b, product, scratch, error)
                                            : multiply_first(shape, a, b, product, scratch, error);
    if (status == STATUS_OK && cl_must_launch_alone(a->device))
        status = cl_wait(a->device, error);
    pthread_mutex_unlock(&clblast_lock);
    return status;
}

void cl_release_clblast(ClDevice *device) {
    if (!device->clblast_warm)
        return;
    pthread_mutex_lock(&clblast_lock);
    CLBlastClearCache();
    pthread_mutex_unlock(&clblast_lock);
}
