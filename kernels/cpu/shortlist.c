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

const Candidate *shortlist_sort(const Shortlist *list, const Sorter *sorter, double bias) {
    for (size_t i = 0; i < list->count; i++)
        sorter->unsorted[i] = (Candidate){list->estimates[i] + bias, list->rows[i]};
    return sorter_sort(sorter, list->count, 0);
}

// Where many estimates tie, or nearly so, only a sort can cut the list.
float shortlist_shorten(Shortlist *list, const Sorter *sorter, size_t k, float limit) {
    const float bound = sorter->kernels->kth_bound(list->estimates, list->count, k);
    limit = bound < limit ? bound : limit;
    sorter->kernels->cut(list, limit);
    if (2 * list->count <= shortlist_full(k) + k)
        return limit;
    const Candidate *sorted = shortlist_sort(list, sorter, 0);
    for (list->count = 0; list->count < k; list->count++) {
        list->estimates[list->count] = (float)sorted[list->count].distance;
        list->rows[list->count] = sorted[list->count].id;
    }
    return list->estimates[k - 1];
}
