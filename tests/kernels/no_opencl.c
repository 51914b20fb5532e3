// For cross-compiled tests, which have no OpenCL library and use only the CPU. The linker leaves
// the other OpenCL calls unresolved.
#include "kernels/opencl/device.h"

void cl_close(ClDevice *device) {
    (void)device;
}

void cl_buffer_destroy(ClBuffer *buffer) {
    (void)buffer;
}
