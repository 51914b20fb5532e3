// An OpenCL device: its context, its buffers and its launches. No OpenCL type shows here.
#pragma once

#include "base/error.h"
#include "base/sizes.h"
#include "kernels/opencl/tuning.h"

#include <stdbool.h>

typedef struct ClDevice ClDevice;

typedef struct {
    char name[256], platform[256], driver[256];
    bool is_gpu, shares_host_memory;
    size_t compute_units, clock_mhz, memory, largest_allocation;
} ClDeviceInfo;

enum { CL_MOST_DEVICES = 64, CL_BEST_DEVICE = -1 };

// Lists every device of every platform. If there is none, the status is STATUS_UNSUPPORTED, and the
// message says how to get one.
MUST_CHECK Status cl_list_devices(ClDeviceInfo devices[CL_MOST_DEVICES], size_t *count,
                                  Error *error);

// Prefers a GPU, then a device with its own memory, and then the most compute units.
size_t cl_best_device(const ClDeviceInfo *devices, size_t count);

// Caps the threads of PoCL's CPU device. Works only before the first other call here.
void cl_limit_threads(size_t threads);

// `number` is a place in the list or CL_BEST_DEVICE. A `memory_cap` of 0 is the device's own.
MUST_CHECK Status cl_open(int number, size_t memory_cap, ClDevice **device, Error *error);
void cl_close(ClDevice *device);
const ClDeviceInfo *cl_info(const ClDevice *device);
const ClTuning *cl_tuning(const ClDevice *device);
void cl_set_tuning(ClDevice *device, const ClTuning *tuning);
MUST_CHECK Status cl_wait(ClDevice *device, Error *error);

// A device and all that lies on it serve one thread at a time. Those that share it take turns.
void cl_lock(ClDevice *device);
void cl_unlock(ClDevice *device);

// ---- Buffers. The device counts them against its cap. A new one holds anything. Transfers and
// launches take effect in the order of their calls.

typedef struct {
    ClDevice *device;
    void *handle; // NULL until created, and then a kernel receives a null pointer
    size_t bytes;
} ClBuffer;

MUST_CHECK Status cl_buffer_create(ClDevice *device, size_t bytes, ClBuffer *buffer, Error *error);
void cl_buffer_destroy(ClBuffer *buffer);

typedef struct {
    const void *from;
    size_t bytes;
} ClBytes;

// Writes the parts one after another. Their memory is free again on return, though the device may
// not have them yet.
MUST_CHECK Status cl_write_parts(const ClBuffer *buffer, size_t offset, const ClBytes *parts,
                                 size_t count, Error *error);

MUST_CHECK static inline Status cl_write(const ClBuffer *buffer, size_t offset, const void *from,
                                         size_t bytes, Error *error) {
    return cl_write_parts(buffer, offset, &(ClBytes){from, bytes}, 1, error);
}

MUST_CHECK Status cl_read_at(const ClBuffer *buffer, size_t offset, void *to, size_t bytes,
                             Error *error);

MUST_CHECK static inline Status cl_read(const ClBuffer *buffer, void *to, size_t bytes,
                                        Error *error) {
    return cl_read_at(buffer, 0, to, bytes, error);
}

MUST_CHECK Status cl_fill(const ClBuffer *buffer, uint32_t word, Error *error);

// A new buffer that holds a copy of these bytes.
MUST_CHECK Status cl_buffer_from(ClDevice *device, const void *from, size_t bytes, ClBuffer *buffer,
                                 Error *error);

size_t cl_memory_left(const ClDevice *device);

// The most that its buffers have held at once.
size_t cl_memory_peak(const ClDevice *device);

// How many items fit in a `divisor`th of the memory left, and in one allocation; at least 1.
size_t cl_items_that_fit(const ClDevice *device, size_t item_bytes, size_t divisor);

// What the driver has been asked for since the device was opened.
typedef struct {
    size_t allocations, uploads, downloads, uploaded_bytes, downloaded_bytes;
} ClTraffic;

ClTraffic cl_traffic(const ClDevice *device);

// ---- Pipelines. Batches take turns on two streams, so that one's transfers and the host's work on
// it overlap with the other's launches.

