// A file whose rows are used where they lie, through a read-only mapping.
//
// The file stays open, so deleting it or renaming another over it changes nothing. Writing into it
// does change the rows, so whoever reports a result calls mapped_file_check() once it is computed.
// To touch rows that a truncation has removed raises SIGBUS.
#pragma once

#include "base/files.h"
#include "base/vectors.h"

#include <sys/stat.h>

// Starts as {0}. It holds no pointer, so a child process can use a copy for as long as its parent
// keeps the original open.
typedef struct {
    char name[256]; // for messages, and cut short if it is longer
    ProcPath link;  // of the descriptor, or "" if no file is open
    int descriptor;
    struct stat version; // as the file was before its rows were checked
    size_t offset;       // of the first value
} MappedFile;

static inline bool mapped_file_is_open(const MappedFile *file) {
    return file->link.text[0] != '\0';
}

// Keeps a copy of the descriptor. Fails where the system has no /proc.
MUST_CHECK Status mapped_file_open(const char *name, int descriptor, size_t offset,
                                   MappedFile *file, Error *error);
void mapped_file_close(MappedFile *file);

// Gives `vectors`, which has a shape and a stride, its values. Every page is touched here, so that
// the first search does not wait for the disk.
MUST_CHECK Status mapped_file_map(const MappedFile *file, Vectors *vectors, Error *error);

// STATUS_BAD_INPUT if the file is open and its size or its time of modification has changed.
MUST_CHECK Status mapped_file_check(const MappedFile *file, Error *error);
