#include "vectors/codec.h"

#include "base/float_bits.h"

#include <math.h>

enum { MOST_CODE_DIM = 2048, MOST_RERANK = 1000 };

static bool may_be_scalar(const void *params) {
    const Codes codes = ((const StoreParams *)params)->codes;
    return codes != CODES_NONE && codes != CODES_FP16;
}

static bool may_rerank(const void *params) {
    return may_be_scalar(params) && ((const StoreParams *)params)->originals != ORIGINALS_NONE;
}

static const Param entries[] = {
    {PARAM(StoreParams, codes, PARAM_CHOICE, STAGE_BUILD), .fallback.number = CODES_AUTO,
     .choices = (const char *const[]){"none", "fp16", "int8", "int4", "binary", "auto", NULL},
     .help =
         "What the index searches: the vectors as they are, rounded to fp16, or codes of 8, 4 or "
         "1 bits a dimension. With auto, ivf, kmeans and cagra take whatever is fastest for the "
         "data"},
    {PARAM(StoreParams, code_dim, PARAM_INTEGER, STAGE_BUILD), .most = MOST_CODE_DIM,
     .applies = may_be_scalar,
     .help =
         "The number of principal components that codes keep. With 0 it is chosen for the data, "
         "and without originals all dimensions are kept"},
    {PARAM(StoreParams, originals, PARAM_CHOICE, STAGE_BUILD), .applies = may_be_scalar,
     .choices = (const char *const[]){"memory", "mapped", "none", NULL},
     .help =
         "Where an index with codes has the exact vectors: in its memory, left in their file, or "
         "nowhere, so that its distances are estimates"},
    {PARAM(StoreParams, rerank, PARAM_REAL, STAGE_SEARCH), .most = MOST_RERANK,
     .applies = may_rerank,
     .help =
         "How many times k candidates from the codes are measured exactly, and at least k. With 0, "
         "each query measures as many as the codes' error leaves in doubt"},
};

const ParamTable store_params = PARAM_TABLE(StoreParams, entries);

ElementType codec_element(Codes codes, ElementType element) {
    return codes == CODES_FP16 && element == ELEMENT_FLOAT32 ? ELEMENT_FLOAT16 : element;
}

bool codec_is_exact(const StoreParams *params, ElementType element) {
    return !codec_rounds(params->codes, element) && !codec_demands_scalar(params);
}

// Returns the largest magnitude among the values.
static float encode_row(const float *values, size_t dim, uint16_t *halves) {
    uint32_t largest = 0;
    for (size_t d = 0; d < dim; d++) {
        const uint32_t magnitude = float_bits(values[d]) & INT32_MAX;
        largest = magnitude > largest ? magnitude : largest;
        halves[d] = half_from_float(values[d]);
    }
    return float_from_bits(largest);
}

// Below the normal range a half has fewer than its 11 bits. That is harmless beside larger values,
// but under cosine each row counts at its own scale.
Status codec_fill(const Vectors *vectors, const int32_t *rows, Metric metric,
                  const Vectors *encoded, Error *error) {
    if (encoded->element == vectors->element || encoded->element == ELEMENT_FLOAT32) {
        vectors_fill(encoded, vectors, rows);
        return STATUS_OK;
    }
    float largest = 0, smallest_row = INFINITY;
#pragma omp parallel for reduction(max : largest) reduction(min : smallest_row)
    for (size_t row = 0; row < encoded->rows; row++) {
        const float size =
            encode_row(vectors_address(vectors, rows ? (size_t)rows[row] : row), vectors->dim,
                       (uint16_t *)encoded->memory + row * vectors->dim);
        largest = size > largest ? size : largest;
        smallest_row = size > 0 && size < smallest_row ? size : smallest_row;
    }
    if (largest > LARGEST_HALF)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "fp16 holds values up to %g, and the vectors reach %g; scale them down, or set "
                    "codes to none",
                    LARGEST_HALF, largest);
    const float scale = metric == METRIC_COSINE ? smallest_row : largest;
    if (scale > 0 && scale < LEAST_NORMAL_HALF)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "fp16 loses precision below %g, and a vector has no value above %g; scale the "
                    "vectors up, or set codes to none",
                    LEAST_NORMAL_HALF, scale);
    return STATUS_OK;
}

Status codec_encode(Codes codes, const Vectors *vectors, Metric metric, Vectors *encoded,
                    Error *error) {
    const ElementType element = codec_element(codes, vectors->element);
    *encoded = vectors_borrow(vectors);
    if (element == vectors->element)
        return STATUS_OK;
    TRY(vectors_create(vectors->rows, vectors->dim, element, encoded, error));
    return codec_fill(vectors, NULL, metric, encoded, error);
}

const float *codec_row(Codes codes, const Vectors *vectors, size_t row, float *buffer) {
    const float *values = vectors_row(vectors, row, buffer);
    if (!codec_rounds(codes, vectors->element))
        return values;
    for (size_t d = 0; d < vectors->dim; d++)
        buffer[d] = float_from_half(half_from_float(values[d]));
    return buffer;
}
