// Compiling programs, caching their kernels, and launching them.
#include "kernels/opencl/internal.h"

#include "base/clock.h"
#include "base/memory.h"
#include "kernels/opencl/sources.h"

#include <stdio.h>

enum { MOST_FILES = 16, LARGE_GRID = 65535 };

static Status compile_failure(const ClDevice *device, cl_program program, Error *error) {
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = NULL;
    TRY(ALLOCATE(log, size + 1, error));
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(error, "%s could not compile a kernel: %s", device->info.name, log);
    free(log);
    return STATUS_FAILED;
}

static Status compile(ClDevice *device, CachedProgram *program, Error *error) {
    const char *texts[MOST_FILES];
    cl_uint count = 0;
    for (; count < MOST_FILES && program->recipe.files[count]; count++)
        texts[count] = embedded_text(cl_sources, program->recipe.files[count]);
    char options[sizeof program->recipe.options + 64];
    const size_t used =
        (size_t)snprintf(options, sizeof options, "-cl-std=CL1.2 -w %s", program->recipe.options);
    if (program->recipe.most_registers > 0 && strcmp(device->info.platform, "NVIDIA CUDA") == 0)
        snprintf(options + used, sizeof options - used, " -cl-nv-maxrregcount=%u",
                 program->recipe.most_registers);

    const double start = clock_ms();
    cl_int code = CL_SUCCESS;
    program->handle = clCreateProgramWithSource(device->context, count, texts, NULL, &code);
    TRY(cl_check(code, "creating a program", error));
    code = clBuildProgram(program->handle, 1, &device->id, options, NULL, NULL);
    device->compile_ms += clock_ms() - start;
    if (code == CL_BUILD_PROGRAM_FAILURE)
        return compile_failure(device, program->handle, error);
    return cl_check(code, "compiling a program", error);
}

static void release_program(CachedProgram *program) {
    while (program->kernels) {
        CachedKernel *kernel = program->kernels;
        program->kernels = kernel->next;
        clReleaseKernel(kernel->handle);
        free(kernel);
    }
    if (program->handle)
        clReleaseProgram(program->handle);
    free(program);
}

void cl_release_programs(ClDevice *device) {
    while (device->programs) {
        CachedProgram *program = device->programs;
        device->programs = program->next;
        release_program(program);
    }
}

static Status find_program(ClDevice *device, const ClProgram *recipe, CachedProgram **found,
                           Error *error) {
    for (*found = device->programs; *found; *found = (*found)->next)
        if ((*found)->recipe.files == recipe->files &&
            strcmp((*found)->recipe.options, recipe->options) == 0)
            return STATUS_OK;
    TRY(ALLOCATE(*found, 1, error));
    **found = (CachedProgram){.next = device->programs, .recipe = *recipe};
    const Status status = compile(device, *found, error);
    if (status == STATUS_OK)
        device->programs = *found;
    else
        release_program(*found);
    return status;
}

static Status find_kernel(const ClDevice *device, CachedProgram *program, const char *name,
                          CachedKernel **found, Error *error) {
    for (*found = program->kernels; *found; *found = (*found)->next)
        if (strcmp((*found)->name, name) == 0)
            return STATUS_OK;
    TRY(ALLOCATE(*found, 1, error));
    CachedKernel *kernel = *found;
    cl_int code = CL_SUCCESS;
    *kernel = (CachedKernel){.next = program->kernels,
                             .name = name,
                             .handle = clCreateKernel(program->handle, name, &code)};
    if (code != CL_SUCCESS) {
        free(kernel);
        return FAIL(error, STATUS_FAILED, "OpenCL error %d in creating the kernel %s", code, name);
    }
    program->kernels = kernel;
    clGetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof kernel->argument_count,
                    &kernel->argument_count, NULL);
    return cl_check(clGetKernelWorkGroupInfo(kernel->handle, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                             sizeof kernel->largest_group, &kernel->largest_group,
                                             NULL),
                    name, error);
}

static Status enqueue(ClDevice *device, CachedKernel *kernel, const ClLaunch *launch,
                      Error *error) {
    const size_t group =
        launch->group ? launch->group : min_size(device->tuning.group, kernel->largest_group);
    const size_t items = round_up(launch->items, group);
    bool *warm = &kernel->warm[items >= LARGE_GRID];
    if (!*warm)
        TRY(cl_wait(device, error));
    const double start = clock_ms();
    TRY(cl_check(clEnqueueNDRangeKernel(device->queue, kernel->handle, 1, NULL, &items, &group, 0,
                                        NULL, *warm ? cl_launch_timer(device, launch) : NULL),
                 kernel->name, error));
    kernel->launches++;
    if (!*warm) {
        TRY(cl_wait(device, error));
        device->compile_ms += clock_ms() - start;
        *warm = true;
    }
    return STATUS_OK;
}

static Status run_alone(ClDevice *device, CachedKernel *kernel, const ClLaunch *launch,
                        Error *error) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    Status status = enqueue(device, kernel, launch, error);
    if (status == STATUS_OK)
        status = cl_wait(device, error);
    pthread_mutex_unlock(&turn);
    return status;
}

Status cl_launch(ClDevice *device, const ClProgram *program, ClLaunch launch,
                 const ClArgument *arguments, size_t count, Error *error) {
    CachedProgram *compiled = NULL;
    CachedKernel *kernel = NULL;
    TRY(find_program(device, program, &compiled, error));
    TRY(find_kernel(device, compiled, launch.kernel, &kernel, error));
    if (count != kernel->argument_count)
        return FAIL(error, STATUS_FAILED, "kernel %s takes %u arguments, and was given %zu",
                    launch.kernel, kernel->argument_count, count);
    if (launch.group > kernel->largest_group)
        return FAIL(
            error, STATUS_UNSUPPORTED,
            "kernel %s needs groups of %zu work-items and %s allows %zu; use another device",
            launch.kernel, launch.group, device->info.name, kernel->largest_group);
    for (size_t i = 0; i < count; i++)
        TRY(cl_check(clSetKernelArg(kernel->handle, (cl_uint)i, arguments[i].size,
                                    arguments[i].is_local ? NULL : &arguments[i].value),
                     launch.kernel, error));
    return (cl_must_launch_alone(device) ? run_alone : enqueue)(device, kernel, &launch, error);
}

double cl_compile_ms(const ClDevice *device) {
    return device->compile_ms;
}

size_t cl_launch_count(const ClDevice *device, const char *kernel) {
    size_t launches = 0;
    for (const CachedProgram *program = device->programs; program; program = program->next)
        for (const CachedKernel *cached = program->kernels; cached; cached = cached->next)
            launches += strcmp(cached->name, kernel) == 0 ? cached->launches : 0;
    return launches;
}
