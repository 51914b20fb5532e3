// Paths, folders, descriptors, and reading whole files.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

// Sets the error "cannot VERB PATH", with the reason that errno gives.
Status file_cannot(const char *verb, const char *path, Error *error);

// Reads a file of at most `limit` bytes into a new NUL-terminated buffer.
MUST_CHECK Status file_read(const char *path, size_t limit, char **bytes, size_t *size,
                            Error *error);

// Finds the first line that holds `marker`, and copies what follows the marker.
bool file_find_line(const char *path, const char *marker, char *rest, size_t capacity);

bool file_exists(const char *path);
bool folder_exists(const char *path);
// Whether two paths name the same file, even one that does not exist yet.
bool same_file(const char *path, const char *other);
bool ends_with(const char *text, const char *suffix);

// Whether the path ends in `suffix`, or in `suffix` followed by ".gz". Case is ignored.
bool has_suffix(const char *path, const char *suffix);

// The part of a path after its last slash.
const char *path_name(const char *path);

// The folder that holds `path`, in a form that can be opened even if `path` names none.
void path_folder(const char *path, char folder[PATH_MAX]);

typedef struct {
    char text[PATH_MAX];
} Path;

// Joins a folder and a name. A result that would be too long is empty, and so names no file.
Path path_join(const char *folder, const char *name);

// Creates a folder and its parents, where they are missing.
MUST_CHECK Status folder_create(const char *path, Error *error);

MUST_CHECK Status descriptor_write(int descriptor, const void *bytes, size_t size, Error *error);

// Like open() and dup(), but the descriptor is closed on exec and is never 0, 1 or 2. If the
// process has closed a standard stream, its next message would otherwise be written to the file.
int descriptor_open(const char *path, int flags, mode_t mode);
int descriptor_copy(int descriptor);

// The entry in /proc by which other processes open one of this one's descriptors.
typedef struct {
    char text[64];
} ProcPath;
ProcPath descriptor_path(int descriptor);
