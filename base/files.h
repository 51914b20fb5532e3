// Reading whole files, and writing them so that a failure never harms what was there.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

// Reads a file of at most `limit` bytes into a new NUL-terminated buffer.
MUST_CHECK Status file_read(const char *path, size_t limit, char **bytes, size_t *size,
                            Error *error);

// Finds the first line that holds `marker`, and copies what follows the marker.
bool file_find_line(const char *path, const char *marker, char *rest, size_t capacity);

bool file_exists(const char *path);
bool folder_exists(const char *path);
// Holds for a file that is yet to be made, too.
bool same_file(const char *path, const char *other);
bool ends_with(const char *text, const char *suffix);

// Whether the name ends in `suffix`, and then perhaps .gz.
bool has_suffix(const char *path, const char *suffix);

// The part of a path after its last slash.
const char *path_name(const char *path);

// The folder that holds `path`, in a form that can be opened even if `path` names none.
void path_folder(const char *path, char folder[PATH_MAX]);

typedef struct {
    char text[PATH_MAX];
} Path;

// Empty, and so no file's, if it is too long.
Path path_join(const char *folder, const char *name);

// Creates a folder and its parents, where they are missing.
MUST_CHECK Status folder_create(const char *path, Error *error);

MUST_CHECK Status descriptor_write(int descriptor, const void *bytes, size_t size, Error *error);

// A file written under a temporary name, which takes its real name only once it is whole.
typedef struct {
    FILE *stream;
    char path[PATH_MAX], temporary[PATH_MAX];
} Draft;

MUST_CHECK Status draft_open(const char *path, Draft *draft, Error *error);
MUST_CHECK Status draft_commit(Draft *draft, Error *error);

// Does nothing to a draft that was committed or never opened.
void draft_discard(Draft *draft);

// Removes the open drafts of a process that is about to end. Safe in a signal handler on the thread
// that opened them.
void drafts_abandon(void);

// Writes a whole file through a Draft.
MUST_CHECK Status file_write(const char *path, const void *bytes, size_t size, Error *error);
