#include "tests/indices/inputs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CENTRES = 6 };

static Matrix draw(uint64_t seed, const char *purpose, size_t rows, size_t dim) {
    Matrix matrix = {calloc(rows * dim, sizeof(float)), rows, dim};
    Random random = random_stream(seed, purpose, 0);
    for (size_t row = 0; row < rows; row++) {
        Random centre = random_stream(seed, "centre", random_below(&random, CENTRES));
        for (size_t d = 0; d < dim; d++)
            matrix_row(&matrix, row)[d] =
                (float)(random_uniform(&centre, -5, 5) + random_normal(&random));
    }
    return matrix;
}

Input input_clustered(uint64_t seed, size_t n, size_t dim, size_t queries, size_t k) {
    return (Input){draw(seed, "base", n, dim), draw(seed, "queries", queries, dim), k};
}

void input_destroy(Input *input) {
    matrix_destroy(&input->base);
    matrix_destroy(&input->queries);
}

// Changes every `step`th row of both matrices to value * factor + offset.
static Input transformed(Input input, size_t step, float factor, float offset) {
    const Matrix matrices[] = {input.base, input.queries};
    for (size_t m = 0; m < COUNT_OF(matrices); m++)
        for (size_t row = 0; row < matrices[m].rows; row += step)
            for (float *value = matrix_row(&matrices[m], row);
                 value < matrix_row(&matrices[m], row + 1); value++)
                *value = *value * factor + offset;
    return input;
}

static Input random_shape(size_t number) {
    Random random = random_stream(number, "shape", 0);
    const size_t n = 1 + random_below(&random, 700), dim = 1 + random_below(&random, 50);
    const size_t queries = 1 + random_below(&random, 20),
                 k = 1 + random_below(&random, min_size(n, 45));
    return input_clustered(number, n, dim, queries, k);
}

// One below, at and one above the panel, the GPU tile and the block.
static Input points_at_edges(size_t number) {
    static const size_t edges[] = {16, 64, 512};
    return input_clustered(number, edges[number / 3] + number % 3 - 1, 7, 5, 15);
}

// Likewise for the CPU tile, the GPU tile and the CPU shape's task.
static Input queries_at_edges(size_t number) {
    static const size_t edges[] = {6, 64, 384};
    return input_clustered(number, 20, 3, edges[number / 3] + number % 3 - 1, 2);
}

static Input many_dimensions(size_t number) {
    static const size_t dims[] = {784, 1537, MAX_DIM};
    return input_clustered(number, dims[number] == MAX_DIM ? 4 : 90, dims[number], 2, 3);
}

static Input large_k(size_t number) {
    static const size_t ks[] = {32, 33, 128, MAX_K};
    return input_clustered(number, ks[number] == MAX_K ? MAX_K + 30 : 600, 4, 2, ks[number]);
}

static Input k_equal_to_n(size_t number) {
    return input_clustered(number, 1 + 18 * number, 3, 3, 1 + 18 * number);
}

// {4097, 4096} and the query 4096, in batches of several sizes.
static Input cancelling_pair(size_t number) {
    static const size_t batches[] = {1, 2, 19, 20, 21, 100};
    Input input = transformed(input_clustered(0, 2, 1, batches[number], 1), 1, 0, 4096);
    input.base.values[0] = 4097;
    return input;
}

static Input far_from_origin(size_t number) {
    static const float offsets[] = {1e3F, -1e5F, 4e6F};
    return transformed(input_clustered(number, 1200, 16, 8, 5), 1, 1, offsets[number]);
}

// No centre is near both halves.
static Input two_distant_halves(size_t number) {
    return transformed(input_clustered(number, 1200, 16, 8, 5), 2, 1, number ? 1e6F : 1e4F);
}

// All rows, or only some, with squares beyond float32's range.
static Input extreme_magnitudes(size_t number) {
    static const float factors[] = {1e36F, 1e19F, 2e-23F, 1e-34F};
    return transformed(input_clustered(number, 600, 9, 6, 4), number % 2 ? 3 : 1,
                       factors[number / 2], 0);
}

// Lengths over six orders of magnitude. In the second, every product with a query is negative.
static Input uneven_lengths(size_t number) {
    Input input = transformed(input_clustered(number, 600, 12, 6, 8), 1, 1, number ? 10 : 0);
    for (size_t i = 0; i < input.base.rows * input.base.dim; i++)
        input.base.values[i] *=
            powf(10, (float)(i / input.base.dim % 13) / 2 - 3) * (number ? -1.0F : 1);
    return input;
}

// Far from the origin, with queries at right angles to that, so that the products cancel.
static Input cancelling_products(size_t number) {
    Input input = transformed(input_clustered(number, 600, 18, 6, 5), 1, 1, 1e5F);
    for (size_t i = 0; i < input.queries.rows * input.queries.dim; i += 2)
        input.queries.values[i] = -input.queries.values[i + 1];
    return input;
}

static Input all_equal(size_t number) {
    return transformed(input_clustered(0, 150, 5, 4, 7), 1, 0, number ? 2.5F : 0);
}

static Input zero_vectors(size_t number) {
    return transformed(input_clustered(number, 40, 6, 6, number ? 40 : 3), 4, 0, 0);
}

// Twenty points, thirty times each.
static Input duplicates(size_t number) {
    Input input = input_clustered(number, 600, 8, 5, number ? 40 : 10);
    for (size_t row = 20; row < input.base.rows; row++)
        memcpy(matrix_row(&input.base, row), matrix_row(&input.base, row % 20), 8 * sizeof(float));
    memcpy(input.queries.values, input.base.values, 8 * sizeof(float));
    return input;
}

// Distinct rows at equal distances: bits, small multiples of 0.1, sparse bits and sparse floats.
// The last queries are not integers, and so may come between those distances.
static Input equal_distances(size_t number) {
    Input input = input_clustered(number, 700, number < 2 ? 9 : 40, 8, number % 2 ? 20 : 3);
    const Matrix matrices[] = {input.base, matrix_slice(&input.queries, 0, 6)};
    Random random = random_stream(number, "levels", 0);
    for (size_t m = 0; m < COUNT_OF(matrices); m++) {
        for (size_t i = 0; i < matrices[m].rows * matrices[m].dim; i++) {
            const float level = number == 1 ? 0.1F * ((float)random_below(&random, 3) - 1)
                                            : (float)(random_below(&random, number ? 24 : 2) == 0);
            matrices[m].values[i] = number == 3 ? level * fabsf(matrices[m].values[i]) : level;
        }
    }
    return input;
}

// Half of the rows are zero, and of a batch that is large enough to be searched for copies.
static Input zero_queries(size_t number) {
    return transformed(input_clustered(number, 90, 4, 140, 5), 2, 0, 0);
}

const InputFamily input_families[] = {
    {"random shapes", 12, random_shape},
    {"n at the edges of tiles", 9, points_at_edges},
    {"queries at the edges of tiles", 9, queries_at_edges},
    {"many dimensions", 3, many_dimensions},
    {"large k", 4, large_k},
    {"k equal to n", 2, k_equal_to_n},
    {"4097 and 4096", 6, cancelling_pair},
    {"far from the origin", 3, far_from_origin},
    {"two distant halves", 2, two_distant_halves},
    {"extreme magnitudes", 8, extreme_magnitudes},
    {"uneven lengths", 2, uneven_lengths},
    {"cancelling products", 1, cancelling_products},
    {"all points equal", 2, all_equal},
    {"zero vectors", 2, zero_vectors},
    {"duplicates", 2, duplicates},
    {"equal distances", 4, equal_distances},
    {"zero queries", 1, zero_queries},
    {0},
};
