// Counts common neighbours on OpenCL: of listed pairs with the kernel of jaccard.cl, and of all
// edges' ends by counting the triangles on each edge.
#include "analytics/jaccard/jaccard.h"

#include "analytics/triangles/triangles.h"

static const ClProgram programs[] = SHAPED_PROGRAMS("jaccard.cl");

// A guess at the work for one pair, which only a device's first launch needs.
enum { PAIR_WORK = 2048 };

static Status count_for_pairs(const GraphJob *job, const VertexPairs *pairs, const ClBuffer *counts,
                              Error *error) {
    const DeviceGraph *graph = job->graph;
    ClDevice *device = graph->device->opencl;
    ClBuffer ends;
    TRY(workspace_upload(job->workspace, pairs->ends, 2 * pairs->count * sizeof *pairs->ends, &ends,
                         error));
    for (size_t first = 0, last; first < pairs->count; first = last) {
        last = min_size(pairs->count, first + cl_launch_step(device, "common_of_pairs", PAIR_WORK,
                                                             cl_tuning(device)->group));
        TRY(CL_LAUNCH_SIZED(device, &programs[graph->gpu_shape], "common_of_pairs", last - first, 0,
                            (last - first) * PAIR_WORK, error, cl_buffer(&graph->out.offsets),
                            cl_buffer(&graph->out.targets), cl_buffer(&ends), cl_wide(first),
                            cl_wide(last), cl_buffer(counts)));
    }
    return STATUS_OK;
}

Status common_neighbours_on_opencl(const GraphJob *job, const VertexPairs *pairs, uint32_t *common,
                                   Error *error) {
    const size_t bytes = (pairs->ends ? pairs->count : job->graph->out.arcs) * sizeof *common;
    ClBuffer counts;
    TRY(workspace_buffer(job->workspace, bytes, &counts, error));
    TRY(pairs->ends ? count_for_pairs(job, pairs, &counts, error)
                    : triangles_of_arcs_on_opencl(job, &counts, error));
    return cl_read(&counts, common, bytes, error);
}
