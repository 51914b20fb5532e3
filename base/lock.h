// A spin lock of one byte, for critical sections of a few instructions. Zero means unlocked.
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef atomic_bool SpinLock;

static inline void lock_take(SpinLock *lock) {
    while (atomic_exchange_explicit(lock, true, memory_order_acquire))
        sched_yield();
}

static inline void lock_release(SpinLock *lock) {
    atomic_store_explicit(lock, false, memory_order_release);
}
