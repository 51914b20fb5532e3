// Where every reader delivers its values, so that all formats get the same limits and checks.
#pragma once

#include "datasets/text/params.h"

#include <stdbool.h>

// What a file is read for. One file may hold all three.
typedef enum { PART_BASE, PART_QUERIES, PART_TRUTH } FilePart;

typedef struct {
    // What is asked for.
    const char *path;
    FilePart part;
    const TableParams *params;
    size_t most_rows;
    bool keep;      // or else the values are only checked
    bool of_labels; // the ids are one a row

    // What sink_start() settles. Kept values go to `ids` for PART_TRUTH, and else to `floats`.
    size_t rows, dim;
    float *floats;
    int32_t *ids;

    Error warning; // a line for each guess that the reader had to make

    // Of the values that float32 had to round: the first in each column, the furthest that any lies
    // from its column's first, and the largest rounding.
    double *anchors, spread, rounding;
} Sink;

// STATUS_BAD_INPUT if the shape is empty or past the limits. The message does not name the file.
MUST_CHECK Status shape_check(size_t rows, size_t dim, Error *error);

// Takes the file's shape and makes room for the rows wanted, so the reader must know by now that
// the file holds those. It then delivers `sink->rows` rows, in any order.
MUST_CHECK Status sink_start(Sink *sink, size_t rows, size_t dim, Error *error);

// Delivers values to the row-major places `first`, `first + stride` and so on. Refuses NaN,
// infinity and what does not fit float32 or an id, with its row and column.
MUST_CHECK Status sink_put(Sink *sink, const double *values, size_t count, size_t first,
                           size_t stride, Error *error);

// Whether wider values lay so far from the origin that float32 lost part of what sets them apart.
bool sink_blurred(const Sink *sink);
