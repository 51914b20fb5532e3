// Device buffers. Drivers do not all enforce a total, so the device counts its own.
#include "kernels/opencl/internal.h"

size_t cl_memory_left(const ClDevice *device) {
    return device->memory_cap - device->memory_used;
}

size_t cl_memory_peak(const ClDevice *device) {
    return device->memory_peak;
}

size_t cl_items_that_fit(const ClDevice *device, size_t item_bytes, size_t divisor) {
    const size_t bytes =
        min_size(cl_memory_left(device) / divisor, device->info.largest_allocation);
    return max_size(1, bytes / item_bytes);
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
    cl_int code = CL_SUCCESS;
    cl_mem handle = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    TRY(cl_check(code, "allocating a buffer", error));
    *buffer = (ClBuffer){device, handle, bytes};
    device->memory_used += bytes;
    device->memory_peak = max_size(device->memory_peak, device->memory_used);
    return STATUS_OK;
}

void cl_buffer_destroy(ClBuffer *buffer) {
    if (!buffer->handle)
        return;
    clReleaseMemObject(buffer->handle);
    buffer->device->memory_used -= buffer->bytes;
    *buffer = (ClBuffer){0};
}

Status cl_write(const ClBuffer *buffer, size_t offset, const void *from, size_t bytes,
                Error *error) {
    if (bytes == 0) // an empty transfer is an error too
        return STATUS_OK;
    return cl_check(clEnqueueWriteBuffer(buffer->device->queue, buffer->handle, CL_TRUE, offset,
                                         bytes, from, 0, NULL, NULL),
                    "writing a buffer", error);
}

Status cl_read_at(const ClBuffer *buffer, size_t offset, void *to, size_t bytes, Error *error) {
    if (bytes == 0)
        return STATUS_OK;
    return cl_check(clEnqueueReadBuffer(buffer->device->queue, buffer->handle, CL_TRUE, offset,
                                        bytes, to, 0, NULL, NULL),
                    "reading a buffer", error);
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
