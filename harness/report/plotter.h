// Running gnuplot. Each plot is saved as a whole script, data included, and drawn as SVG and PNG.
#pragma once

#include "base/embedded.h"
#include "harness/report/table.h"

extern const EmbeddedFile plot_scripts[];

struct Plotter {
    const char *folder;
    bool gnuplot_missing;
    size_t drawn;
    Report *report; // keeps each SVG for its page; or NULL
    bool svg_only;
};

// Reports draw plots unless ANNGRID_NO_PLOTS is set and not empty. Turning them off sets it, and so
// holds for every anngrid that this process starts too.
void plots_turn_off(void);
bool plots_wanted(void);

// The pixels of a plot's height that its headings and its axis take.
enum { PLOT_MARGINS = 170 };

typedef struct {
    const char *name;   // the end of the files' names
    const char *script; // in plots/
    const char *data;   // gnuplot text that defines what the script reads
    size_t width, height;
} Plot;

// The size of a plot with this legend, or with a legend of this many lines.
size_t plot_width_for(const Names *legend);
size_t plot_height(size_t lines);

// Fails only if the script cannot be saved. Trouble with gnuplot is a warning.
MUST_CHECK Status plotter_draw(Plotter *plotter, const ReportTable *table, const Plot *plot,
                               Error *error);

// Adds a line that sets a gnuplot variable to exactly this text.
void plot_add_string(Text *script, const char *variable, const char *text);

// Defines the array `variable`, of these texts.
void plot_add_names(Text *script, const char *variable, const Names *names);
