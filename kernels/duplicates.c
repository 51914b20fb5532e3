#include "kernels/duplicates.h"

#include "base/groups.h"
#include "base/memory.h"

#include <string.h>

enum { FEW_COPIES = 2, ROWS_PER_COPY = 2048, LEAST_SHARED_ROWS = 64, PART_ROWS = 4096 };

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

// A hash table of row + 1.
typedef struct {
    uint32_t *slots;
    size_t size;
    const uint32_t *hashes; // optional, of every row: they spare most comparisons of rows
} RowTable;

// The first slot from the hash's own on that is free or has an equal row.
static uint32_t *find_slot(const Vectors *base, const RowTable *table, uint32_t hash, size_t row) {
    size_t slot = (uint64_t)hash * table->size >> 32;
    for (uint32_t held; (held = table->slots[slot]); slot = slot + 1 < table->size ? slot + 1 : 0)
        if ((!table->hashes || table->hashes[held - 1] == hash) && same_rows(base, held - 1, row))
            break;
    return &table->slots[slot];
}

// Lists the rows that no other leads to. Returns false if two lead to one, or one to an earlier
// row.
static bool list_distinct(const Duplicates *duplicates, size_t rows, int32_t *distinct,
                          size_t *count) {
    int32_t *is_copy =
        memset(distinct, 0, rows * sizeof *distinct); // read before it is overwritten
    for (size_t row = 0; row < duplicates->rows; row++) {
        const int32_t next = duplicates->next[row];
        if (next != NO_NEIGHBOUR &&
            ((size_t)next <= row || (size_t)next >= rows || is_copy[next]++))
            return false;
    }
    *count = 0;
    for (size_t row = 0; row < rows; row++)
        if (!is_copy[row])
            distinct[(*count)++] = (int32_t)row;
    return true;
}

static void chain_copies(const Vectors *base, const int32_t *rows, size_t count,
                         const RowTable *last_copies, int32_t *next) {
    for (size_t i = 0; i < count; i++) {
        const size_t row = (size_t)rows[i];
        uint32_t *slot = find_slot(base, last_copies, last_copies->hashes[row], row);
        if (*slot)
            next[*slot - 1] = rows[i];
        *slot = (uint32_t)row + 1;
        next[row] = NO_NEIGHBOUR;
    }
}

// The hashes deal the rows into parts, each with a table of its own, so that threads need no locks.
Status duplicates_find(Vectors base, Duplicates *duplicates, int32_t *distinct, size_t *count,
                       Error *error) {
    *duplicates = (Duplicates){.rows = base.rows};
    uint32_t *hashes = NULL, *slots = NULL;
    Groups parts = {0};
    Status status;
    TRY_OR_DONE(ALLOCATE_ALIGNED(duplicates->next, base.rows, error));
    TRY_OR_DONE(ALLOCATE_ALIGNED(hashes, base.rows, error));
    TRY_OR_DONE(ALLOCATE(slots, 2 * base.rows, error));
    TRY_OR_DONE(groups_create(1 + base.rows / PART_ROWS, base.rows, &parts, error));
#pragma omp parallel for
    for (size_t row = 0; row < base.rows; row++) {
        const uint64_t hash = hash_row(&base, row);
        hashes[row] = (uint32_t)hash;
        distinct[row] = (int32_t)((hash >> 32) * parts.count >> 32);
    }
    groups_fill(&parts, distinct, base.rows);
#pragma omp parallel for schedule(dynamic)
    for (size_t part = 0; part < parts.count; part++) {
        const size_t size = group_size(&parts, part);
        chain_copies(&base, group_members(&parts, part), size,
                     &(RowTable){slots + 2 * (size_t)parts.starts[part], 2 * size, hashes},
                     duplicates->next);
    }
    list_distinct(duplicates, base.rows, distinct, count);
    if (*count == base.rows)
        duplicates_destroy(duplicates);
done:
    free(hashes);
    free(slots);
    groups_destroy(&parts);
    return status;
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
    if (duplicates->rows > 0) {
        TRY(ALLOCATE_ALIGNED(duplicates->next, rows, error));
        memcpy(duplicates->next, stored, rows * sizeof(int32_t));
    }
    return list_distinct(duplicates, rows, distinct, count)
               ? STATUS_OK
               : archive_damaged(reader, "its equal rows do not form chains", error);
}

// Every build and every large batch pays for this, so it copies no row.
Status duplicates_sample(Vectors base, size_t rows, bool *common, Error *error) {
    rows = min_size(rows, max_size(base.rows / ROWS_PER_SAMPLE, LEAST_SAMPLED));
    RowTable seen = {.size = 4 * rows};
    TRY(ALLOCATE(seen.slots, seen.size, error));
    Random random = random_stream(0, "duplicates", 0);
    size_t copies = 0;
    for (size_t i = 0; i < min_size(rows, base.rows); i++) {
        const size_t row = rows < base.rows ? random_below(&random, base.rows) : i;
        uint32_t *slot = find_slot(&base, &seen, (uint32_t)hash_row(&base, row), row);
        copies += *slot && *slot != row + 1;
        *slot = (uint32_t)row + 1;
    }
    free(seen.slots);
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
