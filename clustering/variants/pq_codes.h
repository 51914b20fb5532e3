// Product quantisation (Jégou, Douze and Schmid, 2011). The dimensions are cut into consecutive
// ranges, the subspaces. Each subspace has up to 256 codewords, learnt by k-means, and a row is
// stored as the number of its nearest codeword in each subspace.
#pragma once

#include "clustering/fit.h"

enum { MOST_CODEWORDS = 256 };

typedef struct {
    Matrix codebook; // row w holds codeword w of every subspace, side by side
    uint8_t *bytes;  // rows x subspaces
    size_t rows, subspaces;
} PqCodes;

// Learns the codewords from a sample, and encodes every row, at unit length under cosine.
MUST_CHECK Status pq_codes_create(const Frame *frame, const Matrix *rows, const FitParams *params,
                                  Random *random, PqCodes *codes, uint64_t *evaluations,
                                  Error *error);
void pq_codes_destroy(PqCodes *codes);

// Roughly the most host memory that encoding takes, including the codes.
size_t pq_codes_memory(const FitParams *params, const DataShape *shape);

// A subspace's first dimension. The last one ends where `subspace` = codes->subspaces starts.
static inline size_t pq_codes_start(const PqCodes *codes, size_t subspace) {
    return part_start(subspace, codes->subspaces, codes->codebook.dim);
}

// Writes the mean of these rows' decoded vectors. `sums` is scratch, with an element per dimension.
void pq_codes_average(const PqCodes *codes, const int32_t *members, size_t count, double *sums,
                      float *mean);
