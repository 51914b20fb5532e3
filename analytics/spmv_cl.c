// Sparse matrix-vector multiplication on OpenCL, in fixed point. spmv.h describes the method.
#include "analytics/spmv.h"

static const ClProgram programs[] = SHAPED_PROGRAMS("spmv.cl");

// The steps of a part. On a GPU they are one fewer than GROUP * ITEM_ARCS in spmv.cl.
enum { GPU_STEPS = 256 * 7 - 1, CPU_STEPS = 512 };

Status cl_spmv_create(const DeviceGraph *graph, Workspace *workspace, LoadBalance balance,
                      ClSpmv *spmv, Error *error) {
    const ClCsr *matrix = &graph->in;
    const size_t steps = graph->gpu_shape ? GPU_STEPS : CPU_STEPS;
    const size_t parts = divide_up(matrix->vertices + matrix->arcs, steps);
    *spmv = (ClSpmv){graph, balance, .parts = parts, .steps = steps};
    if (balance == BALANCE_ROWS)
        return STATUS_OK;
    TRY(workspace_buffer(workspace, (parts + 1) * sizeof(uint32_t), &spmv->start_rows, error));
    TRY(workspace_buffer(workspace, parts * sizeof(int64_t), &spmv->carries, error));
    return GRAPH_LAUNCH(graph, programs, "spmv_cut_path", parts + 1, error,
                        cl_buffer(&matrix->offsets), cl_number(matrix->vertices), cl_wide(parts),
                        cl_number(steps), cl_buffer(&spmv->start_rows));
}

Status cl_spmv_apply(const ClSpmv *spmv, const ClBuffer *values, const ClBuffer *sums,
                     Error *error) {
    const DeviceGraph *graph = spmv->graph;
    const ClCsr *matrix = &graph->in;
    const size_t group = device_graph_group(graph);
    if (spmv->balance == BALANCE_ROWS)
        return GRAPH_LAUNCH(graph, programs, "spmv_by_rows", matrix->vertices, error,
                            cl_buffer(&matrix->offsets), cl_buffer(&matrix->targets),
                            cl_buffer(&spmv->factors), cl_number(matrix->vertices),
                            cl_buffer(values), cl_buffer(sums));
    TRY(CL_LAUNCH_GROUPS(graph->device->opencl, &programs[graph->gpu_shape], "spmv_by_parts",
                         spmv->parts * group, graph->gpu_shape ? group : 0, error,
                         cl_buffer(&matrix->offsets), cl_buffer(&matrix->targets),
                         cl_buffer(&spmv->factors), cl_wide(matrix->arcs), cl_wide(spmv->parts),
                         cl_number(spmv->steps), cl_buffer(&spmv->start_rows), cl_buffer(values),
                         cl_buffer(sums), cl_buffer(&spmv->carries)));
    return GRAPH_LAUNCH(graph, programs, "spmv_add_carries", spmv->parts, error,
                        cl_wide(spmv->parts), cl_buffer(&spmv->start_rows),
                        cl_buffer(&spmv->carries), cl_buffer(sums));
}
