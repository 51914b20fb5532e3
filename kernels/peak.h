// Measures a device's peak arithmetic rate and memory bandwidth, with which the kernels' speed is
// compared.
#pragma once

#include "kernels/device.h"

typedef struct {
    double gflops;    // float32 multiply-adds in registers, two operations each
    double gigabytes; // read plus written in a second, copying far more than the caches hold
    double uploaded;  // gigabytes from the host to an OpenCL device in a second
} Peak;

// Each figure is the best of several tries.
MUST_CHECK Status peak_measure(const Device *device, Peak *peak, Error *error);

// Runs the OpenCL loops briefly; STATUS_WRONG unless they do the work that is counted.
MUST_CHECK Status peak_verify(ClDevice *device, Error *error);
