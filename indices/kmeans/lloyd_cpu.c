// One thread sums each cluster, in row order, so the thread count never changes the result.
#include "indices/kmeans/lloyd.h"
#include "kernels/cpu/bounds.h"

#include <string.h>

// What bounds may take beyond half the data's size.
#define SPARE_BYTES (32 * MIB)

typedef struct {
    const Space *space;
    Matrix rows;
    Neighbours labels; // without bounds, the last iteration's are the next one's guesses
    CpuBounds bounds;  // zeroed if there are none
    int32_t *summed;   // the labels that the totals are of
    bool *changed;     // each cluster, since then
    Groups clusters;
} State;

// A row has labels, a place in its cluster and a distance; a cluster has its centroid and its sums.
static size_t memory_without_bounds(size_t rows, size_t dim, size_t clusters) {
    return rows * 6 * sizeof(int32_t) + clusters * dim * (sizeof(float) + sizeof(double));
}

// Or 0, for no bounds.
static size_t group_size_for(size_t rows, size_t dim, size_t clusters, BoundsUse use) {
    const size_t allowed = rows * dim * sizeof(float) / 2 + SPARE_BYTES,
                 taken = memory_without_bounds(rows, dim, clusters);
    if (use == BOUNDS_NONE || taken >= allowed)
        return 0;
    return cpu_bounds_group_size(rows, dim, clusters, allowed - taken);
}

size_t lloyd_memory(size_t rows, size_t dim, size_t clusters, BoundsUse bounds) {
    const size_t size = group_size_for(rows, dim, clusters, bounds);
    return memory_without_bounds(rows, dim, clusters) +
           (size ? rows * divide_up(clusters, size) * sizeof(int16_t) : 0);
}

static Status open_state(const Frame *frame, const Matrix *rows, size_t clusters, BoundsUse bounds,
                         void **opened, Error *error) {
    State *state = NULL;
    TRY(ALLOCATE(state, 1, error));
    *opened = state;
    *state = (State){.space = &frame->space, .rows = *rows};
    const size_t size = group_size_for(rows->rows, rows->dim, clusters, bounds);
    if (size)
        TRY(cpu_bounds_create(rows, clusters, size, &state->bounds, error));
    TRY(neighbours_create(rows->rows, 1, &state->labels, error));
    TRY(ALLOCATE(state->summed, rows->rows, error));
    TRY(ALLOCATE(state->changed, clusters, error));
    return groups_create(clusters, rows->rows, &state->clusters, error);
}

static Status label_rows(State *state, const LloydPass *pass, Error *error) {
    const CpuPoints *centroids = &pass->centroids->cpu;
    if (state->bounds.groups)
        return cpu_bounds_assign(&state->bounds, centroids, pass->moves, state->labels.ids,
                                 pass->evaluations, error);
    *pass->evaluations += state->rows.rows * state->clusters.count;
    return cpu_points_improve(centroids, &state->rows, &state->labels, error);
}

static void sum_cluster(const State *state, size_t cluster, double *sums) {
    const int32_t *members = group_members(&state->clusters, cluster);
    const size_t size = group_size(&state->clusters, cluster), dim = state->rows.dim;
    memset(sums, 0, dim * sizeof *sums);
    for (size_t i = 0; i < size; i++) {
        prefetch(matrix_row(&state->rows, members[min_size(i + 2, size - 1)]), dim * sizeof(float));
        const float *row = matrix_row(&state->rows, members[i]);
        const double scale = space_scale(state->space, row);
        for (size_t d = 0; d < dim; d++)
            sums[d] += row[d] * scale;
    }
}

// A cluster that gained or lost a row is summed afresh, so that no rounding builds up.
static void update_totals(State *state, bool first, ClusterTotals *totals) {
    const int32_t *labels = state->labels.ids;
    memset(state->changed, first, state->clusters.count * sizeof *state->changed);
    for (size_t row = 0; row < state->rows.rows; row++) {
        if (labels[row] != state->summed[row]) {
            state->changed[labels[row]] = state->changed[state->summed[row]] = true;
            state->summed[row] = labels[row];
        }
    }
    groups_fill(&state->clusters, labels, state->rows.rows);
#pragma omp parallel for schedule(dynamic)
    for (size_t cluster = 0; cluster < state->clusters.count; cluster++) {
        if (state->changed[cluster])
            sum_cluster(state, cluster, totals->sums + cluster * state->rows.dim);
        totals->sizes[cluster] = group_size(&state->clusters, cluster);
    }
}

static Status assign(void *opened, const LloydPass *pass, Error *error) {
    State *state = opened;
    TRY(label_rows(state, pass, error));
    if (pass->totals)
        update_totals(state, !pass->moves, pass->totals);
    if (pass->labels)
        memcpy(pass->labels, state->labels.ids, state->rows.rows * sizeof *pass->labels);
    return STATUS_OK;
}

static void close_state(void *opened) {
    State *state = opened;
    if (!state)
        return;
    neighbours_destroy(&state->labels);
    cpu_bounds_destroy(&state->bounds);
    free(state->summed);
    free(state->changed);
    groups_destroy(&state->clusters);
    free(state);
}

const LloydSteps lloyd_cpu_steps = {open_state, assign, close_state};
