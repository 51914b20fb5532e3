// The assignment step of k-means with Elkan's bounds, on OpenCL (Elkan, "Using the Triangle
// Inequality to Accelerate k-Means", 2003). Each row keeps a lower bound on its distance to every
// centroid, which falls by as much as the centroid moves. Only candidates, the centroids whose
// bound does not rule them out, need their distance computed.
//
// A full scan does more multiply-adds per second than the candidates' distances do, and makes every
// bound tight again. So each pass first counts the candidates, and then uses the bounds or a scan,
// whichever is cheaper. This file has the scans and the CPU shape, and elkan_tiles_cl.c has the GPU
// shape.
#include "clustering/elkan_cl.h"

#include "clustering/elkan_tiles_cl.h"
#include "clustering/exact_sums.h"

enum {
    SAMPLED_ROWS = 512,
    LEAST_DIM = 48,
    LAUNCHED_ROWS = 64, // for each compute unit, at least
    // Costs in multiply-adds of a scan: of updating one bound, and of one dimension of a single
    // distance.
    BOUND_WORK = 24,
    DIMENSION_WORK = 8,
};

ClProgram cl_lloyd_program(const ClSpace *space) {
    static const char *const files[] = {"elements.cl",     "space.cl",      "top_k.cl",
                                        "bounds.cl",       "bounds_cpu.cl", "bounds_gpu.cl",
                                        "bounds_tiles.cl", "means.cl",      NULL};
    const bool aligned = space->shape == SCAN_SHAPE_GPU && cl_rows_are_aligned(space->host);
    return cl_space_program(space->host, (ClElements){ELEMENT_FLOAT32, ELEMENT_FLOAT32}, files,
                            "-D ALIGNED=%d -D TILE=%d -D MOST_DIGIT_BITS=%d -D SPAN=%zu", aligned,
                            CL_ELKAN_TILE, MOST_DIGIT_BITS, cl_summed_eights(space));
}

size_t cl_elkan_row_bytes(const Space *space, size_t clusters) {
    if (space->metric == METRIC_IP || space->dim < LEAST_DIM || clusters == 1)
        return 0;
    return cl_scores_row_bytes(clusters);
}

// Adds the device's counter to `total`, and resets the counter.
static Status collect_count(const ClBuffer *counter, uint64_t *total, Error *error) {
    uint32_t count = 0;
    TRY(cl_read(counter, &count, sizeof count, error));
    *total += count;
    return cl_fill(counter, 0, error);
}

// Estimates the cost of assigning one row by its bounds, from a sample of the rows.
static Status estimate_work(const ClElkan *elkan, const ClBuffer *counter, size_t *work,
                            Error *error) {
    const Space *space = elkan->batch->space->host;
    const ClProgram program = cl_lloyd_program(elkan->batch->space);
    const size_t clusters = elkan->centroids->count, count = elkan->batch->queries.count;
    const size_t stride = divide_up(count, min_size(SAMPLED_ROWS, UINT32_MAX / clusters));
    const size_t sampled = divide_up(count, stride);
    uint64_t candidates = 0;
    TRY(CL_LAUNCH(counter->device, &program, "count_candidates", sampled, error,
                  CL_ELKAN_ARGUMENTS(elkan), cl_number(stride), cl_buffer(counter)));
    TRY(collect_count(counter, &candidates, error));
    *work = candidates * space->dim * DIMENSION_WORK / sampled +
            round_up(clusters, CL_BOUNDS_PANEL) * BOUND_WORK;
    return STATUS_OK;
}

// Each launch takes few enough rows to be short, and for its count of distances to fit 32 bits.
static Status assign_rows(ClElkan *elkan, const ClBuffer *counter, size_t row_work, Error *error) {
    const char *const kernel = "assign_with_bounds";
    const ClProgram program = cl_lloyd_program(elkan->batch->space);
    const size_t count = elkan->batch->queries.count;
    for (size_t first = 0, rows; first < count; first += rows) {
        rows = min_size(cl_launch_step(counter->device, kernel, row_work, LAUNCHED_ROWS),
                        min_size(count - first, UINT32_MAX / elkan->centroids->count));
        TRY(CL_LAUNCH_SIZED(counter->device, &program, kernel, rows, 0, rows * row_work, error,
                            CL_ELKAN_ARGUMENTS(elkan), cl_number(first), cl_number(first + rows),
                            cl_buffer(counter)));
        TRY(collect_count(counter, &elkan->evaluations, error));
    }
    return STATUS_OK;
}

