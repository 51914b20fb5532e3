// The rows that the gap statistic looks at. It compares them with continuous data, beside which
// rounded values and copies of rows would pass for tight clusters.
#pragma once

#include "kernels/device.h"

typedef struct {
    Matrix rows;          // in which copies count once, unless they are what shapes the data
    Matrix dithered;      // the same, with each rounded value spread over its step
    size_t distinct;      // rows
    size_t most_clusters; // that so many distinct rows can show
    bool has_copies;      // among `rows`
} GapSample;

// Draws `count` rows, of which fewer may remain. On failure `sample` may be half built, and still
// goes to gap_sample_destroy().
MUST_CHECK Status gap_sample_draw(const Device *cpu, const Matrix *rows, size_t count,
                                  Random *random, GapSample *sample, Error *error);
void gap_sample_destroy(GapSample *sample);
