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
    SAMPLED_ROWS = 512,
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
} ElkanPass;

// Mirrors the parameters that both kernels start with.
#define ELKAN_ARGUMENTS(elkan)                                                                     \
    CL_SCAN_ARGUMENTS((elkan)->centroids, &(elkan)->rows->batch), cl_buffer(&(elkan)->moves),      \
        cl_number((elkan)->rows->raw), cl_number((elkan)->centroids->count)

size_t cl_elkan_row_bytes(const Space *space, size_t clusters) {
    if (space->metric == METRIC_IP || space->dim < LEAST_DIM || clusters == 1)
        return 0;
    return round_up(clusters, PANEL) * sizeof(float);
}

// Adds the device's counter to `total`, and resets the counter.
static Status collect_count(const ElkanPass *elkan, uint64_t *total, Error *error) {
    uint32_t count = 0;
    TRY(cl_read(&elkan->count, &count, sizeof count, error));
    *total += count;
    return cl_fill(&elkan->count, 0, error);
}

// Estimates the cost of assigning one row by its bounds, from a sample of the rows.
static Status estimate_work(const ElkanPass *elkan, size_t *work, Error *error) {
    const ClBatch *batch = &elkan->rows->batch;
    const ClSpace *space = batch->space;
    const size_t clusters = elkan->centroids->count;
    const size_t stride =
        divide_up(batch->queries.count, min_size(SAMPLED_ROWS, UINT32_MAX / clusters));
    const size_t sampled = divide_up(batch->queries.count, stride);
    uint64_t candidates = 0;
    TRY(CL_LAUNCH(space->device, &space->program, "count_candidates", sampled, error,
                  ELKAN_ARGUMENTS(elkan), cl_number(stride), cl_buffer(&elkan->count)));
    TRY(collect_count(elkan, &candidates, error));
    const size_t pair_work =
        space->host->dim *
        (cl_info(space->device)->is_gpu ? GPU_DIMENSION_WORK : CPU_DIMENSION_WORK);
    *work = candidates * pair_work / sampled + round_up(clusters, PANEL) * BOUND_WORK;
    return STATUS_OK;
}

// Assigns the rows by their bounds. Each launch takes few enough rows to be short, and for its
// count of distances to fit 32 bits.
static Status assign_by_bounds(const ElkanPass *elkan, size_t row_work, uint64_t *evaluations,
                               Error *error) {
    const ClBatch *batch = &elkan->rows->batch;
    const ClSpace *space = batch->space;
    const size_t count = batch->queries.count;
    const size_t launch_work = LAUNCH_WORK_PER_UNIT * cl_info(space->device)->compute_units;
    const size_t launch_rows = even_part(
        count, clamp_size(launch_work / row_work, 1, UINT32_MAX / elkan->centroids->count));
    for (size_t first = 0; first < count; first += launch_rows) {
        const size_t end = min_size(first + launch_rows, count);
        TRY(CL_LAUNCH(space->device, &space->program, "assign_with_bounds", end - first, error,
                      ELKAN_ARGUMENTS(elkan), cl_number(first), cl_number(end),
                      cl_buffer(&batch->best), cl_buffer(&elkan->count)));
        TRY(collect_count(elkan, evaluations, error));
    }
    return STATUS_OK;
}

static Status try_bounds(ClResident *rows, const LloydPass *pass, bool *used_bounds, Error *error) {
    const ClSpace *space = rows->batch.space;
    const size_t clusters = pass->centroid_rows->rows, padded = round_up(clusters, PANEL);
    ElkanPass elkan = {.rows = rows, .centroids = &pass->centroids->opencl.pieces[0]};
    size_t work = 0;
    Status status;
    TRY_OR_DONE(cl_buffer_create(space->device, padded * sizeof(float), &elkan.moves, error));
    TRY_OR_DONE(cl_fill(&elkan.moves, 0, error));
    TRY_OR_DONE(cl_write(&elkan.moves, 0, pass->moves, clusters * sizeof(float), error));
    TRY_OR_DONE(
        cl_buffer_from(space->device, &(uint32_t){0}, sizeof(uint32_t), &elkan.count, error));
    TRY_OR_DONE(estimate_work(&elkan, &work, error));
    *used_bounds = work < padded * space->host->dim;
    if (*used_bounds)
        status = assign_by_bounds(&elkan, work, pass->evaluations, error);
done:
    cl_buffer_destroy(&elkan.moves);
    cl_buffer_destroy(&elkan.count);
    return status;
}

Status cl_elkan_assign(ClResident *rows, const LloydPass *pass, Error *error) {
    const ClPoints *centroids = &pass->centroids->opencl;
    ClBatch *batch = &rows->batch;
    // Bounds need all the centroids in one piece.
    if (centroids->piece_rows < centroids->base.rows)
        cl_buffer_destroy(&batch->scores);
    bool used_bounds = false;
    if (pass->moves && batch->scores.handle)
        TRY(try_bounds(rows, pass, &used_bounds, error));
    rows->raw = !used_bounds;
    if (used_bounds)
        return STATUS_OK;
    *pass->evaluations += batch->queries.count * centroids->base.rows;
    return pass->moves ? cl_points_improve(centroids, batch, error)
                       : cl_points_scan(centroids, batch, NULL, error);
}
