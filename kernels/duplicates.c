#include "kernels/duplicates.h"

#include "base/memory.h"

#include <string.h>

enum { FEW_COPIES = 2, ROWS_PER_COPY = 2048, LEAST_SHARED_ROWS = 64 };

// A sample of a small set is a share of it, and so stays cheap beside the scan.
enum { ROWS_PER_SAMPLE = 4, LEAST_SAMPLED = 64 };

// Each value is mixed with its place and the results are summed, so that the loop is vectorised.
static inline __attribute__((always_inline)) uint64_t hash_as(ElementType element, const void *row,
                                                              size_t dim) {
    uint64_t hash = 0;
    for (size_t d = 0; d < dim; d++) {
        const float value = element_value(row, element, d) + 0.0F; // turns -0 into 0
        const uint32_t bits = float_bits(value) + (uint32_t)d * 0x9e3779b9U;
        hash += (uint64_t)(bits ^ bits >> 15) * (bits ^ 0x85ebca6bU);
    }
    return random_next(&(Random){.state = hash});
}

static uint64_t hash_row(const Vectors *base, size_t row) {
    return WITH_CONSTANT_ELEMENT(base->element, hash_as, vectors_address(base, row), base->dim);
}

static bool same_rows(const Vectors *base, size_t a, size_t b) {
    size_t d = 0;
    while (d < base->dim && vectors_value(base, a, d) == vectors_value(base, b, d))
        d++;
    return d == base->dim;
}

// In a hash table of row + 1, the first slot from `slot` on that is free or has an equal row.
static size_t find_slot(const Vectors *base, const uint32_t *table, size_t mask, size_t slot,
                        size_t row) {
    while (table[slot] && !same_rows(base, table[slot] - 1, row))
        slot = (slot + 1) & mask;
    return slot;
}

Status duplicates_find(Vectors base, Duplicates *duplicates, int32_t *distinct, size_t *count,
                       Error *error) {
    *duplicates = (Duplicates){.rows = base.rows};
    TRY(ALLOCATE_ALIGNED(duplicates->next, base.rows, error));
    const size_t mask = power_of_two_above(2 * base.rows) - 1;
    uint32_t *last_copies = NULL; // a hash table of row + 1
    TRY(ALLOCATE(last_copies, mask + 1, error));
    uint32_t *slots = (uint32_t *)duplicates->next; // each is read before its row gets a next
#pragma omp parallel for
    for (size_t row = 0; row < base.rows; row++)
        slots[row] = (uint32_t)(hash_row(&base, row) & mask);
    *count = 0;
    for (size_t row = 0; row < base.rows; row++) {
        const size_t slot = find_slot(&base, last_copies, mask, slots[row], row);
        if (last_copies[slot])
            duplicates->next[last_copies[slot] - 1] = (int32_t)row;
        else
            distinct[(*count)++] = (int32_t)row;
        last_copies[slot] = (uint32_t)row + 1;
        duplicates->next[row] = NO_NEIGHBOUR;
    }
    free(last_copies);
    if (*count == base.rows)
        duplicates_destroy(duplicates);
    return STATUS_OK;
}

void duplicates_destroy(Duplicates *duplicates) {
    free(duplicates->next);
    *duplicates = (Duplicates){0};
}

Status duplicates_save(const Duplicates *duplicates, ArchiveWriter *writer, Error *error) {
    TRY(archive_put(writer, &(uint64_t){duplicates->rows}, 1, sizeof(uint64_t), error));
    return archive_put(writer, duplicates->next, duplicates->rows, sizeof(int32_t), error);
}

Status duplicates_load(ArchiveReader *reader, size_t rows, Duplicates *duplicates,
                       int32_t *distinct, size_t *count, Error *error) {
    const void *stored = NULL;
    TRY(archive_take(reader, 1, sizeof(uint64_t), &stored, error));
    *duplicates = (Duplicates){.rows = *(const uint64_t *)stored ? rows : 0};
    TRY(archive_take(reader, duplicates->rows, sizeof(int32_t), &stored, error));
    if (duplicates->rows > 0)
        TRY(ALLOCATE_ALIGNED(duplicates->next, rows, error));
    int32_t *is_copy = memset(distinct, 0, rows * sizeof *distinct); // read before it is overwritten
    for (size_t row = 0; row < duplicates->rows; row++) {
        const int32_t next = duplicates->next[row] = ((const int32_t *)stored)[row];
        if (next != NO_NEIGHBOUR && ((size_t)next <= row || (size_t)next >= rows || is_copy[next]++))
            return archive_damaged(reader, "its equal rows do not form chains", error);
    }
    *count = 0;
    for (size_t row = 0; row < rows; row++)
        if (!is_copy[row])
            distinct[(*count)++] = (int32_t)row;
    return STATUS_OK;
}

// Every build and every large batch pays for this, so it copies no row.
Status duplicates_sample(Vectors base, size_t rows, bool *common, Error *error) {
    rows = min_size(rows, max_size(base.rows / ROWS_PER_SAMPLE, LEAST_SAMPLED));
    const size_t mask = power_of_two_above(2 * rows) - 1;
    uint32_t *seen = NULL; // a hash table of row + 1
    TRY(ALLOCATE(seen, mask + 1, error));
    Random random = random_stream(0, "duplicates", 0);
    size_t copies = 0;
    for (size_t i = 0; i < min_size(rows, base.rows); i++) {
        const size_t row = rows < base.rows ? random_below(&random, base.rows) : i;
        const size_t slot = find_slot(&base, seen, mask, hash_row(&base, row) & mask, row);
        copies += seen[slot] && seen[slot] != row + 1;
        seen[slot] = (uint32_t)row + 1;
    }
    free(seen);
    *common = copies > FEW_COPIES + rows / ROWS_PER_COPY;
    return STATUS_OK;
}

Status duplicates_drop(const Matrix *base, size_t least_rows, Matrix *distinct, Error *error) {
    *distinct = (Matrix){0};
    bool common = false;
    TRY(duplicates_sample(vectors_of(base), DUPLICATES_SAMPLE_ROWS, &common, error));
    if (!common)
        return STATUS_OK;
    Duplicates duplicates = {0};
    int32_t *rows = NULL;
    size_t count = 0;
    Status status;
    TRY_OR_DONE(ALLOCATE(rows, max_size(base->rows, least_rows), error));
    TRY_OR_DONE(duplicates_find(vectors_of(base), &duplicates, rows, &count, error));
    for (size_t i = count; i < least_rows; i++)
        rows[i] = rows[i - count];
    if (4 * count <= 3 * base->rows)
        status = matrix_gather(base, rows, max_size(count, least_rows), distinct, error);
done:
    duplicates_destroy(&duplicates);
    free(rows);
    return status;
}

// Inserts each neighbour's next copy at its sorted position. The loop reaches that copy later, and
// inserts the one after it.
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
