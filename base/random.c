#include "base/random.h"

#include <math.h>

// SplitMix64.
uint64_t random_next(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

Random random_stream(uint64_t seed, const char *purpose, uint64_t item) {
    Random random = {.state = seed};
    for (; *purpose; purpose++)
        random.state = random_next(&random) ^ (unsigned char)*purpose;
    random.state = random_next(&random) ^ item;
    random.state = random_next(&random);
    return random;
}

// Bounds are below 2^32, so the remainder's bias is below 2^-32.
size_t random_below(Random *random, size_t bound) {
    return random_next(random) % bound;
}

double random_uniform(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_next(random) >> 11) * 0x1p-53;
}

// libm's log() differs in the last bit between platforms. This one uses only operations that
// IEEE 754 defines exactly, and is good to 12 digits.
static double portable_log(double value) {
    int exponent = 0;
    const double mantissa = frexp(value, &exponent);
    const double t = (mantissa - M_SQRT1_2) / (mantissa + M_SQRT1_2), t2 = t * t;
    const double tail = 1.0 / 7 + t2 * (1.0 / 9 + t2 * (1.0 / 11 + t2 * (1.0 / 13)));
    const double atanh_t = t * (1 + t2 * (1.0 / 3 + t2 * (1.0 / 5 + t2 * tail)));
    return 2 * atanh_t + (exponent - 0.5) * M_LN2;
}

// Marsaglia's polar method.
double random_normal(Random *random) {
    const double spare = random->spare_normal;
    random->spare_normal = 0;
    if (spare != 0)
        return spare;
    for (;;) {
        const double x = random_uniform(random, -1, 1), y = random_uniform(random, -1, 1);
        const double radius2 = x * x + y * y;
        if (radius2 > 0 && radius2 < 1) {
            const double scale = sqrt(fabs(2 * portable_log(radius2) / radius2));
            random->spare_normal = y * scale;
            return x * scale;
        }
    }
}

void random_shuffle(Random *random, int32_t *items, size_t count) {
    for (size_t left = count; left > 1; left--) {
        const size_t pick = random_below(random, left);
        const int32_t item = items[pick];
        items[pick] = items[left - 1];
        items[left - 1] = item;
    }
}

void random_sample(Random *random, size_t bound, size_t count, int32_t *chosen) {
    for (size_t candidate = 0, taken = 0; taken < count; candidate++)
        if (random_below(random, bound - candidate) < count - taken)
            chosen[taken++] = (int32_t)candidate;
}
