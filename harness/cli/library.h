// What a command needs to call libanngrid as any other program would.
#pragma once

#include "base/matrix.h"
#include "harness/model/settings.h"
#include "library/anngrid.h"

// Starts as {0}.
typedef struct {
    char **texts; // NULL follows the last
    size_t count;
} LibraryOptions;

PRINTF_LIKE(2) void library_options_add(LibraryOptions *options, const char *format, ...);
void library_options_destroy(LibraryOptions *options);

static inline const char *const *library_options_list(const LibraryOptions *options) {
    return (const char *const *)options->texts;
}

static inline anngrid_vectors library_vectors(const Matrix *matrix) {
    return (anngrid_vectors){matrix->values, matrix->rows, matrix->dim};
}

// A call's outcome, with its message.
MUST_CHECK Status library_status(anngrid_status status, Error *error);
