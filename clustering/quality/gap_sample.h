// The sample that the gap statistic works on. The statistic compares it with continuous data, next
// to which rounded values and copies of rows would look like tight clusters.
#pragma once

#include "kernels/device.h"

typedef struct {
    Matrix rows;          // without copies, unless they are part of the data's structure
    Matrix dithered;      // the same, with each rounded value spread over its step
    size_t distinct;      // the number of distinct rows
    size_t most_clusters; // the most clusters that so many distinct rows can show
    bool has_copies;      // `rows` still has copies
} GapSample;

// Samples `count` rows, of which fewer may remain once copies are removed. Call
// gap_sample_destroy() even after a failure.
MUST_CHECK Status gap_sample_create(const Device *cpu, const Matrix *rows, size_t count,
                                    Random *random, GapSample *sample, Error *error);
void gap_sample_destroy(GapSample *sample);
