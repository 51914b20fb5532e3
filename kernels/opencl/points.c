#include "kernels/opencl/points.h"

// Keeps the launch that computes a piece's biases short.
#define MOST_PIECE_BYTES (2048 * MIB)

static Status upload_piece(const ClPoints *points, size_t first, ClRows *piece, Error *error) {
    return cl_rows_upload(points->space, &points->base, points->order, first,
                          min_size(points->piece_rows, points->count - first), piece, error);
}

size_t cl_points_most_resident(const ClSpace *space, ElementType element) {
    return cl_memory_left(space->device) / 2 / cl_row_bytes(space, element);
}

Status cl_points_create(const ClSpace *space, const Vectors *base, const int32_t *order,
                        size_t count, ClPoints *points, Error *error) {
    const size_t row_bytes = cl_row_bytes(space, base->element);
    const bool streamed = count > cl_points_most_resident(space, base->element);
    const size_t most_rows = min_size(cl_items_that_fit(space->device, row_bytes, streamed ? 4 : 1),
                                      MOST_PIECE_BYTES / row_bytes);
    *points = (ClPoints){.space = space,
                         .base = vectors_borrow(base),
                         .order = order,
                         .count = count,
                         .piece_rows = even_part(count, most_rows),
                         .streamed = streamed};
    const size_t piece_count = streamed ? 1 : divide_up(count, points->piece_rows);
    TRY(ALLOCATE(points->pieces, piece_count, error));
    points->piece_count = piece_count;
    for (size_t i = 0; i < piece_count; i++) {
        TRY(cl_rows_create(space, base->element, points->piece_rows, order ? CL_ROWS_ORDERED : 0,
                           &points->pieces[i], error));
        TRY(upload_piece(points, i * points->piece_rows, &points->pieces[i], error));
    }
    return cl_wait(space->device, error);
}

void cl_points_destroy(ClPoints *points) {
    for (size_t i = 0; i < points->piece_count; i++)
        cl_rows_destroy(&points->pieces[i]);
    free(points->pieces);
    *points = (ClPoints){0};
}

Footprint cl_points_footprint(const ClPoints *points) {
    const size_t piece_bytes = cl_rows_bytes(&points->pieces[0]);
    const size_t host_bytes =
        points->count * (points->base.dim * element_bytes(points->base.element) +
                         (points->order ? sizeof *points->order : 0));
    return (Footprint){points->streamed ? host_bytes : 0, points->piece_count * piece_bytes};
}

static Status scan_piece(const ClRows *piece, const ClBatch *batch, const Probes *probes,
                         const ClBuffer *chosen, Error *error) {
    if (!probes && batch->space->kernel == SCAN_KERNEL_CLBLAST)
        return cl_scan_clblast(piece, batch, error);
    if (batch->space->shape == SCAN_SHAPE_CPU)
        return cl_scan_cpu(piece, batch, probes, error);
    return probes ? cl_scan_gpu_lists(piece, batch, probes, chosen, error)
                  : cl_scan_gpu(piece, batch, error);
}

Status cl_points_scan_chosen(const ClPoints *points, const ClBatch *batch, const Probes *probes,
                             const ClBuffer *chosen, Error *error) {
    for (size_t first = 0; first < points->count; first += points->piece_rows) {
        ClRows *piece = &points->pieces[points->streamed ? 0 : first / points->piece_rows];
        if (piece->first != first || piece->count == 0)
            TRY(upload_piece(points, first, piece, error));
        TRY(scan_piece(piece, batch, probes, chosen, error));
    }
    return STATUS_OK;
}

Status cl_points_scan(const ClPoints *points, const ClBatch *batch, const Probes *probes,
                      Error *error) {
    return cl_points_scan_chosen(points, batch, probes, NULL, error);
}

Status cl_points_improve(const ClPoints *points, const ClBatch *batch, Error *error) {
    const ClSpace *space = points->space;
    // A guess may lie in another piece, and a selection from minima gains nothing by one.
    if (points->piece_rows < points->count || cl_scan_slots(space, batch->queries.count, NULL) == 0)
        TRY(cl_batch_clear(batch, error));
    else
        TRY(CL_LAUNCH(space->device, &points->pieces[0].program, "remeasure_best",
                      batch->queries.count, error, CL_ROWS_ARGUMENTS(&points->pieces[0]),
                      CL_ROWS_ARGUMENTS(&batch->queries), cl_buffer(&batch->best),
                      cl_number(batch->queries.count), cl_number(space->host->dim)));
    return cl_points_scan(points, batch, NULL, error);
}
