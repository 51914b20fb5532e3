// A plot of bars, with a line for each build of a table and a panel for each metric.
#pragma once

#include "harness/report/plotter.h"

typedef struct {
    const char *metric, *heading;
} BarPanel;

// Leaves out the builds that lack the first metric. No figure may be negative.
MUST_CHECK Status bars_draw(const ReportTable *table, const char *name, const BarPanel *panels,
                            size_t count, Plotter *plotter, Error *error);
