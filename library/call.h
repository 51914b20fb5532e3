// What every function of anngrid.h does on the way in and on the way out.
#pragma once

#include "base/matrix.h"
#include "base/params.h"
#include "library/anngrid.h"

typedef struct {
    Error error;
    int callers_threads;
} Call;

// Between the two, device_open() and host_apply() may change the thread count.
void call_begin(Call *call);

// Restores the caller's thread count, and keeps a failure's message for anngrid_error().
anngrid_status call_end(const Call *call, Status status);

// Refuses NULL, NaN, infinity, sizes past the limits and, unless `dim` is 0, another dimension.
// `name` is what the message calls them.
MUST_CHECK Status call_vectors(anngrid_vectors vectors, const char *name, size_t dim, Matrix *view,
                               Error *error);

typedef struct {
    const ParamTable *table;
    void *params;
} OptionTarget;

// Fills each target from the options, and from its defaults where they are silent or say "auto".
// Refuses a name that no target has. Texts point into `options`.
MUST_CHECK Status call_options(const char *const *options, const OptionTarget *targets,
                               size_t count, DataShape *shape, Error *error);
