// Files of arrays that say what they are and in which version, end with a checksum of all that
// comes before it, and take their name only once they are whole. docs/reference/stored-files.md has
// the layout.
#pragma once

#include "base/atomic_file.h"
#include "base/vectors.h"

typedef struct {
    const char *name; // in the file and in messages; at most 15 bytes
    uint32_t version; // that is written; it and all before it are read
} ArchiveFormat;

typedef struct {
    AtomicFile draft;
    void *hash;
    size_t position;
} ArchiveWriter;

// Whether or not these succeed, the caller ends with archive_discard().
MUST_CHECK Status archive_begin(const char *path, const ArchiveFormat *format,
                                ArchiveWriter *writer, Error *error);
MUST_CHECK Status archive_put(ArchiveWriter *writer, const void *items, size_t count, size_t size,
                              Error *error);
// The rows side by side, in their own type, as one array.
MUST_CHECK Status archive_put_vectors(ArchiveWriter *writer, const Vectors *vectors, Error *error);
MUST_CHECK Status archive_commit(ArchiveWriter *writer, Error *error);
void archive_discard(ArchiveWriter *writer);

typedef struct {
    const char *bytes;
    size_t size, position;
    uint32_t version;
    const char *path; // borrowed; every message names it
} ArchiveReader;

// Maps the file and checks all of it. STATUS_BAD_INPUT says if it is missing, damaged, cut off, of
// another kind, or newer than this program.
MUST_CHECK Status archive_open(const char *path, const ArchiveFormat *format, ArchiveReader *reader,
                               Error *error);

// The next array that was put, which has to be of this length. It starts on a cache line, and
// stays valid until archive_close().
MUST_CHECK Status archive_take(ArchiveReader *reader, size_t count, size_t size, const void **items,
                               Error *error);

// As archive_take(), for numbers that have to lie from 0 to below `bound`.
MUST_CHECK Status archive_take_ids(ArchiveReader *reader, size_t count, size_t bound,
                                   const int32_t **ids, Error *error);

// Points `vectors`, whose rows lie side by side, at the next array. Its values have to be finite.
MUST_CHECK Status archive_borrow_vectors(ArchiveReader *reader, Vectors *vectors, Error *error);

// A copy of such an array. `dim` is within the limits.
MUST_CHECK Status archive_take_matrix(ArchiveReader *reader, size_t rows, size_t dim,
                                      Matrix *matrix, Error *error);

// Refuses a file that has more than was taken.
MUST_CHECK Status archive_check_end(const ArchiveReader *reader, Error *error);

void archive_close(ArchiveReader *reader);

// The refusal of contents that make no sense, though the checksum may hold.
MUST_CHECK static inline Status archive_damaged(const ArchiveReader *reader, const char *fault,
                                                Error *error) {
    return FAIL(error, STATUS_BAD_INPUT, "%s is damaged: %s; restore a copy, or make it again",
                reader->path, fault);
}
