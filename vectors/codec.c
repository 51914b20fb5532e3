#include "vectors/codec.h"

#include "base/float_bits.h"

#include <math.h>

static const Param entries[] = {
    {PARAM(StoreParams, codes, PARAM_CHOICE, STAGE_BUILD),
     .choices = (const char *const[]){"none", "fp16", NULL},
     .help = "What the index keeps and searches: the vectors as they are, or rounded to fp16"},
};

const ParamTable store_params = PARAM_TABLE(StoreParams, entries);

ElementType codec_element(Codes codes, ElementType element) {
    return codes == CODES_FP16 && element == ELEMENT_FLOAT32 ? ELEMENT_FLOAT16 : element;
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
