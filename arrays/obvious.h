// Each primitive as the obvious loop, in float64. Inputs are such that no order of summing rounds.
#pragma once

#include "arrays/primitive.h"

// Holds a result against the values that it should have, one after another.
struct Checker {
    const Array *found;
    bool in_float32;
    size_t count;
    double least, most; // of those values, and 0
    bool wrong, out_of_memory;
    size_t wrong_place;
    double wrong_expected;
};

typedef void Obvious(const Call *call, Checker *checker);

Obvious obvious_add, obvious_subtract, obvious_multiply, obvious_less, obvious_equal,
    obvious_divide, obvious_sqrt, obvious_outer, obvious_sum, obvious_max, obvious_scan_sum,
    obvious_scan_max, obvious_scan_xor, obvious_select, obvious_reverse, obvious_reshape,
    obvious_transpose, obvious_pack, obvious_replicate, obvious_tile, obvious_nearest,
    obvious_distances;
Obvious obvious_group, obvious_sort, obvious_grade, obvious_member, obvious_index_of,
    obvious_deduplicate, obvious_classify, obvious_bins, obvious_top_k, obvious_argmin;

// The next value of the result. NaN matches nothing.
void expect(Checker *checker, double value);
