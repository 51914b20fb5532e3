// Finds the nearest centroid to each product-quantised row, on either device.
//
// Centroids are taken in blocks. For each block, a lookup table holds the squared distance from
// every codeword to each centroid, within the codeword's subspace. A row's distances to the block
// are then the sum of one line of the table for each subspace.
#pragma once

#include "clustering/variants/pq_codes.h"

typedef struct {
    const PqCodes *codes;
    ClDevice *device; // NULL on the CPU
    size_t width;     // the centroids in a block
    float factor;     // a power of two that scales all values, so that their squares fit float32
    float *panel;     // a block's centroids times the factor, dimension-major
    float *table;     // subspaces x codewords x width, on the CPU

    // The codes stay on the device if they fit, and else stream through `bytes` in pieces.
    struct {
        ClBuffer codebook, panel, table, bytes, labels, distances;
        size_t piece_rows;
        size_t lanes; // work-items for each row
    } opencl;
} PqScan;

// Borrows the codes.
MUST_CHECK Status pq_scan_create(const Device *device, const PqCodes *codes, PqScan *scan,
                                 Error *error);
void pq_scan_destroy(PqScan *scan);

// The host memory that a scan takes.
size_t pq_scan_memory(const FitParams *params, size_t dim);

// Ties go to the lower number. The distances are squared, and multiplied by the square of `factor`.
MUST_CHECK Status pq_scan_run(const PqScan *scan, const Matrix *centroids, Neighbours *nearest,
                              Error *error);
