// Ground truth on the disk, named by content. Runs share it without locks: an entry appears whole
// or not at all, and carries a hash.
#pragma once

#include "harness/suites/ann/truth.h"

// Of the entry for this request, whose base and queries have this fingerprint.
Path truth_cache_path(const TruthRequest *request, const char *fingerprint, const RunParams *run);

typedef enum { CACHE_MISS, CACHE_HIT, CACHE_DAMAGED } CacheLookup;

// Fills the ids of a `truth` that is already made.
CacheLookup truth_cache_read(const char *path, Neighbours *truth);

// Refuses an entry that alone is past the cap.
MUST_CHECK Status truth_cache_write(const char *path, const Neighbours *truth, const RunParams *run,
                                    Error *error);

// Removes the least recently used entries until the rest fit the cap, and drafts of entries that a
// killed run left. Leaves every other file.
void truth_cache_trim(const RunParams *run);
