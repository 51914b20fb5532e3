// One upload, whose answer is what then lies on the device.
#include "harness/device_tuner/workload.h"

#include "base/memory.h"

#define LEAST_BYTES (256 * KIB)

typedef struct {
    int32_t *sent, *received;
    ClBuffer buffer;
} UploadState;

static Status prepare(TuningWorkload *workload, Error *error) {
    UploadState *state = workload->state;
    const size_t bytes = LEAST_BYTES << workload->level, count = bytes / sizeof *state->sent;
    workload->description = phrase("Upload, %g MB", (double)bytes / MIB);
    TRY(ALLOCATE(state->sent, count, error));
    TRY(ALLOCATE(state->received, count, error));
    for (size_t i = 0; i < count; i++)
        state->sent[i] = (int32_t)i;
    workload->answer = state->received;
    workload->answer_rows = count;
    workload->answer_width = 1;
    return cl_buffer_create(workload->device.opencl, bytes, &state->buffer, error);
}

static Status run(TuningWorkload *workload, Error *error) {
    const UploadState *state = workload->state;
    TRY(cl_write(&state->buffer, 0, state->sent, state->buffer.bytes, error));
    return cl_wait(workload->device.opencl, error);
}

// Clears the buffer, so that the next upload has to fill it again.
static Status fetch(TuningWorkload *workload, Error *error) {
    const UploadState *state = workload->state;
    TRY(cl_read(&state->buffer, state->received, state->buffer.bytes, error));
    return cl_fill(&state->buffer, 0, error);
}

static void release(void *prepared) {
    UploadState *state = prepared;
    cl_buffer_destroy(&state->buffer);
    free(state->sent);
    free(state->received);
}

// Up to 64 MiB, which OpenCL promises for one allocation.
const TuningWorkloadType upload_workload = {
    sizeof(UploadState), .most_level = 8, prepare, run, fetch, release};
