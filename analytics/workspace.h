// The working memory of one run: host arrays and device buffers, whose sizes are added up and which
// are all freed together.
#pragma once

#include "base/memory.h"
#include "kernels/opencl/device.h"

enum { WORKSPACE_CAPACITY = 32 };

typedef struct {
    ClDevice *opencl; // NULL on the CPU; initialise the other fields to 0
    void *arrays[WORKSPACE_CAPACITY];
    ClBuffer buffers[WORKSPACE_CAPACITY];
    size_t array_count, buffer_count;
    Footprint bytes;
} Workspace;

// Points `pointer` at `count` elements, which are not zeroed.
#define WORKSPACE_ARRAY(workspace, pointer, count, error)                                          \
    (((pointer) = workspace_array(workspace, count, sizeof(__typeof__(*(pointer))), error))        \
         ? STATUS_OK                                                                               \
         : STATUS_FAILED)

void *workspace_array(Workspace *workspace, size_t count, size_t size, Error *error);

// These create a device buffer. The workspace owns it, so the caller must not destroy it.
MUST_CHECK Status workspace_buffer(Workspace *workspace, size_t bytes, ClBuffer *buffer,
                                   Error *error);
MUST_CHECK Status workspace_filled(Workspace *workspace, size_t bytes, uint32_t word,
                                   ClBuffer *buffer, Error *error);
MUST_CHECK Status workspace_upload(Workspace *workspace, const void *from, size_t bytes,
                                   ClBuffer *buffer, Error *error);

void workspace_destroy(Workspace *workspace);

// Destroys `part`, and counts its sizes towards `whole`.
void workspace_end_part(Workspace *part, Workspace *whole);
