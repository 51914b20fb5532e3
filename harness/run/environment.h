// What a row was measured with, as members of its "environment".
#pragma once

#include "harness/support/json.h"
#include "kernels/device.h"

// Each is a new object.
cJSON *environment_of_host(const Device *cpu);
cJSON *environment_of_opencl(const Device *device); // empty on the CPU

// Replaces auto in the kernel and the shape by what the environment's first OpenCL device takes.
void environment_choose_scan(const cJSON *environment, size_t dim, DeviceParams *params);
