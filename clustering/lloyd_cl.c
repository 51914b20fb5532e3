// The assignment and summing of Lloyd's algorithm on OpenCL. Each device labels and sums its share
// of the rows. Rows that stay on their device have Elkan's bounds as far as those fit too, and in
// an iteration only the centroids, their moves and the changed sums cross the bus.
#include "clustering/elkan_tiles_cl.h"
#include "clustering/totals_cl.h"
#include "kernels/device_group.h"

typedef struct {
    PlacedRows placed, own; // the second is used if the caller had not placed the rows
    size_t clusters;
    BoundsUse bounds;
    const LloydPass *pass;
    Neighbours labels; // of that pass

    // For each member.
    ExactSums sums[CL_MOST_DEVICES];
    ClTotals *totals[CL_MOST_DEVICES];
    bool *raw[CL_MOST_DEVICES]; // of each batch, as in ClElkan
    bool summed[CL_MOST_DEVICES];
    uint64_t evaluations[CL_MOST_DEVICES];
} State;

static Status create_bounds(const RowShare *share, size_t clusters, Error *error) {
    ClDevice *device = share->space.device;
    const size_t bytes =
        share->batches[0].capacity * cl_elkan_row_bytes(share->space.host, clusters);
    if (bytes == 0 || bytes > cl_info(device)->largest_allocation ||
        (share->space.shape == SCAN_SHAPE_GPU && !cl_tiles_fit(share->batches, clusters)))
        return STATUS_OK;
    const size_t room = min_size(share->spare_bytes, cl_memory_left(device));
    for (size_t i = 0; i < min_size(share->batch_count, room / bytes); i++) {
        TRY(cl_buffer_create(device, bytes, &share->batches[i].scores, error));
        TRY(cl_fill(&share->batches[i].scores, 0, error)); // CLBlast's scan skips the padding
    }
    return STATUS_OK;
}

static Status open_share(void *context, size_t member, Error *error) {
    State *state = context;
    const RowShare *share = &state->placed.shares[member];
    const Matrix *rows = state->placed.rows;
    TRY(exact_sums_create(rows->rows, state->clusters, rows->dim, &state->sums[member], error));
    if (share->batch_count == 0)
        return STATUS_OK;
    TRY(ALLOCATE(state->raw[member], share->batch_count, error));
    if (state->bounds == BOUNDS_AUTO)
        TRY(create_bounds(share, state->clusters, error));
    return cl_totals_create(share, &state->sums[member], &state->totals[member], error);
}

static Status open_state(const PlacedRows *placed, size_t clusters, BoundsUse bounds, void **opened,
                         Error *error) {
    State *state = NULL;
    TRY(ALLOCATE(state, 1, error));
    *opened = state;
    *state = (State){.placed = *placed, .clusters = clusters, .bounds = bounds};
    if (!placed->shares) {
        TRY(placed_rows_create(placed->frame, placed->rows, clusters, 0, &state->own, error));
        state->placed = state->own;
    }
    return device_run_members(placed->frame->device, open_share, state, error);
}

static Status assign_batches(State *state, size_t member, ClElkan elkan, Error *error) {
    const RowShare *share = &state->placed.shares[member];
    ClTotals *totals = state->pass->totals ? state->totals[member] : NULL;
    if (totals && share->streamed)
        exact_sums_clear(&state->sums[member]);
    for (size_t i = 0; i < share->batch_count; i++) {
        TRY(row_share_load(share, i, &elkan.batch, error));
        elkan.raw = state->raw[member][i];
        TRY(cl_elkan_assign(&elkan, error));
        state->raw[member][i] = elkan.raw;
        if (totals && share->streamed)
            TRY(cl_totals_update(totals, true, error));
        if (state->labels.ids)
            TRY(row_share_read(share, elkan.batch, &state->labels, error));
    }
    state->evaluations[member] = elkan.evaluations;
    if (totals && !share->streamed)
        TRY(cl_totals_update(totals, !state->summed[member], error));
    state->summed[member] |= totals != NULL;
    return STATUS_OK;
}

static Status upload_moves(const State *state, ClDevice *device, ClBuffer *moves, Error *error) {
    TRY(cl_buffer_create(device, cl_scores_row_bytes(state->clusters), moves, error));
    TRY(cl_fill(moves, 0, error));
    return cl_write(moves, 0, state->pass->moves, state->clusters * sizeof(float), error);
}

static Status assign_share(void *context, size_t member, Error *error) {
    State *state = context;
    const RowShare *share = &state->placed.shares[member];
    if (share->batch_count == 0)
        return STATUS_OK;
    ClPoints centroids = {0};
    ClBuffer moves = {0};
    Status status;
    if (state->pass->moves && !share->streamed)
        TRY_OR_DONE(upload_moves(state, share->space.device, &moves, error));
    TRY_OR_DONE(row_share_upload_centroids(share, state->pass->centroids, &centroids, error));
    status = assign_batches(
        state, member, (ClElkan){.centroids = &centroids, .moves = moves.handle ? &moves : NULL},
        error);
done:
    cl_points_destroy(&centroids);
    cl_buffer_destroy(&moves);
    return status;
}

static Status assign(void *opened, const LloydPass *pass, Error *error) {
    State *state = opened;
    const Device *device = state->placed.frame->device;
    state->pass = pass;
    state->labels = (Neighbours){pass->labels, NULL, state->placed.rows->rows, 1};
    if (pass->labels)
        TRY(ALLOCATE(state->labels.distances, state->labels.rows, error));
    const Status status = device_run_members(device, assign_share, state, error);
    free(state->labels.distances);
    TRY(status);
    for (size_t member = 0; member < device_count(device); member++)
        *pass->evaluations += state->evaluations[member];
    if (pass->totals)
        exact_sums_combine(state->sums, device_count(device), pass->totals);
    return STATUS_OK;
}

static void close_state(void *opened) {
    State *state = opened;
    if (!state)
        return;
    const RowShare *shares = state->placed.shares;
    for (size_t member = 0; shares && member < device_count(state->placed.frame->device);
         member++) {
        for (size_t i = 0; i < shares[member].batch_count; i++)
            cl_buffer_destroy(&shares[member].batches[i].scores);
        cl_totals_destroy(state->totals[member]);
        exact_sums_destroy(&state->sums[member]);
        free(state->raw[member]);
    }
    placed_rows_destroy(&state->own);
    free(state);
}

const LloydSteps lloyd_cl_steps = {open_state, assign, close_state};
