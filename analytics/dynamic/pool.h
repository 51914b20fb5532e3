// An allocator of blocks of slots, whose sizes are powers of two. A freed block is reused by the
// next request for its size. The pool deals only in offsets: the slots themselves are on the
// device.
#pragma once

#include "base/memory.h"

enum { ORDERS = 33 }; // a block of order k has 2^(k - 1) slots, and one of order 0 has none

typedef struct {
    uint64_t *starts;
    size_t count, capacity;
} FreeList;

// Starts as {0}.
typedef struct {
    // The end of the last block ever allocated, and the slots in blocks in use.
    size_t end, live;
    FreeList free[ORDERS];
} BlockPool;

static inline size_t block_size(unsigned order) {
    return (size_t)1 << order >> 1;
}

// The order of the smallest block that holds `degree` slots.
static inline unsigned block_order(size_t degree) {
    return degree > 1 ? 65 - (unsigned)__builtin_clzll(degree - 1) : (unsigned)degree;
}

// What `end` would be after taking wanted[k] blocks of each order k.
size_t pool_end_after(const BlockPool *pool, const size_t wanted[ORDERS]);

uint64_t pool_take(BlockPool *pool, unsigned order);
MUST_CHECK Status pool_free(BlockPool *pool, unsigned order, uint64_t start, Error *error);

// Leaves the pool empty, and ready for use again.
void pool_destroy(BlockPool *pool);
