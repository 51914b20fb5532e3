#include "kernels/opencl/batch.h"

#include "base/float_bits.h"
#include "base/memory.h"
#include "base/scratch.h"
#include "kernels/batch_sizes.h"

enum { LEAST_QUERIES_FOR_SLOTS = 64, PARALLEL_QUERIES = 1024 };

// With no slots, `found` is the spare list of select.cl.
Status cl_batch_create_results(const ClSpace *space, size_t capacity, size_t k, size_t slots,
                               ClBatch *batch, Error *error) {
    ClDevice *device = space->device;
    const size_t heap_bytes = k * sizeof(ClKey);
    *batch = (ClBatch){.space = space, .capacity = capacity, .k = k, .slots = slots};
    TRY(cl_buffer_create(device, capacity * (heap_bytes + sizeof(uint32_t)), &batch->best, error));
    TRY(cl_buffer_create(device, capacity * max_size(slots, 1) * heap_bytes, &batch->found, error));
    if (slots == 0)
        return STATUS_OK;
    TRY(cl_buffer_create(device, capacity * slots * sizeof(uint32_t), &batch->found_counts, error));
    return cl_buffer_create(device, capacity * slots * sizeof(uint32_t), &batch->pairs, error);
}

Status cl_batch_create(const ClSpace *space, size_t queries, size_t k, size_t slots, ClBatch *batch,
                       Error *error) {
    ClDevice *device = space->device;
    const bool centres = space->shape == SCAN_SHAPE_CPU || space->kernel == SCAN_KERNEL_CLBLAST;
    const size_t centred_bytes = centres ? space->host->dim * sizeof(float) : 0;
    const size_t slot_bytes = k * sizeof(ClKey) + 2 * sizeof(uint32_t);
    slots = min_size(slots, cl_items_that_fit(device, slot_bytes * LEAST_QUERIES_FOR_SLOTS, 4));
    const size_t found_bytes = max_size(slots, 1) * slot_bytes;
    const size_t query_bytes =
        cl_row_bytes(space, ELEMENT_FLOAT32) + centred_bytes + slot_bytes + found_bytes;
    const size_t most =
        min_size(cl_items_that_fit(device, query_bytes, 2),
                 min_size(CL_BATCH_BYTES / query_bytes, divide_up(CL_HEAPS_BYTES, found_bytes)));
    const size_t capacity = even_part(queries, most);

    TRY(cl_batch_create_results(space, capacity, k, slots, batch, error));
    TRY(cl_rows_create(space, ELEMENT_FLOAT32, capacity, CL_ROWS_QUERIES, &batch->queries, error));
    return centres ? cl_buffer_create(device, capacity * centred_bytes, &batch->centred, error)
                   : STATUS_OK;
}

void cl_batch_destroy(ClBatch *batch) {
    cl_rows_destroy(&batch->queries);
    cl_buffer_destroy(&batch->centred);
    cl_buffer_destroy(&batch->best);
    cl_buffer_destroy(&batch->found);
    cl_buffer_destroy(&batch->found_counts);
    cl_buffer_destroy(&batch->pairs);
    cl_buffer_destroy(&batch->scores);
}

static Status load(ClBatch *batch, const Matrix *queries, size_t first, const Gaps *gaps,
                   const Probes *probes, Error *error) {
    const size_t count = min_size(batch->capacity, queries->rows - first);
    const Vectors source = vectors_of(queries);
    ClAttachment attachments[CL_MOST_ATTACHMENTS] = {
        {{gaps, gaps ? count * sizeof *gaps : 0}, &batch->gaps_at},
        {.at = &batch->starts_at},
        {.at = &batch->visited_at}};
    if (probes)
        attachments[1].bytes =
            (ClBytes){probes->lists->starts, (probes->lists->count + 1) * sizeof(uint32_t)};
    if (probes && probes->visited)
        attachments[2].bytes = (ClBytes){probes->visited + first * probes->width,
                                         count * probes->width * sizeof(int32_t)};
    TRY(cl_rows_upload_queries(batch->space, &source, first, count, attachments, &batch->queries,
                               error));
    if (batch->centred.handle)
        TRY(cl_rows_centre(batch->space, &batch->queries, 0, count, &batch->centred, error));
    return cl_batch_clear(batch, error);
}

