#include "datasets/graph/id_set.h"

#include "base/memory.h"

enum { WORD_BITS = 64, LEAST_SHARED = 4096 };

// Returns how many it wrote.
static size_t list_word(const IdSet *set, size_t word, uint64_t *ids) {
    size_t count = 0;
    for (uint64_t bits = set->bits[word]; bits; bits &= bits - 1)
        ids[count++] = word * WORD_BITS + (size_t)__builtin_ctzll(bits);
    return count;
}

static Status move_to_table(IdSet *set, Error *error) {
    for (size_t word = 0; word < set->words; word++) {
        uint64_t ids[WORD_BITS];
        TRY(id_table_add(&set->table, ids, list_word(set, word, ids), error));
    }
    free(set->bits);
    set->bits = NULL;
    set->limit = set->words = 0;
    return STATUS_OK;
}

Status id_set_add(IdSet *set, const uint64_t *ids, size_t count, Error *error) {
    uint64_t highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = max_size(highest, ids[i]);
    if (highest >= set->limit) {
        TRY(move_to_table(set, error));
        return id_table_add(&set->table, ids, count, error);
    }
    if (!set->bits) // its pages take memory only once they are written
        TRY(ALLOCATE(set->bits, divide_up(set->limit, WORD_BITS), error));
    set->words = max_size(set->words, highest / WORD_BITS + 1);
    uint64_t *bits = set->bits;
    for (size_t i = 0; i < count; i++)
        bits[ids[i] / WORD_BITS] |= (uint64_t)1 << ids[i] % WORD_BITS;
    return STATUS_OK;
}

size_t id_set_count(const IdSet *set) {
    size_t count = set->table.count;
    for (size_t word = 0; word < set->words; word++)
        count += (size_t)__builtin_popcountll(set->bits[word]);
    return count;
}

Status id_set_sort(IdSet *set, Error *error) {
    if (!set->bits)
        return id_table_sort(&set->table, error);
    TRY(ALLOCATE(set->ranks, set->words + 1, error));
    for (size_t word = 0; word < set->words; word++)
        set->ranks[word + 1] = set->ranks[word] + (uint32_t)__builtin_popcountll(set->bits[word]);
    return STATUS_OK;
}

static uint64_t rank_of(const IdSet *set, uint64_t id) {
    const uint64_t word = id / WORD_BITS, bit = (uint64_t)1 << id % WORD_BITS;
    if (word >= set->words || !(set->bits[word] & bit))
        return NO_VERTEX;
    return set->ranks[word] + (uint64_t)__builtin_popcountll(set->bits[word] & (bit - 1));
}

void id_set_number(const IdSet *set, uint64_t *ids, size_t count) {
    if (!set->bits) {
        id_table_number(&set->table, ids, count);
        return;
    }
#pragma omp parallel for if (count > LEAST_SHARED)
    for (size_t i = 0; i < count; i++)
        ids[i] = rank_of(set, ids[i]);
}

Status id_set_take(IdSet *set, uint64_t **ids, Error *error) {
    *ids = set->table.ids;
    set->table.ids = NULL;
    if (!set->bits)
        return STATUS_OK;
    TRY(ALLOCATE(*ids, set->ranks[set->words], error));
    for (size_t word = 0; word < set->words; word++)
        list_word(set, word, *ids + set->ranks[word]);
    return STATUS_OK;
}

void id_set_destroy(IdSet *set) {
    free(set->bits);
    free(set->ranks);
    id_table_destroy(&set->table);
    *set = (IdSet){0};
}
