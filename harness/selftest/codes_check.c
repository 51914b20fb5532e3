// The scan of product-quantised codes, against distances from the rows that they decode to.
#include "harness/selftest/checks.h"

#include "clustering/variants/pq_scan.h"

#include <string.h>

// More than one block, on any device. The last repeats the first, which makes a tie.
enum { CENTROIDS = 70 };

static double squared_distance(const PqCodes *codes, size_t row, const float *centroid) {
    double sum = 0;
    for (size_t subspace = 0; subspace < codes->subspaces; subspace++) {
        const float *word =
            matrix_row(&codes->codebook, codes->bytes[row * codes->subspaces + subspace]);
        for (size_t d = pq_codes_start(codes, subspace); d < pq_codes_start(codes, subspace + 1);
             d++)
            sum += ((double)word[d] - centroid[d]) * ((double)word[d] - centroid[d]);
    }
    return sum;
}

static Status verify_labels(const PqScan *scan, const Matrix *centroids, const Neighbours *nearest,
                            Error *error) {
    const double rounding = (double)(centroids->dim + 4) * FLT_EPSILON;
    for (size_t row = 0; row < nearest->rows; row++) {
        const int32_t label = nearest->ids[row];
        if (label < 0 || label >= CENTROIDS - 1)
            return FAIL(error, STATUS_WRONG, "row %zu got the label %d", row, label);
        const double own = squared_distance(scan->codes, row, matrix_row(centroids, label));
        const double reported = (double)nearest->distances[row] / scan->factor / scan->factor;
        if (!(fabs(reported - own) <= rounding * own))
            return FAIL(error, STATUS_WRONG, "row %zu got the distance %.9g, and not %.9g", row,
                        reported, own);
        for (size_t other = 0; other < CENTROIDS; other++)
            if (squared_distance(scan->codes, row, matrix_row(centroids, other)) <
                (1 - 2 * rounding) * own)
                return FAIL(error, STATUS_WRONG, "row %zu did not get its nearest centroid", row);
    }
    return STATUS_OK;
}

// The case's `queries` are the codewords, and its `k` the subspaces.
Status check_scan_of_codes(const Device *device, Metric metric, const Case *input, Error *error) {
    (void)metric;
    Random random = random_stream(input->n, "codes", 0);
    PqCodes codes = {.rows = input->n, .subspaces = input->k};
    PqScan scan = {0};
    Matrix centroids = {0};
    Neighbours nearest = {0};
    Status status;
    TRY_OR_DONE(draw_rows(input, DRAW_NORMAL, input->queries, "codewords", &codes.codebook, error));
    TRY_OR_DONE(draw_rows(input, DRAW_NORMAL, CENTROIDS, "centroids", &centroids, error));
    memcpy(matrix_row(&centroids, CENTROIDS - 1), centroids.values, input->dim * sizeof(float));
    TRY_OR_DONE(ALLOCATE(codes.bytes, codes.rows * codes.subspaces, error));
    for (size_t i = 0; i < codes.rows * codes.subspaces; i++)
        codes.bytes[i] = (uint8_t)random_below(&random, codes.codebook.rows);
    TRY_OR_DONE(neighbours_create(codes.rows, 1, &nearest, error));
    TRY_OR_DONE(pq_scan_create(device, &codes, &scan, error));
    TRY_OR_DONE(pq_scan_run(&scan, &centroids, &nearest, error));
    TRY_OR_DONE(verify_labels(&scan, &centroids, &nearest, error));
done:
    pq_scan_destroy(&scan);
    pq_codes_destroy(&codes);
    matrix_destroy(&centroids);
    neighbours_destroy(&nearest);
    return status;
}
