// The assignment and summing of Lloyd's algorithm on OpenCL. If the rows fit the device, they stay
// there with their labels, in as many batches as it takes, and have Elkan's bounds if those fit
// too. Otherwise every pass streams them through one batch.
#include "clustering/elkan_cl.h"
#include "clustering/totals_cl.h"

typedef struct {
    ClResident rows;
    ClBuffer summed; // the labels from which the totals were last computed
} ResidentBatch;

typedef struct {
    const ClSpace *space;
    Matrix rows;
    size_t batch_rows;
    ClBatch streamed; // used if the rows do not stay on the device
    ResidentBatch *residents;
    size_t resident_count;
    ClBuffer members;
    ClTotals *totals;
} State;

static Status create_residents(State *state, size_t count, size_t bounds_bytes, Error *error) {
    TRY(ALLOCATE(state->residents, count, error));
    state->resident_count = count;
    state->residents[0].rows.batch = state->streamed;
    state->streamed = (ClBatch){0};
    ClDevice *device = state->space->device;
    for (ResidentBatch *resident = state->residents; resident < state->residents + count;
         resident++) {
        ClBatch *batch = &resident->rows.batch;
        if (resident > state->residents)
            TRY(cl_batch_create(state->space, state->batch_rows, 1, 1, batch, error));
        TRY(cl_buffer_create(device, state->batch_rows * sizeof(uint32_t), &resident->summed,
                             error));
        TRY(cl_fill(&resident->summed, 0, error));
        if (bounds_bytes > 0) {
            TRY(cl_buffer_create(device, bounds_bytes, &batch->scores, error));
            TRY(cl_fill(&batch->scores, 0, error)); // not every scan writes the padding
        }
    }
    return STATUS_OK;
}

static Status open_state(const Frame *frame, const Matrix *rows, size_t clusters, BoundsUse bounds,
                         void **opened, Error *error) {
    State *state = NULL;
    TRY(ALLOCATE(state, 1, error));
    *opened = state;
    *state = (State){.space = &frame->opencl, .rows = *rows};
    ClDevice *device = frame->opencl.device;
    TRY(cl_totals_create(state->space, rows->rows, clusters, &state->totals, error));
    const size_t left = cl_memory_left(device);
    TRY(cl_batch_create(state->space, rows->rows, 1, 1, &state->streamed, error));
    state->batch_rows = state->streamed.capacity;
    TRY(cl_buffer_create(device, state->batch_rows * sizeof(uint32_t), &state->members, error));

    // The rows may take half of the free memory, leaving the rest for the centroids and the scans.
    // If the device shares the host's memory, they may take a quarter, since the host has a copy.
    const size_t budget = left / (cl_info(device)->shares_host_memory ? 4 : 2);
    const size_t count = divide_up(rows->rows, state->batch_rows),
                 batch_bytes = left - cl_memory_left(device),
                 bounds_bytes = state->batch_rows * cl_elkan_row_bytes(&frame->space, clusters);
    if (count > 1 && count * batch_bytes > budget)
        return STATUS_OK;
    const bool bounded = bounds == BOUNDS_AUTO && count * (batch_bytes + bounds_bytes) <= budget &&
                         bounds_bytes <= cl_info(device)->largest_allocation;
    return create_residents(state, count, bounded ? bounds_bytes : 0, error);
}

static Status read_labels(const State *state, const ClBatch *batch, int32_t *labels, Error *error) {
    const Matrix rows = matrix_slice(&state->rows, batch->queries.first, batch->queries.count);
    Neighbours nearest = {.rows = rows.rows, .k = 1};
    nearest.ids = labels + batch->queries.first;
    TRY(ALLOCATE(nearest.distances, rows.rows, error));
    const Status status =
        cl_read_neighbours(batch->space->host, &batch->best, vectors_of(&rows), &nearest, error);
    free(nearest.distances);
    return status;
}

static Status collect_results(const State *state, const ClBatch *batch, const LloydPass *pass,
                              Error *error) {
    if (pass->totals)
        TRY(cl_totals_add(state->totals, batch, &state->members, pass->totals, error));
    return pass->labels ? read_labels(state, batch, pass->labels, error) : STATUS_OK;
}

static Status assign_streamed(State *state, const LloydPass *pass, Error *error) {
    ClBatch *batch = &state->streamed;
    if (pass->totals)
        TRY(cl_totals_begin(state->totals, false, pass->totals, error));
    for (size_t first = 0; first < state->rows.rows; first += state->batch_rows) {
        TRY(cl_batch_load(batch, &state->rows, first, error));
        TRY(cl_points_scan(&pass->centroids->opencl, batch, NULL, error));
        TRY(collect_results(state, batch, pass, error));
    }
    *pass->evaluations += state->rows.rows * pass->centroid_rows->rows;
    return STATUS_OK;
}

static Status assign_resident(const State *state, const LloydPass *pass, Error *error) {
    for (size_t i = 0; i < state->resident_count; i++) {
        ResidentBatch *resident = &state->residents[i];
        if (!pass->moves)
            TRY(cl_batch_load(&resident->rows.batch, &state->rows, i * state->batch_rows, error));
        TRY(cl_elkan_assign(&resident->rows, pass, error));
        if (pass->totals)
            TRY(cl_totals_note_changes(state->totals, &resident->rows.batch, &resident->summed,
                                       error));
    }
    if (pass->totals)
        TRY(cl_totals_begin(state->totals, true, pass->totals, error));
    for (size_t i = 0; i < state->resident_count; i++)
        TRY(collect_results(state, &state->residents[i].rows.batch, pass, error));
    return STATUS_OK;
}

static Status assign(void *opened, const LloydPass *pass, Error *error) {
    State *state = opened;
    return state->residents ? assign_resident(state, pass, error)
                            : assign_streamed(state, pass, error);
}

static void close_state(void *opened) {
    State *state = opened;
    if (!state)
        return;
    for (size_t i = 0; i < state->resident_count; i++) {
        cl_batch_destroy(&state->residents[i].rows.batch);
        cl_buffer_destroy(&state->residents[i].summed);
    }
    free(state->residents);
    cl_batch_destroy(&state->streamed);
    cl_buffer_destroy(&state->members);
    cl_totals_destroy(state->totals);
    free(state);
}

const LloydSteps lloyd_cl_steps = {open_state, assign, close_state};
