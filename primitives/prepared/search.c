// The primitive `nearest`, which is the indices' exact search, and `top_k` on OpenCL, which is only
// that search's merging of candidates.
#include "primitives/primitive.h"

#include "base/float_bits.h"
#include "vectors/store.h"

#include <string.h>

typedef struct {
    Frame frame;
    VectorStore points;
    Matrix queries;
    Neighbours found;
    ClBatch batch;
} PreparedSearch;

static Matrix rows_of(const Array *array, size_t width) {
    return (Matrix){array->values, array->count / width, width};
}

static Status create(const Device *device, const Matrix *base, Matrix queries, size_t k,
                     void **state, Error *error) {
    PreparedSearch *search = NULL;
    TRY(ALLOCATE(search, 1, error));
    *state = search;
    search->queries = queries;
    TRY(neighbours_create(queries.rows, k, &search->found, error));
    return frame_create(device, vectors_of(base), METRIC_EUCLIDEAN, &search->frame, error);
}

static void release(void *state) {
    PreparedSearch *search = state;
    cl_batch_destroy(&search->batch);
    vector_store_destroy(&search->points);
    frame_destroy(&search->frame);
    neighbours_destroy(&search->found);
    free(search);
}

// Loads the queries into a batch that has exactly `slots` slots, or the usual number if that is 0.
static Status load_batch(PreparedSearch *search, size_t slots, Error *error) {
    const ClSpace *space = &search->frame.opencl;
    const size_t queries = search->queries.rows;
    TRY(cl_batch_create(space, queries, search->found.k,
                        slots ? slots : cl_scan_slots(space, queries, NULL), &search->batch,
                        error));
    if (search->batch.capacity < queries || search->batch.slots < slots)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "it does not fit one batch on the device; lower the length");
    return cl_batch_load(&search->batch, &search->queries, 0, error);
}

static Status fetch(void *state, const Array *out, Error *error) {
    PreparedSearch *search = state;
    if (search->batch.space)
        TRY(cl_read_neighbours(&search->frame.space, &search->batch.best,
                               vectors_of(&search->queries), &search->found, error));
    memcpy(out->values, search->found.ids, array_bytes(out));
    return STATUS_OK;
}

static Status prepare_nearest(const Device *device, const PrimitiveCall *call, void **state,
                              Error *error) {
    const Matrix base = rows_of(&call->x, call->width);
    TRY(create(device, &base, rows_of(&call->y, call->width), 1, state, error));
    PreparedSearch *search = *state;
    TRY(vector_store_of_matrix(&search->frame, &base, &search->points, error));
    return device->opencl ? load_batch(search, 0, error) : STATUS_OK;
}

static Status search_on_cpu(void *state, Error *error) {
    PreparedSearch *search = state;
    return vector_store_scan(&search->points, &search->queries, NULL, &search->found, error);
}

static Status search_on_opencl(void *state, Error *error) {
    const PreparedSearch *search = state;
    TRY(cl_batch_clear(&search->batch, error));
    return cl_points_scan(&search->points.opencl, &search->batch, NULL, error);
}

// Treats each row as a query, and its values as the candidates that a scan found, k in each slot.
static Status prepare_top_k(const Device *device, const PrimitiveCall *call, void **state,
                            Error *error) {
    const size_t k = call->k, rows = call->x.count / call->width, slots = divide_up(call->width, k);
    const Matrix queries = {call->x.values, rows, 1};
    TRY(create(device, &queries, queries, k, state, error));
    PreparedSearch *search = *state;
    TRY(load_batch(search, slots, error));
    uint64_t *keys = NULL, *key;
    TRY(ALLOCATE_ALIGNED(keys, slots * rows * k, error));
    key = keys;
    for (size_t first = 0; first < call->width; first += k)
        for (const float *row = queries.values; row < queries.values + call->x.count;
             row += call->width)
            for (size_t i = first; i < first + k; i++)
                *key++ = i < call->width ? (uint64_t)float_bits(row[i]) << 32 | i : UINT64_MAX;
    const Status status =
        cl_write(&search->batch.found, 0, keys, slots * rows * k * sizeof *keys, error);
    free(keys);
    return status;
}

static Status merge_on_opencl(void *state, Error *error) {
    const ClBatch *batch = &((PreparedSearch *)state)->batch;
    TRY(cl_batch_clear(batch, error));
    TRY(cl_fill(&batch->found_counts, (uint32_t)batch->k, error));
    TRY(cl_batch_merge(batch, batch->slots, error));
    return cl_batch_sort(batch, error);
}

const PreparedRoutine nearest_on_cpu = {prepare_nearest, search_on_cpu, fetch, release};
const PreparedRoutine nearest_on_opencl = {prepare_nearest, search_on_opencl, fetch, release};
const PreparedRoutine top_k_on_opencl = {prepare_top_k, merge_on_opencl, fetch, release};
