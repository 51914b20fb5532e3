#include "base/radix.h"

#include "base/memory.h"
#include "base/prefix_sums.h"

#include <omp.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, MOST_INSERTED = 40 };

static uint64_t *insertion_sort(uint64_t *words, size_t count, uint64_t mask) {
    for (size_t i = 1; i < count; i++) {
        const uint64_t word = words[i];
        size_t place = i;
        for (; place > 0 && (word & mask) < (words[place - 1] & mask); place--)
            words[place] = words[place - 1];
        words[place] = word;
    }
    return words;
}

uint64_t *radix_sort(uint64_t *words, uint64_t *spare, size_t count, unsigned first_bit,
                     unsigned end_bit) {
    if (count <= MOST_INSERTED && first_bit < end_bit)
        return insertion_sort(words, count,
                              UINT64_MAX >> (64 - (end_bit - first_bit)) << first_bit);
    for (unsigned shift = first_bit; shift < end_bit; shift += DIGIT_BITS) {
        uint64_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(words[i] >> shift) % DIGITS + 1]++;
        prefix_sums(starts, DIGITS, starts);
        for (size_t i = 0; i < count; i++)
            spare[starts[(words[i] >> shift) % DIGITS]++] = words[i];
        SWAP(words, spare);
    }
    return words;
}

// One parallel pass distributes the words into buckets by their highest digit. Each bucket, which
// is more likely to fit a cache, is then sorted by one thread.
Status radix_sort_parallel(uint64_t *words, uint64_t *spare, size_t count, unsigned first_bit,
                           unsigned end_bit, Error *error) {
    const unsigned shift = end_bit > first_bit + DIGIT_BITS ? end_bit - DIGIT_BITS : first_bit;
    const size_t parts = (size_t)omp_get_max_threads();
    size_t(*places)[DIGITS] = NULL, starts[DIGITS + 1] = {0};
    TRY(ALLOCATE(places, parts, error));
#pragma omp parallel for
    for (size_t part = 0; part < parts; part++)
        for (size_t i = part_start(part, parts, count); i < part_start(part + 1, parts, count); i++)
            places[part][words[i] >> shift]++;
    for (size_t digit = 0, place = 0; digit < DIGITS; starts[++digit] = place) {
        for (size_t part = 0; part < parts; part++) {
            const size_t size = places[part][digit];
            places[part][digit] = place;
            place += size;
        }
    }
#pragma omp parallel for
    for (size_t part = 0; part < parts; part++) {
        const size_t end = part_start(part + 1, parts, count);
        for (size_t i = part_start(part, parts, count); i < end; i++)
            spare[places[part][words[i] >> shift]++] = words[i];
    }
#pragma omp parallel for schedule(dynamic)
    for (size_t digit = 0; digit < DIGITS; digit++) {
        const size_t first = starts[digit], size = starts[digit + 1] - first;
        if (radix_sort(spare + first, words + first, size, first_bit, shift) != words + first)
            memcpy(words + first, spare + first, size * sizeof *words);
    }
    free(places);
    return STATUS_OK;
}
