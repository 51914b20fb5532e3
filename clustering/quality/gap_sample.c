// Prepares the sample for the gap statistic. Copies of a row are removed, unless the data is a few
// repeated points or fills a grid. Rounded values are dithered: each gets uniform noise about as
// wide as the step between its column's values.
#include "clustering/quality/gap_sample.h"

#include "base/sort.h"
#include "vectors/store.h"

#include <xxhash.h>

enum { STEP_ROWS = 512, GRID_ROWS = 64 };

// The data is "a few repeated points" if up to FEW_ROWS distinct rows, each with at least
// LEAST_COPIES copies, make up FEW_ROWS_SHARE of it.
enum { FEW_ROWS = 16, LEAST_COPIES = 5 };
#define FEW_ROWS_SHARE 0.75

// A few points cannot show whether a column is rounded, so their dither is at most this wide.
// Values this close, such as 0 and 1 or -1 and 1, then blend into one scale, while values further
// apart stay separate.
#define FEW_ROWS_STEP 2

// The dither's width is limited in standard deviations: of its own column, so that it does not
// swamp sparse data; and of the widest other column, so that groups far apart along one column stay
// apart.
#define OWN_DEVIATIONS 3
#define OTHER_DEVIATIONS 4

// Steps that are meant to be equal differ by the rounding of their values.
#define STEP_ALLOWANCE 1.01

typedef struct {
    double step; // the least difference between two values, or 0 if all are equal
    double deviation;
} ColumnStats;

static ColumnStats measure_column(const Matrix *rows, size_t d) {
    double values[STEP_ROWS], mean = 0, squares = 0, step = INFINITY;
    for (size_t row = 0; row < rows->rows; row++)
        mean += values[row] = matrix_row(rows, row)[d];
    mean /= (double)rows->rows;
    sort_doubles(values, rows->rows);
    for (size_t row = 0; row < rows->rows; row++) {
        squares += (values[row] - mean) * (values[row] - mean);
        if (row > 0 && values[row] > values[row - 1])
            step = fmin(step, values[row] - values[row - 1]);
    }
    return (ColumnStats){isfinite(step) ? step : 0, sqrt(squares / (double)rows->rows)};
}

static void narrow_steps(ColumnStats *columns, size_t dim, double most) {
    double widest = 0, second = 0;
    for (size_t d = 0; d < dim; d++) {
        second = fmax(second, fmin(widest, columns[d].deviation));
        widest = fmax(widest, columns[d].deviation);
    }
    for (ColumnStats *column = columns; column < columns + dim; column++) {
        const double other = column->deviation == widest && second > 0 ? second : widest;
        column->step = fmin(fmin(column->step, most),
                            fmin(OWN_DEVIATIONS * column->deviation, OTHER_DEVIATIONS * other));
    }
}

static void dither(const ColumnStats *columns, Random *random, Matrix *rows) {
    for (size_t row = 0; row < rows->rows; row++) {
        float *values = matrix_row(rows, row);
        for (size_t d = 0; d < rows->dim; d++) {
            const float value =
                (float)(values[d] + columns[d].step * random_uniform(random, -0.5, 0.5));
            values[d] = isfinite(value) ? value : values[d];
        }
    }
}

typedef struct {
    uint64_t hash;
    int32_t row;
    size_t copies;
} DistinctRow;

static int by_hash(const void *a, const void *b) {
    const DistinctRow *one = a, *other = b;
    return (one->hash > other->hash) - (one->hash < other->hash);
}

static int most_copies_first(const void *a, const void *b) {
    const DistinctRow *one = a, *other = b;
    const int order = compare_doubles((double)other->copies, (double)one->copies);
    return order ? order : by_hash(a, b);
}

// Lists each row once, the most copied first, and returns their count. Turns -0 into 0.
static size_t list_distinct(Matrix *rows, DistinctRow *list) {
    for (size_t i = 0; i < rows->rows * rows->dim; i++)
        rows->values[i] += 0.0F;
    for (size_t row = 0; row < rows->rows; row++)
        list[row] = (DistinctRow){XXH3_64bits(matrix_row(rows, row), rows->dim * sizeof(float)),
                                  (int32_t)row, 1};
    qsort(list, rows->rows, sizeof *list, by_hash);
    size_t count = 1;
    for (size_t i = 1; i < rows->rows; i++) {
        if (list[i].hash == list[count - 1].hash)
            list[count - 1].copies++;
        else
            list[count++] = list[i];
    }
    qsort(list, count, sizeof *list, most_copies_first);
    return count;
}

