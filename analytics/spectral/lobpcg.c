// LOBPCG (Knyazev, 2001) finds the lowest eigenpairs of a large sparse problem by improving a block
// of vectors together. Each iteration takes the best vectors in the span of three blocks: the
// current vectors, their preconditioned residuals, and the previous step. It needs only products
// with the matrix and a few blocks of memory, but depends on a good preconditioner, which here is
// multigrid. The block starts at random, so it finds every copy of a repeated eigenvalue.
//
// On a long, thin graph the wanted eigenvalues are tiny, and every smooth vector has a tiny
// residual r = K x - λ M x. So a residual is measured against its own eigenvalue, as √(rᵀ T r / λ),
// where the preconditioner T is about the inverse of K. That estimates the relative error of λ.
#include "analytics/spectral/lobpcg.h"

#include "analytics/spectral/multigrid.h"
#include "analytics/spectral/ritz.h"

#include <math.h>
#include <string.h>

// The preconditioner's shift, as a fraction of the block's highest eigenvalue.
#define SHIFT_SHARE 0.125

// Vectors with close eigenvalues mix easily. So if an eigenvalue's relative gap to the block's
// highest is below NARROW_GAP, max_residual shrinks in proportion, by at most the factor
// MOST_TIGHTENING.
#define NARROW_GAP 1e-3
#define MOST_TIGHTENING 0.03
#define LEAST_RESIDUAL 3e-6 // the smallest residual that float32 is sure to reach

// An eigenvalue has not converged while an iteration lowers it by a fraction of more than
// SETTLED_SHARE × max_residual + VALUE_NOISE. The second term allows for rounding.
#define SETTLED_SHARE 0.1
#define VALUE_NOISE 1e-5

// Once the residuals are as small as rounding, they cannot show progress. The vectors still improve
// for a while, so this many more iterations are run.
enum { ITERATIONS_IN_ROUNDING = 8 };

enum { VECTORS, SEARCH, STEP, BASIS_BLOCKS }; // the blocks of the basis
enum { CONSTANT, RANK_ONE };                  // the columns of the fixed block

typedef struct {
    const EigenProblem *problem;
    const ColumnSteps *steps;
    Laplacian matrix;
    Multigrid grid;
    Ritz ritz;
    size_t size, width; // the vectors in a block, and its columns, of which any others are 0
    double total_mass, shift;
    ColumnBlock basis[BASIS_BLOCKS], product, residual, scratch, fixed;
    ColumnBlock partial_sums, coefficients;
    // For copying a block, `partial_sums` or `coefficients` to or from the device.
    float *host_buffer;
    // The latest Gram matrix, and the eigenvalues before the latest step.
    double *sums, *previous;
} Lobpcg;

// Computes a Gram matrix into `sums`, whose rows are as wide as a block.
static Status gram(Lobpcg *solver, Gram product, Error *error) {
    ColumnBlock parts = solver->partial_sums;
    parts.width = product.a->width * solver->width;
    TRY(solver->steps->gram(product, &parts, error));
    TRY(columns_read(&parts, solver->host_buffer, error));
    memset(solver->sums, 0, parts.width * sizeof *solver->sums);
    for (size_t part = 0; part < parts.rows; part++)
        for (size_t i = 0; i < parts.width; i++)
            solver->sums[i] += solver->host_buffer[part * parts.width + i];
    return STATUS_OK;
}

static float *clear_coefficients(const Lobpcg *solver) {
    return memset(solver->host_buffer, 0,
                  solver->width * solver->width * sizeof *solver->host_buffer);
}

// Computes a combination with the coefficients that are in `host_buffer`.
static Status combine(Lobpcg *solver, Combination sum, const ColumnBlock *to, Error *error) {
    TRY(columns_write(&solver->coefficients, solver->host_buffer, error));
    sum.coefficients = &solver->coefficients;
    return solver->steps->combine(sum, to, error);
}

// Adds factor × f fᵀ b to the block `to`, where f is one column of the fixed block and b is
// `right.b`. `left` and `right.masses` multiply the left and the right f by M.
static Status add_projection(Lobpcg *solver, size_t column, double factor, const Laplacian *left,
                             Gram right, const ColumnBlock *to, Error *error) {
    right.a = &solver->fixed;
    TRY(gram(solver, right, error));
    float *coefficients = clear_coefficients(solver);
    for (size_t i = column * solver->width; i < (column + 1) * solver->width; i++)
        coefficients[i] = (float)(factor * solver->sums[i]);
    return combine(solver, (Combination){to, &solver->fixed, .masses = left}, to, error);
}

static Status remove_constant(Lobpcg *solver, const ColumnBlock *block, Error *error) {
    return add_projection(solver, CONSTANT, -1 / solver->total_mass, NULL,
                          (Gram){.b = block, .masses = &solver->matrix}, block, error);
}

