// What every function of anngrid.h does on the way in and on the way out.
#pragma once

#include "base/options.h"
#include "base/vectors.h"
#include "kernels/device.h"
#include "library/anngrid.h"

#include <locale.h>

typedef struct {
    Error error;
    int callers_threads;
    locale_t callers_locale, plain_locale;
    ClDevice *locked; // by call_use_device()
} LibraryCall;

// From here until call_end(), numbers are read and written as in the C locale, and the thread count
// may change.
void call_begin(LibraryCall *call);

// Restores the caller's thread count, and keeps a failure's message for anngrid_error().
anngrid_status call_end(const LibraryCall *call, Status status);

// As device_open(), but on `cpu` it leaves the process's environment alone.
MUST_CHECK Status call_open_device(const DeviceParams *params, const HostParams *host,
                                   Device *device, Error *error);

// For the device of a handle, which threads may share: on OpenCL, waits for this call's turn, which
// lasts until call_end(). Once a call at most. With `threads` of 0 the count stays the caller's.
void call_use_device(LibraryCall *call, const Device *device, size_t threads);

// Refuses NULL, NaN, infinity, sizes past the limits and, unless `dim` is 0, another dimension.
// There may be no rows only if `dim` is given. `name` is what the message calls them.
MUST_CHECK Status call_vectors(anngrid_typed_vectors vectors, const char *name, size_t dim,
                               Vectors *view, Error *error);

// Likewise for the rows that have to be float32 and side by side.
MUST_CHECK Status call_matrix(anngrid_vectors vectors, const char *name, size_t dim, Matrix *view,
                              Error *error);

static inline anngrid_typed_vectors typed_as_float32(anngrid_vectors vectors) {
    return (anngrid_typed_vectors){vectors.values, vectors.rows, vectors.dim, ANNGRID_FLOAT32, 0};
}

MUST_CHECK Status check_k(size_t k, size_t most, Error *error);

// Refuses NULL.
#define CALL_NEEDS(argument, error)                                                                \
    ((argument) ? STATUS_OK : FAIL(error, STATUS_BAD_INPUT, "the argument " #argument " is NULL"))
