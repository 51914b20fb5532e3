#include "analytics/spectral/columns.h"

#include <string.h>

static size_t bytes_of(const ColumnBlock *columns) {
    return columns->rows * columns->width * sizeof(float);
}

Status columns_create(Workspace *workspace, size_t rows, size_t width, ColumnBlock *columns,
                      Error *error) {
    *columns = (ColumnBlock){.rows = rows, .width = width};
    return workspace->opencl
               ? workspace_buffer(workspace, bytes_of(columns), &columns->buffer, error)
               : WORKSPACE_ARRAY(workspace, columns->values, rows * width, error);
}

Status columns_write(const ColumnBlock *columns, const float *values, Error *error) {
    if (!columns->values)
        return cl_write(&columns->buffer, 0, values, bytes_of(columns), error);
    memcpy(columns->values, values, bytes_of(columns));
    return STATUS_OK;
}

Status columns_read(const ColumnBlock *columns, float *values, Error *error) {
    if (!columns->values)
        return cl_read(&columns->buffer, values, bytes_of(columns), error);
    memcpy(values, columns->values, bytes_of(columns));
    return STATUS_OK;
}

Status laplacian_create(Workspace *workspace, size_t vertices, size_t arcs, Laplacian *matrix,
                        Error *error) {
    *matrix = (Laplacian){.graph.vertices = vertices};
    TRY(WORKSPACE_ARRAY(workspace, matrix->graph.offsets, vertices + 1, error));
    matrix->graph.offsets[0] = 0;
    TRY(WORKSPACE_ARRAY(workspace, matrix->graph.targets, arcs, error));
    TRY(WORKSPACE_ARRAY(workspace, matrix->graph.weights, arcs, error));
    return WORKSPACE_ARRAY(workspace, matrix->diagonal, vertices, error);
}

Status laplacian_upload(Workspace *workspace, Laplacian *matrix, Error *error) {
    if (!workspace->opencl)
        return STATUS_OK;
    TRY(cl_csr_upload(workspace, &matrix->graph, true, &matrix->cl_graph, error));
    return workspace_upload(workspace, matrix->diagonal, matrix->graph.vertices * sizeof(Diagonal),
                            &matrix->cl_diagonal, error);
}

Status aggregates_upload(Workspace *workspace, Aggregates *aggregates, Error *error) {
    if (!workspace->opencl)
        return STATUS_OK;
    const Groups *groups = &aggregates->groups;
    const size_t bytes = groups->starts[groups->count] * sizeof(int32_t);
    TRY(workspace_upload(workspace, aggregates->labels, bytes, &aggregates->cl_labels, error));
    TRY(workspace_upload(workspace, groups->members, bytes, &aggregates->cl_members, error));
    return workspace_upload(workspace, groups->starts, (groups->count + 1) * sizeof(uint32_t),
                            &aggregates->cl_starts, error);
}
