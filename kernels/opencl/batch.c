#include "kernels/opencl/batch.h"

#include "base/float_bits.h"
#include "base/memory.h"
#include "kernels/batch_sizes.h"

typedef uint64_t Key;

Status cl_batch_create(const ClSpace *space, size_t queries, size_t k, size_t slots, ClBatch *batch,
                       Error *error) {
    ClDevice *device = space->device;
    const size_t vector_bytes = space->host->dim * sizeof(float), heap_bytes = k * sizeof(Key);
    const size_t slot_bytes = heap_bytes + 2 * sizeof(uint32_t);
    slots = min_size(slots, cl_items_that_fit(device, slot_bytes * CL_GPU_TILE, 4));
    const size_t query_bytes =
        cl_row_bytes(space, ELEMENT_FLOAT32) + vector_bytes + heap_bytes + slots * slot_bytes;
    const size_t most = min_size(
        cl_items_that_fit(device, query_bytes, 2),
        min_size(CL_BATCH_BYTES / query_bytes, divide_up(CL_HEAPS_BYTES, slots * slot_bytes)));
    const size_t capacity = even_part(queries, most);

    *batch = (ClBatch){.space = space, .capacity = capacity, .k = k, .slots = slots};
    TRY(cl_rows_create(space, ELEMENT_FLOAT32, capacity, CL_ROWS_QUERIES, &batch->queries, error));
    TRY(cl_buffer_create(device, capacity * vector_bytes, &batch->centred, error));
    TRY(cl_buffer_create(device, capacity * heap_bytes, &batch->best, error));
    TRY(cl_buffer_create(device, capacity * slots * heap_bytes, &batch->found, error));
    TRY(cl_buffer_create(device, capacity * slots * sizeof(uint32_t), &batch->found_counts, error));
    return cl_buffer_create(device, capacity * slots * sizeof(uint32_t), &batch->pairs, error);
}

void cl_batch_destroy(ClBatch *batch) {
    cl_rows_destroy(&batch->queries);
    cl_buffer_destroy(&batch->centred);
    cl_buffer_destroy(&batch->best);
    cl_buffer_destroy(&batch->found);
    cl_buffer_destroy(&batch->found_counts);
    cl_buffer_destroy(&batch->pairs);
    cl_buffer_destroy(&batch->gaps);
    cl_buffer_destroy(&batch->scores);
}

Status cl_batch_load(ClBatch *batch, const Matrix *queries, size_t first, Error *error) {
    const size_t count = min_size(batch->capacity, queries->rows - first);
    const Vectors source = vectors_of(queries);
    TRY(cl_rows_upload(batch->space, &source, NULL, first, count, &batch->queries, error));
    TRY(cl_rows_centre(batch->space, &batch->queries, 0, count, &batch->centred, error));
    return cl_batch_clear(batch, error);
}

Status cl_batch_clear(const ClBatch *batch, Error *error) {
    const size_t count = batch->queries.count;
    return CL_LAUNCH(batch->space->device, &batch->space->program, "clear_best", count, error,
                     cl_buffer(&batch->best), cl_buffer(&batch->found_counts), cl_number(count),
                     cl_number(batch->slots), cl_number(batch->k));
}

Status cl_batch_merge(const ClBatch *batch, size_t slots, Error *error) {
    const size_t count = batch->queries.count;
    return CL_LAUNCH(batch->space->device, &batch->space->program, "merge_found", count, error,
                     cl_buffer(&batch->best), cl_buffer(&batch->found),
                     cl_buffer(&batch->found_counts), cl_number(count), cl_number(slots),
                     cl_number(batch->k));
}

// Mirrors key_distance() in top_k.cl.
static float key_distance(const Space *host, Key key) {
    const uint32_t bits = (uint32_t)(key >> 32);
    return host->metric == METRIC_IP ? float_from_ordered(bits) : float_from_bits(bits);
}

static float reported_distance(const Space *host, float distance, double query_scale) {
    if (host->metric == METRIC_EUCLIDEAN)
        return distance;
    if (host->metric == METRIC_IP)
        return space_reported_distance(host, distance / query_scale);
    // The square root of 2, rounded, stands for a right angle and has to come out as exactly 1.
    return distance == (float)M_SQRT2 ? 1
                                      : space_reported_distance(host, (double)distance * distance);
}

static Status decode(const Space *host, const Key *keys, const Vectors *queries, float *buffer,
                     Neighbours *found, Error *error) {
    for (size_t row = 0; row < found->rows; row++) {
        const double scale = host->metric == METRIC_IP
                                 ? space_query_scale(host, vectors_row(queries, row, buffer))
                                 : 1;
        for (size_t i = row * found->k; i < (row + 1) * found->k; i++) {
            const float distance = key_distance(host, keys[i]);
            found->ids[i] = (int32_t)(uint32_t)keys[i];
            if (isinf(distance) && found->ids[i] != NO_NEIGHBOUR)
                return FAIL(error, STATUS_UNSUPPORTED,
                            "distances are too large for float32, in which OpenCL ranks; scale the "
                            "data down");
            found->distances[i] = reported_distance(host, distance, scale);
        }
    }
    return STATUS_OK;
}

Status cl_read_neighbours(const Space *host, const ClBuffer *sorted, Vectors queries,
                          Neighbours *found, Error *error) {
    Key *keys = NULL;
    float *buffer = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(keys, found->rows * found->k, error));
    TRY_OR_DONE(ALLOCATE(buffer, host->dim, error));
    TRY_OR_DONE(cl_read(sorted, keys, found->rows * found->k * sizeof *keys, error));
    status = decode(host, keys, &queries, buffer, found, error);
done:
    free(keys);
    free(buffer);
    return status;
}

Status cl_batch_sort(const ClBatch *batch, Error *error) {
    const size_t count = batch->queries.count;
    return CL_LAUNCH(batch->space->device, &batch->space->program, "sort_best", count, error,
                     cl_buffer(&batch->best), cl_number(count), cl_number(batch->k));
}

Status cl_batch_read(const ClBatch *batch, const Matrix *queries, Neighbours *found, Error *error) {
    const size_t count = batch->queries.count;
    TRY(cl_batch_sort(batch, error));
    Neighbours rows = neighbours_slice(found, batch->queries.first, count);
    const Matrix asked = matrix_slice(queries, batch->queries.first, count);
    return cl_read_neighbours(batch->space->host, &batch->best, vectors_of(&asked), &rows, error);
}
