// The graph kernels, on points of a curved surface, where a sound graph misses next to nothing.
// There is one tree, so the rounds have to do most of the work.
#include "harness/selftest/checks.h"

#include "harness/suites/ann/score.h"
#include "indices/proximity/graph_params.h"

#define LEAST_RECALL 0.97

// The wide beam is too large for local memory.
enum { LEAST_DEGREE = 8, WIDE_BEAM = 1000 };

typedef struct {
    IndexInput input;
    Matrix base, queries;
    size_t k;
    GraphParams params;
    Index index;
} Fixture;

static Status draw(const Case *input, size_t rows, const char *purpose, Matrix *vectors,
                   Error *error) {
    TRY(matrix_create(rows, input->dim, vectors, error));
    Random random = random_stream(input->n, purpose, 0);
    for (size_t row = 0; row < rows; row++) {
        const double u = random_uniform(&random, 0, 1), v = random_uniform(&random, 0, 1);
        for (size_t d = 0; d < input->dim; d++)
            matrix_row(vectors, row)[d] =
                (float)(input->offset + input->spread * cos((double)d + (d % 2 ? u : v)));
    }
    return STATUS_OK;
}

// Scoring measures every returned id again in float64. The truth is the scan's, on the CPU.
static Status check_mode(const Fixture *fixture, Mode mode, Error *error) {
    const Matrix *queries = mode == MODE_QUERY ? &fixture->queries : &fixture->base;
    Device cpu = *fixture->input.device;
    cpu.opencl = NULL;
    const IndexInput on_cpu = {
        .device = &cpu, .base = fixture->input.base, .metric = fixture->input.metric};
    Neighbours found = {0}, truth = {0};
    Score score;
    Status status;
    TRY_OR_DONE(neighbours_create(queries->rows, fixture->k, &found, error));
    TRY_OR_DONE(neighbours_create(queries->rows, fixture->k, &truth, error));
    TRY_OR_DONE(exact_search(&on_cpu, queries, &truth, error));
    TRY_OR_DONE(index_search(&fixture->index, &(SearchRequest){mode, *queries, &fixture->params},
                             &found, &(uint64_t){0}, error));
    TRY_OR_DONE(score_answer(
        &(Answer){on_cpu.metric, fixture->base, *queries, truth.ids, truth.k, &found, NULL}, &score,
        error));
    if (score.recall < LEAST_RECALL || score.repeated > 0)
        status = FAIL(error, STATUS_WRONG, "the %s has a recall of %.3f, and %zu repeated ids",
                      mode == MODE_QUERY ? "search" : "graph", score.recall, score.repeated);
done:
    neighbours_destroy(&found);
    neighbours_destroy(&truth);
    return status;
}

Status check_graph(const Device *device, Metric metric, const Case *input, Error *error) {
    const size_t degree = max_size(input->k, LEAST_DEGREE);
    Fixture fixture = {.input = {.device = device, .metric = metric},
                       .k = input->k,
                       .params = {.descent = {.degree = degree,
                                              .build_k = degree + degree / 2,
                                              .n_trees = 1,
                                              .max_iters = 20,
                                              .delta = 0.001,
                                              .rho = 0.5},
                                  .beam_width = 2 * degree,
                                  .max_beam_iters = WIDE_BEAM,
                                  .n_entry_points = 1}};
    Status status;
    TRY_OR_DONE(draw(input, input->n, "base", &fixture.base, error));
    TRY_OR_DONE(draw(input, input->queries, "queries", &fixture.queries, error));
    fixture.input.base = vectors_of(&fixture.base);
    TRY_OR_DONE(index_build(&cagra_index, &fixture.params, &fixture.input, &fixture.index, error));
    TRY_OR_DONE(check_mode(&fixture, MODE_EXTRACT, error));
    TRY_OR_DONE(check_mode(&fixture, MODE_QUERY, error));
    fixture.params.beam_width = WIDE_BEAM;
    TRY_OR_DONE(check_mode(&fixture, MODE_QUERY, error));
done:
    index_destroy(&fixture.index);
    matrix_destroy(&fixture.base);
    matrix_destroy(&fixture.queries);
    return status;
}
