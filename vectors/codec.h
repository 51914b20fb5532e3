// How an index keeps its vectors. With `fp16` it is the index of the vectors rounded to IEEE half
// precision: it holds only those, and its distances are exact distances to them. With *scalar*
// codes (quantiser.h) it searches the codes, and ranks the best candidates by the originals.
#pragma once

#include "base/params.h"
#include "base/vectors.h"

typedef enum { CODES_NONE, CODES_FP16, CODES_INT8, CODES_INT4, CODES_BINARY, CODES_AUTO } Codes;
typedef enum { ORIGINALS_MEMORY, ORIGINALS_MAPPED, ORIGINALS_NONE } Originals;

// Every index has these parameters, which its store carries out. Zeroed, they ask for no codes.
typedef struct {
    Codes codes;
    size_t code_dim;
    Originals originals;
    double rerank;
} StoreParams;

extern const ParamTable store_params;

// Of each dimension of scalar codes; otherwise 0.
static inline size_t codec_bits(Codes codes) {
    return codes == CODES_INT8 ? 8 : codes == CODES_INT4 ? 4 : codes == CODES_BINARY;
}

// Whether an index with these parameters has scalar codes, whatever its data.
static inline bool codec_demands_scalar(const StoreParams *params) {
    return codec_bits(params->codes) ||
           (params->codes == CODES_AUTO &&
            (params->code_dim > 0 || params->originals != ORIGINALS_MEMORY));
}

// Whether a scan of all points under these parameters finds the true neighbours.
bool codec_is_exact(const StoreParams *params, ElementType element);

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
