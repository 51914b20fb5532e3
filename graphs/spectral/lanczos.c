// The basis starts with a random vector for each that is wanted, so a repeated eigenvalue, such as
// that of a disconnected graph, is found as often as it is needed. Vectors are then multiplied one
// at a time, and each product joins the basis once it is orthogonal to all of it (Ruhe's form).
#include "graphs/spectral/lanczos.h"

#include "graphs/spectral/columns.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

// The first columns hold the problem's `less`, and the product that it is taken from.
enum { LESS, PRODUCT, BASIS };

// A product that keeps less of its length than this lay in the basis.
#define BREAKDOWN 2e-6

typedef struct {
    const EigenProblem *problem;
    Columns columns;
    size_t most, kept;            // multiplied vectors before a restart, and after one
    size_t room;                  // of the basis; the columns for a restart follow it
    size_t done, size;            // of the basis: the vectors that were multiplied, and all
    double *projected;            // for each multiplied vector, the product's `room` coordinates
    double *ritz, *values, *dots; // the small problem's vectors and eigenvalues, ascending
    float *shares, *drawn;
    Random random;
} Lanczos;

static void choose_sizes(size_t wanted, size_t rows, Lanczos *lanczos) {
    enum { MARGIN = 16 };
    lanczos->most = min_size(5 * wanted + 2 * (size_t)MARGIN, rows);
    lanczos->kept = min_size(2 * wanted + MARGIN / 2, rows);
    lanczos->room = lanczos->most + wanted + 1;
}

size_t lanczos_columns(size_t wanted, size_t rows) {
    Lanczos lanczos;
    choose_sizes(wanted, rows, &lanczos);
    return BASIS + lanczos.room + lanczos.kept;
}

static Status dot(Lanczos *lanczos, size_t column, size_t first, size_t count, Error *error) {
    const Columns *columns = &lanczos->columns;
    TRY(columns->steps->dot(columns, column, first, count, error));
    memset(lanczos->dots, 0, count * sizeof *lanczos->dots);
    for (size_t part = 0; part < columns->parts; part++)
        for (size_t i = 0; i < count; i++)
            lanczos->dots[i] += columns->partial_sums[part * count + i];
    return STATUS_OK;
}

static Status mix(const Lanczos *lanczos, size_t to, size_t first, size_t count, Error *error) {
    return lanczos->columns.steps->mix(&lanczos->columns, to, first, count, lanczos->shares, error);
}

// Adds the column after the basis to it, unless it lies in it. Gram-Schmidt runs twice, which is
// enough. Adds the column's coordinates to `coordinates`, if that is given.
static Status extend(Lanczos *lanczos, double *coordinates, Error *error) {
    const size_t size = lanczos->size;
    double before = 0, left = 0;
    for (size_t pass = 0; pass < 2; pass++) {
        TRY(dot(lanczos, BASIS + size, BASIS, size + 1, error));
        left = lanczos->dots[size];
        before = fmax(before, left);
        for (size_t i = 0; i < size; i++) {
            left -= lanczos->dots[i] * lanczos->dots[i];
            if (coordinates)
                coordinates[i] += lanczos->dots[i];
        }
        if (pass > 0 && !(left > fmax(BREAKDOWN * BREAKDOWN * before, FLT_MIN / FLT_EPSILON)))
            return STATUS_OK;
        const double scale = pass > 0 ? 1 / sqrt(left) : 1;
        for (size_t i = 0; i <= size; i++)
            lanczos->shares[i] = (float)(i < size ? -lanczos->dots[i] * scale : scale);
        TRY(mix(lanczos, BASIS + size, BASIS, size + 1, error));
    }
    if (size < lanczos->columns.rows) {
        if (coordinates)
            coordinates[size] = sqrt(left);
        lanczos->size++;
    }
    return STATUS_OK;
}

// Keeps a block of vectors waiting to be multiplied, while the space has room for them.
static Status top_up(Lanczos *lanczos, Error *error) {
    const Columns *columns = &lanczos->columns;
    const size_t size = min_size(lanczos->done + lanczos->problem->wanted, columns->rows);
    for (size_t tries = 0; lanczos->size < size; tries++) {
        if (tries > 2 * lanczos->room)
            return FAIL(error, STATUS_FAILED, "the eigensolver found no new direction");
        for (size_t row = 0; row < columns->rows; row++)
            lanczos->drawn[row] = (float)random_uniform(&lanczos->random, -1, 1);
        TRY(columns->steps->write(columns, BASIS + lanczos->size, lanczos->drawn, error));
        TRY(extend(lanczos, NULL, error));
    }
    return STATUS_OK;
}

static Status step(Lanczos *lanczos, Error *error) {
    const Columns *columns = &lanczos->columns;
    const size_t from = BASIS + lanczos->done, to = BASIS + lanczos->size;
    TRY(columns->steps->multiply(columns, from, lanczos->problem->less ? PRODUCT : to, error));
    if (lanczos->problem->less) {
        TRY(dot(lanczos, from, LESS, 1, error));
        lanczos->shares[LESS] = (float)-lanczos->dots[0];
        lanczos->shares[PRODUCT] = 1;
        TRY(mix(lanczos, to, LESS, 2, error));
    }
    TRY(extend(lanczos, lanczos->projected + lanczos->done++ * lanczos->room, error));
    return top_up(lanczos, error);
}

