// An index's scalar codes as a whole: it fits or loads their quantiser, and saves them. The index's
// store holds the codes themselves, in its own order.
#pragma once

#include "vectors/codec.h"
#include "vectors/device_codes.h"

// Must not move once created.
typedef struct {
    Quantiser quantiser;
    const uint8_t *saved;   // while an index is loaded: its codes, by id
    DeviceCodes *on_device; // on OpenCL
} Coding;

typedef struct VectorStore VectorStore;

typedef struct {
    const Device *device;
    Vectors base; // without values, if a loaded index has no originals
    Metric metric;
    StoreParams params;
    bool by_default; // under `auto`, the index has codes wherever they make it faster
} CodingRequest;

bool coding_is_fast_on(const Device *device);

// Whether the index may get scalar codes. It does for certain if the parameters ask for them.
bool coding_is_possible(const StoreParams *params, bool by_default, bool on_opencl, size_t rows,
                        size_t dim);

// These leave `*coding` NULL if the index is to have no scalar codes. After a failure it still goes
// to coding_destroy().
MUST_CHECK Status coding_create(const CodingRequest *request, Coding **coding, Error *error);
MUST_CHECK Status coding_load(const CodingRequest *request, ArchiveReader *reader, Coding **coding,
                              Error *error);

// `coding` may be NULL in these three. The footprint leaves out what the store holds.
MUST_CHECK Status coding_save(const Coding *coding, const VectorStore *store, ArchiveWriter *writer,
                              Error *error);
size_t coding_bytes(const Coding *coding);
void coding_destroy(Coding *coding);

// The codes to fill a store with: saved ones, or else new ones of the base's rows.
typedef struct {
    const Quantiser *quantiser;
    const uint8_t *saved; // optional, by id
    const float *biases;  // optional, by id: they replace the codes' own
} CodeSource;

// Writes the code of the id `ids[place]` to each place, or if `ids` is NULL that of its own number.
MUST_CHECK Status codes_fill(const CodeSource *source, const Vectors *base, const int32_t *ids,
                             const CpuCodes *codes, Error *error);
