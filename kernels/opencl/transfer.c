// Transfers between the host and the device, and the pipeline that overlaps them with launches.
//
// A card reads only pinned host memory at the full speed of its bus. So an upload is copied, a part
// at a time, into a ring of pinned slots, from which the card fetches it while the host goes on.
#include "kernels/opencl/internal.h"

#include "kernels/batch_sizes.h"

#include <string.h>

#define THREAD_COPY_BYTES (256 * KIB)

ClTraffic cl_traffic(const ClDevice *device) {
    return device->traffic;
}

static Status await_slot(StagingSlot *slot, Error *error) {
    if (!slot->fetched)
        return STATUS_OK;
    const cl_int code = clWaitForEvents(1, &slot->fetched);
    clReleaseEvent(slot->fetched);
    slot->fetched = NULL;
    return cl_check(code, "writing a buffer", error);
}

static Status pin_slot(const ClDevice *device, size_t bytes, StagingSlot *slot, Error *error) {
    cl_int code = CL_SUCCESS;
    slot->handle = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (code == CL_SUCCESS)
        slot->memory = clEnqueueMapBuffer(device->queue, slot->handle, CL_TRUE, CL_MAP_WRITE, 0,
                                          bytes, 0, NULL, NULL, &code);
    return cl_check(code, "pinning host memory", error);
}

void cl_release_staging(ClDevice *device) {
    for (StagingSlot *slot = device->staging; slot < device->staging + STAGING_SLOTS; slot++) {
        if (slot->fetched)
            clReleaseEvent(slot->fetched);
        if (slot->memory) {
            clEnqueueUnmapMemObject(device->queue, slot->handle, slot->memory, 0, NULL, NULL);
            clFinish(device->queue);
        }
        if (slot->handle)
            clReleaseMemObject(slot->handle);
        *slot = (StagingSlot){0};
    }
    device->slot_bytes = 0;
}

// The slots grow with the uploads, so that a small job pins little.
static Status reserve_staging(ClDevice *device, size_t upload_bytes, Error *error) {
    const size_t bytes = min_size(CL_UPLOAD_BYTES, upload_bytes);
    if (bytes <= device->slot_bytes)
        return STATUS_OK;
    for (size_t i = 0; i < STAGING_SLOTS; i++)
        TRY(await_slot(&device->staging[i], error));
    cl_release_staging(device);
    for (size_t i = 0; i < STAGING_SLOTS; i++)
        TRY(pin_slot(device, power_of_two_above(bytes), &device->staging[i], error));
    device->slot_bytes = power_of_two_above(bytes);
    return STATUS_OK;
}

// One thread copies more slowly than the bus carries.
static void copy_in_parallel(char *to, const char *from, size_t bytes) {
#pragma omp parallel for if (bytes > 2 * THREAD_COPY_BYTES)
    for (size_t at = 0; at < bytes; at += THREAD_COPY_BYTES)
        memcpy(to + at, from + at, min_size(THREAD_COPY_BYTES, bytes - at));
}

// Copies `bytes` of the joined parts, from the byte `first` on.
static void copy_joined(char *to, const ClBytes *parts, size_t first, size_t bytes) {
    for (const ClBytes *part = parts; bytes > 0; part++) {
        const size_t skipped = min_size(first, part->bytes);
        const size_t copied = min_size(bytes, part->bytes - skipped);
        if (copied > 0)
            copy_in_parallel(to, (const char *)part->from + skipped, copied);
        to += copied;
        first -= skipped;
        bytes -= copied;
    }
}

static Status write_staged(const ClBuffer *buffer, size_t offset, const ClBytes *parts,
                           size_t total, Error *error) {
    ClDevice *device = buffer->device;
    TRY(reserve_staging(device, total, error));
    for (size_t first = 0; first < total; first += CL_UPLOAD_BYTES) {
        StagingSlot *slot = &device->staging[device->staged_writes++ % STAGING_SLOTS];
        const size_t bytes = min_size(CL_UPLOAD_BYTES, total - first);
        TRY(await_slot(slot, error));
        copy_joined(slot->memory, parts, first, bytes);
        TRY(cl_check(clEnqueueWriteBuffer(device->queue, buffer->handle, CL_FALSE, offset + first,
                                          bytes, slot->memory, 0, NULL, &slot->fetched),
                     "writing a buffer", error));
        device->traffic.uploads++;
        TRY(cl_check(clFlush(device->queue), "writing a buffer", error));
    }
    return STATUS_OK;
}

Status cl_write_parts(const ClBuffer *buffer, size_t offset, const ClBytes *parts, size_t count,
                      Error *error) {
    ClDevice *device = buffer->device;
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += parts[i].bytes;
    device->traffic.uploaded_bytes += total;
    if (device->tuning.staged_writes)
        return write_staged(buffer, offset, parts, total, error);
    for (const ClBytes *part = parts; part < parts + count; offset += part++->bytes) {
        if (part->bytes == 0) // an empty transfer is an error
            continue;
        TRY(cl_check(clEnqueueWriteBuffer(device->queue, buffer->handle, CL_TRUE, offset,
                                          part->bytes, part->from, 0, NULL, NULL),
                     "writing a buffer", error));
        device->traffic.uploads++;
    }
    return STATUS_OK;
}

Status cl_read_at(const ClBuffer *buffer, size_t offset, void *to, size_t bytes, Error *error) {
    if (bytes == 0)
        return STATUS_OK;
    buffer->device->traffic.downloads++;
    buffer->device->traffic.downloaded_bytes += bytes;
    return cl_check(clEnqueueReadBuffer(buffer->device->queue, buffer->handle, CL_TRUE, offset,
                                        bytes, to, 0, NULL, NULL),
                    "reading a buffer", error);
}

static Status run_step(ClDevice *device, const ClPipeline *pipeline, ClPipelineStep *step,
                       size_t batch, Error *error) {
    const size_t stream = batch % pipeline->streams;
    device->queue = device->queues[stream];
    TRY(step(pipeline->context, batch, stream, error));
    return cl_check(clFlush(device->queue), "starting a batch", error);
}

Status cl_pipeline_run(ClDevice *device, const ClPipeline *pipeline, Error *error) {
    const size_t ahead = pipeline->streams - 1;
    Status status = ahead > 0 ? cl_wait(device, error) : STATUS_OK;
    device->busy_streams = pipeline->streams;
    for (size_t turn = 0; turn < pipeline->batches + ahead && status == STATUS_OK; turn++) {
        if (turn < pipeline->batches)
            status = run_step(device, pipeline, pipeline->submit, turn, error);
        if (turn >= ahead && status == STATUS_OK)
            status = run_step(device, pipeline, pipeline->collect, turn - ahead, error);
    }
    // After a failure too, since the caller goes on to destroy the buffers.
    for (size_t stream = 1; stream <= ahead; stream++) {
        Error later;
        const Status finished =
            cl_finish_queue(device, device->queues[stream], status == STATUS_OK ? error : &later);
        status = status == STATUS_OK ? finished : status;
    }
    device->queue = device->queues[0];
    device->busy_streams = 0;
    return status;
}
