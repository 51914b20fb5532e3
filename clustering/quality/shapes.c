// One thread measures each cluster, in row order, so the thread count never changes the result.
#include "clustering/quality/shapes.h"

#include "base/memory.h"

static void find_mean(Shapes *shapes, const Shape *shape, double *mean) {
    const size_t dim = shapes->rows.dim;
    for (size_t i = 0; i < shape->size; i++) {
        const float *row = matrix_row(&shapes->rows, shape->members[i]);
        const double scale = space_scale(&shapes->space, row);
        if (shapes->scales)
            shapes->scales[shape->members[i]] = scale;
        for (size_t d = 0; d < dim; d++)
            mean[d] += row[d] * scale;
    }
    for (size_t d = 0; d < dim; d++)
        mean[d] /= (double)shape->size;
}

static void find_width(const Shapes *shapes, const double *mean, Shape *shape) {
    for (size_t i = 0; i < shape->size; i++) {
        const float *row = matrix_row(&shapes->rows, shape->members[i]);
        const double scale = shapes_scale(shapes, shape->members[i]);
        double squared = 0;
#pragma omp simd reduction(+ : squared)
        for (size_t d = 0; d < shapes->rows.dim; d++)
            squared += (row[d] * scale - mean[d]) * (row[d] * scale - mean[d]);
        shape->within += squared;
        shape->scatter += sqrt(squared);
    }
    shape->scatter /= (double)shape->size;
}

static void measure_cluster(Shapes *shapes, size_t cluster) {
    const size_t dim = shapes->rows.dim;
    Shape *shape = &shapes->clusters[cluster];
    double *mean = shapes->means + cluster * dim;
    find_mean(shapes, shape, mean);
    find_width(shapes, mean, shape);
    float *summary = matrix_row(&shapes->summaries, cluster);
    for (size_t d = 0; d < dim; d++)
        summary[d] = (float)(mean[d] - shapes->space.centre[d]);
    summary[dim] = (float)shape->scatter;
}

Status shapes_measure(const Device *cpu, const Matrix *rows, Metric metric, const int32_t *labels,
                      size_t clusters, Shapes *shapes, Error *error) {
    *shapes = (Shapes){.cpu = cpu, .rows = *rows};
    TRY(space_create(vectors_of(rows), metric, &shapes->space, error));
    if (metric == METRIC_COSINE)
        TRY(ALLOCATE(shapes->scales, rows->rows, error));
    Groups *groups = &shapes->groups;
    TRY(groups_create(clusters, rows->rows, groups, error));
    groups_fill(groups, labels, rows->rows);
    TRY(ALLOCATE(shapes->clusters, clusters, error));
    for (size_t label = 0; label < clusters; label++)
        if (group_size(groups, label) > 0)
            shapes->clusters[shapes->count++] =
                (Shape){.members = group_members(groups, label), .size = group_size(groups, label)};
    TRY(ALLOCATE(shapes->means, shapes->count * rows->dim, error));
    TRY(matrix_create(shapes->count, rows->dim + 1, &shapes->summaries, error));
#pragma omp parallel for schedule(dynamic)
    for (size_t cluster = 0; cluster < shapes->count; cluster++)
        measure_cluster(shapes, cluster);
    return STATUS_OK;
}

void shapes_destroy(Shapes *shapes) {
    space_destroy(&shapes->space);
    free(shapes->scales);
    groups_destroy(&shapes->groups);
    free(shapes->clusters);
    free(shapes->means);
    matrix_destroy(&shapes->summaries);
    *shapes = (Shapes){0};
}
