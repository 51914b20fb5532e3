// Each primitive written as the simplest loop, in float64, to check results against. Inputs are
// chosen so that sums are exact in any order.
#pragma once

#include "primitives/primitive.h"

// Compares a result with the expected values, which a reference loop gives one at a time.
struct Checker {
    const Array *found;
    bool in_float32;
    size_t count;
    double least, most; // the range of the expected values, extended to include 0
    bool wrong, out_of_memory;
    size_t wrong_place;
    double wrong_expected;
};

typedef void ReferenceLoop(const PrimitiveCall *call, Checker *checker);

ReferenceLoop reference_add, reference_subtract, reference_multiply, reference_less,
    reference_equal, reference_divide, reference_sqrt, reference_outer, reference_sum,
    reference_max, reference_scan_sum, reference_scan_max, reference_scan_xor, reference_select,
    reference_reverse, reference_reshape, reference_transpose, reference_pack, reference_replicate,
    reference_tile, reference_nearest, reference_distances;
ReferenceLoop reference_group, reference_sort, reference_grade, reference_member,
    reference_index_of, reference_deduplicate, reference_classify, reference_bins, reference_top_k,
    reference_argmin;

// Gives the next expected value. NaN matches nothing, and so marks the result as wrong there.
void expect(Checker *checker, double value);
