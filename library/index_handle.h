// The handle of an index, and the steps that building, loading and the kNN graph share.
#pragma once

#include "indices/index.h"
#include "library/call.h"

// An option, as a handle and its file keep it: "name=value", and zeros after that.
typedef struct {
    char text[64];
} StoredOption;

struct anngrid_index {
    const IndexType *type;
    IndexInput input;
    Vectors own_base;   // what `input` borrows its base from; empty if that is the caller's
    ArchiveReader file; // stays mapped, if the base is borrowed from it
    void *params;
    // The metric, the codes, the parameters of the build, and those of a search that were given.
    // The other search parameters follow each search's k.
    StoredOption *stored;
    size_t stored_count;
    const char **search_options; // the texts of the stored search parameters; ends with NULL
    DeviceParams placement;
    HostParams host;
    Device device;
    Index built;
};

extern const ParamTable metric_params; // of an IndexInput

// The option targets that a file records: what was built, but not where it runs.
// clang-format off
#define STORED_TARGETS(index)                                                                      \
    {&metric_params, &(index)->input},                                                             \
    {&(index)->type->params, (index)->params},                                                     \
    {&store_params, &(index)->input.store}
// clang-format on

// On failure `*index` may be half built, and the caller still frees it.
MUST_CHECK Status handle_create(const char *type, anngrid_index **index, Error *error);

// Resolves the options into the handle. `own` takes those that only this call has, or is {0}.
MUST_CHECK Status handle_read_options(anngrid_index *index, const OptionList *options,
                                      OptionTarget own, DataShape *shape, Error *error);

// Opens the device, if the index can serve this shape.
MUST_CHECK Status handle_open(anngrid_index *index, const DataShape *shape, Error *error);

// Gives the caller the index, or after a failure frees it and gives NULL.
Status handle_return(Status status, anngrid_index *made, anngrid_index **index);

// The part of a table that a search may change.
ParamTable search_params_of(ParamTable table);

static inline DataShape shape_of(const anngrid_index *index, size_t queries, size_t k) {
    return (DataShape){index->input.base.rows, index->input.base.dim, queries, k};
}
