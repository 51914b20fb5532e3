// The operations of lanes_avx512.h, in AVX2. Its shuffles and blends need constant operands, and it
// has no compress instruction.

INLINE VECTOR PER_TYPE(flipped)(VECTOR values, size_t flip) {
    const size_t bytes = flip * sizeof(VALUE);
    const Register own = (Register)values;
    const Register within = bytes % 16 == 4    ? _mm256_shuffle_epi32(own, 0xb1)
                            : bytes % 16 == 8  ? _mm256_shuffle_epi32(own, 0x4e)
                            : bytes % 16 == 12 ? _mm256_shuffle_epi32(own, 0x1b)
                                               : own;
    return (VECTOR)(bytes < 16 ? within : _mm256_permute2x128_si256(within, within, 1));
}

INLINE VECTOR PER_TYPE(blended)(VECTOR without, VECTOR with, size_t bit) {
    const size_t bytes = bit * sizeof(VALUE);
    return (VECTOR)(bytes == 4   ? _mm256_blend_epi32((Register)without, (Register)with, 0xaa)
                    : bytes == 8 ? _mm256_blend_epi32((Register)without, (Register)with, 0xcc)
                                 : _mm256_blend_epi32((Register)without, (Register)with, 0xf0));
}

INLINE VECTOR PER_TYPE(blended_with_max)(VECTOR without, VECTOR a, VECTOR b, size_t bit) {
    return PER_TYPE(blended)(without, TYPED(max)(a, b), bit);
}

INLINE void PER_TYPE(zip)(VECTOR a, VECTOR b, VECTOR *zipped) {
    const Register lows = (Register)TYPED(unpacklo)(a, b), highs = (Register)TYPED(unpackhi)(a, b);
    zipped[0] = (VECTOR)_mm256_permute2x128_si256(lows, highs, 0x20);
    zipped[1] = (VECTOR)_mm256_permute2x128_si256(lows, highs, 0x31);
}

INLINE Register PER_TYPE(first_lanes)(size_t count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)(count * BITS / 32)),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

INLINE VECTOR PER_TYPE(load_first)(const VALUE *from, size_t count, VECTOR padding) {
    const Register first = PER_TYPE(first_lanes)(count);
    return (VECTOR)(_mm256_maskload_epi32((const void *)from, first) |
                    (~first & (Register)padding));
}

// A masked store is slow on AMD.
INLINE void PER_TYPE(store_first)(VALUE *to, size_t count, VECTOR values) {
    if (count >= LANES)
        register_store(to, (Register)values);
    else if (count > 0)
        _mm256_maskstore_epi32((void *)to, PER_TYPE(first_lanes)(count), (Register)values);
}

INLINE unsigned PER_TYPE(lanes_below)(VECTOR values, VALUE pivot, bool or_equal) {
    typedef VALUE Lanes __attribute__((vector_size(sizeof(Register))));
    const Register below = (Register)(or_equal ? (Lanes)values <= pivot : (Lanes)values < pivot);
    return (unsigned)(BITS == 32 ? _mm256_movemask_ps((__m256)below)
                                 : _mm256_movemask_pd((__m256d)below));
}

INLINE VECTOR PER_TYPE(chosen_first)(VECTOR values, unsigned chosen) {
    const Register order = _mm256_cvtepu8_epi32(shuffle_for(chosen, sizeof(VALUE)));
    return (VECTOR)_mm256_permutevar8x32_epi32((Register)values, order);
}
