// A model on the disk. docs/reference/stored-files.md has the layout.
#pragma once

#include "clustering/model/model.h"

extern const ArchiveFormat model_format;

// Reads a model, leaving its vectors in the mapped file. Checks everything except the meaning of
// the saved parameters. Call model_destroy() even after a failure.
MUST_CHECK Status model_read(const char *path, ClusterModel *model, Error *error);

// Whoever changes a model's file holds its lock, from before reading it until it is replaced.
// Readers need none.
typedef struct {
    bool held;
    int descriptor;
} ModelLock;

// Takes the lock, waiting for it if necessary.
MUST_CHECK Status model_lock(const char *path, ModelLock *lock, Error *error);
void model_unlock(ModelLock *lock);

// If `lock` is held on the file at `path`, it is transferred to the new file. Otherwise this waits
// until no other process is changing that file.
MUST_CHECK Status model_write(const ClusterModel *model, const char *path, ModelLock *lock,
                              Error *error);
