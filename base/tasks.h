// A parallel loop for work that is often tiny, such as a search for one query. OpenMP's own `if`
// clause still sets up a team, which takes about as long as a tenth of such a search.
#pragma once

#include "base/sizes.h"

// Calls `task` for the items from `first` to `end`, with `step` items at a time.
static inline void tasks_run(size_t count, size_t step,
                             void (*task)(void *context, size_t first, size_t end), void *context) {
    if (count <= step) {
        task(context, 0, count);
        return;
    }
#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < count; first += step)
        task(context, first, min_size(first + step, count));
}
