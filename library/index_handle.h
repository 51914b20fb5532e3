// The handle of an index, and the steps that building, loading and the kNN graph share.
#pragma once

#include "indices/index.h"
#include "library/call.h"

// An option, as a handle and its file keep it: "name=value", and zeros after that.
typedef struct {
    char text[64];
} Setting;

struct anngrid_index {
    const IndexType *type;
    IndexInput input;
    Matrix own_base; // empty if the vectors are borrowed
    void *params;
    // The metric and the parameters of the build; from `first_of_search` on, those of a search that
    // were given. The others follow each search's k.
    Setting *settings;
    size_t setting_count, first_of_search;
    DeviceParams placement;
    HostParams host;
    Device device;
    Index built;
};

extern const ParamTable metric_params; // of an IndexInput

// On failure `*index` may be half built, and still goes to anngrid_index_free().
MUST_CHECK Status handle_create(const char *type, anngrid_index **index, Error *error);

// Reads the options. `own`, unless NULL, takes those that only this call has.
MUST_CHECK Status handle_settle(anngrid_index *index, const char *const *options,
                                const OptionTarget *own, DataShape *shape, Error *error);

// Opens the device, if the index can serve this shape.
MUST_CHECK Status handle_open(anngrid_index *index, const DataShape *shape, Error *error);

// Gives the caller the index, or after a failure frees it and gives NULL.
Status handle_deliver(Status status, anngrid_index *made, anngrid_index **index);

// The part of the type's table that a search may change.
ParamTable search_params_of(const IndexType *type);

// Whether the options give one of the type's search parameters a value other than "auto".
bool search_is_given(const IndexType *type, const char *const *options);

// A new list of options: the settings, and then `options`, which therefore prevail.
MUST_CHECK Status settings_before(const Setting *settings, size_t count, const char *const *options,
                                  const char ***all, Error *error);

MUST_CHECK Status check_k(size_t k, size_t most, Error *error);

static inline DataShape shape_of(const anngrid_index *index, size_t queries, size_t k) {
    return (DataShape){index->input.base.rows, index->input.base.dim, queries, k};
}
