// The rows that survived one query's filter, with their estimates, in no order.
#pragma once

#include "kernels/cpu/kernels.h"

typedef struct {
    float *estimates;
    uint32_t *rows;
    size_t count;
} Shortlist;

// A list of this length is to be thinned out. It has room for one more panel.
static inline size_t shortlist_full(size_t k) {
    return round_up(k + max_size(k, PANEL_WIDTH), PANEL_WIDTH);
}

static inline size_t shortlist_capacity(size_t k) {
    return shortlist_full(k) + PANEL_WIDTH;
}

// As CpuKernels.kth_bound, of the hits' scores.
float hits_reached(const CpuKernels *kernels, const Hits *hits, size_t k);

// Drops the rows whose estimates are above the limit.
void shortlist_cut(Shortlist *list, float limit);
