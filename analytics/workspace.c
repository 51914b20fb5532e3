#include "analytics/workspace.h"

void *workspace_array(Workspace *workspace, size_t count, size_t size, Error *error) {
    if (workspace->array_count == WORKSPACE_CAPACITY) {
        error_set(error, "a workspace has too many arrays");
        return NULL;
    }
    workspace->bytes.host += count * size;
    return workspace->arrays[workspace->array_count++] = memory_aligned(count, size, error);
}

Status workspace_buffer(Workspace *workspace, size_t bytes, ClBuffer *buffer, Error *error) {
    if (workspace->buffer_count == WORKSPACE_CAPACITY)
        return FAIL(error, STATUS_FAILED, "a workspace has too many buffers");
    TRY(cl_buffer_create(workspace->opencl, bytes, buffer, error));
    workspace->bytes.device += bytes;
    workspace->buffers[workspace->buffer_count++] = *buffer;
    return STATUS_OK;
}

Status workspace_filled(Workspace *workspace, size_t bytes, uint32_t word, ClBuffer *buffer,
                        Error *error) {
    TRY(workspace_buffer(workspace, bytes, buffer, error));
    return cl_fill(buffer, word, error);
}

Status workspace_upload(Workspace *workspace, const void *from, size_t bytes, ClBuffer *buffer,
                        Error *error) {
    TRY(workspace_buffer(workspace, bytes, buffer, error));
    return cl_write(buffer, 0, from, bytes, error);
}

void workspace_destroy(Workspace *workspace) {
    for (size_t i = 0; i < workspace->array_count; i++)
        free(workspace->arrays[i]);
    for (size_t i = 0; i < workspace->buffer_count; i++)
        cl_buffer_destroy(&workspace->buffers[i]);
    *workspace = (Workspace){.opencl = workspace->opencl};
}

void workspace_end_part(Workspace *part, Workspace *whole) {
    whole->bytes.host += part->bytes.host;
    whole->bytes.device += part->bytes.device;
    workspace_destroy(part);
}
