#include "harness/runner/contention.h"

#include "base/clock.h"
#include "base/files.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>

// Waking an idle processor counts as a wait too, but takes less than this.
#define LEAST_WAIT_MS 0.2

Scheduling scheduling_read(void) {
    Scheduling sum = {.clock_ms = clock_ms()};
    glob_t threads = {0};
    glob("/proc/self/task/*/schedstat", GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char line[96], *rest = line;
        if (!file_find_line(threads.gl_pathv[i], "", line, sizeof line))
            continue;
        sum.running_ms += strtod(rest, &rest) / 1e6;
        sum.waiting_ms += strtod(rest, &rest) / 1e6;
        sum.turns += strtod(rest, &rest);
    }
    globfree(&threads);
    return sum;
}

// A worker sleeps while an external program works, so its waits also count against the clock.
double contention_since(const Scheduling *start) {
    const Scheduling end = scheduling_read();
    const double waiting = end.waiting_ms - start->waiting_ms;
    if (waiting <= LEAST_WAIT_MS * fmax(end.turns - start->turns, 1))
        return 1;
    const double wanted = waiting + fmax(end.running_ms - start->running_ms, 0);
    return 1 / (1 - waiting / fmax(wanted, end.clock_ms - start->clock_ms));
}
