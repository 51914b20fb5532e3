#include "kernels/device.h"

#include "base/threads.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

static const char *const device_names[] = {"cpu", "opencl", "auto", NULL};

// The N of "opencl:N", or CL_BEST_DEVICE for any other name.
static int device_number(const char *name) {
    const char prefix[] = "opencl:";
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return CL_BEST_DEVICE;
    const char *digits = name + strlen(prefix);
    const size_t length = strspn(digits, "0123456789");
    return length > 0 && length < 4 && !digits[length] ? (int)strtol(digits, NULL, 10)
                                                       : CL_BEST_DEVICE;
}

static Status check_device_name(const char *name, Error *error) {
    if (name_index(device_names, name) >= 0 || device_number(name) != CL_BEST_DEVICE)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "device takes cpu, opencl, opencl:N or auto, not \"%.200s\"", name);
}

static bool may_be_opencl(const void *params) {
    return strcmp(((const DeviceParams *)params)->device, "cpu") != 0;
}

static const Param device_entries[] = {
    {PARAM(DeviceParams, device, PARAM_TEXT, STAGE_BUILD), .always_in_key = true,
     .check = check_device_name, .fallback.text = "cpu",
     .help = "Where the work runs: cpu; opencl for the best OpenCL device; opencl:N for device N; "
             "or auto for a GPU if there is one"},
    {PARAM(DeviceParams, kernel, PARAM_CHOICE, STAGE_BUILD), .applies = may_be_opencl,
     .choices = (const char *const[]){"auto", "fused", "clblast", NULL},
     .help = "How OpenCL compares a query with all points or centroids: fused finds the distances "
             "and the nearest in one kernel; clblast uses CLBlast's matrix multiplication; auto "
             "takes clblast on a GPU from 256 dimensions up"},
    {PARAM(DeviceParams, shape, PARAM_CHOICE, STAGE_BUILD), .applies = may_be_opencl,
     .choices = (const char *const[]){"auto", "gpu", "cpu", NULL},
     .help = "The layout of the OpenCL kernels: gpu uses work-groups; cpu gives each task to one "
             "work-item; auto follows the device's type"},
    {PARAM(DeviceParams, device_memory_mb, PARAM_REAL, STAGE_BUILD), .applies = may_be_opencl,
     .most = 1e9,
     .help = "The limit on OpenCL memory in MiB, kept by working in pieces; 0 is the device's own "
             "limit"},
};

const ParamTable device_params = PARAM_TABLE(DeviceParams, device_entries);

static const Param host_entries[] = {
    {PARAM(HostParams, threads, PARAM_INTEGER, STAGE_BUILD), .most = MOST_THREADS,
     .help = "CPU threads, PoCL's included; 0 is every core, or the CPU quota"},
    {PARAM(HostParams, isa, PARAM_CHOICE, STAGE_BUILD), .choices = isa_names,
     .help = "The highest instruction set to use"},
};

const ParamTable host_params = PARAM_TABLE(HostParams, host_entries);

static bool gpu_exists(void) {
    ClDeviceInfo devices[CL_MOST_DEVICES];
    size_t count = 0;
    Error ignored;
    return cl_list_devices(devices, &count, &ignored) == STATUS_OK &&
           devices[cl_best_device(devices, count)].is_gpu;
}

void host_apply(const HostParams *host) {
    threads_use(host->threads);
    if (host->threads > 0)
        cl_limit_threads(host->threads);
}

Status device_open(const DeviceParams *params, const HostParams *host, Device *device,
                   Error *error) {
    host_apply(host);
    const Isa isa = isa_best(host->isa);
    *device = (Device){*params, isa, (size_t)omp_get_max_threads(), cpu_kernels(isa), NULL};
    const int name = name_index(device_names, params->device);
    device->params.device = name < 0 ? "opencl" : device_names[name]; // outlives the caller's text
    if (!may_be_opencl(params) || (strcmp(params->device, "auto") == 0 && !gpu_exists()))
        return STATUS_OK;
    return cl_open(device_number(params->device), (size_t)ceil(params->device_memory_mb * MIB),
                   &device->opencl, error);
}

void device_close(Device *device) {
    cl_close(device->opencl);
    device->opencl = NULL;
}

double device_compile_ms(const Device *device) {
    return device->opencl ? cl_compile_ms(device->opencl) : 0;
}

bool device_has_gpu_shape(const Device *device) {
    return cl_choose_shape(cl_info(device->opencl)->is_gpu, device->params.shape) == SCAN_SHAPE_GPU;
}
