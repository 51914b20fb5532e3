// The mover's memory, and the two methods as it runs them.
#include "analytics/communities/mover.h"

#include <omp.h>
#include <string.h>

// `mover` goes to mover_close() even on failure.
static Status mover_open(const Job *job, const Csr *graph, Mover *mover, Error *error) {
    *mover = (Mover){.graph = *graph, .stride = round_up(graph->vertices + 1, CACHE_LINE)};
    const size_t entries = mover->stride * (size_t)omp_get_max_threads();
    TRY(climb_open(job, graph, &mover->climb, error));
    TRY(WORKSPACE_ARRAY(job->workspace, mover->totals, mover->stride, error));
    TRY(WORKSPACE_ARRAY(job->workspace, mover->flags, graph->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, mover->turns, graph->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, mover->tables.sums, entries, error));
    TRY(WORKSPACE_ARRAY(job->workspace, mover->tables.seen, entries, error));
    memset(mover->tables.sums, 0, entries * sizeof *mover->tables.sums);
    return groups_create(graph->vertices, graph->vertices, &mover->groups, error);
}

static void mover_close(const Job *job, Mover *mover) {
    job->workspace->bytes.host += mover->most_coarse_bytes + 2 * mover->stride * sizeof(int32_t);
    csr_destroy(&mover->coarse);
    groups_destroy(&mover->groups);
}

SumTable mover_table(const Mover *mover) {
    const size_t first = mover->stride * (size_t)omp_get_thread_num();
    return (SumTable){mover->tables.sums + first, mover->tables.seen + first};
}

static Status move(void *state, Error *error) {
    (void)error;
    mover_move(state);
    return STATUS_OK;
}

static void descend(void *state) {
    Mover *mover = state;
    mover->graph = mover->climb.bottom;
}

Status louvain_on_cpu(const Job *job, const Csr *graph, Error *error) {
    Mover mover;
    Status status = mover_open(job, graph, &mover, error);
    if (status == STATUS_OK)
        status = louvain_climb(&mover.climb, &(LouvainSteps){move, mover_coarsen, descend}, &mover,
                               error);
    mover_close(job, &mover);
    return status;
}

// The next level's vertices are the connected parts of communities, and start in those communities.
// When no parts form, a community's connected pieces become one vertex each.
static Status leiden_climb(Mover *mover, int32_t *parts, Error *error) {
    Climb *climb = &mover->climb;
    for (bool last = false; !last;) {
        mover_move(mover);
        partition_number(climb->labels, climb->vertices, climb->scratch);
        mover_refine(mover, parts);
        size_t count = partition_number(parts, climb->vertices, climb->scratch);
        last = count == climb->vertices;
        if (last)
            count = partition_pieces(&mover->graph, climb->labels, parts, climb->scratch);
        for (size_t vertex = 0; vertex < climb->vertices; vertex++)
            climb->labels[parts[vertex]] = climb->labels[vertex];
        TRY(mover_coarsen(mover, parts, count, error));
        climb_rise(climb, parts, count);
    }
    return STATUS_OK;
}

Status leiden_on_cpu(const Job *job, const Csr *graph, Error *error) {
    Mover mover;
    int32_t *parts = NULL;
    Status status;
    TRY_OR_DONE(mover_open(job, graph, &mover, error));
    TRY_OR_DONE(WORKSPACE_ARRAY(job->workspace, parts, graph->vertices, error));
    for (size_t i = 0; i < mover.climb.params->iterations; i++) {
        climb_restart(&mover.climb);
        descend(&mover);
        TRY_OR_DONE(leiden_climb(&mover, parts, error));
    }
    climb_finish(&mover.climb);
done:
    mover_close(job, &mover);
    return status;
}
