#include "clustering/placed_rows.h"

#include "clustering/elkan_tiles_cl.h"
#include "clustering/totals_cl.h"
#include "kernels/device_group.h"

typedef struct {
    PlacedRows *placed;
    size_t clusters, streamed_rows;
} Placing;

// Rows and bounds leave a quarter of the free memory to the centroids and the scans. If the device
// shares the host's memory, they take only a quarter, since the host has a copy.
static size_t memory_budget(const ClDevice *device) {
    return cl_memory_left(device) / 4 * (cl_info(device)->shares_host_memory ? 1 : 3);
}

static Status create_batch(const RowShare *share, size_t rows, ClBatch *batch, Error *error) {
    const size_t slots = min_size(1, cl_scan_slots(&share->space, rows, NULL));
    return cl_batch_create(&share->space, rows, 1, slots, batch, error);
}

static Status create_batches(RowShare *share, const Placing *placing, Error *error) {
    const ClDevice *device = share->space.device;
    const size_t rows = share->rows.rows, left = cl_memory_left(device),
                 budget = memory_budget(device);
    const size_t streamed_rows = placing->streamed_rows;
    const size_t most = min_size(streamed_rows ? streamed_rows : rows,
                                 cl_tiles_batch_rows(&share->space, placing->clusters));
    ClBatch first = {0};
    Status status;
    TRY_OR_DONE(create_batch(share, even_part(rows, most), &first, error));
    const size_t capacity = first.capacity, count = divide_up(rows, capacity);
    const size_t bytes = count * (left - cl_memory_left(device) + capacity * CL_CHANGES_ROW_BYTES);
    TRY_OR_DONE(ALLOCATE(share->batches, count, error));
    SWAP(share->batches[0], first);
    share->batch_count = count;
    // A batch may take half of what is left, so the last one needs room for two.
    share->streamed =
        count > 1 && (streamed_rows || bytes > budget || bytes + 2 * (bytes / count) > left);
    if (share->streamed)
        goto done;
    share->spare_bytes = budget - min_size(budget, bytes);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            TRY_OR_DONE(create_batch(share, capacity, &share->batches[i], error));
        TRY_OR_DONE(cl_batch_load(&share->batches[i], &share->rows, i * capacity, error));
    }
done:
    cl_batch_destroy(&first);
    return status;
}

static Status place_share(void *context, size_t member, Error *error) {
    const Placing *placing = context;
    const Frame *frame = placing->placed->frame;
    const Matrix *rows = placing->placed->rows;
    const Device *device = frame->device;
    RowShare *share = &placing->placed->shares[member];
    share->first = device_share_start(device, member, rows->rows);
    const size_t count = device_share_start(device, member + 1, rows->rows) - share->first;
    if (count == 0)
        return STATUS_OK;
    share->rows = matrix_slice(rows, share->first, count);
    TRY(cl_space_create(device_member(device, member)->opencl, device->params.kernel,
                        device->params.shape, &frame->space, &share->space, error));
    return create_batches(share, placing, error);
}

Status placed_rows_create(const Frame *frame, const Matrix *rows, size_t clusters,
                          size_t streamed_rows, PlacedRows *placed, Error *error) {
    *placed = (PlacedRows){.frame = frame, .rows = rows};
    if (!frame->device->opencl)
        return STATUS_OK;
    TRY(ALLOCATE(placed->shares, device_count(frame->device), error));
    return device_run_members(frame->device, place_share,
                              &(Placing){placed, clusters, streamed_rows}, error);
}

void placed_rows_destroy(PlacedRows *placed) {
    for (size_t member = 0; placed->shares && member < device_count(placed->frame->device);
         member++) {
        RowShare *share = &placed->shares[member];
        for (size_t i = 0; i < share->batch_count; i++)
            cl_batch_destroy(&share->batches[i]);
        free(share->batches);
        cl_space_destroy(&share->space);
    }
    free(placed->shares);
    placed->shares = NULL;
}

Status row_share_load(const RowShare *share, size_t number, ClBatch **batch, Error *error) {
    *batch = &share->batches[share->streamed ? 0 : number];
    return share->streamed ? cl_batch_load(*batch, &share->rows, number * (*batch)->capacity, error)
                           : STATUS_OK;
}

Status row_share_upload_centroids(const RowShare *share, const Matrix *centroids, ClPoints *points,
                                  Error *error) {
    const Vectors source = vectors_of(centroids);
    return cl_points_create(&share->space, &source, NULL, centroids->rows, points, error);
}

Status row_share_read(const RowShare *share, const ClBatch *batch, Neighbours *nearest,
                      Error *error) {
    const Matrix rows = matrix_slice(&share->rows, batch->queries.first, batch->queries.count);
    Neighbours part = neighbours_slice(nearest, share->first + batch->queries.first, rows.rows);
    return cl_read_neighbours(share->space.host, &batch->best, vectors_of(&rows), &part, error);
}

typedef struct {
    const RowShare *shares;
    const Matrix *centroids;
    Neighbours *nearest;
} NearestJob;

static Status find_in_share(void *context, size_t member, Error *error) {
    const NearestJob *job = context;
    const RowShare *share = &job->shares[member];
    if (share->batch_count == 0)
        return STATUS_OK;
    ClPoints centroids;
    Status status;
    TRY_OR_DONE(row_share_upload_centroids(share, job->centroids, &centroids, error));
    for (size_t i = 0; i < share->batch_count; i++) {
        ClBatch *batch = NULL;
        TRY_OR_DONE(row_share_load(share, i, &batch, error));
        TRY_OR_DONE(cl_find_nearest(&centroids, batch, error));
        TRY_OR_DONE(row_share_read(share, batch, job->nearest, error));
    }
done:
    cl_points_destroy(&centroids);
    return status;
}

Status placed_rows_nearest(const PlacedRows *placed, const Matrix *centroids, Neighbours *nearest,
                           Error *error) {
    return device_run_members(placed->frame->device, find_in_share,
                              &(NearestJob){placed->shares, centroids, nearest}, error);
}
