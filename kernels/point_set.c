#include "kernels/point_set.h"

Status frame_create(const Device *device, const Matrix *base, Metric metric, Frame *frame,
                    Error *error) {
    *frame = (Frame){.device = device};
    TRY(space_create(base, metric, &frame->space, error));
    if (!device->opencl)
        return STATUS_OK;
    return cl_space_create(device->opencl, device->params.kernel, device->params.shape,
                           &frame->space, &frame->opencl, error);
}

void frame_destroy(Frame *frame) {
    cl_space_destroy(&frame->opencl);
    space_destroy(&frame->space);
}

Status point_set_create(const Frame *frame, const Matrix *base, const int32_t *order, PointSet *set,
                        Error *error) {
    *set = (PointSet){.frame = frame};
    if (frame->device->opencl)
        return cl_points_create(&frame->opencl, base, order, &set->opencl, error);
    return cpu_points_create(&frame->device->cpu, &frame->space, base, order, &set->cpu, error);
}

void point_set_destroy(PointSet *set) {
    cl_points_destroy(&set->opencl);
    cpu_points_destroy(&set->cpu);
}

Footprint point_set_footprint(const PointSet *set) {
    return set->frame->device->opencl ? cl_points_footprint(&set->opencl)
                                      : cpu_points_footprint(&set->cpu);
}

Status point_set_search(const PointSet *set, const Matrix *queries, const Probes *probes,
                        Neighbours *found, Error *error) {
    if (set->frame->device->opencl)
        return cl_points_search(&set->opencl, queries, probes, found, error);
    return cpu_points_search(&set->cpu, queries, probes, found, error);
}
