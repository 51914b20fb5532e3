// Files compiled into the program by scripts/embed.
#pragma once

#include <string.h>

typedef struct {
    const char *name, *text; // a NUL follows the text
    size_t size;             // for a binary file, whose bytes may hold NULs
} EmbeddedFile;

// `files` ends with a NULL name. Returns NULL if no file has this name.
static inline const char *embedded_text(const EmbeddedFile *files, const char *name) {
    while (files->name && strcmp(files->name, name) != 0)
        files++;
    return files->text;
}
