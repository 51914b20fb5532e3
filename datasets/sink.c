#include "datasets/sink.h"

#include "base/float_bits.h"
#include "base/memory.h"

#include <math.h>

// Rounding by this share of the data's spread starts to reorder neighbours.
#define HARMFUL_ROUNDING 1e-4

enum { HALF_EXPONENT = 0x7c00, HALF_FRACTION = 0x3ff };

Status shape_check(size_t rows, size_t dim, Error *error) {
    if (rows == 0 || dim == 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it holds no vectors (%zu x %zu); save it again with data", rows, dim);
    if (dim > MAX_DIM)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "%zu dimensions are past the limit of 65,536; check that each row is one vector", dim);
    if (rows > MAX_POINTS)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%zu rows are past the limit of 2,147,483,647; split the file", rows);
    return STATUS_OK;
}

static Status settle_shape(Sink *sink, size_t rows, size_t dim, ElementType element, Error *error) {
    if (shape_check(rows, dim, error) != STATUS_OK) {
        error_prefix(error, "%s: ", sink->request.path);
        return STATUS_BAD_INPUT;
    }
    sink->rows = min_size(rows, sink->request.most_rows);
    sink->dim = dim;
    sink->delivered = element;
    const ElementType kept = sink->request.keep == KEEP_FLOAT32 ? ELEMENT_FLOAT32 : element;
    sink->vectors = (Vectors){NULL, sink->rows, dim, dim * element_bytes(kept), .element = kept};
    if (sink->request.keep != KEEP_NOTHING &&
        memory_check(vectors_bytes(&sink->vectors), memory_limit(), error) != STATUS_OK) {
        error_prefix(error, "%s: ", sink->request.path);
        return STATUS_UNSUPPORTED;
    }
    return ALLOCATE(sink->anchors, dim, error);
}

static Status allocate(Sink *sink, Error *error) {
    if (sink->request.keep == KEEP_NOTHING)
        return STATUS_OK;
    if (sink->request.part == PART_TRUTH)
        return ALLOCATE(sink->ids, sink->rows * sink->dim, error);
    return vectors_create(sink->rows, sink->dim, sink->vectors.element, &sink->vectors, error);
}

Status sink_start(Sink *sink, size_t rows, size_t dim, ElementType element, Error *error) {
    TRY(settle_shape(sink, rows, dim, element, error));
    return allocate(sink, error);
}

// Some file systems cannot map a file. Its rows are then read into memory.
Status sink_start_in_place(Sink *sink, size_t rows, size_t dim, ElementType element,
                           RowsInFile place, Error *error) {
    TRY(settle_shape(sink, rows, dim, element, error));
    sink->vectors.stride = place.stride;
    if (!sink->request.file || sink->request.keep != KEEP_OWN_TYPE)
        return allocate(sink, error);
    if (mapped_file_open(sink->request.path, place.descriptor, place.offset, sink->request.file,
                         error) == STATUS_OK &&
        mapped_file_map(sink->request.file, &sink->vectors, error) == STATUS_OK)
        return STATUS_OK;
    mapped_file_close(sink->request.file);
    return allocate(sink, error);
}

static Status refuse_value(const Sink *sink, double value, size_t index, const char *advice,
                           Error *error) {
    const char *name = isnan(value) ? "NaN" : isinf(value) ? "infinity" : NULL;
    if (name)
        error_set(error, "%s; remove that row or replace the value", name);
    else
        error_set(error, "%g, %s", value, advice);
    error_prefix(error, "%s: row %zu, column %zu (counting from 0) is ", sink->request.path,
                 index / sink->dim, index % sink->dim);
    return STATUS_BAD_INPUT;
}

static void note_rounding(Sink *sink, size_t column, double value) {
    if (sink->anchors[column] == 0)
        sink->anchors[column] = value;
    sink->spread = fmax(sink->spread, fabs(value - sink->anchors[column]));
    sink->rounding = fmax(sink->rounding, fabs(value - (float)value));
}

// The value is exact in the vectors' type.
static void store(const Vectors *vectors, size_t index, float value) {
    if (vectors->element == ELEMENT_FLOAT32)
        ((float *)vectors->memory)[index] = value;
    else if (vectors->element == ELEMENT_FLOAT16)
        ((uint16_t *)vectors->memory)[index] = half_from_float(value);
    else
        ((uint8_t *)vectors->memory)[index] = (uint8_t)(int)value;
}

Status sink_put(Sink *sink, const double *values, size_t count, size_t first, size_t stride,
                Error *error) {
    for (size_t i = 0, index = first; i < count; i++, index += stride) {
        const double value = values[i];
        if (sink->request.part == PART_TRUTH &&
            !(value >= INT32_MIN && value <= INT32_MAX && value == floor(value)))
            return refuse_value(sink, value, index, "which is no id; give a file of ids", error);
        if (!isfinite((float)value))
            return refuse_value(sink, value, index, "too large for float32; scale the data down",
                                error);
        if (value != (float)value)
            note_rounding(sink, index % sink->dim, value);
        if (sink->ids)
            sink->ids[index] = (int32_t)value;
        else if (sink_stores(sink))
            store(&sink->vectors, index, (float)value);
    }
    return STATUS_OK;
}

static Status refuse_non_finite(const Sink *sink, const char *values, size_t first, Error *error) {
    for (; elements_are_finite(values, sink->delivered, 1); first++)
        values += element_bytes(sink->delivered);
    const double value = sink->delivered == ELEMENT_FLOAT32
                             ? *(const float *)values
                             : double_from_half(*(const uint16_t *)values);
    return refuse_value(sink, value, first, "", error);
}

Status sink_put_elements(Sink *sink, const void *values, size_t count, size_t first, Error *error) {
    if (!elements_are_finite(values, sink->delivered, count))
        return refuse_non_finite(sink, values, first, error);
    if (!sink_stores(sink))
        return STATUS_OK;
    const size_t bytes = element_bytes(sink->vectors.element);
    void *place = (char *)sink->vectors.memory + first * bytes;
    if (sink->vectors.element == sink->delivered)
        memcpy(place, values, count * bytes);
    else
        vectors_decode(&(Vectors){values, 1, count, .element = sink->delivered}, 0, place);
    return STATUS_OK;
}

double double_from_half(uint16_t half) {
    if ((half & HALF_EXPONENT) != HALF_EXPONENT)
        return float_from_half(half);
    return half & HALF_FRACTION ? NAN : INFINITY;
}

bool sink_lost_precision(const Sink *sink) {
    return sink->spread > 0 && sink->rounding > HARMFUL_ROUNDING * sink->spread;
}
