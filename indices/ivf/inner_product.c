#include "indices/ivf/inner_product.h"

#include <string.h>

// How far the best of a list lies beyond its mean, in standard deviations along a random direction.
#define DEVIATIONS 2.5

static float within_float(double value) {
    return (float)fmin(value, FLT_MAX);
}

// The longest row keeps its length, so nothing overflows.
void ip_stretch_rows(const Space *space, double longest, const Matrix *rows) {
#pragma omp parallel for
    for (size_t row = 0; row < rows->rows; row++) {
        float *vector = matrix_row(rows, row);
        const double factor = longest > 0 ? sqrt(space_squared_norm(space, vector)) / longest : 0;
        for (size_t d = 0; d < rows->dim; d++)
            vector[d] = (float)(vector[d] * factor);
    }
}

// Some dimensions at a time, so that the sums need no allocation. An empty list gets zeros.
static void summarise_list(const Vectors *base, const int32_t *members, size_t count,
                           float *summary) {
    enum { DEPTH = 256 };
    const double weight = 1 / (double)max_size(count, 1);
    double variances = 0;
    for (size_t first = 0; first < base->dim; first += DEPTH) {
        const size_t depth = min_size(DEPTH, base->dim - first);
        double sums[DEPTH] = {0}, squares[DEPTH] = {0};
        for (size_t i = 0; i < count; i++) {
            float values[DEPTH];
            elements_widen((const char *)vectors_address(base, members[i]) +
                               first * element_bytes(base->element),
                           base->element, depth, values);
            for (size_t d = 0; d < depth; d++) {
                sums[d] += values[d];
                squares[d] += (double)values[d] * values[d];
            }
        }
        for (size_t d = 0; d < depth; d++) {
            const double mean = sums[d] * weight;
            summary[first + d] = (float)mean;
            variances += fmax(0, squares[d] * weight - mean * mean);
        }
    }
    summary[base->dim] = within_float(DEVIATIONS * sqrt(variances / (double)base->dim));
}

Status ip_summarise_lists(const Vectors *base, const Groups *lists, Matrix *means,
                          Matrix *summaries, Error *error) {
    TRY(matrix_create(lists->count, base->dim + 1, summaries, error));
#pragma omp parallel for schedule(dynamic)
    for (size_t list = 0; list < lists->count; list++) {
        float *summary = matrix_row(summaries, list);
        summarise_list(base, group_members(lists, list), group_size(lists, list), summary);
        memcpy(matrix_row(means, list), summary, base->dim * sizeof(float));
    }
    return STATUS_OK;
}

Status ip_extend_queries(const Space *space, const Matrix *queries, Matrix *extended,
                         Error *error) {
    TRY(matrix_create(queries->rows, queries->dim + 1, extended, error));
#pragma omp parallel for if (matrix_bytes(extended) > MIB)
    for (size_t row = 0; row < queries->rows; row++) {
        const float *query = matrix_row(queries, row);
        memcpy(matrix_row(extended, row), query, queries->dim * sizeof(float));
        matrix_row(extended, row)[queries->dim] =
            within_float(sqrt(space_squared_norm(space, query)));
    }
    return STATUS_OK;
}
