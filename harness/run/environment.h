// What a row was measured with, as members of its "environment".
#pragma once

#include "harness/support/json.h"
#include "kernels/device.h"

// Each is a new object.
cJSON *environment_of_host(const Device *cpu);
cJSON *environment_of_opencl(const ClDevice *opencl); // NULL for NULL
