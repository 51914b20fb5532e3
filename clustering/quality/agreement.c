// How well two labellings agree: the adjusted Rand index, and a greedy matching of their labels.
// Both need the number of rows that each pair of labels shares. Sorting the rows by their two
// labels gives those counts without a full contingency table.
#include "clustering/quality/quality.h"

#include "base/radix.h"

#include <string.h>

enum { LABEL_BITS = 32 };
#define LOW ((uint64_t)UINT32_MAX)

// Sorts by the label in the low half, replaces it with its rank, and swaps the halves. Returns the
// sorted keys, which are `keys` or `spare`.
static uint64_t *rank_low_labels(uint64_t *keys, uint64_t *spare, size_t count) {
    uint64_t *sorted = radix_sort(keys, spare, count, 0, LABEL_BITS);
    for (uint64_t i = 0, rank = 0, last = 0; i < count; i++) {
        rank += i > 0 && (sorted[i] & LOW) != last;
        last = sorted[i] & LOW;
        sorted[i] = rank << LABEL_BITS | sorted[i] >> LABEL_BITS;
    }
    return sorted;
}

// Counts the pairs of keys that agree in the bits of `mask`. Such keys must be adjacent.
static uint64_t count_pairs(const uint64_t *keys, size_t count, uint64_t mask) {
    uint64_t pairs = 0;
    for (size_t i = 1, earlier = 0; i < count; i++) {
        earlier = (keys[i] ^ keys[i - 1]) & mask ? 0 : earlier + 1;
        pairs += earlier;
    }
    return pairs;
}

// The adjusted Rand index (Hubert and Arabie, 1985), from the numbers of pairs of rows that each
// labelling puts in one cluster.
static double adjusted_rand(const uint64_t *keys, size_t count, uint64_t in_other) {
    const uint64_t in_labels = count_pairs(keys, count, ~LOW),
                   in_both = count_pairs(keys, count, UINT64_MAX),
                   in_neither = count * (count - 1) / 2 + in_both - in_labels - in_other;
    const double both = (double)in_both, neither = (double)in_neither,
                 first = (double)(in_labels - in_both), second = (double)(in_other - in_both);
    return first + second == 0
               ? 1
               : 2 * (both * neither - first * second) /
                     ((both + first) * (first + neither) + (both + second) * (second + neither));
}

// Matches labels one to one, the largest overlap first, and returns the number of rows in the
// matched overlaps. Labels are below `count`, and `scratch` is scratch with three zeroed words per
// row. Unless `matches` is NULL, matches[high label] is set to the low label of each match.
static size_t match_greedily(const uint64_t *keys, size_t count, uint64_t *scratch,
                             int32_t *matches) {
    size_t overlaps = 0, hits = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end] == keys[first])
            end++;
        scratch[overlaps++] = (end - first) << LABEL_BITS | first;
    }
    const uint64_t *by_size =
        radix_sort(scratch, scratch + count, overlaps, LABEL_BITS, 2 * LABEL_BITS);
    bool *matched = (bool *)(scratch + 2 * count);
    while (overlaps-- > 0) {
        const uint64_t key = keys[by_size[overlaps] & LOW];
        bool *one = matched + (key >> LABEL_BITS), *other = matched + count + (key & LOW);
        if (*one || *other)
            continue;
        *one = *other = true;
        hits += by_size[overlaps] >> LABEL_BITS;
        if (matches)
            matches[key >> LABEL_BITS] = (int32_t)(key & LOW);
    }
    return hits;
}

// Packs each row's two labels into a key, and allocates four more words per row as scratch.
static Status pair_labels(const int32_t *labels, const int32_t *other, size_t count,
                          uint64_t **words, Error *error) {
    TRY(ALLOCATE(*words, 5 * count, error));
    for (size_t i = 0; i < count; i++)
        (*words)[i] = (uint64_t)(uint32_t)labels[i] << LABEL_BITS | (uint32_t)other[i];
    return STATUS_OK;
}

Status quality_agreement(const int32_t *labels, const int32_t *other, size_t count,
                         Agreement *agreement, Error *error) {
    uint64_t *words = NULL;
    TRY(pair_labels(labels, other, count, &words, error));
    uint64_t *keys = rank_low_labels(words, words + count, count);
    const uint64_t in_other = count_pairs(keys, count, ~LOW);
    keys = rank_low_labels(keys, keys == words ? words + count : words, count);
    const size_t hits = match_greedily(keys, count, words + 2 * count, NULL);
    *agreement = (Agreement){adjusted_rand(keys, count, in_other), (double)hits / (double)count};
    free(words);
    return STATUS_OK;
}

Status quality_match(const LabelledRows *labelled, const int32_t *other, int32_t *matches,
                     Error *error) {
    const size_t count = labelled->rows->rows, clusters = labelled->centroids->rows;
    uint64_t *words = NULL;
    TRY(pair_labels(labelled->labels, other, count, &words, error));
    for (size_t cluster = 0; cluster < clusters; cluster++)
        matches[cluster] = NO_NEIGHBOUR;
    match_greedily(radix_sort(words, words + count, count, 0, 2 * LABEL_BITS), count,
                   words + 2 * count, matches);
    bool *taken = memset(words, 0, clusters * sizeof *taken);
    for (size_t cluster = 0; cluster < clusters; cluster++)
        if (matches[cluster] != NO_NEIGHBOUR)
            taken[matches[cluster]] = true;
    for (size_t cluster = 0, spare = 0; cluster < clusters; cluster++) {
        while (spare < clusters && taken[spare])
            spare++;
        if (matches[cluster] == NO_NEIGHBOUR)
            matches[cluster] = (int32_t)spare++;
    }
    free(words);
    return STATUS_OK;
}
