#include "indices/graph/duplicates.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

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

// Each neighbour in turn brings in its next copy, which belongs after it, and then has its turn.
static void expand_row(const int32_t *next, int32_t *ids, float *distances, size_t k) {
    for (size_t i = 0; i < k && ids[i] != NO_NEIGHBOUR; i++) {
        const int32_t copy = next[ids[i]];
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
#pragma omp parallel for
    for (size_t row = 0; row < found->rows; row++)
        expand_row(duplicates->next, found->ids + row * found->k, found->distances + row * found->k,
                   found->k);
}

void duplicates_share_answers(const Duplicates *duplicates, Neighbours *found) {
    for (size_t row = 0; row < duplicates->rows; row++) {
        if (duplicates->next[row] == NO_NEIGHBOUR)
            continue;
        const Neighbours answer = neighbours_slice(found, row, 1);
        neighbours_place(found, (size_t)duplicates->next[row], &answer);
    }
}
