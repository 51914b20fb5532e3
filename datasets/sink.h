// Where every reader delivers its values, so that all formats get the same limits and checks.
#pragma once

#include "datasets/mapped_file.h"
#include "datasets/text/params.h"

#include <stdbool.h>

// What a file is read for. One file may hold all three.
typedef enum { PART_BASE, PART_QUERIES, PART_TRUTH } FilePart;

// What becomes of the values once they are checked.
typedef enum {
    KEEP_OWN_TYPE, // uint8, int8 and fp16 stay as they are, and other types become float32
    KEEP_FLOAT32,
    KEEP_NOTHING,
} Keep;

typedef struct {
    const char *path;
    FilePart part;
    const TableParams *params;
    size_t most_rows;
    Keep keep;
    // With KEEP_OWN_TYPE, this allows the rows to be mapped, and is open afterwards if they were.
    // The caller closes it, after a failure too. If it is NULL, the rows are read into memory.
    MappedFile *file;
} ReadRequest;

typedef struct {
    ReadRequest request;
    bool of_labels; // the ids are one a row

    // What sink_start() settles. Kept values go to `ids` for PART_TRUTH, and else to `vectors`.
    size_t rows, dim;
    ElementType delivered; // the type of the values that sink_put_elements() is given
    Vectors vectors;
    int32_t *ids;

    Error warning; // a line for each guess that the reader had to make

    // Of the values that float32 had to round: the first in each column, the furthest that any lies
    // from its column's first, and the largest rounding.
    double *anchors, spread, rounding;
} Sink;

// STATUS_BAD_INPUT if the shape is empty or past the limits. The message does not name the file.
MUST_CHECK Status shape_check(size_t rows, size_t dim, Error *error);

// Takes the file's shape and makes room for the rows wanted, so the reader must know by now that
// the file holds those. It then delivers `sink->rows` rows, in any order. `element` is the file's
// type, or float32 for text and for types that vectors cannot have.
MUST_CHECK Status sink_start(Sink *sink, size_t rows, size_t dim, ElementType element,
                             Error *error);

// Where an open file holds rows that can be used as they lie.
typedef struct {
    int descriptor;
    size_t offset, stride; // in bytes: to the first value, and from one row to the next
} RowsInFile;

// As sink_start(), but maps the rows if that is asked for and the system can. The reader delivers
// them all the same, to have them checked.
MUST_CHECK Status sink_start_in_place(Sink *sink, size_t rows, size_t dim, ElementType element,
                                      RowsInFile place, Error *error);

// Whether the values that are delivered get stored, and not only checked.
static inline bool sink_stores(const Sink *sink) {
    return sink->ids || (sink->vectors.memory && sink->vectors.mapped_bytes == 0);
}

// Delivers values to the row-major places `first`, `first + stride` and so on. Refuses NaN,
// infinity and what does not fit float32 or an id, with its row and column.
MUST_CHECK Status sink_put(Sink *sink, const double *values, size_t count, size_t first,
                           size_t stride, Error *error);

// The quick way, for consecutive values of the type that sink_start() was given, in this machine's
// byte order. Not for ids.
MUST_CHECK Status sink_put_elements(Sink *sink, const void *values, size_t count, size_t first,
                                    Error *error);

// Whether wider values lay so far from the origin that float32 lost part of what sets them apart.
bool sink_lost_precision(const Sink *sink);

// Takes any half. Both infinities come out positive, since a reader only refuses them.
double double_from_half(uint16_t half);
