// A plot of named lines, with up to two figures against one, in panels side by side.
#pragma once

#include "harness/report/plotter.h"

enum { MOST_PANELS = 2, MOST_MARKS = 3 };

typedef struct {
    const char *label;
    bool logarithmic;
} PanelAxis;

typedef struct {
    size_t line;
    bool opencl;
    double x, y[MOST_PANELS];
    bool noisy[MOST_PANELS];
} Dot;

typedef struct {
    const char *name; // the end of the files' names
    PanelAxis x, y[MOST_PANELS];
    bool joined;  // or else the dots stand alone
    bool whole_x; // x is a small count, with a tick at each
    // Optional. The second figure is then no panel, but a dotted line of this name under the first.
    const char *floor;

    // Start as {0}.
    Names lines;
    Dot *dots;
    size_t count;
    Names marks;
    double mark_places[MOST_MARKS];
} Panels;

// Leaves out what its axis cannot show, such as NaN.
void panels_add(Panels *panels, const char *line, const cJSON *row, double x,
                const double y[MOST_PANELS]);

// A named upright line, if the axis can show it.
void panels_mark(Panels *panels, const char *name, double x);

// Draws the panels that have dots, if they are at two places or more, and releases them.
MUST_CHECK Status panels_finish(Panels *panels, const ReportTable *table, Plotter *plotter,
                                Error *error);

// Draws a copy of `empty` for each family of tables. `family_of` gives a new string, which is the
// caption, or NULL for a table that is in none.
MUST_CHECK Status panels_by_family(const Panels *empty, char *(*family_of)(const ReportTable *),
                                   void (*add)(Panels *, const ReportTable *), const Report *report,
                                   Plotter *plotter, Error *error);
