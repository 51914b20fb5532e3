#include "indices/proximity/build/reduced.h"

#include "base/scratch.h"
#include "clustering/pca.h"

// The axes only have to span about the right space.
enum { LEAST_SAMPLE = 1024, SAMPLE_PER_AXIS = 8, ROUNDS = 3 };

typedef struct {
    const VectorStore *nodes;
    Block axes;   // with biases of 0, so that the filter's scores are the coordinates, negated
    Space space;  // of the rows times their factors
    Scratch tile; // a widened row, and a tile of centred ones
} Projector;

static Status pack_axes(const Matrix *axes, Block *block, Error *error) {
    *block = (Block){.panel_count = divide_up(axes->rows, PANEL_WIDTH), .dim = axes->dim};
    const size_t lanes = block->panel_count * PANEL_WIDTH;
    TRY(ALLOCATE_ALIGNED(block->panels, lanes * axes->dim, error));
    TRY(ALLOCATE_ALIGNED(block->biases, lanes, error));
    for (size_t lane = 0; lane < lanes; lane++) {
        float *column =
            block->panels + (lane - lane % PANEL_WIDTH) * axes->dim + lane % PANEL_WIDTH;
        for (size_t d = 0; d < axes->dim; d++)
            column[d * PANEL_WIDTH] = lane < axes->rows ? matrix_row(axes, lane)[d] : 0;
        block->biases[lane] = 0;
    }
    return STATUS_OK;
}

static size_t sample_rows(size_t nodes, size_t dim) {
    return min_size(nodes, max_size(LEAST_SAMPLE, SAMPLE_PER_AXIS * dim));
}

size_t reduced_sample_bytes(size_t nodes, size_t full_dim, size_t dim) {
    return dim ? 2 * (sample_rows(nodes, dim) + dim) * full_dim * sizeof(float) : 0;
}

static Status find_axes(const VectorStore *nodes, size_t dim, size_t seed, Block *axes,
                        Error *error) {
    const size_t count = sample_rows(nodes->count, dim);
    Random random = random_stream(seed, "axes", 0);
    Matrix sample = {0};
    Pca pca = {0};
    Status status;
    const Vectors rows = vector_store_rows(nodes);
    TRY_OR_DONE(vectors_sample(&rows, count, &random, &sample, error));
    TRY_OR_DONE(pca_fit(&nodes->frame->device->cpu, &sample, nodes->frame->space.metric, dim,
                        ROUNDS, &random, &pca, error));
    TRY_OR_DONE(pack_axes(&pca.axes, axes, error));
done:
    pca_destroy(&pca);
    matrix_destroy(&sample);
    return status;
}

// A coordinate becomes 0 if it overflows, or if it is a zero vector's under cosine.
static void project_tile(const Projector *projector, size_t first, const Matrix *projected) {
    const Vectors rows = vector_store_rows(projector->nodes);
    float *buffers = scratch_rows(&projector->tile);
    const CpuKernels *kernels = &projector->nodes->frame->device->cpu;
    const size_t count = min_size(TILE_QUERIES, projected->rows - first);
    Tile tile;
    Hits hits[TILE_QUERIES];
    for (size_t q = 0; q < TILE_QUERIES; q++) {
        const size_t node = first + min_size(q, count - 1);
        float *centred = buffers + (1 + q) * rows.dim;
        kernels->centre(cpu_widened_row(kernels, &rows, node, buffers),
                        vector_store_factor(projector->nodes, node), projector->space.centre,
                        rows.dim, centred);
        tile.queries[q] = centred;
        tile.limits[q] = INFINITY;
        hits[q].count = 0;
    }
    kernels->filter(&tile, &projector->axes, hits);
    for (size_t q = 0; q < count; q++) {
        const float *scores = (const float *)hits[q].scores;
        for (size_t d = 0; d < projected->dim; d++)
            matrix_row(projected, first + q)[d] = isfinite(scores[d]) ? scores[d] : 0;
    }
}

static Status project(const VectorStore *nodes, size_t seed, const Matrix *projected,
                      Error *error) {
    const Vectors rows = vector_store_rows(nodes);
    Projector projector = {.nodes = nodes};
    Status status;
    TRY_OR_DONE(scratch_create_rows(1 + TILE_QUERIES, rows.dim, &projector.tile, error));
    TRY_OR_DONE(find_axes(nodes, projected->dim, seed, &projector.axes, error));
    TRY_OR_DONE(space_create(rows, nodes->frame->space.metric, &projector.space, error));
    for (size_t d = 0; d < rows.dim && projector.space.metric != METRIC_COSINE; d++)
        projector.space.centre[d] *= vector_store_factor(nodes, 0);
#pragma omp parallel for
    for (size_t first = 0; first < rows.rows; first += TILE_QUERIES)
        project_tile(&projector, first, projected);
done:
    free(projector.tile.bytes);
    free(projector.axes.panels);
    free(projector.axes.biases);
    space_destroy(&projector.space);
    return status;
}

Status reduced_create(const VectorStore *nodes, size_t dim, size_t seed, Reduced *reduced,
                      Error *error) {
    *reduced = (Reduced){0};
    Matrix rows;
    int32_t *ids = NULL;
    Status status;
    TRY_OR_DONE(matrix_create(nodes->count, dim, &rows, error));
    TRY_OR_DONE(project(nodes, seed, &rows, error));
    TRY_OR_DONE(frame_create(nodes->frame->device, vectors_of(&rows), METRIC_EUCLIDEAN,
                             &reduced->frame, error));
    TRY_OR_DONE(ALLOCATE(ids, nodes->count, error));
    for (size_t node = 0; node < nodes->count; node++)
        ids[node] = (int32_t)node;
    TRY_OR_DONE(vector_store_for_scoring(&reduced->frame, &(StoreSource){.base = vectors_of(&rows)},
                                         ids, nodes->count, &reduced->nodes, error));
    TRY_OR_DONE(vector_store_upload(&reduced->nodes, error));
done:
    reduced->nodes.source.base = (Vectors){0}; // the store has its copy, and is never reordered
    matrix_destroy(&rows);
    return status;
}

void reduced_destroy(Reduced *reduced) {
    vector_store_destroy(&reduced->nodes);
    frame_destroy(&reduced->frame);
}
