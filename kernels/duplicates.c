#include "kernels/duplicates.h"

#include "base/memory.h"

#include <string.h>

enum { FEW_COPIES = 2, ROWS_A_COPY = 2048, LEAST_SHARED_ROWS = 64 };

static uint64_t hash_row(const float *row, size_t dim) {
    uint64_t hash = 0;
    for (size_t d = 0; d < dim; d++) {
        const float value = row[d] + 0.0F; // turns -0 into 0
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15;
    }
    return random_next(&(Random){.state = hash});
}

static bool same_rows(const Matrix *base, size_t a, size_t b) {
    size_t d = 0;
    while (d < base->dim && matrix_row(base, a)[d] == matrix_row(base, b)[d])
        d++;
    return d == base->dim;
}

Status duplicates_find(const Matrix *base, Duplicates *duplicates, int32_t *distinct, size_t *count,
                       Error *error) {
    *duplicates = (Duplicates){.rows = base->rows};
    TRY(ALLOCATE_ALIGNED(duplicates->next, base->rows, error));
    const size_t mask = power_of_two_above(2 * base->rows) - 1;
    uint32_t *last_copies = NULL; // a hash table of row + 1
    TRY(ALLOCATE(last_copies, mask + 1, error));
    uint32_t *slots = (uint32_t *)duplicates->next; // each is read before its row gets a next
#pragma omp parallel for
    for (size_t row = 0; row < base->rows; row++)
        slots[row] = (uint32_t)(hash_row(matrix_row(base, row), base->dim) & mask);
    *count = 0;
    for (size_t row = 0; row < base->rows; row++) {
        size_t slot = slots[row];
        while (last_copies[slot] && !same_rows(base, last_copies[slot] - 1, row))
            slot = (slot + 1) & mask;
        if (last_copies[slot])
            duplicates->next[last_copies[slot] - 1] = (int32_t)row;
        else
            distinct[(*count)++] = (int32_t)row;
        last_copies[slot] = (uint32_t)row + 1;
        duplicates->next[row] = NO_NEIGHBOUR;
    }
    free(last_copies);
    if (*count == base->rows)
        duplicates_destroy(duplicates);
    return STATUS_OK;
}

void duplicates_destroy(Duplicates *duplicates) {
    free(duplicates->next);
    *duplicates = (Duplicates){0};
}

Status duplicates_sample(const Matrix *base, size_t rows, bool *common, Error *error) {
    Random random = random_stream(0, "duplicates", 0);
    Matrix sample = {0};
    Duplicates duplicates = {0};
    int32_t *distinct = NULL;
    size_t count = 0;
    Status status;
    rows = min_size(rows, base->rows);
    TRY_OR_DONE(matrix_sample(base, rows, &random, &sample, error));
    TRY_OR_DONE(ALLOCATE(distinct, rows, error));
    TRY_OR_DONE(duplicates_find(&sample, &duplicates, distinct, &count, error));
    *common = rows - count > FEW_COPIES + rows / ROWS_A_COPY;
done:
    duplicates_destroy(&duplicates);
    matrix_destroy(&sample);
    free(distinct);
    return status;
}

Status duplicates_drop(const Matrix *base, size_t least_rows, Matrix *distinct, Error *error) {
    *distinct = (Matrix){0};
    bool common = false;
    TRY(duplicates_sample(base, DUPLICATES_SAMPLE_ROWS, &common, error));
    if (!common)
        return STATUS_OK;
    Duplicates duplicates = {0};
    int32_t *rows = NULL;
    size_t count = 0;
    Status status;
    TRY_OR_DONE(ALLOCATE(rows, max_size(base->rows, least_rows), error));
    TRY_OR_DONE(duplicates_find(base, &duplicates, rows, &count, error));
    for (size_t i = count; i < least_rows; i++)
        rows[i] = rows[i - count];
    if (4 * count <= 3 * base->rows)
        status = matrix_gather(base, rows, max_size(count, least_rows), distinct, error);
done:
    duplicates_destroy(&duplicates);
    free(rows);
    return status;
}

// Each neighbour in turn brings in its next copy, which belongs after it, and then has its turn.
void duplicates_expand_row(const Duplicates *duplicates, Neighbours *row) {
    const size_t k = row->k;
    int32_t *ids = row->ids;
    float *distances = row->distances;
    for (size_t i = 0; i < k && ids[i] != NO_NEIGHBOUR; i++) {
        const int32_t copy = duplicates->next[ids[i]];
        if (copy == NO_NEIGHBOUR)
            continue;
        size_t place = i + 1;
        while (place < k && distances[place] == distances[i] &&
               (uint32_t)ids[place] < (uint32_t)copy)
            place++;
        if (place == k)
            continue;
        memmove(ids + place + 1, ids + place, (k - 1 - place) * sizeof *ids);
        memmove(distances + place + 1, distances + place, (k - 1 - place) * sizeof *distances);
        ids[place] = copy;
        distances[place] = distances[i];
    }
}

void duplicates_expand(const Duplicates *duplicates, Neighbours *found) {
    if (!duplicates->next)
        return;
#pragma omp parallel for if (found->rows >= LEAST_SHARED_ROWS)
    for (size_t query = 0; query < found->rows; query++) {
        Neighbours row = neighbours_slice(found, query, 1);
        duplicates_expand_row(duplicates, &row);
    }
}

void duplicates_share_answers(const Duplicates *duplicates, Neighbours *found) {
    for (size_t row = 0; row < duplicates->rows; row++) {
        if (duplicates->next[row] == NO_NEIGHBOUR)
            continue;
        const Neighbours answer = neighbours_slice(found, row, 1);
        neighbours_place(found, (size_t)duplicates->next[row], &answer);
    }
}
