// The suite's state in a worker, on which its native method works in place.
#pragma once

#include "harness/suites/ann/ann.h"
#include "harness/suites/ann/query_subset.h"

typedef struct {
    const IndexType *type;
    Vectors base; // `input` borrows it
    IndexInput input;

    // Of the current cell:
    Mode mode;
    Vectors queries; // that are searched for, which may be more than are scored
    Neighbours found;
    QuerySubset subset;
    Answer answer;
    size_t meant_queries; // more than are searched for if the time is an estimate

    // Of the native method:
    Index index;
    void *params;
    uint64_t evaluations; // since `prepare`
} AnnTrial;
