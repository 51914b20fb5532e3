// Folders for files that are removed again before the program ends.
#pragma once

#include "base/files.h"

// Creates PARENT/PREFIX-XXXXXX, and gives its absolute path. A NULL or empty `parent` is /tmp. On
// failure the path is empty.
MUST_CHECK Status temporary_folder_create(const char *parent, const char *prefix, Path *folder,
                                          Error *error);

// Removes the folder and all that it holds, without following links.
void folder_remove(const char *path);
