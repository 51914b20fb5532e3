// The fuzz targets. libFuzzer drives them through entry.c, and replay.c runs the stored corpus.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct FuzzTarget FuzzTarget;

struct FuzzTarget {
    const char *name; // and its folder in corpus/

    // Aborts on a finding. Returns whether the input was accepted.
    bool (*run)(const FuzzTarget *target, const char *bytes, size_t size);
    const char *files[7]; // the names that the input is read under
};

// Ends with a NULL name.
extern const FuzzTarget fuzz_targets[];

bool fuzz_arrays(const FuzzTarget *target, const char *bytes, size_t size);
bool fuzz_config(const FuzzTarget *target, const char *bytes, size_t size);
bool fuzz_graphs(const FuzzTarget *target, const char *bytes, size_t size);
bool fuzz_index(const FuzzTarget *target, const char *bytes, size_t size);
bool fuzz_model(const FuzzTarget *target, const char *bytes, size_t size);
bool fuzz_results(const FuzzTarget *target, const char *bytes, size_t size);

// Moves into a new scratch folder, which is removed at exit.
void sandbox_enter(void);
void sandbox_write(const char *name, const void *bytes, size_t size);

// Lowers the limit on memory, while a sparse matrix is read as dense vectors.
extern bool sandbox_sparse_vectors;

_Noreturn void fuzz_fail(const char *file, int line, const char *claim);

#define CHECK(claim) ((claim) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #claim))