// Solves the small problem. What a Ritz vector's product has outside it is its residual.
static Status measure(Lanczos *lanczos, double *residual, Error *error) {
    const size_t done = lanczos->done, room = lanczos->room;
    memcpy(lanczos->ritz, lanczos->projected, done * room * sizeof *lanczos->ritz);
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', (lapack_int)done, lanczos->ritz, (lapack_int)room,
                      lanczos->values))
        return FAIL(error, STATUS_FAILED, "LAPACK could not solve the eigensolver's small problem");
    double worst = 0;
    for (size_t vector = done - lanczos->problem->wanted; vector < done; vector++) {
        double squares = 0;
        for (size_t waiting = done; waiting < lanczos->size; waiting++) {
            double sum = 0;
            for (size_t i = 0; i < done; i++)
                sum += lanczos->projected[i * room + waiting] * lanczos->ritz[vector * room + i];
            squares += sum * sum;
        }
        worst = fmax(worst, squares);
    }
    const double size = fmax(lanczos->values[done - 1], -lanczos->values[0]);
    *residual = worst > 0 ? sqrt(worst) / size : 0;
    return STATUS_OK;
}

// Writes the leading Ritz vectors to the columns after the basis.
static Status form_vectors(const Lanczos *lanczos, size_t count, Error *error) {
    for (size_t vector = 0; vector < count; vector++) {
        for (size_t i = 0; i < lanczos->done; i++)
            lanczos->shares[i] =
                (float)lanczos->ritz[(lanczos->done - 1 - vector) * lanczos->room + i];
        TRY(mix(lanczos, BASIS + lanczos->room + vector, BASIS, lanczos->done, error));
    }
    return STATUS_OK;
}

static Status restart(Lanczos *lanczos, Error *error) {
    const size_t kept = lanczos->kept, size = kept + lanczos->size - lanczos->done;
    TRY(form_vectors(lanczos, kept, error));
    memset(lanczos->projected, 0, lanczos->most * lanczos->room * sizeof *lanczos->projected);
    lanczos->shares[0] = 1;
    for (size_t i = 0; i < size; i++) {
        TRY(mix(lanczos, BASIS + i,
                BASIS + (i < kept ? lanczos->room + i : lanczos->done + i - kept), 1, error));
        if (i < kept)
            lanczos->projected[i * lanczos->room + i] = lanczos->values[lanczos->done - 1 - i];
    }
    lanczos->done = kept;
    lanczos->size = size;
    return STATUS_OK;
}

static Status open_solver(const Job *job, Lanczos *lanczos, Error *error) {
    const EigenProblem *problem = lanczos->problem;
    Workspace *workspace = job->workspace;
    Columns *columns = &lanczos->columns;
    const size_t rows = problem->matrix.vertices, count = lanczos_columns(problem->wanted, rows);
    choose_sizes(problem->wanted, rows, lanczos);
    *columns =
        (Columns){workspace->opencl ? &opencl_columns : &cpu_columns, job->site, .rows = rows};
    TRY(columns->steps->open(job, &problem->matrix, count, columns, error));
    TRY(WORKSPACE_ARRAY(workspace, columns->partial_sums, columns->parts * count, error));
    const size_t square = lanczos->most * lanczos->room;
    TRY(WORKSPACE_ARRAY(workspace, lanczos->projected, 2 * (square + count), error));
    memset(lanczos->projected, 0, square * sizeof *lanczos->projected);
    lanczos->ritz = lanczos->projected + square;
    lanczos->values = lanczos->ritz + square;
    lanczos->dots = lanczos->values + count;
    TRY(WORKSPACE_ARRAY(workspace, lanczos->shares, count + rows, error));
    lanczos->drawn = lanczos->shares + count;
    if (problem->less)
        TRY(columns->steps->write(columns, LESS, problem->less, error));
    return top_up(lanczos, error);
}

static Status collect(const Lanczos *lanczos, GraphAnswer *answer, Error *error) {
    const Columns *columns = &lanczos->columns;
    const size_t wanted = lanczos->problem->wanted;
    TRY(form_vectors(lanczos, wanted, error));
    TRY(ALLOCATE(answer->vectors, wanted * columns->rows, error));
    answer->vector_count = wanted;
    for (size_t i = 0; i < wanted; i++)
        TRY(columns->steps->read(columns, BASIS + lanczos->room + i,
                                 answer->vectors + i * columns->rows, error));
    return STATUS_OK;
}

// An iteration multiplies the whole block. After a restart, that is what couples it to the rest.
Status lanczos_solve(const Job *job, const EigenProblem *problem, Error *error) {
    Lanczos lanczos = {problem, .random = random_stream(problem->seed, "lanczos", 0)};
    TRY(open_solver(job, &lanczos, error));
    double residual = INFINITY;
    while (job->answer->rounds < problem->max_iters) {
        if (lanczos.size > lanczos.most)
            TRY(restart(&lanczos, error));
        for (const size_t end = lanczos.size; lanczos.done < end;) {
            TRY(step(&lanczos, error));
            job->answer->work += problem->matrix.arcs;
        }
        job->answer->rounds++;
        TRY(measure(&lanczos, &residual, error));
        if (residual <= problem->max_residual)
            return collect(&lanczos, job->answer, error);
    }
    return FAIL(error, STATUS_FAILED,
                "the eigenvectors did not converge: after %zu iterations their residual is %.3g; "
                "raise max_iters or max_residual",
                problem->max_iters, residual);
}
