// The assignment step of k-means with Elkan's bounds, on OpenCL (Elkan, "Using the Triangle
// Inequality to Accelerate k-Means", 2003). Each row keeps a lower bound on its distance to every
// centroid, which falls by as much as the centroid moves. Only candidates, the centroids whose
// bound does not rule them out, need their distance computed.
//
// A full scan does far more multiply-adds per second than single distances do, and makes every
// bound tight again. So each pass first counts the candidates of a sample of the rows, and then
// uses the bounds or a scan, whichever is cheaper.
#include "clustering/elkan_cl.h"

// The most work in one launch for each compute unit, in multiply-adds of a scan, as in
// scan_fused.c.
#define LAUNCH_WORK_PER_UNIT ((size_t)1 << 31)

enum {
    PANEL = 16,
    SURVEYED_ROWS = 512,
    LEAST_DIM = 48,
    // Costs in multiply-adds of a scan: of updating one bound, and of one dimension of a single
    // distance.
    BOUND_WORK = 24,
    CPU_DIMENSION_WORK = 8,
    GPU_DIMENSION_WORK = 32,
};

typedef struct {
    ClResident *rows;
    const ClRows *centroids;
    ClBuffer moves, count;
} Step;

// Mirrors the parameters that both kernels start with.
#define STEP_ARGUMENTS(step)                                                                       \
    CL_SCAN_ARGUMENTS((step)->centroids, &(step)->rows->batch), cl_buffer(&(step)->moves),         \
        cl_number((step)->rows->raw), cl_number((step)->centroids->count)

size_t cl_elkan_row_bytes(const Space *space, size_t clusters) {
    if (space->metric == METRIC_IP || space->dim < LEAST_DIM || clusters == 1)
        return 0;
    return round_up(clusters, PANEL) * sizeof(float);
}

// Adds the device's counter to `total`, and resets the counter.
static Status collect_count(const Step *step, uint64_t *total, Error *error) {
    uint32_t count = 0;
    TRY(cl_read(&step->count, &count, sizeof count, error));
    *total += count;
    return cl_fill(&step->count, 0, error);
}

// Estimates the cost of assigning one row by its bounds, from a sample of the rows.
static Status estimate_work(const Step *step, size_t *work, Error *error) {
    const ClBatch *batch = &step->rows->batch;
    const ClSpace *space = batch->space;
    const size_t clusters = step->centroids->count;
    const size_t stride =
        divide_up(batch->queries.count, min_size(SURVEYED_ROWS, UINT32_MAX / clusters));
    const size_t surveyed = divide_up(batch->queries.count, stride);
    uint64_t doubts = 0;
    TRY(CL_LAUNCH(space->device, &space->program, "count_candidates", surveyed, error,
                  STEP_ARGUMENTS(step), cl_number(stride), cl_buffer(&step->count)));
    TRY(collect_count(step, &doubts, error));
    const size_t pair_work =
        space->host->dim *
        (cl_info(space->device)->is_gpu ? GPU_DIMENSION_WORK : CPU_DIMENSION_WORK);
    *work = doubts * pair_work / surveyed + round_up(clusters, PANEL) * BOUND_WORK;
    return STATUS_OK;
}

// Assigns the rows by their bounds. Each launch takes few enough rows to be short, and for its
// count of distances to fit 32 bits.
static Status settle(const Step *step, size_t row_work, uint64_t *evaluations, Error *error) {
    const ClBatch *batch = &step->rows->batch;
    const ClSpace *space = batch->space;
    const size_t count = batch->queries.count;
    const size_t launch_work = LAUNCH_WORK_PER_UNIT * cl_info(space->device)->compute_units;
    const size_t launch_rows = even_part(
        count, clamp_size(launch_work / row_work, 1, UINT32_MAX / step->centroids->count));
    for (size_t first = 0; first < count; first += launch_rows) {
        const size_t end = min_size(first + launch_rows, count);
        TRY(CL_LAUNCH(space->device, &space->program, "assign_with_bounds", end - first, error,
                      STEP_ARGUMENTS(step), cl_number(first), cl_number(end),
                      cl_buffer(&batch->best), cl_buffer(&step->count)));
        TRY(collect_count(step, evaluations, error));
    }
    return STATUS_OK;
}

static Status try_bounds(ClResident *rows, const LloydPass *pass, bool *settled, Error *error) {
    const ClSpace *space = rows->batch.space;
    const size_t clusters = pass->centroid_rows->rows, padded = round_up(clusters, PANEL);
    Step step = {.rows = rows, .centroids = &pass->centroids->opencl.pieces[0]};
    size_t work = 0;
    Status status;
    TRY_OR_DONE(cl_buffer_create(space->device, padded * sizeof(float), &step.moves, error));
    TRY_OR_DONE(cl_fill(&step.moves, 0, error));
    TRY_OR_DONE(cl_write(&step.moves, 0, pass->moves, clusters * sizeof(float), error));
    TRY_OR_DONE(
        cl_buffer_from(space->device, &(uint32_t){0}, sizeof(uint32_t), &step.count, error));
    TRY_OR_DONE(estimate_work(&step, &work, error));
    *settled = work < padded * space->host->dim;
    if (*settled)
        status = settle(&step, work, pass->evaluations, error);
done:
    cl_buffer_destroy(&step.moves);
    cl_buffer_destroy(&step.count);
    return status;
}

Status cl_elkan_assign(ClResident *rows, const LloydPass *pass, Error *error) {
    const ClPoints *centroids = &pass->centroids->opencl;
    ClBatch *batch = &rows->batch;
    // Bounds need all the centroids in one piece.
    if (centroids->piece_rows < centroids->base.rows)
        cl_buffer_destroy(&batch->scores);
    bool settled = false;
    if (pass->moves && batch->scores.handle)
        TRY(try_bounds(rows, pass, &settled, error));
    rows->raw = !settled;
    if (settled)
        return STATUS_OK;
    *pass->evaluations += batch->queries.count * centroids->base.rows;
    return pass->moves ? cl_points_improve(centroids, batch, error)
                       : cl_points_scan(centroids, batch, NULL, error);
}