// Makes a matrix of the distinct rows, and says whether the data is a few repeated points.
static Status find_distinct(Matrix *rows, Matrix *distinct, bool *few, Error *error) {
    DistinctRow *list = NULL;
    TRY(ALLOCATE(list, rows->rows, error));
    const size_t count = list_distinct(rows, list);
    size_t held = 0;
    for (size_t i = 0; i < min_size(count, FEW_ROWS) && list[i].copies >= LEAST_COPIES; i++)
        held += list[i].copies;
    *few = (double)held >= FEW_ROWS_SHARE * (double)rows->rows;
    const Status status = matrix_create(count, rows->dim, distinct, error);
    for (size_t i = 0; status == STATUS_OK && i < count; i++)
        matrix_fill(&(Matrix){matrix_row(distinct, i), 1, rows->dim}, rows, &list[i].row);
    free(list);
    return status;
}

// Whether most rows have another distinct row one step away. If so, the copies come from rounding
// and show how dense the data is, so they are kept.
static Status fills_grid(const Device *cpu, const Matrix *rows, const Matrix *distinct,
                         const ColumnStats *columns, Random *random, bool *fills, Error *error) {
    double step = 0;
    for (size_t d = 0; d < rows->dim; d++)
        step = fmax(step, columns[d].step);
    Frame frame;
    VectorStore set = {0};
    Matrix queries = {0};
    Neighbours nearest = {0}; // each query itself, and the nearest other row
    Status status;
    TRY_OR_DONE(frame_create(cpu, vectors_of(distinct), METRIC_EUCLIDEAN, &frame, error));
    TRY_OR_DONE(vector_store_of_matrix(&frame, distinct, &set, error));
    TRY_OR_DONE(matrix_sample(rows, min_size(rows->rows, GRID_ROWS), random, &queries, error));
    TRY_OR_DONE(neighbours_create(queries.rows, 2, &nearest, error));
    TRY_OR_DONE(vector_store_scan(&set, &queries, NULL, &nearest, error));
    size_t adjacent = 0;
    for (size_t i = 0; i < queries.rows; i++)
        adjacent += nearest.distances[2 * i + 1] <= STEP_ALLOWANCE * step;
    *fills = 2 * adjacent > queries.rows;
done:
    neighbours_destroy(&nearest);
    matrix_destroy(&queries);
    vector_store_destroy(&set);
    frame_destroy(&frame);
    return status;
}

Status gap_sample_create(const Device *cpu, const Matrix *rows, size_t count, Random *random,
                         GapSample *sample, Error *error) {
    *sample = (GapSample){0};
    Matrix measured = {0}, distinct = {0};
    ColumnStats *columns = NULL;
    bool few = false, on_grid = false;
    Status status;
    TRY_OR_DONE(matrix_sample(rows, count, random, &sample->rows, error));
    TRY_OR_DONE(matrix_sample(&sample->rows, min_size(count, STEP_ROWS), random, &measured, error));
    TRY_OR_DONE(ALLOCATE(columns, rows->dim, error));
    for (size_t d = 0; d < rows->dim; d++)
        columns[d] = measure_column(&measured, d);
    TRY_OR_DONE(find_distinct(&sample->rows, &distinct, &few, error));
    sample->distinct = distinct.rows;
    sample->most_clusters =
        max_size(1, min_size(few ? distinct.rows : distinct.rows / 2, count / 2));
    if (!few && distinct.rows > 1 && distinct.rows < count) {
        TRY_OR_DONE(fills_grid(cpu, &sample->rows, &distinct, columns, random, &on_grid, error));
        if (!on_grid)
            SWAP(sample->rows, distinct);
    }
    sample->has_copies = few || on_grid;
    narrow_steps(columns, rows->dim, few ? FEW_ROWS_STEP : INFINITY);
    matrix_destroy(&distinct);
    TRY_OR_DONE(matrix_copy(&sample->rows, &sample->dithered, error));
    dither(columns, random, &sample->dithered);
done:
    free(columns);
    matrix_destroy(&measured);
    matrix_destroy(&distinct);
    return status;
}

void gap_sample_destroy(GapSample *sample) {
    matrix_destroy(&sample->rows);
    matrix_destroy(&sample->dithered);
}
