// Files of arrays that say what they are and in which version, end with a checksum of all that
// comes before it, and take their name only once they are whole. docs/formats.md has the layout.
#pragma once

#include "base/files.h"
#include "base/sizes.h"

typedef struct {
    const char *name; // in the file and in messages; at most 15 bytes
    uint32_t version; // that is written; it and all before it are read
} StoreFormat;

typedef struct {
    Draft draft;
    void *hash;
} StoreWriter;

// Whatever comes of these three, the writer goes to store_discard().
MUST_CHECK Status store_begin(const char *path, const StoreFormat *format, StoreWriter *writer,
                              Error *error);
MUST_CHECK Status store_put(StoreWriter *writer, const void *items, size_t count, size_t size,
                            Error *error);
MUST_CHECK Status store_commit(StoreWriter *writer, Error *error);
void store_discard(StoreWriter *writer);

typedef struct {
    const char *bytes;
    size_t size, position;
    uint32_t version;
} StoreReader;

// Maps the file and checks all of it. STATUS_BAD_INPUT says if it is missing, damaged, cut off, of
// another kind, or newer than this program.
MUST_CHECK Status store_open(const char *path, const StoreFormat *format, StoreReader *reader,
                             Error *error);

// The next array that was put, which has to be of this length. It starts on a cache line, and
// stays valid until store_close().
MUST_CHECK Status store_take(StoreReader *reader, size_t count, size_t size, const void **items,
                             Error *error);
void store_close(StoreReader *reader);
