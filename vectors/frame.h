// A Space on a device: the metric, the centre that scans filter around, and the OpenCL program that
// is built for them. The stores of one index share a frame.
#pragma once

#include "kernels/device.h"

// Must not move once created.
typedef struct {
    const Device *device;
    Space space;
    ClSpace opencl;
} Frame;

// `rows` only place the centre, and are not kept.
MUST_CHECK Status frame_create(const Device *device, Vectors rows, Metric metric, Frame *frame,
                               Error *error);
void frame_destroy(Frame *frame);
