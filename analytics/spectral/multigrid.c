// One cycle of aggregation multigrid. Each level does a damped Jacobi step, passes its residual to
// the next coarser level, adds that level's correction, and does another Jacobi step. A coarser
// level is visited twice (a W-cycle) where that is cheap, and otherwise once (a V-cycle).
#include "analytics/spectral/multigrid.h"

#include "analytics/spectral/aggregate.h"

#include <math.h>

#define DAMPING 0.75F

// A level needs no coarser one once the shift is at least this fraction of its stiffness.
#define ENOUGH_SHIFT 0.02

// A vector that is constant on each aggregate has a larger xᵀ K x than the smooth vector that it
// approximates, so a coarse correction is too small. Where a level is visited twice, both
// corrections are multiplied by this factor. It is below 2, so together they never overshoot.
#define OVERCORRECTION 1.8F

static size_t cost_of(const GridLevel *level) {
    return level->matrix.graph.vertices + level->matrix.graph.arcs;
}

static double stiffness_of(const Laplacian *matrix) {
    double highest = 0;
    for (size_t vertex = 0; vertex < matrix->graph.vertices; vertex++)
        highest = fmax(highest, matrix->diagonal[vertex].strength / matrix->diagonal[vertex].mass);
    return highest;
}

void multigrid_open(const Workspace *workspace, const Laplacian *matrix, const ColumnBlock *scratch,
                    Multigrid *grid) {
    grid->count = 1;
    grid->levels[0] = (GridLevel){.workspace.opencl = workspace->opencl,
                                  .matrix = *matrix,
                                  .stiffness = stiffness_of(matrix),
                                  .visits = 1,
                                  .iterate = *scratch};
}

// A level is visited twice for each visit to the finer one, unless all its visits would then cost
// more than the finest level does.
static Status add_level(Multigrid *grid, Error *error) {
    const GridLevel *fine = &grid->levels[grid->count - 1];
    GridLevel *level = &grid->levels[grid->count++];
    *level = (GridLevel){.workspace.opencl = fine->workspace.opencl};
    Workspace *workspace = &level->workspace;
    TRY(aggregate(workspace, &fine->matrix, &level->aggregates, &level->matrix, error));
    level->stiffness = stiffness_of(&level->matrix);
    level->visits =
        fine->visits * (2 * fine->visits * cost_of(level) <= cost_of(grid->levels) ? 2 : 1);
    if (level->matrix.graph.arcs == 0)
        return STATUS_OK;
    TRY(aggregates_upload(workspace, &level->aggregates, error));
    TRY(laplacian_upload(workspace, &level->matrix, error));
    const size_t rows = level->matrix.graph.vertices, width = fine->iterate.width;
    TRY(columns_create(workspace, rows, width, &level->right_side, error));
    TRY(columns_create(workspace, rows, width, &level->solution, error));
    return columns_create(workspace, rows, width, &level->iterate, error);
}

static bool needs_coarser(const GridLevel *level, double shift) {
    return shift < ENOUGH_SHIFT * level->stiffness;
}

static Status cycle(const GridLevel *level, const GridLevel *last, float shift,
                    const ColumnBlock *b, const ColumnBlock *to, Error *error);

// Solves for the finer level's residual on `coarse`, and adds the correction to the finer iterate.
static Status correct(const GridLevel *coarse, const GridLevel *last, float shift,
                      const ColumnBlock *residual, Error *error) {
    const ColumnSteps *steps = column_steps(&coarse->workspace);
    const GridLevel *fine = coarse - 1;
    const ColumnBlock *b = &coarse->right_side, *x = &coarse->solution;
    const size_t visits = coarse->visits / fine->visits;
    const float factor = visits > 1 ? OVERCORRECTION : 1;
    TRY(steps->restrict_to(&coarse->aggregates, residual, b, error));
    for (size_t visit = 0; visit < visits; visit++) {
        if (visit > 0)
            TRY(steps->relax(&coarse->matrix, (Relaxation){x, b, shift, factor, 0}, b, error));
        TRY(cycle(coarse, last, shift, b, x, error));
        TRY(steps->prolong(&coarse->aggregates, x, factor, &fine->iterate, error));
    }
    return STATUS_OK;
}

static Status cycle(const GridLevel *level, const GridLevel *last, float shift,
                    const ColumnBlock *b, const ColumnBlock *to, Error *error) {
    const ColumnSteps *steps = column_steps(&level->workspace);
    const ColumnBlock *x = &level->iterate;
    TRY(steps->relax(&level->matrix, (Relaxation){NULL, b, shift, 1, DAMPING}, x, error));
    if (level < last) {
        TRY(steps->relax(&level->matrix, (Relaxation){x, b, shift, 1, 0}, to, error));
        TRY(correct(level + 1, last, shift, to, error));
    }
    return steps->relax(&level->matrix, (Relaxation){x, b, shift, 1, DAMPING}, to, error);
}

// A level without arcs can represent only vectors that are constant on components, so it is not
// used.
Status multigrid_apply(Multigrid *grid, double shift, const ColumnBlock *from,
                       const ColumnBlock *to, Error *error) {
    size_t last = 0;
    for (; needs_coarser(&grid->levels[last], shift); last++) {
        if (last + 1 == grid->count)
            TRY(add_level(grid, error));
        if (grid->levels[last + 1].matrix.graph.arcs == 0)
            break;
    }
    return cycle(grid->levels, grid->levels + last, (float)shift, from, to, error);
}

void multigrid_close(Multigrid *grid, Footprint *bytes) {
    for (GridLevel *level = grid->levels; level < grid->levels + grid->count; level++) {
        bytes->host += level->workspace.bytes.host;
        bytes->device += level->workspace.bytes.device;
        workspace_destroy(&level->workspace);
    }
    grid->count = 0;
}
