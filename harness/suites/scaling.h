// Plots of how a job scales from one OpenCL device to several.
#pragma once

#include "harness/report/plotter.h"

// Draws strong and weak scaling for the suite's tables, by the time in `metric`. Without rows on
// several devices it draws nothing.
MUST_CHECK Status scaling_plot(const Report *report, const Suite *suite, const char *metric,
                               Plotter *plotter, Error *error);
