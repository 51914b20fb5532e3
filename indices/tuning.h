// What an index type tells `anngrid tune` about itself. All of it is optional: an index that says
// nothing is tried by default, with its build parameters at their defaults and its effort anywhere
// in its range, and its recall is confirmed under the most cautious assumptions.
#pragma once

#include "base/params.h"

// From one effort to the next. Such a step costs about 7% more time.
#define TUNING_EFFORT_RATIO 1.1

enum { MOST_TUNED_PARAMS = 6, MOST_LISTED_VALUES = 4 };

// The values to try for one parameter: those that are listed, and then a geometric series.
typedef struct {
    const char *param;
    double from, to, times; // `times` is 0 if there is no series
    size_t listed_count;
    double listed[MOST_LISTED_VALUES];
} TuningRange;

// The tuner takes each range unless the user gives that parameter. A range may run past what the
// data or the other parameters allow, since the settings that `check` refuses are skipped.
typedef struct {
    TuningRange ranges[MOST_TUNED_PARAMS]; // those after the last have no `param`
} TuningSpace;

// Whether a tuning that names no index tries this one. Of two types that the cost model cannot tell
// apart, one that is TUNE_LAST is tried second.
typedef enum { TUNE_BY_DEFAULT, TUNE_LAST, TUNE_ON_REQUEST } TuningPriority;

typedef struct {
    TuningPriority priority;

    // `build_matters` if the goal counts the build's time or limits it. A space that leaves the
    // effort out gets the effort's whole range.
    TuningSpace (*space)(const DataShape *shape, bool build_matters);

    // The effort that typical data needs for a recall with so many nines: 2 stands for 0.99. It
    // only decides which index is tried first. The default is the middle of the effort's range.
    double (*likely_effort)(double nines, size_t k);

    // Its recall hardly changes when it is built again on a few more points. Otherwise a winner
    // that was tuned without some held-out rows is built and checked on the full base too.
    bool stable_recall;

    // Its miss rate grows in proportion to the number of points. Otherwise it is assumed to grow
    // with their cube, as a graph's can.
    bool linear_misses;
} TuningHints;
