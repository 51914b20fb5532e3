#include "analytics/product.h"

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "product.cl", NULL}};

Status cl_product_create(const Job *job, const ClCsr *matrix, Balance balance, ClProduct *product,
                         Error *error) {
    const size_t steps = 2 * job->device_graph->span;
    const size_t parts = divide_up(matrix->vertices + matrix->arcs, steps);
    *product = (ClProduct){job->device_graph, *matrix, balance, .parts = parts, .steps = steps};
    if (balance == BALANCE_ROWS)
        return STATUS_OK;
    TRY(workspace_buffer(job->workspace, (parts + 1) * sizeof(uint32_t), &product->start_rows,
                         error));
    TRY(workspace_buffer(job->workspace, parts * sizeof(int64_t), &product->carries, error));
    return CL_LAUNCH(job->device_graph->device->opencl, &program, "product_cut_path", parts + 1,
                     error, cl_buffer(&matrix->offsets), cl_number(matrix->vertices),
                     cl_wide(parts), cl_number(steps), cl_buffer(&product->start_rows));
}

Status cl_product_apply(const ClProduct *product, const ClBuffer *values, const ClBuffer *sums,
                        Error *error) {
    ClDevice *device = product->device_graph->device->opencl;
    const ClCsr *matrix = &product->matrix;
    if (product->balance == BALANCE_ROWS)
        return CL_LAUNCH(device, &program, "product_by_rows", matrix->vertices, error,
                         cl_buffer(&matrix->offsets), cl_buffer(&matrix->targets),
                         cl_buffer(&product->factors), cl_number(matrix->vertices),
                         cl_buffer(values), cl_buffer(sums));
    TRY(CL_LAUNCH(device, &program, "product_by_parts", product->parts, error,
                  cl_buffer(&matrix->offsets), cl_buffer(&matrix->targets),
                  cl_buffer(&product->factors), cl_wide(matrix->arcs), cl_wide(product->parts),
                  cl_number(product->steps), cl_buffer(&product->start_rows), cl_buffer(values),
                  cl_buffer(sums), cl_buffer(&product->carries)));
    return CL_LAUNCH(device, &program, "product_add_carries", product->parts, error,
                     cl_wide(product->parts), cl_buffer(&product->start_rows),
                     cl_buffer(&product->carries), cl_buffer(sums));
}
