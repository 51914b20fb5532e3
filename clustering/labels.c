// The last step of a fit: labels each row with its nearest centroid, and moves the centroids of
// empty clusters to the rows that are farthest from their own.
#include "clustering/labels.h"

#include "base/sort.h"
#include "clustering/centroids.h"

#include <omp.h>
#include <string.h>

// Normalising rounds a centroid away from the row that it was copied from, by less than this.
#define COSINE_ROUNDING 1e-12F

enum { MOST_SLICES = 64, SLICE_ROWS_PER_THREAD = 512 };

typedef struct {
    float distance;
    int32_t row;
} Outlier;

static size_t slice_rows(size_t rows) {
    return max_size(rows / MOST_SLICES, SLICE_ROWS_PER_THREAD * (size_t)omp_get_max_threads());
}

// A search on the CPU holds a centred copy of up to 1,024 rows a thread.
size_t labels_memory(const DataShape *shape) {
    const size_t centred = min_size(min_size(shape->n, slice_rows(shape->n)),
                                    2 * (size_t)omp_get_max_threads() * SLICE_ROWS_PER_THREAD);
    return shape->n * (sizeof(float) + sizeof(Outlier)) + centred * shape->dim * sizeof(float);
}

static Status find_on_cpu(const Frame *frame, const Matrix *rows, const Matrix *centroids,
                          Neighbours *nearest, Error *error) {
    const size_t step = slice_rows(rows->rows);
    VectorStore set;
    Status status = vector_store_of_matrix(frame, centroids, &set, error);
    for (size_t first = 0; first < rows->rows && status == STATUS_OK; first += step) {
        const Matrix slice = matrix_slice(rows, first, step);
        Neighbours found = neighbours_slice(nearest, first, slice.rows);
        status = vector_store_scan(&set, &slice, NULL, &found, error);
    }
    vector_store_destroy(&set);
    return status;
}

Status labels_find(const PlacedRows *placed, const Matrix *centroids, Neighbours *nearest,
                   Error *error) {
    const Matrix *rows = placed->rows;
    if (placed->shares)
        return placed_rows_nearest(placed, centroids, nearest, error);
    if (!placed->frame->device->opencl)
        return find_on_cpu(placed->frame, rows, centroids, nearest, error);
    PlacedRows streamed;
    Status status = placed_rows_create(placed->frame, rows, centroids->rows, slice_rows(rows->rows),
                                       &streamed, error);
    if (status == STATUS_OK)
        status = placed_rows_nearest(&streamed, centroids, nearest, error);
    placed_rows_destroy(&streamed);
    return status;
}

// Returns how many clusters are empty.
static size_t count_sizes(const Clustering *clustering, size_t rows, uint32_t *sizes) {
    size_t empty = clustering->centroids.rows;
    memset(sizes, 0, clustering->centroids.rows * sizeof *sizes);
    for (size_t row = 0; row < rows; row++)
        empty -= sizes[clustering->labels[row]]++ == 0;
    return empty;
}

Status labels_count_empty(const Clustering *clustering, size_t rows, size_t *empty, Error *error) {
    uint32_t *sizes = NULL;
    TRY(ALLOCATE(sizes, clustering->centroids.rows, error));
    *empty = count_sizes(clustering, rows, sizes);
    free(sizes);
    return STATUS_OK;
}

static int farthest_first(const void *a, const void *b) {
    const Outlier *one = a, *other = b;
    const int order = compare_doubles(other->distance, one->distance);
    return order ? order : compare_doubles(one->row, other->row);
}

// Lists the rows that do not lie on their centroid, farthest first, and returns their number.
static size_t rank_outliers(const Space *space, const Matrix *rows, const float *distances,
                            Outlier *outliers) {
    const float rounding = space->metric == METRIC_COSINE ? COSINE_ROUNDING : 0;
    size_t count = 0;
    for (size_t row = 0; row < rows->rows; row++)
        if (distances[row] > rounding && space_scale(space, matrix_row(rows, row)) > 0)
            outliers[count++] = (Outlier){distances[row], (int32_t)row};
    qsort(outliers, count, sizeof *outliers, farthest_first);
    return count;
}

static void place_centroid(const Space *space, const float *row, Matrix centroid) {
    memcpy(centroid.values, row, matrix_bytes(&centroid));
    centroids_normalise(space, &centroid);
}

// Moves the centroid of an empty cluster to each outlier in turn, skipping a copy of the outlier
// just used. An outlier that is the only row of its cluster gets that cluster's centroid instead.
static void reseed(const Space *space, const Matrix *rows, const Outlier *outliers, size_t count,
                   uint32_t *sizes, Clustering *clustering) {
    const Matrix *centroids = &clustering->centroids;
    const float *taken = NULL;
    for (size_t i = 0, empty = 0; i < count; i++) {
        while (empty < centroids->rows && sizes[empty] > 0)
            empty++;
        const float *row = matrix_row(rows, outliers[i].row);
        const size_t own = (size_t)clustering->labels[outliers[i].row];
        if (sizes[own] == 1) {
            place_centroid(space, row, matrix_slice(centroids, own, 1));
        } else if (empty < centroids->rows &&
                   (!taken || memcmp(taken, row, rows->dim * sizeof *row) != 0)) {
            place_centroid(space, row, matrix_slice(centroids, empty++, 1));
            sizes[own]--;
            taken = row;
        }
    }
}

// A reseeded centroid may empty another cluster, so this repeats. Each reseeded centroid keeps its
// own row from then on, so the rounds come to an end.
Status labels_assign_and_reseed(const PlacedRows *placed, Clustering *clustering, Error *error) {
    const Space *space = &placed->frame->space;
    const Matrix *rows = placed->rows, *centroids = &clustering->centroids;
    Neighbours nearest = {clustering->labels, NULL, rows->rows, 1};
    Outlier *outliers = NULL;
    uint32_t *sizes = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(nearest.distances, rows->rows, error));
    TRY_OR_DONE(ALLOCATE(outliers, rows->rows, error));
    TRY_OR_DONE(ALLOCATE(sizes, centroids->rows, error));
    for (size_t round = 0;; round++) {
        TRY_OR_DONE(labels_find(placed, centroids, &nearest, error));
        clustering->evaluations += rows->rows * centroids->rows;
        if (count_sizes(clustering, rows->rows, sizes) == 0 || round == centroids->rows)
            break;
        const size_t count = rank_outliers(space, rows, nearest.distances, outliers);
        if (count == 0)
            break;
        reseed(space, rows, outliers, count, sizes, clustering);
    }
done:
    free(nearest.distances);
    free(outliers);
    free(sizes);
    return status;
}
