#include "harness/tune/bound.h"

#include "base/sizes.h"

#include <math.h>

#define TOTAL_RISK 0.01

enum { BISECTIONS = 40, AMPLE_FACTOR = 5 };

// The capital is split between strategies that stake these shares on every query. High stakes win
// on few or steady queries, and low ones on many scattered ones.
static const double stakes[] = {0.95, 0.7, 0.4, 0.2, 0.08, 0.03};

static double capital(const double *hits, size_t k, double mean) {
    const size_t count = COUNT_OF(stakes);
    double sum = 0;
    for (const double *stake = stakes; stake < stakes + count; stake++) {
        double growth = 0;
        for (size_t found = 0; found <= k; found++)
            growth += hits[found] * log1p(*stake * ((double)found / (double)k / mean - 1));
        sum += exp(growth);
    }
    return sum / (double)count;
}

double recall_bound(const double *hits, size_t k, double risk) {
    double refuted = 0, possible = 1;
    for (int i = 0; i < BISECTIONS; i++) {
        const double mean = (refuted + possible) / 2;
        if (capital(hits, k, mean) >= 1 / risk)
            refuted = mean;
        else
            possible = mean;
    }
    return refuted;
}

double confirmation_risk(size_t attempt) {
    return TOTAL_RISK / exp2((double)attempt + 1);
}

double least_confirming_queries(double recall) {
    if (recall >= 1)
        return INFINITY;
    double too_few = 0, enough = MAX_POINTS;
    while (enough - too_few > 1) {
        const double count = floor((too_few + enough) / 2);
        if (recall_bound((double[]){0, count}, 1, confirmation_risk(0)) >= recall)
            enough = count;
        else
            too_few = count;
    }
    return enough;
}

double ample_confirming_queries(double recall) {
    return AMPLE_FACTOR * least_confirming_queries(recall);
}
