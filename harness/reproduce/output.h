// Comparisons for people: as text, as Markdown and as plots.
#pragma once

#include "harness/reproduce/comparison.h"

// side_by_side.c
void side_by_side_add(const Comparison *comparison, Text *out);

// summary.c
void summary_add(const Comparison *comparisons, size_t count, bool markdown, Text *out);

// STATUS_WRONG, with the counts, unless every row holds.
MUST_CHECK Status summary_verdict(const Comparison *comparisons, size_t count, Error *error);

// plots.c. Only judged rows are drawn: a table's in FOLDER/TABLE/plots, and all in FOLDER/plots.
MUST_CHECK Status plot_table(const Comparison *comparison, const char *folder, Error *error);
MUST_CHECK Status plot_agreement(const Comparison *comparisons, size_t count, const char *folder,
                                 Error *error);
