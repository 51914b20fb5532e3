// A plot of named lines, with up to two figures against one, in panels side by side.
#pragma once

#include "harness/report/plotter.h"

enum { CHART_PANELS = 2 };

typedef struct {
    const char *label;
    bool logarithmic;
} ChartAxis;

typedef struct {
    size_t line;
    bool opencl;
    double x, y[CHART_PANELS];
} Dot;

typedef struct {
    const char *name; // the end of the files' names
    ChartAxis x, y[CHART_PANELS];
    bool joined; // or else the dots stand alone

    // Start as {0}.
    Names lines;
    Dot *dots;
    size_t count;
} Chart;

// Leaves out what its axis cannot show, such as NaN.
void chart_add(Chart *chart, const char *line, const cJSON *row, double x,
               const double y[CHART_PANELS]);

// Draws the panels that have dots, if they are at two places or more, and releases the chart.
MUST_CHECK Status chart_finish(Chart *chart, const ReportTable *table, Plotter *plotter,
                               Error *error);
