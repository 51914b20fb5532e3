// The adjusted Rand index (Hubert and Arabie, 1985) counts the pairs of rows that each labelling
// puts together, and that both do. Sorting the rows by their two labels counts them without a table
// of all labels against all others.
#include "indices/kmeans/quality/quality.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, LABEL_BITS = 32 };

// Stable.
static void sort_by_digit(const uint64_t *from, size_t count, unsigned shift, uint64_t *to) {
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[(from[i] >> shift) % DIGITS]++] = from[i];
}

static void sort_by_label(uint64_t *keys, size_t count, unsigned first_bit, uint64_t *spare) {
    for (unsigned shift = first_bit; shift < first_bit + LABEL_BITS; shift += 2 * DIGIT_BITS) {
        sort_by_digit(keys, count, shift, spare);
        sort_by_digit(spare, count, shift + DIGIT_BITS, keys);
    }
}

// The pairs of keys that agree in the bits of `mask`, by which they are sorted.
static uint64_t count_pairs(const uint64_t *keys, size_t count, uint64_t mask) {
    uint64_t pairs = 0;
    for (size_t i = 1, earlier = 0; i < count; i++) {
        earlier = (keys[i] ^ keys[i - 1]) & mask ? 0 : earlier + 1;
        pairs += earlier;
    }
    return pairs;
}

Status quality_adjusted_rand(const int32_t *labels, const int32_t *other, size_t count,
                             double *index, Error *error) {
    uint64_t *keys = NULL;
    TRY(ALLOCATE(keys, 2 * count, error));
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)(uint32_t)labels[i] << LABEL_BITS | (uint32_t)other[i];
    sort_by_label(keys, count, 0, keys + count);
    const uint64_t in_other = count_pairs(keys, count, UINT32_MAX);
    sort_by_label(keys, count, LABEL_BITS, keys + count);
    const uint64_t in_labels = count_pairs(keys, count, ~(uint64_t)UINT32_MAX),
                   in_both = count_pairs(keys, count, UINT64_MAX),
                   in_neither = count * (count - 1) / 2 + in_both - in_labels - in_other;
    free(keys);

    const double both = (double)in_both, neither = (double)in_neither,
                 first = (double)(in_labels - in_both), second = (double)(in_other - in_both);
    *index = first + second == 0
                 ? 1
                 : 2 * (both * neither - first * second) /
                       ((both + first) * (first + neither) + (both + second) * (second + neither));
    return STATUS_OK;
}
