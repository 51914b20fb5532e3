// CLBlast's SGEMM, with its scratch under our memory cap.
#include "kernels/opencl/internal.h"

#include "base/clock.h"

#include <clblast_c.h>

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

Status cl_multiply(ClProductShape shape, const ClBuffer *a, const ClBuffer *b,
                   const ClBuffer *product, ClBuffer *scratch, Error *error) {
    ClDevice *device = a->device;
    if (device->clblast_warm)
        return multiply(shape, a, b, product, scratch, error);
    TRY(cl_wait(device, error));
    const double start = clock_ms();
    device->clblast_warm = true;
    TRY(multiply(shape, a, b, product, scratch, error));
    TRY(cl_wait(device, error));
    device->compile_ms += clock_ms() - start;
    return STATUS_OK;
}

void cl_release_clblast(ClDevice *device) {
    if (device->clblast_warm)
        CLBlastClearCache();
}
