// A spin lock of one byte, for critical sections of a few instructions. Zero means unlocked.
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
