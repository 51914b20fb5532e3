// One thread sums each cluster, in row order, so the thread count never changes the result.
#include "indices/kmeans/lloyd.h"

typedef struct {
    const Space *space;
    Matrix rows;
    Neighbours labels; // the last iteration's are the next one's guesses
    Groups clusters;
} State;

static Status open_state(const Frame *frame, const Matrix *rows, size_t clusters, void **opened,
                         Error *error) {
    State *state = NULL;
    TRY(ALLOCATE(state, 1, error));
    *opened = state;
    *state = (State){.space = &frame->space, .rows = *rows};
    TRY(neighbours_create(rows->rows, 1, &state->labels, error));
    return groups_create(clusters, rows->rows, &state->clusters, error);
}

static void add_cluster(const State *state, size_t cluster, double *sums) {
    const int32_t *members = group_members(&state->clusters, cluster);
    for (size_t i = 0; i < group_size(&state->clusters, cluster); i++) {
        const float *row = matrix_row(&state->rows, members[i]);
        const double scale = space_scale(state->space, row);
        for (size_t d = 0; d < state->rows.dim; d++)
            sums[d] += row[d] * scale;
    }
}

static Status accumulate(void *opened, const PointSet *centroids, ClusterTotals *totals,
                         Error *error) {
    State *state = opened;
    TRY(cpu_points_improve(&centroids->cpu, &state->rows, &state->labels, error));
    groups_fill(&state->clusters, state->labels.ids, state->rows.rows);
#pragma omp parallel for schedule(dynamic, 4)
    for (size_t cluster = 0; cluster < state->clusters.count; cluster++) {
        add_cluster(state, cluster, totals->sums + cluster * state->rows.dim);
        totals->sizes[cluster] += group_size(&state->clusters, cluster);
    }
    return STATUS_OK;
}

static void close_state(void *opened) {
    State *state = opened;
    if (!state)
        return;
    neighbours_destroy(&state->labels);
    groups_destroy(&state->clusters);
    free(state);
}

const LloydSteps lloyd_cpu_steps = {open_state, accumulate, close_state};
