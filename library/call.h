// What every function of anngrid.h does on the way in and on the way out.
#pragma once

#include "base/matrix.h"
#include "kernels/device.h"
#include "library/anngrid.h"

#include <locale.h>

typedef struct {
    Error error;
    int callers_threads;
    locale_t callers_locale, plain_locale;
    ClDevice *held;
} Call;

// Between the two, numbers are read and written as in the C locale, and the thread count may
// change.
void call_begin(Call *call);

// Restores the caller's thread count, and keeps a failure's message for anngrid_error().
anngrid_status call_end(const Call *call, Status status);

// As device_open(), but on `cpu` it leaves the process's environment alone.
MUST_CHECK Status call_open_device(const DeviceParams *params, const HostParams *host,
                                   Device *device, Error *error);

// For the device of a handle, which threads may share: on OpenCL, waits for this call's turn, which
// lasts until call_end(). Once a call at most. With `threads` of 0 the count stays the caller's.
void call_use_device(Call *call, const Device *device, size_t threads);

// Refuses NULL, NaN, infinity, sizes past the limits and, unless `dim` is 0, another dimension.
// There may be no rows only if `dim` is given. `name` is what the message calls them.
MUST_CHECK Status call_vectors(anngrid_vectors vectors, const char *name, size_t dim, Matrix *view,
                               Error *error);

// Refuses NULL.
#define CALL_NEEDS(argument, error)                                                                \
    ((argument) ? STATUS_OK : FAIL(error, STATUS_BAD_INPUT, "the argument " #argument " is NULL"))

typedef struct {
    const ParamTable *table;
    void *params;
} OptionTarget;

// Fills each target from the options, and from its defaults where they are silent or say "auto".
// Refuses a name that no target has. Texts point into `options`.
MUST_CHECK Status call_options(const char *const *options, const OptionTarget *targets,
                               size_t count, DataShape *shape, Error *error);

// The value of the last option of this name, or NULL.
const char *call_option(const char *const *options, const char *name);
