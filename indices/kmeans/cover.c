#include "indices/kmeans/cover.h"

#include <string.h>

Status cover_create(const Frame *frame, const Matrix *rows, const double *weights, size_t most,
                    Random *random, Cover *cover, Error *error) {
    *cover = (Cover){.frame = frame, .rows = rows, .weights = weights};
    TRY(matrix_create(most, rows->dim, &cover->seeds, error));
    TRY(ALLOCATE(cover->gaps, rows->rows, error));
    TRY(ALLOCATE(cover->owners, rows->rows, error));
    // Under cosine no seed brings a zero vector nearer, so it is never drawn.
#pragma omp parallel for if (matrix_bytes(rows) > MIB)
    for (size_t row = 0; row < rows->rows; row++)
        cover->gaps[row] = space_scale(&frame->space, matrix_row(rows, row)) > 0 ? 1e100 : 0;
    int32_t first = 0;
    cover_draw(cover, random, 1, &first);
    cover_add(cover, first);
    return STATUS_OK;
}

void cover_destroy(Cover *cover) {
    matrix_destroy(&cover->seeds);
    free(cover->gaps);
    free(cover->owners);
    *cover = (Cover){0};
}

void cover_add(Cover *cover, size_t row) {
    memcpy(matrix_row(&cover->seeds, cover->count++), matrix_row(cover->rows, row),
           cover->seeds.dim * sizeof(float));
}

Status cover_measure(Cover *cover, Error *error) {
    const Matrix fresh =
        matrix_slice(&cover->seeds, cover->measured, cover->count - cover->measured);
    if (fresh.rows == 0)
        return STATUS_OK;
    const bool cosine = cover->frame->space.metric == METRIC_COSINE;
    PointSet set;
    Neighbours nearest = {0};
    Status status;
    TRY_OR_DONE(point_set_create(cover->frame, &fresh, NULL, &set, error));
    TRY_OR_DONE(neighbours_create(cover->rows->rows, 1, &nearest, error));
    TRY_OR_DONE(point_set_search(&set, cover->rows, NULL, &nearest, error));
    for (size_t row = 0; row < nearest.rows; row++) {
        const double distance = nearest.distances[row];
        const double gap = cosine ? 2 * distance : distance * distance;
        if (gap < cover->gaps[row]) {
            cover->gaps[row] = gap;
            cover->owners[row] = (int32_t)cover->measured + nearest.ids[row];
        }
    }
    cover->evaluations += nearest.rows * fresh.rows;
    cover->measured = cover->count;
done:
    point_set_destroy(&set);
    neighbours_destroy(&nearest);
    return status;
}

// One draw from each of `count` equal stretches of the running total.
size_t cover_draw(const Cover *cover, Random *random, size_t count, int32_t *drawn) {
    double total = 0;
    size_t last = 0;
    for (size_t row = 0; row < cover->rows->rows; row++) {
        const double mass = cover_weight(cover, row) * cover->gaps[row];
        total += mass;
        last = mass > 0 ? row : last;
    }
    if (total == 0)
        return 0;
    double running = cover_weight(cover, 0) * cover->gaps[0];
    for (size_t i = 0, row = 0; i < count; i++) {
        const double target = total * ((double)i + random_uniform(random, 0, 1)) / (double)count;
        while (running <= target && row < last) {
            row++;
            running += cover_weight(cover, row) * cover->gaps[row];
        }
        drawn[i] = (int32_t)row;
    }
    return count;
}