static Status multiply(Lobpcg *solver, const ColumnBlock *from, const ColumnBlock *to,
                       Error *error) {
    TRY(solver->steps->relax(&solver->matrix, (Relaxation){.x = from, .factor = -1}, to, error));
    return solver->problem->rank_one
               ? add_projection(solver, RANK_ONE, 1, NULL, (Gram){.b = from}, to, error)
               : STATUS_OK;
}

static Status fill_small(Lobpcg *solver, Gram product, size_t row, size_t column, double *matrix,
                         Error *error) {
    const size_t size = solver->size;
    TRY(gram(solver, product, error));
    for (size_t i = 0; i < size; i++)
        memcpy(matrix + (row * size + i) * solver->ritz.capacity + column * size,
               solver->sums + i * solver->width, size * sizeof *matrix);
    return STATUS_OK;
}

// Fills the small matrices of the Rayleigh-Ritz step. For each pair of blocks, K multiplies the
// earlier one, whose product is smaller and so has less rounding error.
static Status project_problem(Lobpcg *solver, Error *error) {
    for (size_t column = 0; column < BASIS_BLOCKS; column++) {
        const ColumnBlock *block = &solver->basis[column];
        if (column != VECTORS)
            TRY(multiply(solver, block, &solver->product, error));
        for (size_t row = column; row < BASIS_BLOCKS; row++) {
            TRY(fill_small(solver, (Gram){&solver->basis[row], &solver->product, NULL}, row, column,
                           solver->ritz.energy, error));
            TRY(fill_small(solver, (Gram){&solver->basis[row], block, &solver->matrix}, row, column,
                           solver->ritz.mass, error));
        }
    }
    return STATUS_OK;
}

// Sets `to` to `base` plus one basis block's contribution to the Ritz vectors.
static Status add_contribution(Lobpcg *solver, const ColumnBlock *base, size_t block,
                               const ColumnBlock *to, Error *error) {
    float *coefficients = clear_coefficients(solver);
    for (size_t i = 0; i < solver->size; i++)
        for (size_t j = 0; j < solver->size; j++)
            coefficients[i * solver->width + j] =
                (float)solver->ritz.vectors[j * solver->ritz.capacity + block * solver->size + i];
    return combine(solver, (Combination){.base = base, .from = &solver->basis[block]}, to, error);
}

// Moves to the best vectors in the basis. `product` is K times the vectors, before and after.
static Status advance(Lobpcg *solver, Error *error) {
    ColumnBlock *basis = solver->basis, *spare = &solver->residual;
    TRY(project_problem(solver, error));
    memcpy(solver->previous, solver->ritz.values, solver->size * sizeof *solver->previous);
    TRY(ritz_solve(&solver->ritz, BASIS_BLOCKS * solver->size, solver->size, solver->shift, error));
    solver->shift = SHIFT_SHARE * solver->ritz.values[solver->size - 1] +
                    lobpcg_rounding(solver->problem->wanted);
    TRY(add_contribution(solver, NULL, SEARCH, spare, error));
    TRY(add_contribution(solver, spare, STEP, spare, error));
    SWAP(basis[STEP], *spare);
    TRY(add_contribution(solver, &basis[STEP], VECTORS, spare, error));
    SWAP(basis[VECTORS], *spare);
    // The constant vector has the lowest eigenvalue, so any trace that rounding leaves would grow.
    TRY(remove_constant(solver, &basis[STEP], error));
    TRY(remove_constant(solver, &basis[VECTORS], error));
    return multiply(solver, &basis[VECTORS], &solver->product, error);
}

// Makes the search block T r, and leaves rᵀ T r on the diagonal of `sums`.
static Status precondition(Lobpcg *solver, Error *error) {
    const ColumnBlock *residual = &solver->residual, *search = &solver->basis[SEARCH];
    const Laplacian *masses = &solver->matrix;
    float *coefficients = clear_coefficients(solver);
    for (size_t i = 0; i < solver->size; i++)
        coefficients[i * solver->width + i] = (float)-solver->ritz.values[i];
    TRY(combine(solver, (Combination){&solver->product, &solver->basis[VECTORS], .masses = masses},
                residual, error));
    TRY(add_projection(solver, CONSTANT, -1 / solver->total_mass, masses, (Gram){.b = residual},
                       residual, error));
    TRY(multigrid_apply(&solver->grid, solver->shift, residual, search, error));
    TRY(remove_constant(solver, search, error));
    return gram(solver, (Gram){residual, search, NULL}, error);
}

// Whether every wanted vector meets max_residual, allowing an error of `rounding` in xᵀ K x.
static bool has_converged(const Lobpcg *solver, double rounding) {
    const double *values = solver->ritz.values, highest = values[solver->size - 1];
    const double most = solver->problem->max_residual;
    for (size_t i = 0; i < solver->problem->wanted; i++) {
        const double gap = (highest - values[i]) / (NARROW_GAP * highest);
        const double allowed = fmax(most * fmin(fmax(gap, MOST_TIGHTENING), 1), LEAST_RESIDUAL);
        const double fall = solver->previous[i] - values[i];
        if (!(solver->sums[i * solver->width + i] <= allowed * allowed * values[i] + rounding &&
              fall <= (SETTLED_SHARE * most + VALUE_NOISE) * values[i] + rounding))
            return false;
    }
    return true;
}

