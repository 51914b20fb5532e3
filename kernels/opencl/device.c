// Finding and opening OpenCL devices.
#include "kernels/opencl/internal.h"

#include "base/memory.h"
#include "base/threads.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PLATFORMS = 16, STANDARD_SIGNALS = 32 };

Status cl_check(cl_int code, const char *doing, Error *error) {
    if (code == CL_SUCCESS)
        return STATUS_OK;
    const bool exhausted = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                           code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY;
    return FAIL(error, STATUS_FAILED, "OpenCL error %d in %s%s", code, doing,
                exhausted ? ": out of memory or resources; try a lower device_memory_mb"
                          : "; `anngrid selftest` checks the device");
}

// Starting a driver touches what the whole process shares, so one thread does it at a time.
static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static bool started;

// PoCL reads these once, as it starts. The second is the name from PoCL 4 on.
static void limit_pocl_threads(size_t threads, bool overwrite) {
    if (started || threads == 0)
        return;
    char count[24];
    snprintf(count, sizeof count, "%zu", threads);
    setenv("POCL_MAX_PTHREAD_COUNT", count, overwrite);
    setenv("POCL_CPU_MAX_CU_COUNT", count, overwrite);
}

// PoCL replaces the process's signal handlers as it starts, and swallows some signals.
typedef struct {
    struct sigaction actions[STANDARD_SIGNALS];
} SignalHandlers;

static void begin_start(SignalHandlers *saved) {
    pthread_mutex_lock(&start_lock);
    limit_pocl_threads(threads_quota(), false);
    started = true;
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &saved->actions[number]);
}

static void end_start(const SignalHandlers *saved) {
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, &saved->actions[number], NULL);
    pthread_mutex_unlock(&start_lock);
}

static ClDeviceInfo describe(cl_platform_id platform, cl_device_id id) {
    ClDeviceInfo info = {0};
    cl_device_type type = 0;
    cl_uint units = 1, clock = 1;
    cl_bool unified = CL_FALSE;
    cl_ulong memory = 0, allocation = 0;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info.platform - 1, info.platform, NULL);
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof info.name - 1, info.name, NULL);
    clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof info.driver - 1, info.driver, NULL);
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof clock, &clock, NULL);
    clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof allocation, &allocation, NULL);
    info.is_gpu =
        (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU); // simulators say both
    info.shares_host_memory = unified;
    info.compute_units = units;
    info.clock_mhz = clock;
    info.memory = memory;
    info.largest_allocation = allocation;
    return info;
}

static Status find_devices(cl_device_id ids[CL_MOST_DEVICES], ClDeviceInfo infos[CL_MOST_DEVICES],
                           size_t *count, Error *error) {
    SignalHandlers handlers;
    begin_start(&handlers);
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    *count = 0;
    for (size_t p = 0; p < min_size(platform_count, MOST_PLATFORMS); p++) {
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, CL_MOST_DEVICES - *count, ids + *count,
                           &found) != CL_SUCCESS)
            continue;
        for (; found > 0 && *count < CL_MOST_DEVICES; found--, ++*count)
            infos[*count] = describe(platforms[p], ids[*count]);
    }
    end_start(&handlers);
    if (platform_count == 0)
        return FAIL(
            error, STATUS_UNSUPPORTED,
            "no OpenCL platform: install your GPU's driver, or pocl-opencl-icd for the CPU; in a "
            "container with NVIDIA's driver, set OCL_ICD_VENDORS=libnvidia-opencl.so.1, and for "
            "CUDA's own loader OCL_ICD_FILENAMES=libnvidia-opencl.so.1");
    if (*count == 0)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "no OpenCL device, though a platform is installed: check its driver; PoCL "
                    "needs a writable cache, so set POCL_CACHE_DIR to such a folder");
    return STATUS_OK;
}

Status cl_list_devices(ClDeviceInfo devices[CL_MOST_DEVICES], size_t *count, Error *error) {
    cl_device_id ids[CL_MOST_DEVICES];
    return find_devices(ids, devices, count, error);
}

// An integrated GPU may count more units than a card that is many times as fast.
static uint64_t preference(const ClDeviceInfo *info) {
    return (uint64_t)info->is_gpu << 33 | (uint64_t)!info->shares_host_memory << 32 |
           info->compute_units;
}

