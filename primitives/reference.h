// Each primitive as the reference loop, in float64. Inputs are such that no order of summing
// rounds.
#pragma once

#include "primitives/primitive.h"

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

typedef void Reference(const Call *call, Checker *checker);

Reference reference_add, reference_subtract, reference_multiply, reference_less, reference_equal,
    reference_divide, reference_sqrt, reference_outer, reference_sum, reference_max,
    reference_scan_sum, reference_scan_max, reference_scan_xor, reference_select, reference_reverse,
    reference_reshape, reference_transpose, reference_pack, reference_replicate, reference_tile,
    reference_nearest, reference_distances;
Reference reference_group, reference_sort, reference_grade, reference_member, reference_index_of,
    reference_deduplicate, reference_classify, reference_bins, reference_top_k, reference_argmin;

// The next value of the result. NaN matches nothing.
void expect(Checker *checker, double value);
