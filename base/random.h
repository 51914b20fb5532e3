// Seeded random numbers that are the same on every platform.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
    double spare_normal; // normals come in pairs; 0 when none is waiting
} Random;

// An independent stream for each (purpose, item), so that threads can share work in any order.
Random random_stream(uint64_t seed, const char *purpose, uint64_t item);

uint64_t random_next(Random *random);
size_t random_below(Random *random, size_t bound);
double random_uniform(Random *random, double low, double high);
double random_normal(Random *random);
void random_shuffle(Random *random, int32_t *items, size_t count);

// Chooses `count` distinct numbers below `bound`, in ascending order.
void random_sample(Random *random, size_t bound, size_t count, int32_t *chosen);