size_t cl_best_device(const ClDeviceInfo *devices, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (preference(&devices[i]) > preference(&devices[best]))
            best = i;
    return best;
}

void cl_limit_threads(size_t threads) {
    pthread_mutex_lock(&start_lock);
    limit_pocl_threads(threads, true);
    pthread_mutex_unlock(&start_lock);
}

static Status connect_device(ClDevice *device, Error *error) {
    SignalHandlers handlers;
    begin_start(&handlers);
    cl_int code = CL_SUCCESS;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    for (size_t stream = 0; stream < CL_STREAMS && code == CL_SUCCESS; stream++)
        device->queues[stream] =
            clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    device->queue = device->queues[0];
    end_start(&handlers);
    return cl_check(code, "opening the device", error);
}

static ClTuning default_tuning(const ClDeviceInfo *info) {
    const double lanes = info->is_gpu && !info->shares_host_memory ? 128 : 8; // of a compute unit
    return (ClTuning){.group = 64,
                      .scan_tile = 128,
                      .beam_group = 64,
                      .cpu_batch = 8,
                      .launch_work = (size_t)1 << 33,
                      .staged_writes = !info->shares_host_memory,
                      .speed = 2e-3 * lanes *
                               (double)(info->compute_units * max_size(info->clock_mhz, 1))};
}

static atomic_int open_pocl_devices;

static bool is_pocl_processor(const ClDeviceInfo *info) {
    return !info->is_gpu && strcmp(info->platform, "Portable Computing Language") == 0;
}

bool cl_must_launch_alone(const ClDevice *device) {
    return (open_pocl_devices > 1 || device->busy_streams > 1) && is_pocl_processor(&device->info);
}

Status cl_open(int number, size_t memory_cap, ClDevice **device, Error *error) {
    cl_device_id ids[CL_MOST_DEVICES];
    ClDeviceInfo infos[CL_MOST_DEVICES];
    size_t count = 0;
    TRY(find_devices(ids, infos, &count, error));
    const size_t chosen = number == CL_BEST_DEVICE ? cl_best_device(infos, count) : (size_t)number;
    if (chosen >= count)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "no device opencl:%d; `anngrid devices` lists the %zu here", number, count);
    TRY(ALLOCATE(*device, 1, error));
    const size_t usable = infos[chosen].memory / 8 * 7; // the driver and the desktop need some
    **device = (ClDevice){.info = infos[chosen],
                          .tuning = default_tuning(&infos[chosen]),
                          .id = ids[chosen],
                          .capped = memory_cap > 0 && memory_cap < usable,
                          .memory_cap = memory_cap ? min_size(memory_cap, usable) : usable};
    pthread_mutex_init(&(*device)->lock, NULL);
    open_pocl_devices += is_pocl_processor(&infos[chosen]);
    return connect_device(*device, error);
}

void cl_close(ClDevice *device) {
    if (!device)
        return;
    if (device->queue)
        clFinish(device->queue);
    cl_forget_launch_sizes(device);
    cl_release_staging(device);
    cl_release_spares(device, 0);
    for (size_t stream = 0; stream < CL_STREAMS && device->queues[stream]; stream++)
        clReleaseCommandQueue(device->queues[stream]);
    cl_release_programs(device);
    cl_release_clblast(device);
    if (device->context)
        clReleaseContext(device->context);
    pthread_mutex_destroy(&device->lock);
    open_pocl_devices -= is_pocl_processor(&device->info);
    free(device);
}

const ClDeviceInfo *cl_info(const ClDevice *device) {
    return &device->info;
}

const ClTuning *cl_tuning(const ClDevice *device) {
    return &device->tuning;
}

void cl_set_tuning(ClDevice *device, const ClTuning *tuning) {
    device->tuning = *tuning;
    cl_forget_launch_sizes(device);
}

Status cl_wait(ClDevice *device, Error *error) {
    return cl_finish_queue(device, device->queue, error);
}

void cl_lock(ClDevice *device) {
    pthread_mutex_lock(&device->lock);
}

void cl_unlock(ClDevice *device) {
    pthread_mutex_unlock(&device->lock);
}
