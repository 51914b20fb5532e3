// Where an index works: the CPU's kernel table, and perhaps an OpenCL device.
#pragma once

#include "base/params.h"
#include "kernels/cpu/kernels.h"
#include "kernels/opencl/space.h"

// The device parameters, which may differ between the cells of a grid.
typedef struct {
    const char *device; // cpu, opencl, opencl:N, opencl:N,M.., opencl:all or auto
    ScanKernel kernel;
    ScanShape shape;
    double device_memory_mb;
} DeviceParams;

extern const ParamTable device_params;

// The host parameters, which hold for a whole run.
typedef struct {
    size_t threads; // 0 for every core
    Isa isa;
    const char *tuning_cache; // the folder of a TuningKey; read only while a device is opened
} HostParams;

extern const ParamTable host_params;

// Sets the process's thread count.
void host_apply(const HostParams *host);

typedef struct Device {
    DeviceParams params;
    Isa isa;
    size_t threads;
    CpuKernels cpu;
    ClDevice *opencl; // NULL on the CPU; of several devices, the first
    bool tuned;       // with a measured tuning; of several devices, every one

    // Set if a job is to be spread over several OpenCL devices: see device_group.h.
    struct Device *members;
    size_t member_count;
} Device;

// What an OpenCL driver and its compiler take.
#define DRIVER_BYTES (240 * MIB)

// Places in the list of OpenCL devices.
typedef struct {
    int numbers[CL_MOST_DEVICES];
    size_t count;
} DeviceNumbers;

// The devices that a value of `device` stands for, which are none for the CPU. Numbers that it
// gives outright may be past the end of the list.
MUST_CHECK Status device_numbers(const char *name, DeviceNumbers *list, Error *error);

// Applies `host` too. If the device is not there, the status is STATUS_UNSUPPORTED and the message
// says how to fix it.
MUST_CHECK Status device_open(const DeviceParams *params, const HostParams *host, Device *device,
                              Error *error);
void device_close(Device *device);

// Whether its OpenCL kernels are to have a GPU's shape: many work-items that each do little.
bool device_has_gpu_shape(const Device *device);

// Grows whenever work on the device had to wait for a compiler.
double device_compile_ms(const Device *device);
