#include "harness/suites/ann/query_subset.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

// Shuffled, because files are often sorted by class or by time.
static void choose_rows(QueryRange range, size_t count, int32_t *rows) {
    for (size_t i = 0; i < count; i++)
        rows[i] = (int32_t)i;
    Random random = random_stream(0, "part", 0);
    random_shuffle(&random, rows, count);
    memmove(rows, rows + range.first, range.count * sizeof *rows);
    for (size_t i = range.count; i < range.padded; i++)
        rows[i] = rows[i - range.count];
}

// An index may answer equal queries once, which real ones would not let it do. So each repeat is
// the one before it with its largest value moved by the least step.
static void make_repeats_distinct(const Matrix *queries, size_t count) {
    for (size_t row = count; row < queries->rows; row++) {
        const float *before = matrix_row(queries, row - count);
        size_t largest = 0;
        for (size_t d = 1; d < queries->dim; d++)
            largest = fabsf(before[d]) > fabsf(before[largest]) ? d : largest;
        memcpy(matrix_row(queries, row), before, queries->dim * sizeof *before);
        matrix_row(queries, row)[largest] = nextafterf(before[largest], 0);
    }
}

Status query_subset_take(QueryRange range, Answer *answer, QuerySubset *subset, Error *error) {
    query_subset_destroy(subset);
    const size_t k = answer->truth_k;
    int32_t *rows = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(rows, answer->queries.rows, error));
    choose_rows(range, answer->queries.rows, rows);
    TRY_OR_DONE(vectors_gather(&answer->queries, rows, range.padded, &subset->queries, error));
    make_repeats_distinct(&subset->queries, range.count);
    TRY_OR_DONE(ALLOCATE(subset->truth, range.count * k, error));
    for (size_t i = 0; i < range.count; i++)
        memcpy(subset->truth + i * k, answer->truth + (size_t)rows[i] * k, k * sizeof(int32_t));
    answer->queries = vectors_of(&subset->queries);
    answer->queries.rows = range.count;
    answer->truth = subset->truth;
done:
    free(rows);
    return status;
}

void query_subset_destroy(QuerySubset *subset) {
    matrix_destroy(&subset->queries);
    free(subset->truth);
    *subset = (QuerySubset){0};
}
