#include "kernels/cpu/shortlist.h"

#include <string.h>

// Looks only at the minima of some disjoint sets of the scores.
float hits_reached(const CpuKernels *kernels, const Hits *hits, size_t k) {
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
    return kernels->kth_bound(minima, groups * PANEL_WIDTH, k);
}
