// Writing vectors, ids and distances, in the format that a file's name asks for.
#pragma once

#include "base/files.h"
#include "datasets/layout.h"

// Opened before the work that fills it, so that a bad name costs no time.
typedef struct {
    Draft draft;
    const ArrayFormat *format; // NULL for TSV
    char kind;                 // 'f' for float32 or 'i' for int32
    bool gzipped;
} ArrayWriter;

MUST_CHECK Status array_writer_open(const char *path, char kind, ArrayWriter *writer, Error *error);

// Writes the values, and only then replaces any file of that name.
MUST_CHECK Status array_writer_finish(ArrayWriter *writer, const void *values, size_t rows,
                                      size_t dim, Error *error);

// Leaves any older file as it was. Does nothing after a finish, or to a zeroed writer.
void array_writer_discard(ArrayWriter *writer);
