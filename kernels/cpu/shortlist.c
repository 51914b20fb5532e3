#include "kernels/cpu/shortlist.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { BISECTIONS = 7 };

static unsigned count_within(const float *scores, size_t count, float most) {
    unsigned within = 0;
#pragma omp simd reduction(+ : within)
    for (size_t i = 0; i < count; i++)
        within += scores[i] <= most;
    return within;
}

// By bisection, which unlike selection has no branch that depends on the scores.
static float reached(const float *scores, size_t count, size_t k) {
    float low = FLT_MAX, high = -FLT_MAX;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        const float finite = scores[i] <= FLT_MAX ? scores[i] : -FLT_MAX;
        low = scores[i] < low ? scores[i] : low;
        high = finite > high ? finite : high;
    }
    if (low < -FLT_MAX || count_within(scores, count, high) < k)
        return INFINITY;
    for (size_t step = 0; step < BISECTIONS; step++) {
        float ends[] = {low, 0.5F * low + 0.5F * high, high};
        const bool too_few = count_within(scores, count, ends[1]) < k;
        low = ends[too_few];
        high = ends[too_few + 1];
    }
    return high;
}

float shortlist_reached(const Shortlist *list, size_t k) {
    return reached(list->estimates, list->count, k);
}

// Looks only at the minima of some disjoint sets of the scores.
float hits_reached(const Hits *hits, size_t k) {
    const size_t groups = min_size(divide_up(2 * k, PANEL_WIDTH), hits->count);
    float minima[MAX_BLOCK_PANELS * PANEL_WIDTH];
    for (size_t group = 0; group < groups; group++) {
        float least[PANEL_WIDTH];
        memcpy(least, hits->scores[group], sizeof least);
        for (size_t hit = group + groups; hit < hits->count; hit += groups) {
#pragma omp simd
            for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
                least[lane] =
                    hits->scores[hit][lane] < least[lane] ? hits->scores[hit][lane] : least[lane];
        }
        memcpy(minima + group * PANEL_WIDTH, least, sizeof least);
    }
    return reached(minima, groups * PANEL_WIDTH, k);
}

void shortlist_cut(Shortlist *list, float limit) {
    float *estimates = list->estimates;
    uint32_t *rows = list->rows;
    size_t kept = 0;
    for (size_t i = 0, count = list->count; i < count; i++) {
        const float estimate = estimates[kept] = estimates[i];
        rows[kept] = rows[i];
        kept += !(estimate > limit);
    }
    list->count = kept;
}
