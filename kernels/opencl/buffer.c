// Device buffers. Drivers do not all enforce a total, so the device counts its own.
//
// Allocating and freeing are slow on a GPU, and freeing waits for the device. So a destroyed buffer
// is kept for the next request of its size, and a search that is repeated allocates nothing.
#include "kernels/opencl/internal.h"

#include <string.h>

#define MOST_ROUNDED_BYTES (16 * MIB)
#define MOST_SPARE_HOST_BYTES (32 * MIB)

size_t cl_memory_left(const ClDevice *device) {
    return device->memory_cap - min_size(device->memory_cap, device->memory_used);
}

size_t cl_memory_peak(const ClDevice *device) {
    return device->memory_peak;
}

size_t cl_items_that_fit(const ClDevice *device, size_t item_bytes, size_t divisor) {
    const size_t bytes =
        min_size(cl_memory_left(device) / divisor, device->info.largest_allocation);
    return max_size(1, bytes / item_bytes);
}

// A GPU rounds a small buffer up, so that batches of similar sizes can use the same one.
static size_t allocated_bytes(const ClDevice *device, size_t bytes) {
    const bool rounds = device->info.is_gpu && !device->capped && bytes <= MOST_ROUNDED_BYTES;
    return rounds ? power_of_two_above(bytes) : bytes;
}

static cl_mem remove_spare(SpareBuffers *spares, size_t place) {
    SpareBuffer *spare = &spares->buffers[place];
    cl_mem handle = spare->handle;
    spares->bytes -= spare->bytes;
    memmove(spare, spare + 1, (--spares->count - place) * sizeof *spare);
    return handle;
}

void cl_release_spares(ClDevice *device, size_t kept_bytes) {
    while (device->spares.bytes > kept_bytes)
        clReleaseMemObject(remove_spare(&device->spares, 0));
}

Status cl_finish_queue(ClDevice *device, cl_command_queue queue, Error *error) {
    TRY(cl_check(clFinish(queue), "waiting for the device", error));
    for (size_t place = 0; place < device->spares.count; place++)
        if (device->spares.buffers[place].queue == queue)
            device->spares.buffers[place].queue = NULL;
    return STATUS_OK;
}

// Commands on a spare buffer may still be waiting, so only their own queue may use it again.
static cl_mem take_spare(ClDevice *device, size_t bytes) {
    SpareBuffers *spares = &device->spares;
    for (size_t place = spares->count; place-- > 0;)
        if (spares->buffers[place].bytes == bytes &&
            (!spares->buffers[place].queue || spares->buffers[place].queue == device->queue))
            return remove_spare(spares, place);
    return NULL;
}

static void keep_spare(ClDevice *device, cl_mem handle, size_t bytes) {
    SpareBuffers *spares = &device->spares;
    const size_t most =
        device->info.shares_host_memory ? MOST_SPARE_HOST_BYTES : device->info.memory / 8;
    if (bytes > most) {
        clReleaseMemObject(handle);
        return;
    }
    cl_release_spares(device, most - bytes);
    if (spares->count == COUNT_OF(spares->buffers))
        clReleaseMemObject(remove_spare(spares, 0));
    spares->buffers[spares->count++] = (SpareBuffer){handle, bytes, device->queue};
    spares->bytes += bytes;
}

Status cl_buffer_create(ClDevice *device, size_t bytes, ClBuffer *buffer, Error *error) {
    *buffer = (ClBuffer){0};
    bytes = max_size(bytes, sizeof(cl_uint)); // an empty buffer is an error
    const size_t room = min_size(cl_memory_left(device), device->info.largest_allocation);
    const bool a_higher_cap_helps = device->capped && bytes <= device->info.largest_allocation;
    if (bytes > room)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "a buffer of %.3f MB that cannot be split does not fit the %.3f MB left on the "
                    "device; %s",
                    (double)bytes / MIB, (double)room / MIB,
                    a_higher_cap_helps ? "raise device_memory_mb" : "use the device cpu");
    const size_t allocated = allocated_bytes(device, bytes);
    cl_mem handle = take_spare(device, allocated);
    if (!handle) {
        cl_release_spares(device, cl_memory_left(device) - bytes);
        cl_int code = CL_SUCCESS;
        handle = clCreateBuffer(device->context, CL_MEM_READ_WRITE, allocated, NULL, &code);
        TRY(cl_check(code, "allocating a buffer", error));
        device->traffic.allocations++;
    }
    *buffer = (ClBuffer){device, handle, bytes};
    device->memory_used += allocated;
    device->memory_peak = max_size(device->memory_peak, device->memory_used);
    return STATUS_OK;
}

void cl_buffer_destroy(ClBuffer *buffer) {
    if (!buffer->handle)
        return;
    const size_t allocated = allocated_bytes(buffer->device, buffer->bytes);
    keep_spare(buffer->device, buffer->handle, allocated);
    buffer->device->memory_used -= allocated;
    *buffer = (ClBuffer){0};
}

Status cl_fill(const ClBuffer *buffer, uint32_t word, Error *error) {
    return cl_check(clEnqueueFillBuffer(buffer->device->queue, buffer->handle, &word, sizeof word,
                                        0, buffer->bytes, 0, NULL, NULL),
                    "filling a buffer", error);
}

Status cl_buffer_from(ClDevice *device, const void *from, size_t bytes, ClBuffer *buffer,
                      Error *error) {
    TRY(cl_buffer_create(device, bytes, buffer, error));
    return cl_write(buffer, 0, from, bytes, error);
}
