// Hands out blocks of slots whose sizes are powers of two. A freed block serves the next row of its
// size. The pool only keeps the books: the slots are on the device.
#pragma once

#include "base/memory.h"

enum { ORDERS = 33 }; // a block of order k has 2^(k - 1) slots, and one of order 0 has none

typedef struct {
    uint64_t *starts;
    size_t count, capacity;
} FreeList;

// Starts as {0}.
typedef struct {
    size_t end, live; // past the last block that was ever cut, and the slots of those in use
    FreeList free[ORDERS];
} Pool;

static inline size_t block_size(unsigned order) {
    return (size_t)1 << order >> 1;
}

// Of the least block that holds this many.
static inline unsigned block_order(size_t degree) {
    return degree > 1 ? 65 - (unsigned)__builtin_clzll(degree - 1) : (unsigned)degree;
}

// Where `end` would be after taking that many blocks of each order.
size_t pool_end_after(const Pool *pool, const size_t wanted[ORDERS]);

uint64_t pool_take(Pool *pool, unsigned order);
MUST_CHECK Status pool_give_back(Pool *pool, unsigned order, uint64_t start, Error *error);

// Leaves it empty.
void pool_destroy(Pool *pool);