static Status allocate(Workspace *workspace, Lobpcg *solver, Error *error) {
    enum { MOST_PARTS = 1024, MOST_PARTIAL_SUMS = 1 << 22 };
    const size_t rows = solver->matrix.graph.vertices, width = solver->width,
                 square = width * width;
    const size_t parts =
        min_size(divide_up(rows, ROWS_PER_SUM), min_size(MOST_PARTS, MOST_PARTIAL_SUMS / square));
    ColumnBlock *blocks[] = {&solver->basis[VECTORS], &solver->basis[SEARCH], &solver->basis[STEP],
                             &solver->product,        &solver->residual,      &solver->scratch};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        TRY(columns_create(workspace, rows, width, blocks[i], error));
    TRY(columns_create(workspace, rows, COLUMN_LANES, &solver->fixed, error));
    TRY(columns_create(workspace, parts, square, &solver->partial_sums, error));
    TRY(columns_create(workspace, width, width, &solver->coefficients, error));
    TRY(WORKSPACE_ARRAY(workspace, solver->host_buffer, max_size(rows * width, parts * square),
                        error));
    TRY(WORKSPACE_ARRAY(workspace, solver->sums, square + width, error));
    solver->previous = solver->sums + square;
    TRY(ritz_create(workspace, BASIS_BLOCKS * solver->size, &solver->ritz, error));
    for (size_t i = 0; i < solver->size; i++)
        solver->ritz.values[i] = INFINITY;
    return laplacian_upload(workspace, &solver->matrix, error);
}

static Status fill_fixed(Lobpcg *solver, Error *error) {
    const float *rank_one = solver->problem->rank_one;
    for (size_t row = 0; row < solver->fixed.rows; row++) {
        const float values[COLUMN_LANES] = {
            [CONSTANT] = 1, [RANK_ONE] = rank_one ? rank_one[row] : 0};
        memcpy(solver->host_buffer + row * COLUMN_LANES, values, sizeof values);
        solver->total_mass += solver->matrix.diagonal[row].mass;
    }
    return columns_write(&solver->fixed, solver->host_buffer, error);
}

// A vertex of small mass gets larger values, so that the start favours no eigenvector.
static Status fill_at_random(Lobpcg *solver, size_t block, Error *error) {
    Random random = random_stream(solver->problem->seed, "eigenvectors", block);
    for (size_t row = 0; row < solver->fixed.rows; row++) {
        const double most = 1 / sqrtf(solver->matrix.diagonal[row].mass);
        for (size_t i = 0; i < solver->width; i++)
            solver->host_buffer[row * solver->width + i] =
                i < solver->size ? (float)random_uniform(&random, -most, most) : 0;
    }
    TRY(columns_write(&solver->basis[block], solver->host_buffer, error));
    return remove_constant(solver, &solver->basis[block], error);
}

static Status iterate(Lobpcg *solver, size_t *iterations, Error *error) {
    const EigenProblem *problem = solver->problem;
    TRY(fill_fixed(solver, error));
    for (size_t block = 0; block < BASIS_BLOCKS; block++)
        TRY(fill_at_random(solver, block, error));
    TRY(multiply(solver, &solver->basis[VECTORS], &solver->product, error));
    for (size_t in_rounding = 0; *iterations < problem->max_iters;) {
        TRY(advance(solver, error));
        TRY(precondition(solver, error));
        ++*iterations;
        in_rounding += has_converged(solver, lobpcg_rounding(problem->wanted));
        if (has_converged(solver, 0) || in_rounding > ITERATIONS_IN_ROUNDING)
            return STATUS_OK;
    }
    return FAIL(error, STATUS_FAILED,
                "the eigenvectors did not converge in %zu iterations; raise max_iters",
                problem->max_iters);
}

Status lobpcg_solve(Workspace *workspace, const EigenProblem *problem, Eigenpairs *pairs,
                    Error *error) {
    const size_t rows = problem->matrix.graph.vertices, width = lobpcg_width(problem->wanted);
    Lobpcg solver = {problem,         column_steps(workspace),
                     problem->matrix, .size = min_size(width, rows - 1),
                     .width = width,  .shift = 1};
    TRY(allocate(workspace, &solver, error));
    *pairs = (Eigenpairs){solver.ritz.values, {solver.host_buffer, rows, width}, 0};
    multigrid_open(workspace, &solver.matrix, &solver.scratch, &solver.grid);
    const Status status = iterate(&solver, &pairs->iterations, error);
    multigrid_close(&solver.grid, &workspace->bytes);
    return status == STATUS_OK ? columns_read(&solver.basis[VECTORS], solver.host_buffer, error)
                               : status;
}
