// Each metric from run to run, where a report holds several runs of one grid.
#pragma once

#include "harness/report/plotter.h"

// Draws nothing for a single run, or for the shards of one: no key comes twice in those.
MUST_CHECK Status trends_draw(const Report *report, Plotter *plotter, Error *error);
