// The eigensolver's operations on blocks, on OpenCL, with the kernels of columns.cl.
#include "analytics/spectral/columns.h"

static const ClProgram program = {.files = (const char *const[]){"columns.cl", NULL}};

static size_t lanes_in(const ColumnBlock *columns) {
    return columns->width / COLUMN_LANES;
}

static ClArgument block(const ColumnBlock *columns) {
    return cl_buffer(columns ? &columns->buffer : NULL);
}

static ClArgument diagonal_of(const Laplacian *matrix) {
    return cl_buffer(matrix ? &matrix->cl_diagonal : NULL);
}

// Launches one work-item for every four columns of each row of `to`. All the kernels that it
// launches start with the same three arguments.
#define LAUNCH_OVER(to, kernel, error, ...)                                                        \
    CL_LAUNCH((to)->buffer.device, &program, kernel, (to)->rows *lanes_in(to), error, block(to),   \
              cl_number((to)->rows), cl_number(lanes_in(to)), __VA_ARGS__)

static Status relax(const Laplacian *matrix, Relaxation step, const ColumnBlock *to, Error *error) {
    const ClCsr *graph = &matrix->cl_graph;
    return LAUNCH_OVER(to, "columns_relax", error, cl_buffer(&graph->offsets),
                       cl_buffer(&graph->targets), cl_buffer(&graph->weights), diagonal_of(matrix),
                       cl_number(ARCS_PER_SUM), block(step.x), block(step.b), cl_real(step.shift),
                       cl_real(step.factor), cl_real(step.damping));
}

static Status combine(Combination sum, const ColumnBlock *to, Error *error) {
    return LAUNCH_OVER(to, "columns_combine", error, block(sum.base), block(sum.from),
                       cl_number(lanes_in(sum.from)), block(sum.coefficients),
                       diagonal_of(sum.masses));
}

static Status gram(Gram product, const ColumnBlock *to, Error *error) {
    const size_t tiles = lanes_in(product.a) * lanes_in(product.b);
    return CL_LAUNCH(to->buffer.device, &program, "columns_gram", to->rows * tiles, error,
                     block(to), cl_number(to->rows), cl_number(product.a->rows),
                     cl_number(ROWS_PER_SUM), block(product.a), cl_number(lanes_in(product.a)),
                     block(product.b), cl_number(lanes_in(product.b)), diagonal_of(product.masses));
}

static Status restrict_to(const Aggregates *aggregates, const ColumnBlock *fine,
                          const ColumnBlock *coarse, Error *error) {
    return LAUNCH_OVER(coarse, "columns_restrict", error, cl_buffer(&aggregates->cl_starts),
                       cl_buffer(&aggregates->cl_members), block(fine));
}

static Status prolong(const Aggregates *aggregates, const ColumnBlock *coarse, float factor,
                      const ColumnBlock *fine, Error *error) {
    return LAUNCH_OVER(fine, "columns_prolong", error, cl_buffer(&aggregates->cl_labels),
                       block(coarse), cl_real(factor));
}

const ColumnSteps opencl_columns = {relax, combine, gram, restrict_to, prolong};
