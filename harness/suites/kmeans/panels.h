// A plot of named lines, with up to two figures against one, in panels side by side.
#pragma once

#include "harness/report/plotter.h"

enum { MOST_PANELS = 2 };

typedef struct {
    const char *label;
    bool logarithmic;
} PanelAxis;

typedef struct {
    size_t line;
    bool opencl;
    double x, y[MOST_PANELS];
} Dot;

typedef struct {
    const char *name; // the end of the files' names
    PanelAxis x, y[MOST_PANELS];
    bool joined; // or else the dots stand alone

    // Start as {0}.
    Names lines;
    Dot *dots;
    size_t count;
} Panels;

// Leaves out what its axis cannot show, such as NaN.
void panels_add(Panels *panels, const char *line, const cJSON *row, double x,
                const double y[MOST_PANELS]);

// Draws the panels that have dots, if they are at two places or more, and releases them.
MUST_CHECK Status panels_finish(Panels *panels, const ReportTable *table, Plotter *plotter,
                                Error *error);
