// The most host memory that each index takes, phase by phase, worked out before it is built.
#pragma once

#include "vectors/store.h"

// What is asked of an index.
typedef struct {
    ScanSetup setup;
    size_t n, k;
    size_t queries;      // of one search
    bool self;           // they are the base's own rows
    ElementType element; // of the base
    Codes codes;
    bool row_gaps; // the base's rows do not lie side by side, as in a mapped .fvecs file
} MemoryRequest;

// Beyond the base, the queries and the results.
typedef struct {
    size_t build;
    size_t search; // the index included
} IndexMemory;

IndexMemory exhaustive_memory(const void *params, const MemoryRequest *request);

// `params` starts with a PartitionParams, and a query visits `visited` lists.
IndexMemory partition_memory(const void *params, size_t visited, const MemoryRequest *request);

// `params` is a GraphParams.
IndexMemory nndescent_memory(const void *params, const MemoryRequest *request);
IndexMemory cagra_memory(const void *params, const MemoryRequest *request);

// The memory of Lloyd's algorithm on the setup's device, beyond the rows.
size_t training_memory(const ScanSetup *setup, size_t rows, size_t clusters);
