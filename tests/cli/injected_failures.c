// Linked with --wrap into a build of the program in which a chosen call fails. With FAIL="parent 7"
// or FAIL="worker 7" the seventh allocation of data in such a process fails, and with FAIL="device
// 7" each worker loses its device at the seventh call to it. With FAIL="second device 7" it loses
// only the second device that it opened. With FAIL="no memory" the device reports none, and with
// FAIL="gpu" it claims to be a GPU.
#include "base/memory.h"
#include "harness/run/protocol.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

static const char *role;

// glibc hands a constructor the program's arguments.
__attribute__((constructor)) static void find_role(int count, char **words) {
    role = count > 1 && strcmp(words[1], WORKER_ARGUMENT) == 0 ? "worker" : "parent";
}

// The call's number less the chosen one, or -1 if no call of this kind is chosen.
static long past_chosen(const char *kind) {
    static atomic_long calls;
    const char *chosen = getenv("FAIL");
    if (!chosen || strncmp(chosen, kind, strlen(kind)) != 0)
        return -1;
    return ++calls - strtol(chosen + strlen(kind), NULL, 10);
}

static cl_context second_context;

static bool device_is_lost(cl_context context) {
    return past_chosen("device") >= 0 ||
           (context == second_context && past_chosen("second device") >= 0);
}

static bool queue_is_lost(cl_command_queue queue) {
    cl_context context = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    return device_is_lost(context);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
__typeof__(memory_zeroed) __real_memory_zeroed, __real_memory_aligned;
__typeof__(clGetDeviceInfo) __real_clGetDeviceInfo;
__typeof__(clCreateContext) __real_clCreateContext;
__typeof__(clCreateBuffer) __real_clCreateBuffer;
__typeof__(clEnqueueNDRangeKernel) __real_clEnqueueNDRangeKernel;
__typeof__(clEnqueueReadBuffer) __real_clEnqueueReadBuffer;

static void *out_of_memory(Error *error) {
    error_set(error, "out of memory: injected");
    return NULL;
}

void *__wrap_memory_zeroed(size_t count, size_t size, Error *error) {
    return past_chosen(role) == 0 ? out_of_memory(error) : __real_memory_zeroed(count, size, error);
}

void *__wrap_memory_aligned(size_t count, size_t size, Error *error) {
    return past_chosen(role) == 0 ? out_of_memory(error)
                                  : __real_memory_aligned(count, size, error);
}

cl_int __wrap_clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *used) {
    const cl_int code = __real_clGetDeviceInfo(device, name, size, value, used);
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE && past_chosen("no memory") >= 0)
        memset(value, 0, size);
    if (name == CL_DEVICE_TYPE && past_chosen("gpu") >= 0)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    return code;
}

cl_context __wrap_clCreateContext(const cl_context_properties *properties, cl_uint count,
                                  const cl_device_id *devices,
                                  void (*notify)(const char *, const void *, size_t, void *),
                                  void *argument, cl_int *code) {
    static int contexts;
    cl_context context = __real_clCreateContext(properties, count, devices, notify, argument, code);
    if (++contexts == 2)
        second_context = context;
    return context;
}

cl_mem __wrap_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                             cl_int *code) {
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return device_is_lost(context) ? NULL : __real_clCreateBuffer(context, flags, size, host, code);
}

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *items, const size_t *group,
                                     cl_uint waits, const cl_event *awaited, cl_event *event) {
    return queue_is_lost(queue)
               ? CL_OUT_OF_RESOURCES
               : __real_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group,
                                               waits, awaited, event);
}

cl_int __wrap_clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                  size_t offset, size_t size, void *to, cl_uint waits,
                                  const cl_event *awaited, cl_event *event) {
    return queue_is_lost(queue) ? CL_OUT_OF_RESOURCES
                                : __real_clEnqueueReadBuffer(queue, buffer, blocking, offset, size,
                                                             to, waits, awaited, event);
}
// NOLINTEND(bugprone-reserved-identifier)
