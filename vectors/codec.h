// How an index keeps its vectors. With `fp16` it is the index of the vectors rounded to IEEE half
// precision: it holds only those, and its distances are exact distances to them.
#pragma once

#include "base/params.h"
#include "base/vectors.h"

typedef enum { CODES_NONE, CODES_FP16 } Codes;

// Every index has these parameters, and no index type reads them.
typedef struct {
    Codes codes;
} StoreParams;

extern const ParamTable store_params;

// The type in which vectors are kept. One that is as narrow as the codes already stays.
ElementType codec_element(Codes codes, ElementType element);

static inline bool codec_rounds(Codes codes, ElementType element) {
    return codec_element(codes, element) != element;
}

// The vectors in that type: borrowed if it is theirs, and otherwise new. STATUS_UNSUPPORTED for
// values that are too large or too small for it.
MUST_CHECK Status codec_encode(Codes codes, const Vectors *vectors, Metric metric, Vectors *encoded,
                               Error *error);

// As vectors_fill(), into a type that codec_element() gave, and with the refusals above.
MUST_CHECK Status codec_fill(const Vectors *vectors, const int32_t *rows, Metric metric,
                             const Vectors *encoded, Error *error);

// As vectors_row(), but with the values that the codes stand for.
const float *codec_row(Codes codes, const Vectors *vectors, size_t row, float *buffer);
