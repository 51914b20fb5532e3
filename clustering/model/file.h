// A model on the disk. docs/guides/cluster.md has the layout.
#pragma once

#include "clustering/model/model.h"

extern const ArchiveFormat model_format;

// Leaves the vectors in the file's mapping. Checks everything but what the recipe says. On failure
// `model` may be half built, and still goes to model_destroy().
MUST_CHECK Status model_read(const char *path, Model *model, Error *error);

// Whoever changes a model's file holds its lock, from before reading it until it is replaced.
// Readers need none.
typedef struct {
    bool held;
    int descriptor;
} ModelLock;

// Waits for it.
MUST_CHECK Status model_lock(const char *path, ModelLock *lock, Error *error);
void model_unlock(ModelLock *lock);

// If `lock` is that of the file at `path`, it passes to the new file. Otherwise this waits until
// nobody is changing that file.
MUST_CHECK Status model_write(const Model *model, const char *path, ModelLock *lock, Error *error);
