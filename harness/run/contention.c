#include "harness/run/contention.h"

#include <math.h>

// Waking an idle processor counts as a wait too, but takes less than this.
#define LEAST_WAIT_MS 0.2

// A worker sleeps while an external program works, so its waits also count against the clock.
double contention_since(const Scheduling *start) {
    const Scheduling end = threads_scheduling();
    const double waiting = end.waiting_ms - start->waiting_ms;
    if (waiting <= LEAST_WAIT_MS * fmax(end.turns - start->turns, 1))
        return 1;
    const double wanted = waiting + fmax(end.running_ms - start->running_ms, 0);
    return 1 / (1 - waiting / fmax(wanted, end.clock_ms - start->clock_ms));
}
