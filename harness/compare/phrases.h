// How every format words a diff.
#pragma once

#include "harness/compare/diff.h"

// "Regression: 1 row worse, 2 undecided, 20 same".
void phrase_summary(Text *out, const Diff *diff);

// The figure of one side, or "-". An estimate starts with ~.
void phrase_figure(Text *out, const DiffRow *row, const Change *change, bool current);

// "+52.0%", or a plain difference where the column's tolerance is one. Nothing without two figures.
void phrase_move(Text *out, const Change *change);

// "+31% to +76%", or nothing.
void phrase_interval(Text *out, const Change *change);

// Whether it moved or may have, and is the first to say so.
bool change_is_finding(const Change *change);
