#include "graphs/spectral/columns.h"

static const ClProgram program = {.files = (const char *const[]){"columns.cl", NULL}};

// A work-item takes a vector of values at a time, and sums a run of those. On a GPU, the runs of
// neighbouring work-items are interleaved.
enum { VECTOR = 8, RUN = 128, GPU_LANES = 32 };

static size_t lanes_of(const Columns *columns) {
    return device_has_gpu_shape(columns->site->device) ? GPU_LANES : 1;
}

static Status open_columns(const Job *job, const Csr *matrix, size_t count, Columns *columns,
                           Error *error) {
    Workspace *workspace = job->workspace;
    const size_t vectors = divide_up(columns->rows, VECTOR), lanes = lanes_of(columns);
    columns->stride = vectors * VECTOR;
    columns->parts = min_size(divide_up(vectors, RUN * lanes) * lanes, vectors);
    TRY(workspace_filled(workspace, count * columns->stride * sizeof(float), 0, &columns->cl.values,
                         error));
    TRY(workspace_buffer(workspace, columns->rows * sizeof(int64_t), &columns->cl.factor, error));
    TRY(workspace_buffer(workspace, columns->rows * sizeof(int64_t), &columns->cl.sums, error));
    TRY(workspace_buffer(workspace, columns->parts * count * sizeof(float),
                         &columns->cl.partial_sums, error));
    TRY(workspace_buffer(workspace, count * sizeof(float), &columns->cl.shares, error));
    TRY(cl_product_create(job, &job->site->out, BALANCE_MERGE_PATH, &columns->cl_product, error));
    int64_t *factors = NULL;
    TRY(WORKSPACE_ARRAY(workspace, factors, matrix->arcs, error));
    for (size_t arc = 0; arc < matrix->arcs; arc++)
        factors[arc] = (int64_t)(matrix->weights[arc] * FIXED_ONE);
    return workspace_upload(workspace, factors, matrix->arcs * sizeof *factors,
                            &columns->cl_product.factors, error);
}

static Status write_column(const Columns *columns, size_t column, const float *values,
                           Error *error) {
    return cl_write(&columns->cl.values, column * columns->stride * sizeof *values, values,
                    columns->rows * sizeof *values, error);
}

static Status read_column(const Columns *columns, size_t column, float *values, Error *error) {
    return cl_read_at(&columns->cl.values, column * columns->stride * sizeof *values, values,
                      columns->rows * sizeof *values, error);
}

static Status multiply(const Columns *columns, size_t from, size_t to, Error *error) {
    ClDevice *device = columns->site->device->opencl;
    TRY(CL_LAUNCH(device, &program, "column_to_fixed", columns->rows, error,
                  cl_buffer(&columns->cl.values), cl_wide(from * columns->stride),
                  cl_number(columns->rows), cl_buffer(&columns->cl.factor)));
    TRY(cl_product_apply(&columns->cl_product, &columns->cl.factor, &columns->cl.sums, error));
    return CL_LAUNCH(device, &program, "column_from_fixed", columns->rows, error,
                     cl_buffer(&columns->cl.values), cl_wide(to * columns->stride),
                     cl_number(columns->rows), cl_buffer(&columns->cl.sums));
}

static Status dot(const Columns *columns, size_t column, size_t first, size_t count, Error *error) {
    TRY(CL_LAUNCH(columns->site->device->opencl, &program, "columns_dot", columns->parts * count,
                  error, cl_buffer(&columns->cl.values), cl_number(columns->stride / VECTOR),
                  cl_number(columns->parts), cl_number(lanes_of(columns)), cl_number(RUN),
                  cl_number(column), cl_number(first), cl_number(count),
                  cl_buffer(&columns->cl.partial_sums)));
    return cl_read(&columns->cl.partial_sums, columns->partial_sums,
                   columns->parts * count * sizeof(float), error);
}

static Status mix(const Columns *columns, size_t to, size_t first, size_t count,
                  const float *shares, Error *error) {
    TRY(cl_write(&columns->cl.shares, 0, shares, count * sizeof *shares, error));
    return CL_LAUNCH(columns->site->device->opencl, &program, "columns_mix",
                     columns->stride / VECTOR, error, cl_buffer(&columns->cl.values),
                     cl_number(columns->stride / VECTOR), cl_number(to), cl_number(first),
                     cl_number(count), cl_buffer(&columns->cl.shares));
}

const ColumnSteps opencl_columns = {open_columns, write_column, read_column, multiply, dot, mix};
