// Linked with --wrap into a build of the program that records each kernel that it launches, in a
// file kernel-XXXXXX: a line with its name, a line with its program's options, and that program's
// source. With AS_GPU set, the device claims to be a graphics card.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void require(int condition) {
    if (!condition)
        abort();
}

static void record(cl_program program, const char *kernel) {
    cl_device_id device = NULL;
    char options[1024];
    size_t size = 0;
    require(!clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(cl_device_id), &device, NULL));
    require(!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options,
                                   options, NULL));
    require(!clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size));
    char *source = malloc(size);
    require(source && !clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL));

    char name[] = "kernel-XXXXXX";
    const int file = mkstemp(name);
    require(dprintf(file, "%s\n%s\n%s", kernel, options, source) > 0 && close(file) == 0);
    free(source);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
__typeof__(clCreateKernel) __real_clCreateKernel;
__typeof__(clGetDeviceInfo) __real_clGetDeviceInfo;

cl_kernel __wrap_clCreateKernel(cl_program program, const char *name, cl_int *code) {
    record(program, name);
    return __real_clCreateKernel(program, name, code);
}

cl_int __wrap_clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *used) {
    const cl_int code = __real_clGetDeviceInfo(device, name, size, value, used);
    if (getenv("AS_GPU") && name == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (getenv("AS_GPU") && name == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)value = CL_FALSE;
    return code;
}
// NOLINTEND(bugprone-reserved-identifier)
