// How long this process's threads have waited for a processor, by the kernel's own count. It shows
// a busy machine even where every sample is slowed alike.
#pragma once

// Summed over the threads. All 0 where the kernel keeps no count.
typedef struct {
    double clock_ms, running_ms, waiting_ms, turns;
} Scheduling;

Scheduling scheduling_read(void);

// By what factor waiting has stretched the time since `start`.
double contention_since(const Scheduling *start);