enum { CL_STREAMS = 2 };

typedef Status ClPipelineStep(void *context, size_t batch, size_t stream, Error *error);

// `submit` uploads a batch and launches its kernels, and `collect` downloads its results. No stream
// may write a buffer that another uses.
typedef struct {
    size_t batches;
    size_t streams; // 1 or CL_STREAMS
    ClPipelineStep *submit, *collect;
    void *context;
} ClPipeline;

MUST_CHECK Status cl_pipeline_run(ClDevice *device, const ClPipeline *pipeline, Error *error);

// ---- Launches. A program is compiled when it is first used, and kept.

typedef struct {
    const char *const *files; // embedded .cl files in order, ending with NULL
    char options[192];        // such as "-D COSINE=1"
    unsigned most_registers;  // for a work-item, where the compiler takes such a limit; or 0
} ClProgram;

typedef struct {
    const char *kernel;
    size_t items; // rounded up to whole groups; the kernel ignores the excess
    size_t group; // 0 for the usual size
    size_t work;  // in multiply-adds of a scan, if cl_launch_work() sized the launch; or 0
} ClLaunch;

typedef struct {
    size_t size;
    union {
        void *handle;
        uint32_t number;
        uint64_t wide;
        float real;
    } value;
    bool is_local;
} ClArgument;

static inline ClArgument cl_buffer(const ClBuffer *buffer) {
    return (ClArgument){sizeof(void *), {.handle = buffer ? buffer->handle : NULL}, false};
}

static inline ClArgument cl_number(size_t number) {
    return (ClArgument){sizeof(uint32_t), {.number = (uint32_t)number}, false};
}

static inline ClArgument cl_wide(uint64_t wide) {
    return (ClArgument){sizeof wide, {.wide = wide}, false};
}

static inline ClArgument cl_real(float real) {
    return (ClArgument){sizeof(float), {.real = real}, false};
}

// Local memory for each work-group.
static inline ClArgument cl_local(size_t bytes) {
    return (ClArgument){.size = max_size(bytes, sizeof(uint64_t)), .is_local = true};
}

MUST_CHECK Status cl_launch(ClDevice *device, const ClProgram *program, ClLaunch launch,
                            const ClArgument *arguments, size_t count, Error *error);

// Launches `kernel` on `items` work-items in groups of `group`, with the arguments that follow.
#define CL_LAUNCH_SIZED(device, program, kernel, items, group, work, error, ...)                   \
    cl_launch(device, program, (ClLaunch){kernel, items, group, work},                             \
              (const ClArgument[]){__VA_ARGS__}, COUNT_OF(((const ClArgument[]){__VA_ARGS__})),    \
              error)

#define CL_LAUNCH_GROUPS(device, program, kernel, items, group, error, ...)                        \
    CL_LAUNCH_SIZED(device, program, kernel, items, group, 0, error, __VA_ARGS__)

#define CL_LAUNCH(device, program, kernel, items, error, ...)                                      \
    CL_LAUNCH_GROUPS(device, program, kernel, items, 0, error, __VA_ARGS__)

// How much work the kernel's next launch may have, so that it takes about 0.1 s. The amount follows
// the times of the launches that state their work, so ask again before each. No answer may depend
// on it.
size_t cl_launch_work(ClDevice *device, const char *kernel);

// The same as a number of items, of which a work-group takes `group_items`. It gives every compute
// unit the same number of groups, and at least one.
size_t cl_launch_step(ClDevice *device, const char *kernel, size_t item_work, size_t group_items);

// Time spent compiling. Drivers finish compiling in a kernel's first launch, so that counts too.
double cl_compile_ms(const ClDevice *device);

size_t cl_launch_count(const ClDevice *device, const char *kernel);

// ---- CLBlast. product (m x n) = a (m x depth) times the transpose of b (n x depth), row-major.

typedef struct {
    size_t m, n, depth;
} ClProductShape;

// Grows `scratch` to what CLBlast asks for.
MUST_CHECK Status cl_multiply(ClProductShape shape, const ClBuffer *a, const ClBuffer *b,
                              const ClBuffer *product, ClBuffer *scratch, Error *error);
