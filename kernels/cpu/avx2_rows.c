// The AVX2 kernels that read stored rows, in any element type. Each type is widened to float32 in
// registers, so all of them give the same bits for the same values.
#include "kernels/cpu/avx2.h"

#include <string.h>

INLINED __m256 load_lanes(const void *values, ElementType element) {
    switch (element) {
    case ELEMENT_FLOAT16:
        return _mm256_cvtph_ps(_mm_loadu_si128(values));
    case ELEMENT_UINT8:
        return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64(values)));
    case ELEMENT_INT8:
        return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64(values)));
    default:
        return _mm256_loadu_ps(values);
    }
}

// Fewer than LANES values, and then zeros. Nothing is read past them.
INLINED __m256 load_first(const void *values, size_t count, ElementType element) {
    if (element == ELEMENT_FLOAT32)
        return _mm256_maskload_ps(values,
                                  _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count),
                                                     _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
    uint16_t padded[LANES] = {0};
    memcpy(padded, values, count * element_bytes(element));
    return load_lanes(padded, element);
}

// The same for the end of a row that fills at least one register, without the copy: it loads the
// row's last LANES values, and moves down those that are wanted.
INLINED __m256 load_rest(const char *row, size_t dim, ElementType element) {
    const size_t count = dim % LANES, bytes = element_bytes(element);
    if (element == ELEMENT_FLOAT32 || dim < LANES)
        return load_first(row + (dim - count) * bytes, count, element);
    const __m256i from = _mm256_add_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                                          _mm256_set1_epi32((int)(LANES - count)));
    return _mm256_and_ps(
        _mm256_permutevar8x32_ps(load_lanes(row + (dim - LANES) * bytes, element), from),
        _mm256_castsi256_ps(_mm256_cmpgt_epi32(_mm256_set1_epi32(LANES), from)));
}

INLINED void widen_as(ElementType element, const char *values, size_t dim, float *floats) {
    const size_t bytes = element_bytes(element);
    for (size_t d = 0; d + LANES < dim; d += LANES)
        _mm256_storeu_ps(floats + d, load_lanes(values + d * bytes, element));
    _mm256_storeu_ps(floats + dim - LANES, load_lanes(values + (dim - LANES) * bytes, element));
}

static void widen(const void *values, ElementType element, size_t dim, float *floats) {
    if (dim < LANES)
        elements_widen(values, element, dim, floats);
    else
        WITH_CONSTANT_ELEMENT(element, widen_as, values, dim, floats);
}

// Adds one register of dimensions, for each of four rows.
INLINED void add_terms(const __m256 values[4], const __m256 factors[4], __m256 query, bool products,
                       __m256 sums[4]) {
    for (size_t i = 0; i < 4; i++) {
        const __m256 difference = _mm256_fmsub_ps(values[i], factors[i], query);
        sums[i] = products ? _mm256_fnmadd_ps(values[i], query, sums[i])
                           : _mm256_fmadd_ps(difference, difference, sums[i]);
    }
}

// Four rows at a time, padded with copies of the last.
INLINED void measure_as(ElementType element, const float *query, const ScaledRows *rows,
                        const int32_t *chosen, size_t count, bool products, float *distances) {
    const size_t dim = rows->dim, whole = dim / LANES * LANES, bytes = element_bytes(element);
    for (size_t first = 0; first < count; first += 4) {
        const char *starts[4];
        __m256 factors[4], values[4], sums[4] = {0};
        for (size_t i = 0; i < 4; i++) {
            const size_t row = (size_t)chosen[min_size(first + i, count - 1)];
            starts[i] = (const char *)rows->values + row * dim * bytes;
            factors[i] = _mm256_broadcast_ss(rows->factors + row * rows->factor_step);
        }
        for (size_t d = 0; d < whole; d += LANES) {
            for (size_t i = 0; i < 4; i++)
                values[i] = load_lanes(starts[i] + d * bytes, element);
            add_terms(values, factors, _mm256_loadu_ps(query + d), products, sums);
        }
        if (whole < dim) {
            for (size_t i = 0; i < 4; i++)
                values[i] = load_rest(starts[i], dim, element);
            add_terms(values, factors, load_first(query + whole, dim - whole, ELEMENT_FLOAT32),
                      products, sums);
        }
        const __m256 halves =
            _mm256_hadd_ps(_mm256_hadd_ps(sums[0], sums[1]), _mm256_hadd_ps(sums[2], sums[3]));
        _mm_storeu_ps(distances + first,
                      _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1));
    }
}

static void distances_to(const float *query, const ScaledRows *rows, const int32_t *chosen,
                         size_t count, float *distances) {
    WITH_CONSTANT_ELEMENT(rows->element, measure_as, query, rows, chosen, count, false, distances);
}

static void products_to(const float *query, const ScaledRows *rows, const int32_t *chosen,
                        size_t count, float *distances) {
    WITH_CONSTANT_ELEMENT(rows->element, measure_as, query, rows, chosen, count, true, distances);
}

void cpu_kernels_avx2_rows(CpuKernels *kernels) {
    kernels->widen = widen;
    kernels->distances_to = distances_to;
    kernels->products_to = products_to;
}
