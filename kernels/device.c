#include "kernels/device.h"

#include "base/memory.h"
#include "base/threads.h"
#include "kernels/device_group.h"
#include "kernels/tuning_cache.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

static const char *const device_names[] = {"cpu", "opencl", "opencl:all", "auto", NULL};

// The distinct numbers of "opencl:N,M..", or none for any other name.
static DeviceNumbers parse_numbers(const char *name) {
    const char prefix[] = "opencl:";
    DeviceNumbers list = {0};
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return list;
    for (const char *digits = name + strlen(prefix); list.count < CL_MOST_DEVICES; digits++) {
        const size_t length = strspn(digits, "0123456789");
        bool valid = length > 0 && length < 4;
        const int number = valid ? (int)strtol(digits, NULL, 10) : 0;
        for (size_t i = 0; i < list.count; i++)
            valid &= list.numbers[i] != number;
        digits += length;
        if (!valid || (*digits && *digits != ','))
            break;
        list.numbers[list.count++] = number;
        if (!*digits)
            return list;
    }
    return (DeviceNumbers){0};
}

static Status check_device_name(const char *name, Error *error) {
    if (name_index(device_names, name) >= 0 || parse_numbers(name).count > 0)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "device takes cpu, opencl, opencl:N, opencl:N,M with distinct numbers, opencl:all "
                "or auto, not \"%.200s\"",
                name);
}

static bool may_be_opencl(const void *params) {
    return strcmp(((const DeviceParams *)params)->device, "cpu") != 0;
}

static const Param device_entries[] = {
    {PARAM(DeviceParams, device, PARAM_TEXT, STAGE_BUILD), .always_in_key = true,
     .check = check_device_name, .fallback.text = "cpu",
     .help = "Where the work runs: cpu; opencl for the best OpenCL device; opencl:N for device N; "
             "opencl:N,M or opencl:all to spread one job over several; or auto for a GPU if there "
             "is one"},
    {PARAM(DeviceParams, kernel, PARAM_CHOICE, STAGE_BUILD), .applies = may_be_opencl,
     .choices = (const char *const[]){"auto", "fused", "clblast", NULL},
     .help = "How OpenCL compares a query with all points or centroids: fused filters the products "
             "as it computes them; clblast uses CLBlast's matrix multiplication; auto "
             "takes fused, unless `anngrid devices --tune` found clblast faster at that dimension"},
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
    {PARAM(HostParams, tuning_cache, PARAM_PATH, STAGE_BUILD),
     .automatic_help = "$XDG_CACHE_HOME/anngrid, or ~/.cache/anngrid; in the library, none",
     .help = "The folder of the tunings that `anngrid devices --tune` measures"},
};

const ParamTable host_params = PARAM_TABLE(HostParams, host_entries);

void host_apply(const HostParams *host) {
    threads_use(host->threads);
    if (host->threads > 0)
        cl_limit_threads(host->threads);
}

// opencl:all leaves out the processors' own OpenCL devices where there is a GPU.
Status device_numbers(const char *name, DeviceNumbers *list, Error *error) {
    *list = parse_numbers(name);
    if (list->count > 0 || strcmp(name, "cpu") == 0)
        return STATUS_OK;
    ClDeviceInfo devices[CL_MOST_DEVICES];
    size_t count = 0;
    const Status status = cl_list_devices(devices, &count, error);
    const size_t best = cl_best_device(devices, count);
    if (strcmp(name, "auto") == 0 && (status != STATUS_OK || !devices[best].is_gpu))
        return STATUS_OK;
    const bool all = strcmp(name, "opencl:all") == 0;
    if (count > 0) // it comes first, because some work is left to the first device alone
        list->numbers[list->count++] = (int)best;
    for (size_t i = 0; all && i < count; i++)
        if (i != best && devices[i].is_gpu == devices[best].is_gpu)
            list->numbers[list->count++] = (int)i;
    return status;
}

static Status open_tuned(int number, const HostParams *host, Device *device, double *default_speed,
                         Error *error) {
    const size_t cap = (size_t)ceil(device->params.device_memory_mb * MIB);
    TRY(cl_open(number, cap, &device->opencl, error));
    ClTuning tuning = *cl_tuning(device->opencl);
    *default_speed = tuning.speed;
    const TuningKey key = {host->tuning_cache, cl_info(device->opencl), device->params.shape};
    TRY(tuning_cache_read(&key, &tuning, &device->tuned, error));
    cl_set_tuning(device->opencl, &tuning);
    return STATUS_OK;
}

// A default speed is a nominal peak, which no search reaches, so it cannot be weighed against a
// measured one. Unless all members are tuned, all keep their default speeds.
static Status open_members(const DeviceNumbers *list, const HostParams *host, Device *device,
                           Error *error) {
    const Device alone = *device;
    TRY(ALLOCATE(device->members, list->count, error));
    device->member_count = list->count;
    device->tuned = true;
    double default_speeds[CL_MOST_DEVICES];
    for (size_t i = 0; i < list->count; i++) {
        device->members[i] = alone;
        TRY(open_tuned(list->numbers[i], host, &device->members[i], &default_speeds[i], error));
        device->tuned &= device->members[i].tuned;
    }
    for (size_t i = 0; i < list->count && !device->tuned; i++) {
        ClTuning tuning = *cl_tuning(device->members[i].opencl);
        tuning.speed = default_speeds[i];
        cl_set_tuning(device->members[i].opencl, &tuning);
    }
    device->opencl = device->members[0].opencl;
    return STATUS_OK;
}

Status device_open(const DeviceParams *params, const HostParams *host, Device *device,
                   Error *error) {
    host_apply(host);
    const Isa isa = isa_best(host->isa);
    *device = (Device){.params = *params, isa, (size_t)omp_get_max_threads(), cpu_kernels(isa)};
    const int name = name_index(device_names, params->device);
    device->params.device = name < 0 ? "opencl" : device_names[name]; // outlives the caller's text
    DeviceNumbers list;
    TRY(device_numbers(params->device, &list, error));
    if (list.count > 1)
        return open_members(&list, host, device, error);
    return list.count > 0 ? open_tuned(list.numbers[0], host, device, &(double){0}, error)
                          : STATUS_OK;
}

void device_close(Device *device) {
    cl_close(device->members ? NULL : device->opencl);
    for (size_t i = 0; device->members && i < device->member_count; i++)
        cl_close(device->members[i].opencl);
    free(device->members);
    device->opencl = NULL;
    device->members = NULL;
    device->member_count = 0;
}

double device_compile_ms(const Device *device) {
    double ms = 0;
    for (size_t i = 0; device->opencl && i < device_count(device); i++)
        ms += cl_compile_ms(device_member(device, i)->opencl);
    return ms;
}

bool device_has_gpu_shape(const Device *device) {
    return cl_choose_shape(cl_info(device->opencl)->is_gpu, device->params.shape) == SCAN_SHAPE_GPU;
}
