#include "indices/proximity/extreme_points.h"

enum { MOST_DIRECTIONS = 1024 };

// Most directions lead from one random node to another, since that is how the data varies. A few
// lead from or to the origin instead, for queries that resemble the data or are opposite to it.
static void draw_directions(const VectorStore *nodes, Random random, Matrix *directions) {
    const Vectors rows = vector_store_rows(nodes);
    for (size_t row = 0; row < directions->rows; row++) {
        const size_t from = random_below(&random, nodes->count);
        const size_t to = random_below(&random, nodes->count);
        const float from_weight = row % 8 == 0 ? 0 : 0.5F, to_weight = row % 8 == 1 ? 0 : 0.5F;
        for (size_t d = 0; d < directions->dim; d++)
            matrix_row(directions, row)[d] = to_weight * vectors_value(&rows, to, d) -
                                             from_weight * vectors_value(&rows, from, d);
    }
}

static void add_if_new(Landmarks *landmarks, int32_t node) {
    for (size_t i = 0; i < landmarks->count; i++)
        if (landmarks->nodes[i] == node)
            return;
    landmarks->nodes[landmarks->count++] = node;
    landmarks->extremes++;
}

Status extreme_points_add(const VectorStore *nodes, size_t seed, Landmarks *landmarks,
                          Error *error) {
    const size_t count = min_size(MOST_DIRECTIONS, nodes->count);
    int32_t extremes[MOST_DIRECTIONS];
    float distances[MOST_DIRECTIONS];
    Matrix directions;
    TRY(matrix_create(count, nodes->frame->space.dim, &directions, error));
    draw_directions(nodes, random_stream(seed, "directions", 0), &directions);
    const Status status = vector_store_scan_places(
        nodes, &directions, &(Neighbours){extremes, distances, count, 1}, error);
    matrix_destroy(&directions);
    for (size_t i = 0; status == STATUS_OK && i < count && landmarks->count < MOST_LANDMARKS; i++)
        add_if_new(landmarks, extremes[i]);
    return status;
}
