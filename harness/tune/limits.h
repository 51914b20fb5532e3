// What a setting must keep besides the target: the goal's limits, and the config's floors.
#pragma once

#include "harness/tune/bench.h"

typedef enum {
    LIMITS_BUILD = 1,   // a build that breaks one does so on every rung
    LIMITS_QUALITY = 2, // a higher rung may keep what this one breaks
    LIMITS_OTHER = 4,
    LIMITS_ALL = LIMITS_BUILD | LIMITS_QUALITY | LIMITS_OTHER
} LimitKinds;

// Whether the step's `row`, or measurement, keeps the limits of these kinds. Its figures are first
// scaled to all points and all queries. If not, `why` names a limit that it breaks.
bool limits_kept(const Bench *bench, const Step *step, const cJSON *row, LimitKinds kinds,
                 Error *why);
