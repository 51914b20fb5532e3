// What the two halves of `anngrid devices` share.
#pragma once

#include "kernels/device.h"

typedef struct {
    DeviceParams params;
    HostParams host;
    DeviceNumbers chosen; // the OpenCL devices to measure
    ClDeviceInfo infos[CL_MOST_DEVICES];
    size_t count; // of all OpenCL devices
} DevicesRequest;

// Opens one OpenCL device, with the request's other parameters.
MUST_CHECK Status devices_open_number(const DevicesRequest *request, const HostParams *host,
                                      int number, Device *device, Error *error);

// Measures, prints and saves the tuning of each chosen device. One that fails stops no other.
MUST_CHECK Status devices_tune(const DevicesRequest *request, double budget_s, Error *error);
