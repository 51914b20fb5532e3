#include "harness/compare/statistics.h"

#include <math.h>

enum { BISECTIONS = 60 };

Scatter trimmed_scatter(const double *values, size_t count) {
    const size_t trimmed = count / 5, kept = count - 2 * trimmed;
    const double least = values[trimmed], most = values[count - 1 - trimmed];
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = fmin(fmax(values[i], least), most) - least;
        sum += value;
        squares += value * value;
    }
    return (Scatter){fmax(squares - sum * sum / (double)count, 0) / (double)(kept - 1), kept};
}

static size_t count_pairs_within(const double *values, size_t count, double gap) {
    size_t pairs = 0;
    for (size_t first = 0, last = 0; last < count; last++) {
        while (values[last] - values[first] > gap)
            first++;
        pairs += last - first;
    }
    return pairs;
}

double pairwise_spread(const double *values, size_t count) {
    const double normal_scale = 2.2191;
    const size_t half = count / 2, wanted = half * (half - 1) / 2 + half / 2;
    double low = 0, high = values[count - 1] - values[0];
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        *(count_pairs_within(values, count, middle) >= wanted ? &high : &low) = middle;
    }
    return normal_scale * high;
}

// The chance that |t| < √degrees · tan(angle), by the finite series for whole degrees.
static double student_central(double angle, size_t degrees) {
    const double cosine = cos(angle);
    const size_t odd = degrees % 2;
    double sum = 0, term = odd ? cosine : 1;
    for (size_t power = odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_quantile(double chance, size_t degrees) {
    double low = 0, high = M_PI_2;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        *(student_central(middle, degrees) >= 1 - 2 * chance ? &high : &low) = middle;
    }
    return sqrt((double)degrees) * tan(high);
}
