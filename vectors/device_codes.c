#include "vectors/device_codes.h"

#include "vectors/rerank.h"

#include <string.h>

// A row has four more dimensions than its code, which keeps it aligned. The first holds the length
// of what a projection has dropped, and in a query it is 0.
enum { EXTRA_DIMS = 4 };

static void decode(const DeviceCodes *codes, size_t id, float *values) {
    const CodeShape shape = codes->codes.shape;
    const uint8_t *code = codes->codes.bytes + id * code_size(shape);
    const CodeFactors factors = *code_factors(shape, code);
    float rest = factors.bias;
    for (size_t plane = 0; plane < 8 / shape.bits; plane++) {
        for (size_t i = 0; i < shape.bytes; i++, values++) {
            *values = factors.scale *
                      ((float)code_level(shape, code[i], plane) - code_middle(shape.bits));
            rest -= *values * *values;
        }
    }
    memset(values, 0, EXTRA_DIMS * sizeof *values);
    *values = rest > 0 ? sqrtf(rest) : 0;
}

static Status write_rows(DeviceCodes *codes, Error *error) {
    const size_t count = codes->codes.count, dim = code_dim(codes->codes.shape) + EXTRA_DIMS;
    Scratch buffers;
    TRY(vectors_create(count, dim, ELEMENT_INT8, &codes->rows, error));
    TRY(scratch_create_rows(1, dim, &buffers, error));
    float largest = FLT_MIN * INT8_MAX;
#pragma omp parallel
    {
        float *values = scratch_rows(&buffers);
#pragma omp for reduction(max : largest)
        for (size_t id = 0; id < count; id++) {
            decode(codes, id, values);
            for (size_t d = 0; d < dim; d++)
                largest = fabsf(values[d]) > largest ? fabsf(values[d]) : largest;
        }
#pragma omp for
        for (size_t id = 0; id < count; id++) {
            decode(codes, id, values);
            for (size_t d = 0; d < dim; d++)
                ((int8_t *)codes->rows.memory)[id * dim + d] =
                    (int8_t)lrintf(values[d] / largest * INT8_MAX);
        }
    }
    codes->unit = largest / INT8_MAX;
    free(buffers.bytes);
    return STATUS_OK;
}

Status device_codes_create(const Device *device, const Quantiser *quantiser, CpuCodes *codes,
                           const Vectors *base, DeviceCodes *made, Error *error) {
    *made = (DeviceCodes){quantiser, *codes, .space = {quantiser->metric, quantiser->dim}};
    *codes = (CpuCodes){0};
    made->originals = (CpuPoints){&device->cpu, &made->space, *base, .count = base->rows};
    if (base->values)
        TRY(cpu_points_find_scales(&made->originals, error));
    TRY(write_rows(made, error));
    const Metric metric = quantiser->metric == METRIC_IP ? METRIC_IP : METRIC_EUCLIDEAN;
    return frame_create(device, made->rows, metric, &made->frame, error);
}

void device_codes_destroy(DeviceCodes *codes) {
    free(codes->codes.bytes);
    vectors_destroy(&codes->rows);
    frame_destroy(&codes->frame);
    cpu_points_destroy(&codes->originals);
}

// One block of a call's queries.
typedef struct {
    const DeviceCodes *codes;
    double rerank;
    Matrix queries;
    CodedQuery *coded;
    Matrix rows; // the coded queries, in the unit of the codes' rows
    Neighbours pools, found;
} DeviceSearch;

static void write_query_rows(const DeviceSearch *search) {
    const size_t dim = code_dim(search->codes->codes.shape);
    const float half = search->codes->space.metric == METRIC_IP ? 1 : 0.5F; // see encode_query()
#pragma omp parallel for if (search->queries.rows > TILE_QUERIES)
    for (size_t number = 0; number < search->queries.rows; number++) {
        const CodedQuery *query = &search->coded[number];
        const float scale = fminf(half * query->scale / search->codes->unit, FLT_MAX / INT8_MAX);
        float *row = memset(matrix_row(&search->rows, number), 0, search->rows.dim * sizeof *row);
        for (size_t d = 0; d < dim; d++)
            row[d] = scale * (float)query->values[d];
    }
}

