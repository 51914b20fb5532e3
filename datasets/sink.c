#include "datasets/sink.h"

#include "base/memory.h"

#include <math.h>

// Rounding by this share of the data's spread starts to reorder neighbours.
#define BLUR_SHARE 1e-4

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

Status sink_start(Sink *sink, size_t rows, size_t dim, Error *error) {
    if (shape_check(rows, dim, error) != STATUS_OK) {
        error_prefix(error, "%s: ", sink->path);
        return STATUS_BAD_INPUT;
    }
    sink->rows = min_size(rows, sink->most_rows);
    sink->dim = dim;
    TRY(ALLOCATE(sink->anchors, dim, error));
    if (!sink->keep)
        return STATUS_OK;
    if (memory_check(sink->rows * dim * sizeof(float), memory_limit(), error) != STATUS_OK) {
        error_prefix(error, "%s: ", sink->path);
        return STATUS_UNSUPPORTED;
    }
    return sink->part == PART_TRUTH ? ALLOCATE(sink->ids, sink->rows * dim, error)
                                    : ALLOCATE_ALIGNED(sink->floats, sink->rows * dim, error);
}

static Status refuse_value(const Sink *sink, double value, size_t index, const char *mend,
                           Error *error) {
    const char *name = isnan(value) ? "NaN" : isinf(value) ? "infinity" : NULL;
    if (name)
        error_set(error, "%s; remove that row or replace the value", name);
    else
        error_set(error, "%g, %s", value, mend);
    error_prefix(error, "%s: row %zu, column %zu (counting from 0) is ", sink->path,
                 index / sink->dim, index % sink->dim);
    return STATUS_BAD_INPUT;
}

static void note_rounding(Sink *sink, size_t column, double value) {
    if (sink->anchors[column] == 0)
        sink->anchors[column] = value;
    sink->spread = fmax(sink->spread, fabs(value - sink->anchors[column]));
    sink->rounding = fmax(sink->rounding, fabs(value - (float)value));
}

Status sink_put(Sink *sink, const double *values, size_t count, size_t first, size_t stride,
                Error *error) {
    for (size_t i = 0, index = first; i < count; i++, index += stride) {
        const double value = values[i];
        if (sink->part == PART_TRUTH &&
            !(value >= INT32_MIN && value <= INT32_MAX && value == floor(value)))
            return refuse_value(sink, value, index, "which is no id; give a file of ids", error);
        if (!isfinite((float)value))
            return refuse_value(sink, value, index, "too large for float32; scale the data down",
                                error);
        if (value != (float)value)
            note_rounding(sink, index % sink->dim, value);
        if (sink->ids)
            sink->ids[index] = (int32_t)value;
        if (sink->floats)
            sink->floats[index] = (float)value;
    }
    return STATUS_OK;
}

bool sink_blurred(const Sink *sink) {
    return sink->spread > 0 && sink->rounding > BLUR_SHARE * sink->spread;
}