// The CPU shape's counterpart of cl_tiles_assign().
static Status assign_row_by_row(ClElkan *elkan, size_t most_work, bool *assigned, Error *error) {
    ClBuffer counter;
    size_t work = 0;
    Status status;
    TRY_OR_DONE(cl_buffer_from(elkan->batch->space->device, &(uint32_t){0}, sizeof(uint32_t),
                               &counter, error));
    TRY_OR_DONE(estimate_work(elkan, &counter, &work, error));
    *assigned = work < most_work;
    if (*assigned)
        status = assign_rows(elkan, &counter, work, error);
done:
    cl_buffer_destroy(&counter);
    return status;
}

// Whether the batch can be labelled from its scores, which needs all the centroids in one piece.
static bool can_use_scores(const ClElkan *elkan) {
    const ClBatch *batch = elkan->batch;
    return elkan->centroids->piece_rows >= elkan->centroids->count &&
           (batch->space->shape == SCAN_SHAPE_CPU || cl_tiles_fit(batch, elkan->centroids->count));
}

// With one neighbour to find for each of many rows, the GPU shape's scan is faster if it only
// writes its scores. A batch without bounds has room for them just for this while.
static Status scan_by_scores(const ClElkan *elkan, Error *error) {
    ClBatch batch = *elkan->batch;
    ClElkan fresh = {elkan->centroids, &batch, .raw = true};
    const bool keeps_scores = batch.scores.handle;
    if (!keeps_scores)
        TRY(cl_buffer_create(batch.space->device,
                             batch.capacity * cl_scores_row_bytes(fresh.centroids->count),
                             &batch.scores, error));
    Status status = cl_scan_scores(fresh.centroids->pieces, &batch, error);
    if (status == STATUS_OK)
        status = cl_tiles_assign(&fresh, SIZE_MAX, &(bool){false}, error);
    if (!keeps_scores)
        cl_buffer_destroy(&batch.scores);
    return status;
}

static bool picks_from_scores(const ClElkan *elkan) {
    const ClSpace *space = elkan->batch->space;
    return space->shape == SCAN_SHAPE_GPU && space->kernel == SCAN_KERNEL_FUSED &&
           can_use_scores(elkan);
}

static Status scan(const ClElkan *elkan, Error *error) {
    if (picks_from_scores(elkan))
        return scan_by_scores(elkan, error);
    if (elkan->moves)
        return cl_points_improve(elkan->centroids, elkan->batch, error);
    TRY(cl_batch_clear(elkan->batch, error));
    return cl_points_scan(elkan->centroids, elkan->batch, NULL, error);
}

Status cl_elkan_assign(ClElkan *elkan, Error *error) {
    ClBatch *batch = elkan->batch;
    const size_t clusters = elkan->centroids->count;
    if (!can_use_scores(elkan))
        cl_buffer_destroy(&batch->scores);
    bool assigned = false;
    if (elkan->moves && batch->scores.handle)
        TRY((batch->space->shape == SCAN_SHAPE_GPU ? cl_tiles_assign : assign_row_by_row)(
            elkan, round_up(clusters, CL_BOUNDS_PANEL) * batch->space->host->dim, &assigned,
            error));
    elkan->raw = !assigned;
    if (assigned)
        return STATUS_OK;
    elkan->evaluations += batch->queries.count * clusters;
    return scan(elkan, error);
}

Status cl_find_nearest(const ClPoints *centroids, ClBatch *batch, Error *error) {
    const ClElkan elkan = {.centroids = centroids, .batch = batch};
    const bool inexact = picks_from_scores(&elkan);
    TRY(scan(&elkan, error));
    if (!inexact)
        return STATUS_OK;
    const ClProgram program = cl_lloyd_program(batch->space);
    return CL_LAUNCH(batch->space->device, &program, "remeasure_best", batch->queries.count, error,
                     CL_ROWS_ARGUMENTS(centroids->pieces), CL_ROWS_ARGUMENTS(&batch->queries),
                     cl_buffer(&batch->best), cl_number(batch->queries.count),
                     cl_number(batch->space->host->dim));
}
