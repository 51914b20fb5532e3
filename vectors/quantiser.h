// Turns vectors into scalar codes (kernels/cpu/codes.h). It normalises a vector under cosine,
// subtracts the data's mean, perhaps projects it onto the leading principal axes, rotates it so
// that all dimensions vary alike, and rounds.
//
// A score plus its query's bias is an *estimate* of the distance that ranks points: the squared
// distance, or under ip the negated product with the query at unit length.
#pragma once

#include "base/archive.h"
#include "base/scratch.h"
#include "kernels/cpu/code_scanner.h"

typedef struct {
    const CpuKernels *kernels;
    Metric metric;
    size_t dim;
    CodeShape shape;
    float *mean, *signs;

    // A column for each axis, and then columns of zeros; or empty, to keep every dimension.
    Matrix axes;
    CpuCodes
        coded_axes; // project queries, for which 8 bits are exact enough and four times as fast

    // So many times k candidates hold the true k nearest of nearly every query, for a k of 10.
    double expansion;
} Quantiser;

enum { MOST_EXPANSION = 64 };

// The shape of codes that have at least `dim` dimensions.
static inline CodeShape code_shape(size_t bits, size_t dim) {
    return (CodeShape){bits, round_up(divide_up(dim * bits, 8), sizeof(uint32_t))};
}

// Sets the shape, and with it the rotation.
MUST_CHECK Status quantiser_set_shape(Quantiser *quantiser, CodeShape shape, Error *error);

// Makes `coded_axes` from the axes.
MUST_CHECK Status quantiser_encode_axes(Quantiser *quantiser, Error *error);
void quantiser_destroy(Quantiser *quantiser);
size_t quantiser_bytes(const Quantiser *quantiser);

MUST_CHECK Status quantiser_save(const Quantiser *quantiser, ArchiveWriter *writer, Error *error);

// The caller has set the kernels, the metric and the dimension.
MUST_CHECK Status quantiser_load(ArchiveReader *reader, Quantiser *quantiser, Error *error);

// How many candidates a search for k neighbours keeps. A `rerank` of 0 leaves that to the
// expansion.
size_t quantiser_pool(const Quantiser *quantiser, size_t k, double rerank);

// One thread's scratch. It takes up to TILE_QUERIES vectors at a time, which share the cost of
// reading the axes.
typedef struct {
    const Quantiser *quantiser;
    float *centred, *projected, *spare;
    uint8_t *levels, *code;
    Hits *hits;
    float biases[TILE_QUERIES];
    double units[TILE_QUERIES];
} Encoder;

Encoder encoder_in(Arena *arena, const Quantiser *quantiser);

typedef enum { ENCODE_POINTS, ENCODE_QUERIES } EncodedRole;

// Centres and projects `count` rows from `first` on, counted along `order` unless that is NULL.
void encoder_load(Encoder *encoder, EncodedRole role, const Vectors *rows, const int32_t *order,
                  size_t first, size_t count);

// The code of a loaded point, which lasts until the encoder's next call. Ask for each only once.
const uint8_t *encoder_code(const Encoder *encoder, size_t row);

// Release `queries` with free().
MUST_CHECK Status quantiser_encode_queries(const Quantiser *quantiser, const Matrix *rows,
                                           CodedQuery **queries, Error *error);

// What that takes for each query.
static inline size_t coded_query_bytes(size_t dim) {
    return sizeof(CodedQuery) + round_up(dim, CACHE_LINE);
}

// A search encodes at most so many queries at a time.
enum { MOST_CODED_QUERIES = 1 << 16 };
