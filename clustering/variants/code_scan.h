// The nearest centroid to what each code decodes to, on either device.
//
// Centroids come in blocks. A table holds the squared distance from every codeword to the block's
// centroids, within its subspace, so a row's distances are the sum of one line a subspace.
#pragma once

#include "clustering/variants/codes.h"

typedef struct {
    const PqCodes *codes;
    ClDevice *device; // NULL on the CPU
    size_t width;     // the centroids in a block
    float factor;     // a power of two on all values, which keeps their squares in float32's range
    float *panel;     // a block's centroids times the factor, dimension-major
    float *table;     // subspaces x codewords x width, on the CPU

    // The codes stay on the device if they fit, and else stream through `bytes` in pieces.
    struct {
        ClBuffer book, panel, table, bytes, labels, distances;
        size_t piece_rows;
    } opencl;
} CodeScan;

// Borrows the codes.
MUST_CHECK Status code_scan_create(const Device *device, const PqCodes *codes, CodeScan *scan,
                                   Error *error);
void code_scan_destroy(CodeScan *scan);

// The host memory that a scan takes.
size_t code_scan_memory(const FitParams *params, size_t dim);

// Ties go to the lower number. The distances are squared, and times the factor's square.
MUST_CHECK Status code_scan_run(const CodeScan *scan, const Matrix *centroids, Neighbours *nearest,
                                Error *error);
