// An AtomicFile that is written through zlib, and compressed if its name ends in .gz.
#pragma once

#include "base/atomic_file.h"

#include <zlib.h>

typedef struct {
    AtomicFile draft;
    gzFile stream; // remembers a failed write until output_commit()
} Output;

// Finds a place that cannot be written before the work that would fill the file.
MUST_CHECK Status output_check(const char *path, Error *error);

MUST_CHECK Status output_open(const char *path, Output *output, Error *error);

// Closes an open output, and leaves any older file as it was if a write has failed.
MUST_CHECK Status output_commit(Output *output, Error *error);

// Likewise for a draft that was written by other means.
MUST_CHECK Status output_commit_draft(AtomicFile *draft, Error *error);

// A command's outputs change together or not at all. After outputs_defer(), a committed output
// keeps its temporary name until outputs_publish(). outputs_settle() then drops the old files, or
// brings them back if the new ones are not to be `kept`.
void outputs_defer(void);
size_t outputs_deferred(void);
MUST_CHECK Status outputs_publish(Error *error);
void outputs_settle(bool kept);
