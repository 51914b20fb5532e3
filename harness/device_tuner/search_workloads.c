// Exhaustive search and the search of a CAGRA graph. The points have few intrinsic dimensions, as
// embeddings do. Their values are small integers, so every squared distance is exact in float32,
// and kernels that add in different orders still rank alike.
#include "harness/device_tuner/workload.h"

#include "base/options.h"
#include "datasets/clusters.h"
#include "indices/cagra/cagra.h"

#include <math.h>

enum {
    K = 10,
    LEAST_ROWS = 512,
    LEAST_GRAPH_QUERIES = 32,
    MOST_GRAPH_QUERIES = 8192,
    LEAST_VALUES = 1 << 15,
    LEAST_SCAN_QUERIES = 512, // with fewer, the scan does not take its largest tile
    BASE_ONLY_LEVELS = 8,
    BATCHED_QUERIES = 256,
};

typedef struct {
    Matrix rows; // the base, and then the queries
    Matrix queries;
    void *params;
    Index index;
    Neighbours found;
} SearchState;

static Status draw_integers(size_t rows, size_t dim, Matrix *matrix, Error *error) {
    const Phrase n = phrase("n=%zu", rows), width = phrase("dim=%zu", dim);
    const char *const texts[] = {n.text,    width.text,    "clusters=1", "rank=12",
                                 "scale=0", "deviation=4", "noise=1",    NULL};
    void *params = must_allocate(1, lowrank_generator.params.struct_size);
    Status status =
        options_resolve(&(OptionList){.texts = texts},
                        OPTION_TARGETS({&lowrank_generator.params, params}), NULL, error);
    if (status == STATUS_OK)
        status = generate_base(&lowrank_generator, params, matrix, error);
    free(params);
    TRY(status);
#pragma omp parallel for
    for (size_t i = 0; i < rows * dim; i++)
        matrix->values[i] = rintf(matrix->values[i]);
    return STATUS_OK;
}

// The index has its default parameters.
static Status prepare_search(TuningWorkload *workload, const IndexType *type, size_t rows,
                             size_t queries, Error *error) {
    SearchState *state = workload->state;
    workload->queries = queries;
    TRY(draw_integers(rows + queries, workload->dim, &state->rows, error));
    state->queries = matrix_slice(&state->rows, rows, queries);
    TRY(neighbours_create(queries, K, &state->found, error));
    workload->answer = state->found.ids;
    workload->answer_rows = queries;
    workload->answer_width = K;

    state->params = must_allocate(1, max_size(type->params.struct_size, 1));
    TRY(options_fill(&(OptionList){0}, OPTION_TARGETS({&type->params, state->params}),
                     &(DataShape){rows, workload->dim, queries, K}, error));
    const Matrix base = matrix_slice(&state->rows, 0, rows);
    const IndexInput input = {.device = &workload->device, .base = vectors_of(&base)};
    return index_build(type, state->params, &input, &state->index, error);
}

// The first levels double the base, and later ones the base and the queries in turns, up to 512 MiB
// and 8,192 queries.
static Status prepare_exhaustive(TuningWorkload *workload, Error *error) {
    const size_t query_level = (max_size(workload->level, BASE_ONLY_LEVELS) - BASE_ONLY_LEVELS) / 2;
    const size_t queries = (size_t)LEAST_SCAN_QUERIES << query_level;
    const size_t rows = ((size_t)LEAST_VALUES << (workload->level - query_level)) / workload->dim;
    workload->work = (double)(rows * queries * workload->dim);
    return prepare_search(workload, &exhaustive_index, rows, queries, error);
}

static Status prepare_graph(TuningWorkload *workload, Error *error) {
    return prepare_search(
        workload, &cagra_index, (size_t)LEAST_ROWS << workload->level,
        min_size((size_t)LEAST_GRAPH_QUERIES << workload->level, MOST_GRAPH_QUERIES), error);
}

// Small batches take different queries, since repeated ones would find their points in a cache.
static Status run(TuningWorkload *workload, Error *error) {
    const SearchState *state = workload->state;
    const size_t batch = workload->batch ? workload->batch : workload->queries;
    const size_t calls = max_size(1, min_size(BATCHED_QUERIES, workload->queries) / batch);
    workload->answer_rows = calls * batch;
    workload->description = phrase("%s, %zu x %zu, %zu queries", state->index.type->label,
                                   state->index.input.base.rows, workload->dim, calls * batch);
    for (size_t first = 0; first < calls * batch; first += batch) {
        Neighbours found = neighbours_slice(&state->found, first, batch);
        const SearchRequest request = {MODE_QUERY, matrix_slice(&state->queries, first, batch),
                                       .params = state->params};
        TRY(index_search(&state->index, &request, &found, &(uint64_t){0}, error));
    }
    return STATUS_OK;
}

static void release(void *prepared) {
    SearchState *state = prepared;
    index_destroy(&state->index);
    neighbours_destroy(&state->found);
    matrix_destroy(&state->rows);
    free(state->params);
}

const TuningWorkloadType exhaustive_workload = {sizeof(SearchState), .most_level = 16,
                                                prepare_exhaustive, run, .release = release};

const TuningWorkloadType graph_search_workload = {sizeof(SearchState), .most_level = 10,
                                                  prepare_graph, run, .release = release};
