// The scan as a matrix product and a selection. A part of the rows at a time is centred into
// float32 and multiplied with the queries by CLBlast, scan_products.cl reduces the products to the
// minima of blocks, and select.cl measures the promising blocks. Storing the products costs memory
// traffic, which pays only where CLBlast is much better tuned for the device than the fused kernel.
#include "kernels/opencl/scan.h"

#include "kernels/batch_sizes.h"
#include "kernels/opencl/minima.h"

// CLBlast's launches cannot be timed, so an SGEMM keeps to this share of a second at the device's
// speed.
#define MOST_PRODUCT_SECONDS 0.05

enum { MOST_PART_ROWS = 16384 };

static size_t choose_part_rows(const ClRows *points, const ClBatch *batch) {
    ClDevice *device = batch->space->device;
    const size_t queries = batch->queries.count, dim = batch->space->host->dim;
    const size_t work = (size_t)(MOST_PRODUCT_SECONDS * cl_tuning(device)->speed * 1e9 / 2);
    const size_t products = min_size(CL_PRODUCTS_BYTES / sizeof(float), work / dim);
    // Most of what is left goes to CLBlast's padded copies of all three matrices.
    const size_t fit = cl_items_that_fit(device, (queries + dim) * sizeof(float), 8);
    return even_part(points->count,
                     clamp_size(products / queries, 1, min_size(fit, MOST_PART_ROWS)));
}

Status cl_scan_clblast(const ClRows *points, const ClBatch *batch, Error *error) {
    const ClSpace *space = batch->space;
    const size_t queries = batch->queries.count, dim = space->host->dim;
    const size_t part_rows = choose_part_rows(points, batch);
    const size_t block_rows = cl_block_rows(points, batch, part_rows);
    ClBuffer centred = {0}, products = {0}, scratch = {0}, minima = {0};
    ClMinima scan = {points,
                     batch,
                     .query_count = queries,
                     .block_rows = block_rows,
                     .minima = &minima,
                     .pitch = round_up(divide_up(part_rows, block_rows), 4)};
    Status status;
    TRY_OR_DONE(cl_buffer_create(space->device, part_rows * dim * sizeof(float), &centred, error));
    TRY_OR_DONE(
        cl_buffer_create(space->device, part_rows * queries * sizeof(float), &products, error));
    TRY_OR_DONE(
        cl_buffer_create(space->device, scan.pitch * queries * sizeof(float), &minima, error));
    for (; scan.first_row < points->count; scan.first_row = scan.end_row) {
        scan.end_row = min_size(scan.first_row + part_rows, points->count);
        const size_t rows = scan.end_row - scan.first_row;
        TRY_OR_DONE(cl_rows_centre(space, points, scan.first_row, rows, &centred, error));
        TRY_OR_DONE(cl_multiply((ClProductShape){rows, queries, dim}, &centred, &batch->centred,
                                &products, &scratch, error));
        TRY_OR_DONE(CL_LAUNCH(space->device, &points->program, "scan_products",
                              scan.pitch * queries, error, CL_SCAN_ARGUMENTS(points, batch),
                              cl_buffer(&products), cl_number(scan.first_row), cl_number(rows),
                              cl_number(block_rows), cl_buffer(&minima), cl_number(scan.pitch)));
        TRY_OR_DONE(cl_minima_select(&scan, error));
    }
done:
    cl_buffer_destroy(&centred);
    cl_buffer_destroy(&products);
    cl_buffer_destroy(&scratch);
    cl_buffer_destroy(&minima);
    return status;
}
