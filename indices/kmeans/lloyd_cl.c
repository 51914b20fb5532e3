// The rows and their labels stay on the device if they fit, and stream through it otherwise. Only
// centroids and cluster sizes cross in an iteration. kernels/opencl/means.cl has the method.
#include "indices/kmeans/lloyd.h"

#include <string.h>

enum { MOST_CHUNKS = 256, MEAN_LANES = 8 };

typedef struct {
    const ClSpace *space;
    Matrix rows;
    size_t clusters, chunks;
    ClBatch batch;
    bool labelled; // the batch holds every row, with its last label
    ClBuffer places, starts, members, device_means;
    uint32_t *sizes, *host_starts;
    Matrix means; // of as many clusters as fit at once, padded to whole float8s
} State;

static Status open_state(const Frame *frame, const Matrix *rows, size_t clusters, BoundsUse bounds,
                         void **opened, Error *error) {
    (void)bounds;
    State *state = NULL;
    TRY(ALLOCATE(state, 1, error));
    *opened = state;
    ClDevice *device = frame->opencl.device;
    const size_t counts_bytes = clusters * sizeof(uint32_t);
    *state = (State){.space = &frame->opencl,
                     .rows = *rows,
                     .clusters = clusters,
                     .chunks = min_size(MOST_CHUNKS, cl_items_that_fit(device, counts_bytes, 16))};
    TRY(ALLOCATE(state->sizes, clusters, error));
    TRY(ALLOCATE(state->host_starts, clusters + 1, error));
    const size_t padded_dim = round_up(rows->dim, MEAN_LANES);
    TRY(matrix_create(min_size(clusters, cl_items_that_fit(device, padded_dim * sizeof(float), 8)),
                      padded_dim, &state->means, error));
    TRY(cl_buffer_create(device, matrix_bytes(&state->means), &state->device_means, error));
    TRY(cl_buffer_create(device, state->chunks * counts_bytes, &state->places, error));
    TRY(cl_buffer_create(device, counts_bytes + sizeof(uint32_t), &state->starts, error));
    TRY(cl_batch_create(state->space, rows->rows, 1, 1, &state->batch, error));
    return cl_buffer_create(device, state->batch.capacity * sizeof(uint32_t), &state->members,
                            error);
}

// `starts` first carries the sizes to the host, which needs them anyway and sums them.
static Status group_by_label(State *state, Error *error) {
    ClDevice *device = state->space->device;
    const ClProgram *program = &state->space->program;
    const ClBuffer *labels = &state->batch.best;
    const size_t count = state->batch.queries.count, clusters = state->clusters;
    const size_t chunk_rows = divide_up(count, state->chunks),
                 chunks = divide_up(count, chunk_rows);
    TRY(CL_LAUNCH(device, program, "count_labels", chunks, error, cl_buffer(labels),
                  cl_number(count), cl_number(chunk_rows), cl_number(clusters),
                  cl_buffer(&state->places)));
    TRY(CL_LAUNCH(device, program, "total_labels", clusters, error, cl_buffer(&state->places),
                  cl_number(chunks), cl_number(clusters), cl_buffer(&state->starts)));
    TRY(cl_read(&state->starts, state->sizes, clusters * sizeof(uint32_t), error));
    for (size_t cluster = 0; cluster < clusters; cluster++)
        state->host_starts[cluster + 1] = state->host_starts[cluster] + state->sizes[cluster];
    TRY(cl_write(&state->starts, 0, state->host_starts, (clusters + 1) * sizeof(uint32_t), error));
    return CL_LAUNCH(device, program, "group_rows", chunks, error, cl_buffer(labels),
                     cl_number(count), cl_number(chunk_rows), cl_number(clusters),
                     cl_buffer(&state->places), cl_buffer(&state->starts),
                     cl_buffer(&state->members));
}

static Status add_means(State *state, size_t first, size_t end, ClusterTotals *totals,
                        Error *error) {
    const size_t dim = state->rows.dim, eights = state->means.dim / MEAN_LANES;
    TRY(CL_LAUNCH(state->space->device, &state->space->program, "average_groups",
                  (end - first) * eights, error, CL_ROWS_ARGUMENTS(&state->batch.queries),
                  cl_number(dim), cl_buffer(&state->starts), cl_buffer(&state->members),
                  cl_number(first), cl_number(end), cl_number(eights),
                  cl_buffer(&state->device_means)));
    TRY(cl_read(&state->device_means, state->means.values,
                (end - first) * state->means.dim * sizeof(float), error));
    for (size_t cluster = first; cluster < end; cluster++) {
        const float *mean = matrix_row(&state->means, cluster - first);
        for (size_t d = 0; d < dim; d++)
            totals->sums[cluster * dim + d] += (double)mean[d] * state->sizes[cluster];
        totals->sizes[cluster] += state->sizes[cluster];
    }
    return STATUS_OK;
}

static Status add_batch(State *state, ClusterTotals *totals, Error *error) {
    TRY(group_by_label(state, error));
    for (size_t first = 0; first < state->clusters; first += state->means.rows)
        TRY(add_means(state, first, min_size(first + state->means.rows, state->clusters), totals,
                      error));
    return STATUS_OK;
}

static Status finish_batch(State *state, const LloydPass *pass, Error *error) {
    if (pass->totals)
        TRY(add_batch(state, pass->totals, error));
    if (!pass->labels)
        return STATUS_OK;
    const ClRows *rows = &state->batch.queries;
    uint64_t *keys = NULL;
    TRY(ALLOCATE(keys, rows->count, error));
    const Status status = cl_read(&state->batch.best, keys, rows->count * sizeof *keys, error);
    for (size_t i = 0; i < rows->count; i++)
        pass->labels[rows->first + i] = (int32_t)(uint32_t)keys[i];
    free(keys);
    return status;
}

static Status assign(void *opened, const LloydPass *pass, Error *error) {
    State *state = opened;
    if (pass->totals) {
        memset(pass->totals->sums, 0, state->clusters * state->rows.dim * sizeof(double));
        memset(pass->totals->sizes, 0, state->clusters * sizeof(size_t));
    }
    *pass->evaluations += state->rows.rows * state->clusters;
    if (state->labelled) {
        TRY(cl_points_improve(&pass->centroids->opencl, &state->batch, error));
        return finish_batch(state, pass, error);
    }
    for (size_t first = 0; first < state->rows.rows; first += state->batch.capacity) {
        TRY(cl_batch_load(&state->batch, &state->rows, first, error));
        TRY(cl_points_scan(&pass->centroids->opencl, &state->batch, NULL, error));
        TRY(finish_batch(state, pass, error));
    }
    state->labelled = state->batch.capacity >= state->rows.rows;
    return STATUS_OK;
}

static void close_state(void *opened) {
    State *state = opened;
    if (!state)
        return;
    cl_batch_destroy(&state->batch);
    cl_buffer_destroy(&state->places);
    cl_buffer_destroy(&state->starts);
    cl_buffer_destroy(&state->members);
    cl_buffer_destroy(&state->device_means);
    free(state->sizes);
    free(state->host_starts);
    matrix_destroy(&state->means);
    free(state);
}

const LloydSteps lloyd_cl_steps = {open_state, assign, close_state};
