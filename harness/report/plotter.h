// Running gnuplot. Each plot is saved as a whole script, data included, and drawn as SVG and PNG.
#pragma once

#include "base/embedded.h"
#include "harness/report/table.h"

extern const EmbeddedFile plot_scripts[];

struct Plotter {
    char *folder;
    bool gnuplot_missing;
    size_t drawn;
    Report *gallery; // gets each SVG as a picture; or NULL
    bool svg_only;
};

// The pixels of a plot's height that its headings and its axis take.
enum { PLOT_MARGINS = 170 };

typedef struct {
    const char *name;   // the end of the files' names
    const char *script; // in plots/
    const char *data;   // gnuplot text that defines what the script reads
    size_t width, height;
} Plot;

// The size of a plot whose legend has names of this many letters, and this many lines.
size_t plot_width(size_t letters);
size_t plot_height(size_t lines);
size_t plot_width_for(const Names *legend);

// Fails only if the script cannot be saved. Trouble with gnuplot is a warning.
MUST_CHECK Status plotter_draw(Plotter *plotter, const ReportTable *table, const Plot *plot,
                               Error *error);

// Adds a gnuplot string that holds exactly this text, and ends the line.
void plot_add_string(Text *script, const char *text);

// Defines the array `variable`, of these texts.
void plot_add_names(Text *script, const char *variable, const Names *names);