typedef struct {
    Reranker reranker;
    Sorter sorter;
    float *scores;
} PoolScratch;

static PoolScratch pool_scratch_in(Arena *arena, const DeviceSearch *search) {
    PoolScratch scratch = {.sorter =
                               sorter_in(arena, search->codes->originals.kernels, search->pools.k)};
    scratch.reranker = reranker_in(arena, &search->codes->originals, search->found.k,
                                   search->rerank, rerank_margin(INFINITY));
    scratch.scores = arena_take(arena, search->pools.k + PAIR_ROWS, sizeof(float));
    return scratch;
}

// The pool is scored again on the codes themselves, so that it is reranked as on the CPU.
static void rerank_pool(const DeviceSearch *search, PoolScratch *scratch, size_t number) {
    const DeviceCodes *codes = search->codes;
    int32_t *ids = search->pools.ids + number * search->pools.k;
    size_t count = 0;
    while (count < search->pools.k && ids[count] != NO_NEIGHBOUR)
        count++;
    codes->originals.kernels->codes.score(&search->coded[number], codes->codes.shape,
                                          codes->codes.bytes, ids, count, scratch->scores);
    const Shortlist pool = {scratch->scores, (uint32_t *)ids, count};
    Neighbours row = neighbours_slice(&search->found, number, 1);
    rerank(&scratch->reranker, matrix_row(&search->queries, number), &search->coded[number],
           shortlist_sort(&pool, &scratch->sorter, search->coded[number].bias), count, &row);
}

static Status rerank_pools(const DeviceSearch *search, Error *error) {
    Arena measured = {0};
    pool_scratch_in(&measured, search);
    Scratch scratch;
    TRY(scratch_create(&measured, &scratch, error));
#pragma omp parallel for if (search->queries.rows > TILE_QUERIES)
    for (size_t number = 0; number < search->queries.rows; number++) {
        Arena arena = scratch_arena(&scratch);
        PoolScratch own = pool_scratch_in(&arena, search);
        rerank_pool(search, &own, number);
    }
    free(scratch.bytes);
    return STATUS_OK;
}

static Status search_block(DeviceSearch *block, RowSearch search, size_t first, size_t pool,
                           Error *error) {
    const size_t count = block->queries.rows;
    Status status;
    TRY_OR_DONE(
        quantiser_encode_queries(block->codes->quantiser, &block->queries, &block->coded, error));
    TRY_OR_DONE(matrix_create(count, block->codes->rows.dim, &block->rows, error));
    TRY_OR_DONE(neighbours_create(count, pool, &block->pools, error));
    write_query_rows(block);
    TRY_OR_DONE(search.find(search.context, &block->rows, first, &block->pools, error));
    TRY_OR_DONE(rerank_pools(block, error));
done:
    free(block->coded);
    matrix_destroy(&block->rows);
    neighbours_destroy(&block->pools);
    return status;
}

Status device_codes_search(const DeviceCodes *codes, RowSearch search, const Matrix *queries,
                           double rerank, Neighbours *found, Error *error) {
    const size_t wanted = codes->originals.rows.values
                              ? quantiser_pool(codes->quantiser, found->k, rerank)
                              : found->k;
    const size_t pool = clamp_size(wanted, found->k, min_size(search.most_k, codes->codes.count));
    const size_t bytes = codes->rows.dim * sizeof(float) + pool * sizeof(Candidate);
    const size_t step = even_part(queries->rows, divide_up(QUERY_BLOCK_BYTES, bytes));
    for (size_t first = 0; first < queries->rows; first += step) {
        DeviceSearch block = {codes, rerank, matrix_slice(queries, first, step),
                              .found = neighbours_slice(found, first, step)};
        TRY(search_block(&block, search, first, pool, error));
    }
    return STATUS_OK;
}
