#include "clustering/exact_sums.h"

#include <string.h>

enum { USUAL_DIGIT_END = 12, SUM_BITS = 63 };

Status exact_sums_create(size_t all_rows, size_t clusters, size_t dim, ExactSums *sums,
                         Error *error) {
    const int carry_bits = ilogb((double)all_rows) + 1;
    *sums = (ExactSums){.clusters = clusters,
                        .dim = dim,
                        .digit_bits = (int)min_size(MOST_DIGIT_BITS, SUM_BITS - carry_bits)};
    TRY(ALLOCATE(sums->sizes, clusters, error));
    return ALLOCATE(sums->changed, clusters, error);
}

void exact_sums_destroy(ExactSums *sums) {
    for (size_t digit = 0; digit < SUM_DIGITS; digit++)
        free(sums->digits[digit]);
    free(sums->sizes);
    free(sums->changed);
    *sums = (ExactSums){0};
}

void exact_sums_clear(ExactSums *sums) {
    for (size_t digit = 0; digit < SUM_DIGITS; digit++)
        if (sums->digits[digit])
            memset(sums->digits[digit], 0, sums->clusters * sums->dim * sizeof(uint64_t));
    memset(sums->sizes, 0, sums->clusters * sizeof *sums->sizes);
    memset(sums->changed, true, sums->clusters * sizeof *sums->changed);
}

int exact_sums_place(const ExactSums *sums, int digit) {
    return USUAL_DIGIT_END + (digit - USUAL_DIGIT - 1) * sums->digit_bits;
}

// The exponent of the lowest bit of a float with these bits.
static int last_place(uint32_t bits) {
    return (int)max_size(bits >> (FLT_MANT_DIG - 1), 1) + FLT_MIN_EXP - FLT_MANT_DIG - 1;
}

bool exact_sums_needs(const ExactSums *sums, int digit, uint32_t least, uint32_t largest) {
    return largest > 0 && exact_sums_place(sums, digit) < last_place(largest) + FLT_MANT_DIG &&
           exact_sums_place(sums, digit + 1) > last_place(least);
}

static void add_digit(const ExactSums *parts, size_t count, int digit, size_t cluster,
                      double *totals) {
    const uint64_t *present[CL_MOST_DEVICES];
    size_t present_count = 0;
    for (size_t i = 0; i < count; i++)
        if (parts[i].digits[digit])
            present[present_count++] = parts[i].digits[digit] + cluster * parts->dim;
    if (present_count == 0)
        return;
    const double unit = ldexp(1, exact_sums_place(parts, digit));
    for (size_t d = 0; d < parts->dim; d++) {
        uint64_t sum = 0;
        for (size_t i = 0; i < present_count; i++)
            sum += present[i][d];
        totals[d] += (double)(int64_t)sum * unit;
    }
}

void exact_sums_combine(ExactSums *parts, size_t count, ClusterTotals *totals) {
    const size_t clusters = parts->clusters, dim = parts->dim;
#pragma omp parallel for schedule(dynamic, 8) if (clusters * dim * sizeof(double) > MIB)
    for (size_t cluster = 0; cluster < clusters; cluster++) {
        bool changed = false;
        totals->sizes[cluster] = 0;
        for (ExactSums *part = parts; part < parts + count; part++) {
            changed |= part->changed[cluster];
            part->changed[cluster] = false;
            totals->sizes[cluster] += part->sizes[cluster];
        }
        if (!changed)
            continue;
        memset(totals->sums + cluster * dim, 0, dim * sizeof *totals->sums);
        for (int digit = 0; digit < SUM_DIGITS; digit++)
            add_digit(parts, count, digit, cluster, totals->sums + cluster * dim);
    }
}
