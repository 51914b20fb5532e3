// Overflow-checked allocation, and how much memory this process has and may have.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

#include <stdlib.h>

enum { CACHE_LINE = 64 };

// Bytes held in host memory and on the OpenCL device.
typedef struct {
    size_t host, device;
} Footprint;

// Points `pointer` at `count` zeroed elements, to be released with free().
#define ALLOCATE(pointer, count, error) ALLOCATE_WITH(memory_zeroed, pointer, count, error)

// As ALLOCATE, but starting on a cache line, and not zeroed.
#define ALLOCATE_ALIGNED(pointer, count, error) ALLOCATE_WITH(memory_aligned, pointer, count, error)

#define ALLOCATE_WITH(allocator, pointer, count, error)                                            \
    (((pointer) = allocator(count, sizeof(__typeof__(*(pointer))), error)) ? STATUS_OK             \
                                                                           : STATUS_FAILED)

void *memory_zeroed(size_t count, size_t size, Error *error);
void *memory_aligned(size_t count, size_t size, Error *error);

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        const __typeof__(a) swapped = (a);                                                         \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

// gcc takes a function that only prefetches for one without effect, and drops the calls to it. The
// empty assembly prevents that.
static inline void prefetch_all(const void *memory, size_t bytes) {
    const size_t end = bytes + (uintptr_t)memory % CACHE_LINE;
    for (size_t offset = 0; offset < end; offset += CACHE_LINE)
        __builtin_prefetch((const char *)memory + offset);
    __asm__ volatile("");
}

// Prefetches only the first few cache lines. The hardware's own prefetcher follows on from there.
static inline void prefetch(const void *memory, size_t bytes) {
    enum { MOST_PREFETCHED = 512 };
    prefetch_all(memory, min_size(bytes, MOST_PREFETCHED));
}

// The least of the machine's memory, the limits of this process's cgroups, and its address space.
size_t memory_limit(void);

// STATUS_UNSUPPORTED, with both figures, if `needed` bytes are more than `limit`.
MUST_CHECK Status memory_check(size_t needed, size_t limit, Error *error);

// This process's peak resident memory in bytes, or 0 if the system does not report it.
size_t memory_peak(void);
