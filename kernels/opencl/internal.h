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

typedef struct {
    cl_mem handle;
    size_t bytes;
    cl_command_queue queue; // that may still have commands on it, or NULL
} SpareBuffer;

// The oldest comes first.
typedef struct {
    SpareBuffer buffers[128];
    size_t count, bytes;
} SpareBuffers;

enum { STAGING_SLOTS = 4 };

typedef struct {
    cl_mem handle;
    char *memory;
    cl_event fetched; // set while the device may still be reading the memory
} StagingSlot;

typedef struct {
    const char *kernel;
    size_t work, timed_work;
    cl_event timed;
} LaunchSize;

struct ClDevice {
    ClDeviceInfo info;
    ClTuning tuning;
    cl_device_id id;
    cl_context context;
    cl_command_queue queues[CL_STREAMS];
    cl_command_queue queue; // the one that commands go to: the first, except in a pipeline
    size_t busy_streams;    // of the pipeline that is running, or 0
    size_t memory_cap, memory_used, memory_peak;
    bool capped; // by the user
    SpareBuffers spares;
    StagingSlot staging[STAGING_SLOTS];
    size_t slot_bytes, staged_writes;
    ClTraffic traffic;
    CachedProgram *programs;
    LaunchSize sizes[32];
    double compile_ms;
    bool clblast_warm;
    pthread_mutex_t lock;
};

MUST_CHECK Status cl_check(cl_int code, const char *doing, Error *error);

// PoCL's devices share one cache of loaded kernels, and PoCL 3 miscounts its users and aborts if
// a kernel runs twice at once on grids of different sizes. So with several devices or streams, each
// launch ends before the next starts. They share the same cores in any case.
bool cl_must_launch_alone(const ClDevice *device);

// Where the launch's event is to go, or NULL if it need not be timed.
cl_event *cl_launch_timer(ClDevice *device, const ClLaunch *launch);

void cl_forget_launch_sizes(ClDevice *device);
// Waits for the queue, whose spare buffers any other may then use.
MUST_CHECK Status cl_finish_queue(ClDevice *device, cl_command_queue queue, Error *error);

void cl_release_spares(ClDevice *device, size_t kept_bytes);
void cl_release_staging(ClDevice *device);
void cl_release_programs(ClDevice *device);
void cl_release_clblast(ClDevice *device);
