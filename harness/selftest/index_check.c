// Whole indices, on points of a curved surface, where a sound graph misses next to nothing. A graph
// has one tree, so the rounds of NN-Descent have to do most of the work.
#include "harness/selftest/checks.h"

#include "base/float_bits.h"
#include "harness/suites/ann/score.h"
#include "indices/cagra/cagra.h"
#include "indices/proximity/graph_params.h"

#define LEAST_RECALL 0.97

// The wide beam is too large for local memory.
enum { LEAST_DEGREE = 8, WIDE_BEAM = 2000 };

typedef struct {
    IndexInput input;
    Matrix base, queries; // the base holds the values of the input, as float32
    size_t k;
    GraphParams params;
    Index index; // not built for an exact search
} Fixture;

// Makes vectors of a narrow type, and gives the floats the same values. They have to lie within
// ±127, and under uint8 are shifted up by 128.
static Status narrow(const Matrix *floats, ElementType element, Vectors *vectors, Error *error) {
    TRY(vectors_create(floats->rows, floats->dim, element, vectors, error));
    for (size_t i = 0; i < floats->rows * floats->dim; i++) {
        if (element == ELEMENT_FLOAT16)
            ((uint16_t *)vectors->memory)[i] = half_from_float(floats->values[i]);
        else
            ((uint8_t *)vectors->memory)[i] =
                (uint8_t)(lrintf(floats->values[i]) + (element == ELEMENT_UINT8 ? 128 : 0));
    }
    for (size_t row = 0; row < floats->rows; row++)
        vectors_decode(vectors, row, matrix_row(floats, row));
    return STATUS_OK;
}

// Scoring measures every returned id again in float64. The true neighbours come from a scan of the
// float32 rows on the CPU.
static Status check_mode(const Fixture *fixture, Mode mode, Error *error) {
    const Matrix *queries = mode == MODE_QUERY ? &fixture->queries : &fixture->base;
    const bool exact = !fixture->index.type;
    Device cpu = *fixture->input.device;
    cpu.opencl = NULL;
    const IndexInput on_cpu = {
        .device = &cpu, .base = vectors_of(&fixture->base), .metric = fixture->input.metric};
    Neighbours found = {0}, truth = {0};
    Score score;
    Status status;
    TRY_OR_DONE(neighbours_create(queries->rows, fixture->k, &found, error));
    TRY_OR_DONE(neighbours_create(queries->rows, fixture->k, &truth, error));
    TRY_OR_DONE(exact_search(&on_cpu, queries, &truth, error));
    TRY_OR_DONE(exact ? exact_search(&fixture->input, queries, &found, error)
                      : index_search(&fixture->index,
                                     &(SearchRequest){mode, *queries, .params = &fixture->params},
                                     &found, &(uint64_t){0}, error));
    TRY_OR_DONE(score_answer(&(Answer){on_cpu.metric, vectors_of(&fixture->base),
                                       vectors_of(queries), truth.ids, truth.k, .found = &found},
                             &score, error));
    if (score.recall < LEAST_RECALL || score.repeated > 0 || (exact && score.clear_misses > 0))
        status = FAIL(error, STATUS_WRONG, "the %s has a recall of %.3f, and %zu repeated ids",
                      mode == MODE_QUERY ? "search" : "graph", score.recall, score.repeated);
done:
    neighbours_destroy(&found);
    neighbours_destroy(&truth);
    return status;
}

static Status build_and_check_graph(Fixture *fixture, Error *error) {
    const size_t degree = max_size(fixture->k, LEAST_DEGREE);
    GraphParams *params = &fixture->params;
    *params =
        (GraphParams){.beam_width = 2 * degree, .max_beam_iters = WIDE_BEAM, .n_entry_points = 1};
    params->descent = (DescentParams){.degree = degree,
                                      .build_k = degree + degree / 2,
                                      .n_trees = 1,
                                      .max_iters = 20,
                                      .delta = 0.001,
                                      .rho = 0.5};
    TRY(index_build(&cagra_index, params, &fixture->input, &fixture->index, error));
    TRY(check_mode(fixture, MODE_EXTRACT, error));
    TRY(check_mode(fixture, MODE_QUERY, error));
    if (fixture->input.base.element != ELEMENT_FLOAT32) // spares the compiler one more program
        return STATUS_OK;
    params->beam_width = WIDE_BEAM;
    return check_mode(fixture, MODE_QUERY, error);
}

static Status check_index(const Device *device, Metric metric, const Case *input, bool graph,
                          Error *error) {
    Fixture fixture = {.input = {.device = device, .metric = metric}, .k = input->k};
    Status status;
    TRY_OR_DONE(draw_rows(input, DRAW_SURFACE, input->n, "base", &fixture.base, error));
    TRY_OR_DONE(draw_rows(input, DRAW_SURFACE, input->queries, "queries", &fixture.queries, error));
    fixture.input.base = vectors_of(&fixture.base);
    if (input->element != ELEMENT_FLOAT32)
        TRY_OR_DONE(narrow(&fixture.base, input->element, &fixture.input.base, error));
    status =
        graph ? build_and_check_graph(&fixture, error) : check_mode(&fixture, MODE_QUERY, error);
done:
    index_destroy(&fixture.index);
    vectors_destroy(&fixture.input.base);
    matrix_destroy(&fixture.base);
    matrix_destroy(&fixture.queries);
    return status;
}

Status check_exact_search(const Device *device, Metric metric, const Case *input, Error *error) {
    return check_index(device, metric, input, false, error);
}

Status check_graph(const Device *device, Metric metric, const Case *input, Error *error) {
    return check_index(device, metric, input, true, error);
}
