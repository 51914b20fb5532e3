// One thread's search of a batch of queries over ranges of codes. It finds each query's *pool*: the
// codes with the least scores.
#pragma once

#include "base/scratch.h"
#include "kernels/cpu/shortlist.h"
#include "kernels/cpu/sorting.h"

// Codes in host memory: side by side for scoring, or in panels for scans (see codes.h).
typedef struct {
    CodeShape shape;
    uint8_t *bytes;
    size_t count;
    bool in_panels;
} CpuCodes;

static inline size_t cpu_codes_bytes(const CpuCodes *codes) {
    return round_up(codes->count, PANEL_WIDTH) * code_size(codes->shape);
}

// The codes start as zeros.
MUST_CHECK Status cpu_codes_create(CodeShape shape, size_t count, bool in_panels, CpuCodes *codes,
                                   Error *error);
void cpu_codes_write(const CpuCodes *codes, size_t place, const uint8_t *code);
void cpu_codes_read(const CpuCodes *codes, size_t place, uint8_t *code);

typedef struct {
    const CodedQuery *query;
    float limit; // on scores
    Shortlist shortlist;
} PooledQuery;

// A query is known by its slot, from 0 to the capacity.
typedef struct {
    const CpuKernels *kernels;
    const CpuCodes *codes;
    size_t pool;
    Hits *hits;
    PooledQuery *queries;
    float *listed_scores;
    uint32_t *listed_places;
    Sorter sorter;
} CodeScanner;

CodeScanner code_scanner_in(Arena *arena, const CpuKernels *kernels, const CpuCodes *codes,
                            size_t capacity, size_t pool);

// What each slot of the capacity takes.
size_t code_scanner_slot_bytes(size_t pool);

void code_scanner_start(const CodeScanner *scanner, size_t slot, const CodedQuery *query);

// Scans the places from `first` to `end` for the listed slots, or the first `count` if that is
// NULL.
void code_scanner_scan(const CodeScanner *scanner, size_t first, size_t end, const int32_t *slots,
                       size_t count);

// Starts to fetch the codes from this place on.
void code_scanner_prefetch(const CodeScanner *scanner, size_t first);

// The query's pool as estimates and places, the least first. It lasts until the next call.
const Candidate *code_scanner_finish(const CodeScanner *scanner, size_t slot, size_t *count);
