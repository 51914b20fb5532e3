// The scan as a matrix product and a selection. A block of rows at a time is centred into float32
// and multiplied with the queries by CLBlast, and scan_products.cl filters the products. Storing
// the products costs memory traffic, which a tuned SGEMM makes up for on a GPU at many dimensions.
#include "kernels/opencl/scan.h"

#include "kernels/batch_sizes.h"

// Bounds the products' memory, and the multiply-adds of one SGEMM for each compute unit.
#define MOST_PRODUCTS (CL_PRODUCTS_BYTES / sizeof(float))
#define PRODUCT_WORK_PER_UNIT ((size_t)1 << 31)

enum { MOST_BLOCK_ROWS = 16384 };

static size_t choose_block_rows(const ClRows *points, const ClBatch *batch) {
    ClDevice *device = batch->space->device;
    const size_t queries = batch->queries.count, dim = batch->space->host->dim;
    const size_t products =
        min_size(MOST_PRODUCTS, PRODUCT_WORK_PER_UNIT * cl_info(device)->compute_units / dim);
    // Most of what is left goes to CLBlast's padded copies of all three matrices.
    const size_t fit = cl_items_that_fit(device, (queries + dim) * sizeof(float), 8);
    return even_part(points->count,
                     clamp_size(products / queries, 1, min_size(fit, MOST_BLOCK_ROWS)));
}

Status cl_scan_clblast(const ClRows *points, const ClBatch *batch, Error *error) {
    const ClSpace *space = batch->space;
    const size_t queries = batch->queries.count, dim = space->host->dim;
    const size_t block_rows = choose_block_rows(points, batch);
    ClBuffer centred = {0}, products = {0}, scratch = {0};
    Status status;
    TRY_OR_DONE(cl_buffer_create(space->device, block_rows * dim * sizeof(float), &centred, error));
    TRY_OR_DONE(
        cl_buffer_create(space->device, block_rows * queries * sizeof(float), &products, error));
    for (size_t first = 0; first < points->count; first += block_rows) {
        const size_t rows = min_size(block_rows, points->count - first);
        TRY_OR_DONE(cl_rows_centre(space, points, first, rows, &centred, error));
        TRY_OR_DONE(cl_multiply((ClProductShape){rows, queries, dim}, &centred, &batch->centred,
                                &products, &scratch, error));
        TRY_OR_DONE(CL_LAUNCH(space->device, &points->program, "scan_products",
                              batch->slots * queries, error, CL_SCAN_ARGUMENTS(points, batch),
                              cl_buffer(&products), cl_number(first), cl_number(rows),
                              cl_number(batch->slots)));
        TRY_OR_DONE(cl_batch_merge(batch, batch->slots, error));
    }
done:
    cl_buffer_destroy(&centred);
    cl_buffer_destroy(&products);
    cl_buffer_destroy(&scratch);
    return status;
}
