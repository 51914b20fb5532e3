// A file that may be gzipped.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

#include <stdbool.h>
#include <stdio.h>
#include <zlib.h>

#define GZIP_MAGIC "\x1f\x8b\x08"

// Holds any header.
#define HEAD_BYTES MIB

typedef struct {
    const char *path;
    FILE *file;
    char *buffer;   // of `file`
    gzFile gzipped; // or NULL
    size_t size_on_disk;
    unsigned char *head; // the first bytes after any decompression, followed by a NUL
    size_t head_length;
} InputFile;

// Refuses what is missing, empty or no plain file. The stream is left at its start.
MUST_CHECK Status input_open(const char *path, InputFile *input, Error *error);
void input_close(InputFile *input);

// `length` is less than `most` only at the end of the file.
MUST_CHECK Status input_read(InputFile *input, void *bytes, size_t most, size_t *length,
                             Error *error);
MUST_CHECK Status input_read_exactly(InputFile *input, void *bytes, size_t count, Error *error);

// Goes to a place in the file after any decompression. A fault shows in the next read.
void input_seek(InputFile *input, size_t offset);

// A bound on the size after any decompression, which costs no reading.
size_t input_most_bytes(const InputFile *input);

// The size after any decompression, or `enough` if that is less. Leaves the stream at its start.
MUST_CHECK Status input_measure(InputFile *input, size_t enough, size_t *size, Error *error);

// Whether a gzip trailer bears this size out. It has only the last member's, modulo 2^32.
bool input_trailer_agrees(const InputFile *input, size_t size);
