// The sizes of a Shortlist, and a first limit for it.
#pragma once

#include "kernels/cpu/kernels.h"

// A list of this length is to be thinned out. It has room for one more panel.
static inline size_t shortlist_full(size_t k) {
    return round_up(k + max_size(k, PANEL_WIDTH), PANEL_WIDTH);
}

static inline size_t shortlist_capacity(size_t k) {
    return shortlist_full(k) + PANEL_WIDTH;
}

// The plain CpuKernels.cut.
void shortlist_cut(Shortlist *list, float limit);

// As CpuKernels.kth_bound, of the hits' scores.
float hits_reached(const CpuKernels *kernels, const Hits *hits, size_t k);