Status cl_batch_load(ClBatch *batch, const Matrix *queries, size_t first, Error *error) {
    return load(batch, queries, first, NULL, NULL, error);
}

// Most batches have no gaps, and the CPU shape groups the visits of lists on the host.
Status cl_batch_load_search(ClBatch *batch, const Matrix *queries, size_t first,
                            const Granularity *granularity, const Probes *probes, Error *error) {
    const size_t count = min_size(batch->capacity, queries->rows - first);
    Gaps *gaps = NULL;
    TRY(ALLOCATE(gaps, count, error));
    bool any = false;
#pragma omp parallel for reduction(| : any) if (count > PARALLEL_QUERIES)
    for (size_t i = 0; i < count; i++) {
        gaps[i] = ties_gaps(batch->space->host, granularity, matrix_row(queries, first + i));
        any |= gaps[i].anywhere > 0 || gaps[i].at_right_angle > 0;
    }
    const Status status = load(batch, queries, first, any ? gaps : NULL,
                               batch->space->shape == SCAN_SHAPE_GPU ? probes : NULL, error);
    free(gaps);
    return status;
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
static float key_distance(const Space *host, ClKey key) {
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

Status cl_decode_neighbours(const Space *host, const ClKey *keys, Vectors queries,
                            Neighbours *found, Error *error) {
    Scratch buffers;
    TRY(scratch_create_rows(1, host->dim, &buffers, error));
    bool overflowed = false;
#pragma omp parallel for reduction(| : overflowed) if (found->rows > PARALLEL_QUERIES)
    for (size_t row = 0; row < found->rows; row++) {
        const double scale =
            host->metric == METRIC_IP
                ? space_query_scale(host, vectors_row(&queries, row, scratch_rows(&buffers)))
                : 1;
        for (size_t i = row * found->k; i < (row + 1) * found->k; i++) {
            const float distance = key_distance(host, keys[i]);
            found->ids[i] = (int32_t)(uint32_t)keys[i];
            found->distances[i] = reported_distance(host, distance, scale);
            overflowed |= isinf(distance) && found->ids[i] != NO_NEIGHBOUR;
        }
    }
    free(buffers.bytes);
    if (overflowed)
        return FAIL(
            error, STATUS_UNSUPPORTED,
            "distances are too large for float32, in which OpenCL ranks; scale the data down");
    return STATUS_OK;
}

// The counts of visited rows follow the keys, and so come in the same transfer.
static Status read_keys(const Space *host, const ClBuffer *sorted, Vectors queries,
                        Neighbours *found, uint64_t *visited_rows, Error *error) {
    const size_t key_count = found->rows * found->k, counted = visited_rows ? found->rows : 0;
    ClKey *keys = NULL;
    TRY(ALLOCATE_ALIGNED(keys, key_count + divide_up(counted, 2), error));
    Status status;
    TRY_OR_DONE(
        cl_read(sorted, keys, key_count * sizeof *keys + counted * sizeof(uint32_t), error));
    for (size_t row = 0; row < counted; row++)
        *visited_rows += ((const uint32_t *)(keys + key_count))[row];
    status = cl_decode_neighbours(host, keys, queries, found, error);
done:
    free(keys);
    return status;
}

Status cl_read_neighbours(const Space *host, const ClBuffer *sorted, Vectors queries,
                          Neighbours *found, Error *error) {
    return read_keys(host, sorted, queries, found, NULL, error);
}

Status cl_batch_sort(const ClBatch *batch, Error *error) {
    const size_t count = batch->queries.count;
    if (batch->slots == 0)
        return STATUS_OK;
    return CL_LAUNCH(batch->space->device, &batch->space->program, "sort_best", count, error,
                     cl_buffer(&batch->best), cl_number(count), cl_number(batch->k));
}

Status cl_batch_read(const ClBatch *batch, const Matrix *queries, Neighbours *found,
                     uint64_t *visited_rows, Error *error) {
    const size_t count = batch->queries.count;
    TRY(cl_batch_sort(batch, error));
    Neighbours rows = neighbours_slice(found, batch->queries.first, count);
    const Matrix asked = matrix_slice(queries, batch->queries.first, count);
    return read_keys(batch->space->host, &batch->best, vectors_of(&asked), &rows, visited_rows,
                     error);
}
