// Product-quantised rows (Jégou, Douze and Schmid, 2011). The dimensions are cut into runs, the
// subspaces, and in each a row is replaced by the number of the nearest of up to 256 codewords.
#pragma once

#include "clustering/fit.h"

enum { MOST_CODEWORDS = 256 };

typedef struct {
    Matrix book;    // row w holds codeword w of every subspace, side by side
    uint8_t *bytes; // rows x subspaces
    size_t rows, subspaces;
} PqCodes;

// Learns the codewords from a sample, and codes every row, under cosine at unit length.
MUST_CHECK Status codes_create(const Frame *frame, const Matrix *rows, const FitParams *params,
                               Random *random, PqCodes *codes, uint64_t *evaluations, Error *error);
void codes_destroy(PqCodes *codes);

// Roughly the most host memory that making them takes, themselves included.
size_t codes_memory(const FitParams *params, const DataShape *shape);

// A subspace's first dimension. The last one ends where `subspace` = codes->subspaces starts.
static inline size_t codes_start(const PqCodes *codes, size_t subspace) {
    return part_start(subspace, codes->subspaces, codes->book.dim);
}

// Writes the mean of what these rows decode to. `sums` is scratch, with a place a dimension.
void codes_average(const PqCodes *codes, const int32_t *members, size_t count, double *sums,
                   float *mean);
