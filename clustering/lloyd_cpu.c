// The assignment and summing of Lloyd's algorithm on the CPU. Where memory allows, bounds from the
// triangle inequality skip most distances (kernels/cpu/bounds.h). A cluster's sum is updated with
// only the rows that joined or left it. One thread sums each cluster, in row order, so the thread
// count never changes the result.
#include "clustering/lloyd.h"
#include "kernels/cpu/bounds.h"

#include <string.h>

// Bounds are used only as far as the working memory stays within half the data's size plus this.
#define SPARE_BYTES (32 * MIB)

// If a subtracted row is this many times longer than the sum that remains, the sum has lost too
// much precision, and is computed again.
#define MOST_CANCELLATION 1024

typedef struct {
    const Frame *frame;
    const Space *space;
    Matrix rows;
    Neighbours labels;       // without bounds, the last iteration's are the next one's guesses
    CpuBounds bounds;        // zeroed if there are none
    int32_t *summed;         // the labels from which the totals were last computed
    Groups clusters, former; // by `labels` and by `summed`
} State;

// Each row takes six words for labels, group entries and a distance. Each cluster takes a centroid
// and its sums.
static size_t memory_without_bounds(size_t rows, size_t dim, size_t clusters) {
    return rows * 6 * sizeof(int32_t) + clusters * dim * (sizeof(float) + sizeof(double));
}

// How many centroids share one bound, or 0 if there are to be no bounds.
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

static Status open_state(const PlacedRows *placed, size_t clusters, BoundsUse bounds, void **opened,
                         Error *error) {
    const Matrix *rows = placed->rows;
    State *state = NULL;
    TRY(ALLOCATE(state, 1, error));
    *opened = state;
    *state = (State){.frame = placed->frame, .space = &placed->frame->space, .rows = *rows};
    const size_t size = group_size_for(rows->rows, rows->dim, clusters, bounds);
    if (size)
        TRY(cpu_bounds_create(rows, clusters, size, &state->bounds, error));
    TRY(neighbours_create(rows->rows, 1, &state->labels, error));
    TRY(ALLOCATE(state->summed, rows->rows, error));
    TRY(groups_create(clusters, rows->rows, &state->former, error));
    return groups_create(clusters, rows->rows, &state->clusters, error);
}

static Status label_rows(State *state, const CpuPoints *centroids, const LloydPass *pass,
                         Error *error) {
    if (state->bounds.groups)
        return cpu_bounds_assign(&state->bounds, centroids, pass->moves, state->labels.ids,
                                 pass->evaluations, error);
    *pass->evaluations += state->rows.rows * state->clusters.count;
    return cpu_points_improve(centroids, &state->rows, &state->labels, error);
}

static void add_row(const State *state, size_t number, double sign, double *sums) {
    const float *row = matrix_row(&state->rows, number);
    const double scale = sign * space_scale(state->space, row);
    for (size_t d = 0; d < state->rows.dim; d++)
        sums[d] += row[d] * scale;
}

static void recompute_sums(const State *state, size_t cluster, double *sums) {
    const int32_t *members = group_members(&state->clusters, cluster);
    const size_t size = group_size(&state->clusters, cluster), dim = state->rows.dim;
    memset(sums, 0, dim * sizeof *sums);
    for (size_t i = 0; i < size; i++) {
        prefetch(matrix_row(&state->rows, members[min_size(i + 2, size - 1)]), dim * sizeof(float));
        add_row(state, members[i], 1, sums);
    }
}

// Adds the rows that joined a cluster, and subtracts those that left. Returns false if the sum
// should be computed from scratch instead, because that is less work or is needed for accuracy.
static bool update_sums(const State *state, size_t cluster, double *sums) {
    const int32_t *members = group_members(&state->clusters, cluster),
                  *former = group_members(&state->former, cluster);
    const size_t size = group_size(&state->clusters, cluster),
                 former_size = group_size(&state->former, cluster);
    size_t stayed = 0;
    for (size_t i = 0; i < size; i++)
        stayed += (size_t)state->summed[members[i]] == cluster;
    if (2 * stayed <= former_size)
        return false;
    for (size_t i = 0; i < size; i++)
        if ((size_t)state->summed[members[i]] != cluster)
            add_row(state, members[i], 1, sums);
    double longest_left = 0, squared_sum = 0;
    for (size_t i = 0; i < former_size; i++) {
        if ((size_t)state->labels.ids[former[i]] == cluster)
            continue;
        const Matrix row = matrix_slice(&state->rows, former[i], 1);
        const double length =
            state->space->metric == METRIC_COSINE ? 1 : space_longest(state->space, &row);
        longest_left = length > longest_left ? length : longest_left;
        add_row(state, former[i], -1, sums);
    }
    for (size_t d = 0; d < state->rows.dim; d++)
        squared_sum += sums[d] * sums[d];
    return longest_left <= MOST_CANCELLATION * sqrt(squared_sum);
}

static void update_totals(State *state, ClusterTotals *totals) {
    const Groups spare = state->former;
    state->former = state->clusters;
    state->clusters = spare;
    groups_fill(&state->clusters, state->labels.ids, state->rows.rows);
#pragma omp parallel for schedule(dynamic)
    for (size_t cluster = 0; cluster < state->clusters.count; cluster++) {
        double *sums = totals->sums + cluster * state->rows.dim;
        if (group_size(&state->former, cluster) == 0 || !update_sums(state, cluster, sums))
            recompute_sums(state, cluster, sums);
        totals->sizes[cluster] = group_size(&state->clusters, cluster);
    }
    memcpy(state->summed, state->labels.ids, state->rows.rows * sizeof *state->summed);
}

static Status assign(void *opened, const LloydPass *pass, Error *error) {
    State *state = opened;
    VectorStore centroids;
    Status status = vector_store_of_matrix(state->frame, pass->centroids, &centroids, error);
    if (status == STATUS_OK)
        status = label_rows(state, &centroids.host, pass, error);
    vector_store_destroy(&centroids);
    TRY(status);
    if (pass->totals)
        update_totals(state, pass->totals);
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
    groups_destroy(&state->former);
    groups_destroy(&state->clusters);
    free(state);
}

const LloydSteps lloyd_cpu_steps = {open_state, assign, close_state};
