// How an index type states its peak host memory before it is built, and what the estimates share.
// Each follows the allocations of its build or search, and tests/cli/test_memory.py compares it
// with what is measured.
#pragma once

#include "vectors/store.h"

// What is asked of an index.
typedef struct {
    ScanSetup setup;
    size_t n, k;
    size_t queries;      // of one search
    bool self;           // they are the base's own rows
    ElementType element; // of the base
    StoreParams store;
    bool row_gaps; // the base's rows do not lie side by side, as in a mapped .fvecs file
} MemoryRequest;

// Beyond the base, the queries and the results.
typedef struct {
    size_t build;
    size_t search; // the index included
} IndexMemory;

#define ID_BYTES sizeof(int32_t)
#define NEIGHBOUR_BYTES (sizeof(int32_t) + sizeof(float))

static inline size_t float_row_bytes(const ScanSetup *setup) {
    return setup->dim * sizeof(float);
}

static inline size_t points_memory(const MemoryRequest *request, bool has_lists) {
    return vector_store_memory(&request->setup, request->n, request->element, &request->store,
                               has_lists);
}

// Whether code that needs a Matrix has to copy the base's rows: see vectors_are_matrix().
static inline bool base_needs_copies(const MemoryRequest *request) {
    return request->element != ELEMENT_FLOAT32 || request->row_gaps;
}

// Such a base is copied one block at a time.
static inline size_t row_block_rows(const ScanSetup *setup, size_t rows, size_t bytes) {
    return even_part(rows, bytes / float_row_bytes(setup));
}

static inline size_t search_batch_rows(const MemoryRequest *request) {
    const bool in_blocks = request->self && base_needs_copies(request);
    return in_blocks ? row_block_rows(&request->setup, request->queries, QUERY_BLOCK_BYTES)
                     : request->queries;
}

static inline size_t query_block_memory(const MemoryRequest *request) {
    return request->self && base_needs_copies(request)
               ? search_batch_rows(request) *
                     (float_row_bytes(&request->setup) + request->k * NEIGHBOUR_BYTES)
               : 0;
}
