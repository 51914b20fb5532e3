// The steps of breadth-first search on one OpenCL device or several.
//
// Each device takes a step on the rows of its own range of the vertices. The devices then pass each
// other the vertices that they have found, so that all know the whole next frontier. One device has
// nothing to pass, and so runs top-down steps in batches, ahead of the loop over the levels.
#include "analytics/bfs/bfs.h"

#include "analytics/bfs/member_cl.h"

typedef struct {
    const GraphJob *job;
    const Device *device;
    BfsMember *members;
    size_t count;
    size_t round;   // the place of the current frontier in the members' logs
    int32_t level;  // of the current frontier
    bool bottom_up; // the direction of the last batch
    bool has_rows;  // whether the current frontier's rows are listed
} Bfs;

static Status open_member(void *context, size_t number, Error *error) {
    const Bfs *bfs = context;
    bfs->members[number].graph = device_graph_member(bfs->job->graph, number);
    return bfs_member_open(&bfs->members[number],
                           (uint32_t)((const BfsParams *)bfs->job->params)->source, error);
}

// Takes all rounds of a batch, but leaves the last to be committed.
static Status start_batch(void *context, size_t number, Error *error) {
    const Bfs *bfs = context;
    BfsMember *member = &bfs->members[number];
    Frontier *frontier = &member->frontier;
    const bool runs_ahead = bfs->count == 1 && !bfs->bottom_up;
    TRY(frontier_start_batch(
        frontier, bfs->bottom_up ? (FrontierSize){0} : frontier->sizes[bfs->round],
        runs_ahead ? (size_t)bfs->level : 0, bfs_few(&member->graph->network.out), error));
    TRY(bfs->bottom_up ? bfs_member_bottom_up(member, error)
                       : bfs_member_top_down(member, 0, error));
    for (size_t round = 1; round < frontier->rounds; round++) {
        TRY(bfs_member_commit(member, round - 1, bfs->level + (int32_t)round, true, error));
        TRY(bfs_member_top_down(member, round, error));
    }
    return bfs->count > 1 ? bfs_member_send(member, bfs->bottom_up, error) : STATUS_OK;
}

static Status end_batch(void *context, size_t number, Error *error) {
    const Bfs *bfs = context;
    BfsMember *member = &bfs->members[number];
    const size_t rounds = member->frontier.rounds;
    for (size_t other = 0; other < bfs->count; other++)
        if (other != number)
            TRY(bfs_member_receive(member, &bfs->members[other].sent, error));
    TRY(bfs_member_commit(member, rounds - 1, bfs->level + (int32_t)rounds, !bfs->bottom_up,
                          error));
    return frontier_read_sizes(&member->frontier, error);
}

static Status list_rows(void *context, size_t number, Error *error) {
    const Bfs *bfs = context;
    TRY(bfs_member_commit(&bfs->members[number], 0, bfs->level, true, error));
    return frontier_read_sizes(&bfs->members[number].frontier, error);
}

static Status count_arcs(void *state, size_t frontier, uint64_t *arcs, Error *error) {
    (void)frontier;
    Bfs *bfs = state;
    if (!bfs->has_rows)
        TRY(device_run_members(bfs->device, list_rows, bfs, error));
    *arcs = 0;
    for (size_t number = 0; number < bfs->count; number++)
        *arcs += bfs->members[number].frontier.sizes[bfs->round].arcs;
    return STATUS_OK;
}

static Status step(Bfs *bfs, bool bottom_up, int32_t level, size_t *frontier, Error *error) {
    if (!frontier_has_run(&bfs->members->frontier, bfs->round)) {
        bfs->bottom_up = bottom_up;
        TRY(device_run_members(bfs->device, start_batch, bfs, error));
        TRY(device_run_members(bfs->device, end_batch, bfs, error));
        bfs->round = 0;
    }
    bfs->level = level;
    bfs->has_rows = !bottom_up;
    *frontier = bfs->members->frontier.sizes[++bfs->round].found;
    return STATUS_OK;
}

static Status top_down(void *state, int32_t level, size_t *frontier, Error *error) {
    return step(state, false, level, frontier, error);
}

static Status bottom_up(void *state, int32_t level, size_t *frontier, Error *error) {
    return step(state, true, level, frontier, error);
}

static Status collect(void *context, size_t number, Error *error) {
    const Bfs *bfs = context;
    const BfsMember *member = &bfs->members[number];
    GraphAnswer *answer = bfs->job->answer;
    uint64_t work = 0;
    TRY(cl_read(&member->work, &work, sizeof work, error));
#pragma omp atomic
    answer->work += work;
    return cl_read(&member->levels, answer->integers + member->graph->first,
                   member->graph->out.vertices * sizeof *answer->integers, error);
}

Status bfs_on_opencl(const GraphJob *job, Error *error) {
    const Device *device = job->graph->device;
    Bfs bfs = {job, device, .count = device_count(device), .round = 1};
    TRY(ALLOCATE(bfs.members, bfs.count, error));
    Status status;
    TRY_OR_DONE(device_run_members(device, open_member, &bfs, error));
    TRY_OR_DONE(bfs_run_levels(job, &(BfsSteps){count_arcs, top_down, bottom_up}, &bfs, error));
    TRY_OR_DONE(device_run_members(device, collect, &bfs, error));
done:
    for (size_t number = 0; number < bfs.count; number++)
        workspace_end_part(&bfs.members[number].workspace, job->workspace);
    free(bfs.members);
    return status;
}
