// Triangle counting on OpenCL, with the kernels of triangles.cl.
#include "analytics/triangles/triangles.h"

#include "kernels/opencl/prefix.h"

static const ClProgram programs[] = SHAPED_PROGRAMS("triangles.cl");

// A guess at the work for one arc of the original graph, which only a device's first launch needs.
enum { ARC_WORK = 1024 };

// The arcs of a launch, for each compute unit. The cost of an arc grows with the degrees, so a size
// that was learnt on sparse rows needs a ceiling for dense ones.
enum { LEAST_UNIT_ARCS = 1024, MOST_UNIT_ARCS = 1 << 17 };

typedef struct {
    const DeviceGraph *graph;
    ClCsr oriented;
    ClBuffer left, counts; // for each row, and for each arc
} ClTriangles;

// Writes the directed graph's rows. If it has no targets yet, this only counts their arcs.
static Status write_rows(const ClTriangles *triangles, Error *error) {
    const DeviceGraph *graph = triangles->graph;
    const ClCsr *oriented = &triangles->oriented;
    return GRAPH_LAUNCH(
        graph, programs, "triangles_orient", device_graph_items(graph, graph->out.arcs), error,
        cl_buffer(&graph->out.offsets), cl_buffer(&graph->out.targets),
        cl_number(oriented->vertices), cl_number(graph->span), cl_buffer(&oriented->offsets),
        cl_buffer(&triangles->left), cl_buffer(&oriented->targets));
}

static Status orient(const GraphJob *job, ClTriangles *triangles, Error *error) {
    Workspace *workspace = job->workspace;
    const size_t vertices = job->graph->out.vertices;
    *triangles =
        (ClTriangles){job->graph, .oriented = {vertices, .arcs = job->graph->out.arcs / 2}};
    ClCsr *oriented = &triangles->oriented;
    ClBuffer scratch;
    TRY(workspace_filled(workspace, (vertices + 1) * sizeof(uint64_t), 0, &oriented->offsets,
                         error));
    TRY(workspace_filled(workspace, vertices * sizeof(uint32_t), 0, &triangles->left, error));
    TRY(workspace_buffer(workspace, cl_prefix_scratch_bytes(vertices), &scratch, error));
    TRY(write_rows(triangles, error));
    TRY(cl_prefix_sums(&oriented->offsets, vertices, &scratch, error));
    TRY(workspace_buffer(workspace, oriented->arcs * sizeof(uint32_t), &oriented->targets, error));
    return write_rows(triangles, error);
}

static Status count(const GraphJob *job, bool all_sides, ClTriangles *triangles, Error *error) {
    const DeviceGraph *graph = job->graph;
    const Csr *csr = &graph->network.out;
    const ClCsr *oriented = &triangles->oriented;
    ClDevice *device = graph->device->opencl;
    const size_t group = device_graph_group(graph);
    TRY(orient(job, triangles, error));
    TRY(workspace_filled(job->workspace, oriented->arcs * sizeof(uint32_t), 0, &triangles->counts,
                         error));
    for (size_t first = 0, last; first < csr->vertices; first = last) {
        const size_t arcs =
            min_size(cl_launch_step(device, "triangles_count", ARC_WORK, LEAST_UNIT_ARCS),
                     cl_info(device)->compute_units * MOST_UNIT_ARCS);
        last = max_size(first + 1, csr_row_of_arc(csr, csr->offsets[first] + arcs));
        last = min_size(last, first + UINT32_MAX / 2 / group); // a grid may have only 32 bits
        TRY(CL_LAUNCH_SIZED(device, &programs[graph->gpu_shape], "triangles_count",
                            (last - first) * group, group,
                            (csr->offsets[last] - csr->offsets[first]) * ARC_WORK, error,
                            cl_buffer(&oriented->offsets), cl_buffer(&oriented->targets),
                            cl_number(first), cl_number(all_sides), cl_buffer(&triangles->counts)));
    }
    return STATUS_OK;
}

// Launches a kernel that starts with these arguments, on the directed graph's arcs.
#define LAUNCH_ON_COUNTS(triangles, kernel, error, ...)                                            \
    GRAPH_LAUNCH((triangles).graph, programs, kernel,                                              \
                 device_graph_items((triangles).graph, (triangles).oriented.arcs), error,          \
                 cl_buffer(&(triangles).oriented.offsets),                                         \
                 cl_buffer(&(triangles).oriented.targets),                                         \
                 cl_number((triangles).oriented.vertices), cl_number((triangles).graph->span),     \
                 cl_buffer(&(triangles).counts), __VA_ARGS__)

Status triangles_on_opencl(const GraphJob *job, Error *error) {
    ClTriangles triangles;
    ClBuffer twice;
    const size_t bytes = job->answer->count * sizeof(uint64_t);
    TRY(count(job, false, &triangles, error));
    TRY(workspace_filled(job->workspace, bytes, 0, &twice, error));
    TRY(LAUNCH_ON_COUNTS(triangles, "triangles_of_vertices", error, cl_buffer(&twice)));
    TRY(cl_read(&twice, job->answer->reals, bytes, error));
    answer_convert_integers(job->answer, 0.5);
    return STATUS_OK;
}

Status triangles_of_arcs_on_opencl(const GraphJob *job, const ClBuffer *counts, Error *error) {
    ClTriangles triangles;
    TRY(count(job, true, &triangles, error));
    return LAUNCH_ON_COUNTS(triangles, "triangles_of_arcs", error,
                            cl_buffer(&job->graph->out.offsets),
                            cl_buffer(&job->graph->out.targets), cl_buffer(counts));
}
