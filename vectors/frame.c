#include "vectors/frame.h"

Status frame_create(const Device *device, Vectors rows, Metric metric, Frame *frame, Error *error) {
    *frame = (Frame){.device = device};
    TRY(space_create(rows, metric, &frame->space, error));
    if (!device->opencl)
        return STATUS_OK;
    return cl_space_create(device->opencl, device->params.kernel, device->params.shape,
                           &frame->space, &frame->opencl, error);
}

void frame_destroy(Frame *frame) {
    cl_space_destroy(&frame->opencl);
    space_destroy(&frame->space);
}
