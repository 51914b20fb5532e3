// How a trial works an index: one of ours in this process, or one in another program.
#pragma once

#include "harness/suites/ann/ann.h"

// What a cell asks. It stays in place until the next cell.
typedef struct {
    Mode mode;
    Vectors queries; // a float32 matrix, unless they are the base
    Neighbours *found;
} Search;

// What an index says of itself; NaN where it does not.
typedef struct {
    double bytes, device_bytes;
    double evaluations; // per query
} Account;

// Only `build` and `search` are timed.
typedef struct {
    bool ids_only; // it leaves the distances out

    // `*state` goes to `close` even on failure. It borrows `input`.
    Status (*open)(const Task *build, const IndexInput *input, void **state, Error *error);
    Status (*before_build)(void *state, Error *error);
    Status (*build)(void *state, Error *error);

    Status (*prepare)(void *state, const Task *cell, const Search *search, Error *error);
    Status (*before_search)(void *state, Error *error);
    // Answers `count` of the queries, from `first` on.
    Status (*search)(void *state, size_t first, size_t count, Error *error);
    // Completes `found`, and adds what else it knows to `result`. After STATUS_WRONG, the answer
    // can still be scored.
    Status (*collect)(void *state, Account *account, cJSON *result, Error *error);

    void (*close)(void *state);
} Driver;

extern const Driver native_driver, external_driver;

// What the checks before a run may assume of any external index. It has no functions but `memory`.
extern const IndexType external_index;
extern const ParamTable external_index_params;
