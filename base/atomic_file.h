// Atomic replacement of files, so that a failed write never harms what was there.
#pragma once

#include "base/files.h"

enum { MOST_DRAFTS = 8 };

// A file that is written under a temporary name, as a draft, and renamed only once it is complete.
// It gets the owner and the permissions of the file that it replaces.
typedef struct {
    FILE *stream;
    char path[PATH_MAX], temporary[PATH_MAX];
    bool replaced; // atomic_file_publish() found an older file
} AtomicFile;

MUST_CHECK Status atomic_file_open(const char *path, AtomicFile *draft, Error *error);
MUST_CHECK Status atomic_file_commit(AtomicFile *draft, Error *error);

// A commit in steps, for several files that change together. After a sync, atomic_file_publish()
// gives the file its real name, and atomic_file_revert() can bring the old one back until
// atomic_file_discard().
MUST_CHECK Status atomic_file_sync(const AtomicFile *draft, Error *error);
MUST_CHECK Status atomic_file_publish(AtomicFile *draft, Error *error);
void atomic_file_revert(const AtomicFile *draft);

// Does nothing to a draft that was committed or never opened.
void atomic_file_discard(AtomicFile *draft);

// Removes the open drafts of a process that is about to end. Safe in a signal handler on the thread
// that opened them.
void atomic_files_abandon(void);

// Writes a whole file through an AtomicFile.
MUST_CHECK Status file_write(const char *path, const void *bytes, size_t size, Error *error);
