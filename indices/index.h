// What an index type provides, and the calls that work any index through it.
//
// A new type is a folder here and its name in the list in meson.build. Its IndexType is all that
// the rest of the program knows of it, and members that are marked optional may be left out.
// tests/indices/chunks/ is a small, complete example.
#pragma once

#include "base/archive.h"
#include "base/memory.h"
#include "base/neighbours.h"
#include "base/params.h"
#include "base/vectors.h"
#include "indices/peak_memory.h"
#include "indices/tuning.h"
#include "indices/work.h"
#include "kernels/device.h"
#include "vectors/store.h"

#include <string.h>

// An index borrows both the device and the base's values for as long as it lives.
typedef struct {
    const Device *device;
    Vectors base;
    Metric metric;
    StoreParams store;
    Coding *coding; // index_build() and index_load() set this, if the index has scalar codes
} IndexInput;

// What an index asks its store to hold.
static inline StoreSource index_store_source(const IndexInput *input) {
    return store_source(&input->base, &input->store, input->coding);
}

// The frame of the index's own vectors, which a loaded index may no longer have.
MUST_CHECK Status index_frame_create(const IndexInput *input, Frame *frame, Error *error);

// In the last two, each point gets its own neighbours: by a search, or as a graph holds them.
typedef enum { MODE_QUERY, MODE_SELF, MODE_EXTRACT } Mode;

// One call of a search. Its k is that of the Neighbours that it fills.
typedef struct {
    Mode mode;
    Matrix queries;     // only in MODE_QUERY
    const void *params; // the type's struct, for the parameters of the search stage
    double rerank;      // see StoreParams
} SearchRequest;

// `params` is the struct that the type's table describes, and has passed `check`.
typedef struct {
    const char *name;  // in configs
    const char *label; // in tables
    const char *help;
    ParamTable params;

    // It compares each query with every point, so its time is linear in the queries. Unless it
    // searches codes, it is exact, and a miss is an error.
    bool exhaustive;

    // Optional. The search parameter that buys recall with time, which `knn` calibrates and `tune`
    // sweeps. It is an integer, and the defaults of later search parameters may follow its value.
    const char *effort;

    // Optional. What the index costs on this device, which may be NULL (see work.h). Without a
    // model it is taken to cost what exact search does, so `knn` builds it only when told how to
    // search.
    Work (*work)(const void *params, const DataShape *shape, const Device *device);

    TuningHints tuning; // optional

    // Optional. Changes the default build parameters to suit an index that is to answer the shape's
    // queries once, at this recall. `self` if those are its own points.
    void (*suit_one_search)(void *params, StoreParams *store, const DataShape *shape, bool self,
                            double recall);

    // Optional. The store of its points, which it searches by vector_store_search() or by a Scorer.
    // Without this it cannot have scalar codes.
    const VectorStore *(*store)(const void *index);

    // Under `codes=auto` it has scalar codes wherever they make it faster.
    bool codes_by_default;

    // On OpenCL, two runs with one seed may give slightly different answers.
    bool varies_on_opencl;

    // Optional. STATUS_UNSUPPORTED, with the reason, if these parameters cannot serve this data.
    Status (*check)(const void *params, const DataShape *shape, Error *error);

    // The most host memory that the build and a search will take.
    IndexMemory (*memory)(const void *params, const MemoryRequest *request);

    // On failure `*index` may be half built, and still goes to `destroy`.
    Status (*build)(const void *params, const IndexInput *input, void **index, Error *error);

    // Fills `found`, and adds the distances that it evaluated to `evaluations`. It is asked only in
    // MODE_QUERY, unless one of the next two members says otherwise.
    Status (*search)(const void *index, const SearchRequest *request, Neighbours *found,
                     uint64_t *evaluations, Error *error);

    // It takes MODE_SELF, since it gains by knowing that the queries are its points.
    bool searches_self;

    // Optional. The ids of all points, in an order that keeps near ones together. Where the points
    // are queries a block at a time, a block then reads only a small part of the index.
    const int32_t *(*point_order)(const void *index);

    // Optional. It takes MODE_EXTRACT, and reads out each point and so many stored neighbours.
    size_t (*degree)(const void *params);

    // A kNN graph is first read out of it, and is searched for only if that falls short.
    bool prefers_extract;

    // What `build` worked out, without the base; docs/reference/stored-files.md lists it. `load`
    // gets the same parameters and base on any device, trusts nothing in the file, and fails as
    // `build` does.
    Status (*save)(const void *index, ArchiveWriter *writer, Error *error);
    Status (*load)(const void *params, const IndexInput *input, ArchiveReader *reader, void **index,
                   Error *error);

    Footprint (*footprint)(const void *index);
    void (*destroy)(void *index);
} IndexType;

// The registry, which ends with NULL.
extern const IndexType *const index_types[];

// What exact_search() uses.
extern const IndexType exhaustive_index;

// NULL if no type has this name.
static inline const IndexType *index_type_named(const char *name) {
    const IndexType *const *type = index_types;
    while (*type && strcmp((*type)->name, name) != 0)
        type++;
    return *type;
}

// The type's `work` and its tuning space, or the defaults for what it leaves out.
Work index_work(const IndexType *type, const void *params, const DataShape *shape,
                const Device *device);
TuningSpace index_tuning_space(const IndexType *type, const DataShape *shape, bool build_matters);

// STATUS_UNSUPPORTED, with the reason, for what this index cannot be asked of this data.
MUST_CHECK Status index_check(const IndexType *type, const void *params, const DataShape *shape,
                              Mode mode, Error *error);

// A copy of the type's parameter struct, to free().
MUST_CHECK Status index_copy_params(const IndexType *type, const void *params, void **copy,
                                    Error *error);

// The most host memory that a process takes to build the index, and to search it for results of
// `result_bytes`, beyond the program, the base and the queries.
size_t index_memory(const IndexType *type, const void *params, const MemoryRequest *request,
                    size_t result_bytes);

// Refuses an index that would not fit in memory beside the base, the results and `other_bytes`.
// Mapped originals take none. Unless `self` holds, the shape's queries take some too.
MUST_CHECK Status index_check_memory(const IndexType *type, const void *params,
                                     const DataShape *shape, const IndexInput *input, bool self,
                                     size_t other_bytes, Error *error);

// A built index, which starts as {0}. After a failure it still goes to index_destroy().
typedef struct {
    const IndexType *type;
    IndexInput input;
    void *state; // the type's own
} Index;

MUST_CHECK Status index_build(const IndexType *type, const void *params, const IndexInput *input,
                              Index *index, Error *error);

// Files from before scalar codes have no array for them.
MUST_CHECK Status index_load(const IndexType *type, const void *params, const IndexInput *input,
                             ArchiveReader *reader, bool may_have_codes, Index *index,
                             Error *error);
MUST_CHECK Status index_save(const Index *index, ArchiveWriter *writer, Error *error);

// Mapped originals are not part of the footprint.
Footprint index_footprint(const Index *index);
size_t index_mapped_bytes(const Index *index);

void index_destroy(Index *index);

// Takes any mode that has passed index_check().
MUST_CHECK Status index_search(const Index *index, const SearchRequest *request, Neighbours *found,
                               uint64_t *evaluations, Error *error);

// Builds with the request's parameters, searches and destroys.
MUST_CHECK Status index_search_once(const IndexType *type, const IndexInput *input,
                                    const SearchRequest *request, Neighbours *found, Error *error);

// The true neighbours of the queries, or if those are NULL, of every point. Ignores any codes.
MUST_CHECK Status exact_search(const IndexInput *input, const Matrix *queries, Neighbours *found,
                               Error *error);
