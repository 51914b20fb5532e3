#include "kernels/opencl/permute.h"

#include "base/memory.h"

enum { ITEM_LANES = 8 }; // mirrored in permute.cl

static const ClProgram program = {.files = (const char *const[]){"permute.cl", NULL}};

static Status gather(ClBuffer *items, size_t item_bytes, const ClBuffer *order, size_t count,
                     Error *error) {
    if (!items->handle)
        return STATUS_OK;
    ClBuffer moved;
    TRY(cl_buffer_create(items->device, items->bytes, &moved, error));
    const Status status = CL_LAUNCH(items->device, &program, "gather_items", count * ITEM_LANES,
                                    error, cl_buffer(items), cl_buffer(order), cl_number(count),
                                    cl_number(item_bytes), cl_buffer(&moved));
    SWAP(*items, moved);
    cl_buffer_destroy(&moved);
    return status;
}

Status cl_rows_reorder(const ClSpace *space, ClRows *rows, const int32_t *order, Error *error) {
    if (!rows->values.handle || space->shape != SCAN_SHAPE_GPU ||
        cl_memory_left(space->device) < cl_rows_bytes(rows) + rows->count * sizeof *order) {
        cl_rows_destroy(rows);
        return STATUS_OK;
    }
    const size_t count = rows->count, row_bytes = space->host->dim * element_bytes(rows->element);
    ClBuffer places;
    Status status;
    TRY_OR_DONE(cl_buffer_from(space->device, order, count * sizeof *order, &places, error));
    TRY_OR_DONE(gather(&rows->values, row_bytes, &places, count, error));
    TRY_OR_DONE(gather(&rows->scales, rows->scales.bytes / count, &places, count, error));
    TRY_OR_DONE(gather(&rows->biases, sizeof(float), &places, count, error));
    TRY_OR_DONE(gather(&rows->ids, sizeof(int32_t), &places, count, error));
done:
    cl_buffer_destroy(&places);
    return status;
}

Status cl_copy_edges(const ClBuffer *from, size_t from_width, size_t nodes,
                     const ClBuffer *new_numbers, const ClBuffer *to, size_t width, Error *error) {
    return CL_LAUNCH(from->device, &program, "copy_edges", nodes * ITEM_LANES, error,
                     cl_buffer(from), cl_number(from_width), cl_number(nodes),
                     cl_buffer(new_numbers), cl_buffer(to), cl_number(width));
}
