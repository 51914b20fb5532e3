// Atomic replacement of files, so that a failed write never harms what was there.
#pragma once

#include "base/files.h"

enum { MOST_DRAFTS = 8 };

// A file that is written under a temporary name, as a draft, and renamed only once it is complete.
// It gets the owner and the permissions of the file that it replaces.
typedef struct {
    FILE *stream;
    char path[PATH_MAX], temporary[PATH_MAX];
    bool replaced; // draft_publish() found an older file
} Draft;

MUST_CHECK Status draft_open(const char *path, Draft *draft, Error *error);
MUST_CHECK Status draft_commit(Draft *draft, Error *error);

// A commit in steps, for several files that change together. After a sync, draft_publish() gives
// the file its real name, and draft_revert() can bring the old one back until draft_discard().
MUST_CHECK Status draft_sync(const Draft *draft, Error *error);
MUST_CHECK Status draft_publish(Draft *draft, Error *error);
void draft_revert(const Draft *draft);

// Does nothing to a draft that was committed or never opened.
void draft_discard(Draft *draft);

// Removes the open drafts of a process that is about to end. Safe in a signal handler on the thread
// that opened them.
void drafts_abandon(void);

// Writes a whole file through a Draft.
MUST_CHECK Status file_write(const char *path, const void *bytes, size_t size, Error *error);
