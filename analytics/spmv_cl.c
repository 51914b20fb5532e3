// Sparse matrix-vector multiplication on OpenCL, in fixed point. spmv.h describes the method.
#include "analytics/spmv.h"

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "spmv.cl", NULL}};

Status cl_spmv_create(const GraphJob *job, const ClCsr *matrix, LoadBalance balance, ClSpmv *spmv,
                      Error *error) {
    const size_t steps = 2 * job->graph->span;
    const size_t parts = divide_up(matrix->vertices + matrix->arcs, steps);
    *spmv = (ClSpmv){job->graph, *matrix, balance, .parts = parts, .steps = steps};
    if (balance == BALANCE_ROWS)
        return STATUS_OK;
    TRY(workspace_buffer(job->workspace, (parts + 1) * sizeof(uint32_t), &spmv->start_rows, error));
    TRY(workspace_buffer(job->workspace, parts * sizeof(int64_t), &spmv->carries, error));
    return CL_LAUNCH(job->graph->device->opencl, &program, "spmv_cut_path", parts + 1, error,
                     cl_buffer(&matrix->offsets), cl_number(matrix->vertices), cl_wide(parts),
                     cl_number(steps), cl_buffer(&spmv->start_rows));
}

Status cl_spmv_apply(const ClSpmv *spmv, const ClBuffer *values, const ClBuffer *sums,
                     Error *error) {
    ClDevice *device = spmv->graph->device->opencl;
    const ClCsr *matrix = &spmv->matrix;
    if (spmv->balance == BALANCE_ROWS)
        return CL_LAUNCH(device, &program, "spmv_by_rows", matrix->vertices, error,
                         cl_buffer(&matrix->offsets), cl_buffer(&matrix->targets),
                         cl_buffer(&spmv->factors), cl_number(matrix->vertices), cl_buffer(values),
                         cl_buffer(sums));
    TRY(CL_LAUNCH(device, &program, "spmv_by_parts", spmv->parts, error,
                  cl_buffer(&matrix->offsets), cl_buffer(&matrix->targets),
                  cl_buffer(&spmv->factors), cl_wide(matrix->arcs), cl_wide(spmv->parts),
                  cl_number(spmv->steps), cl_buffer(&spmv->start_rows), cl_buffer(values),
                  cl_buffer(sums), cl_buffer(&spmv->carries)));
    return CL_LAUNCH(device, &program, "spmv_add_carries", spmv->parts, error, cl_wide(spmv->parts),
                     cl_buffer(&spmv->start_rows), cl_buffer(&spmv->carries), cl_buffer(sums));
}
