#include "indices/proximity/build/reduced.h"

#include "base/scratch.h"
#include "vectors/pca.h"

// The axes only have to span about the right space.
enum { LEAST_SAMPLE = 1024, SAMPLE_PER_AXIS = 8, ROUNDS = 3 };

typedef struct {
    const VectorStore *nodes;
    Matrix axes;
    Space space;  // of the rows times their factors
    Scratch tile; // a widened row, a tile of centred ones, and their coordinates
} Projector;

static size_t sample_rows(size_t nodes, size_t dim) {
    return min_size(nodes, max_size(LEAST_SAMPLE, SAMPLE_PER_AXIS * dim));
}

size_t reduced_sample_bytes(size_t nodes, size_t dim, size_t axes) {
    const size_t rows = sample_rows(nodes, axes);
    return rows * dim * sizeof(float) + pca_memory(rows, dim, axes);
}

static Status find_axes(const VectorStore *nodes, size_t dim, size_t seed, Matrix *axes,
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
    TRY_OR_DONE(pca_weights(&pca.axes, axes, error));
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
    const Matrix *axes = &projector->axes;
    float *centred = buffers + rows.dim, *coordinates = centred + TILE_QUERIES * rows.dim;
    for (size_t q = 0; q < count; q++)
        kernels->centre(cpu_widened_row(kernels, &rows, first + q, buffers),
                        vector_store_factor(projector->nodes, first + q), projector->space.centre,
                        rows.dim, centred + q * rows.dim);
    kernels->codes.multiply(centred, count, axes, coordinates);
    for (size_t q = 0; q < count; q++, coordinates += axes->dim)
        for (size_t d = 0; d < projected->dim; d++)
            matrix_row(projected, first + q)[d] = isfinite(coordinates[d]) ? coordinates[d] : 0;
}

static Status project(const VectorStore *nodes, size_t seed, const Matrix *projected,
                      Error *error) {
    const Vectors rows = vector_store_rows(nodes);
    Projector projector = {.nodes = nodes};
    Status status;
    TRY_OR_DONE(
        scratch_create_rows(1 + 2 * TILE_QUERIES, rows.dim + PANEL_WIDTH, &projector.tile, error));
    TRY_OR_DONE(find_axes(nodes, projected->dim, seed, &projector.axes, error));
    TRY_OR_DONE(space_create(rows, nodes->frame->space.metric, &projector.space, error));
    for (size_t d = 0; d < rows.dim && projector.space.metric != METRIC_COSINE; d++)
        projector.space.centre[d] *= vector_store_factor(nodes, 0);
#pragma omp parallel for
    for (size_t first = 0; first < rows.rows; first += TILE_QUERIES)
        project_tile(&projector, first, projected);
done:
    free(projector.tile.bytes);
    matrix_destroy(&projector.axes);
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
