// Keeps a Shortlist short: about the k least estimates of all that it was given.
#pragma once

#include "kernels/cpu/sorting.h"

// A list of this length is to be thinned out. It has room for one more panel.
static inline size_t shortlist_full(size_t k) {
    return round_up(k + max_size(k, PANEL_WIDTH), PANEL_WIDTH);
}

static inline size_t shortlist_capacity(size_t k) {
    return shortlist_full(k) + PANEL_WIDTH;
}

// As CpuKernels.kth_bound, of the hits' scores.
float hits_reached(const CpuKernels *kernels, const Hits *hits, size_t k);

// Shortens a list of more than k rows to about k. Returns its new limit, which is at most `limit`.
float shortlist_shorten(Shortlist *list, const Sorter *sorter, size_t k, float limit);

// The rows with their estimates plus the bias, the least first.
const Candidate *shortlist_sort(const Shortlist *list, const Sorter *sorter, double bias);
