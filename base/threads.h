// How many OpenMP threads there are, on a machine that other jobs share.
#pragma once

#include <stddef.h>

// The CPU quota if it is less than the cores that this process may run on, and otherwise 0.
size_t threads_quota(void);

// Lowers the calling thread's OpenMP thread count to the quota, unless that count has been changed
// from the default of one for each core.
void threads_follow_quota(void);

// Sets the calling thread's OpenMP thread count, unless `count` is 0. Until threads_release(),
// OpenMP's waiting threads sleep instead of spinning whenever other work wants their cores.
void threads_use(size_t count);
void threads_release(void);

// The Linux scheduler's statistics, summed over this process's threads except the monitor. All but
// the clock are 0 if the kernel does not keep them.
typedef struct {
    double clock_ms, running_ms, waiting_ms, timeslices;
} Scheduling;

Scheduling threads_scheduling(void);
