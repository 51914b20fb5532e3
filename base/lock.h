// A lock of one byte, for the few instructions that change a short list. Zeroed, it is free.
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef atomic_bool Lock;

static inline void lock_take(Lock *lock) {
    while (atomic_exchange_explicit(lock, true, memory_order_acquire))
        sched_yield();
}

static inline void lock_release(Lock *lock) {
    atomic_store_explicit(lock, false, memory_order_release);
}
