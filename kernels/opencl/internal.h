// What the files behind device.h share.
#pragma once

#include "kernels/opencl/device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>

typedef struct CachedKernel {
    struct CachedKernel *next;
    const char *name;
    cl_kernel handle;
    cl_uint argument_count;
    size_t largest_group, launches;
    bool warm[2]; // PoCL compiles once for small grids and once for large ones
} CachedKernel;

typedef struct CachedProgram {
    struct CachedProgram *next;
    ClProgram recipe;
    cl_program handle;
    CachedKernel *kernels;
} CachedProgram;

struct ClDevice {
    ClDeviceInfo info;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    size_t memory_cap, memory_used, memory_peak;
    bool capped; // by the user
    CachedProgram *programs;
    double compile_ms;
    bool clblast_warm;
    pthread_mutex_t lock;
};

MUST_CHECK Status cl_check(cl_int code, const char *doing, Error *error);
void cl_release_programs(ClDevice *device);
void cl_release_clblast(ClDevice *device);
