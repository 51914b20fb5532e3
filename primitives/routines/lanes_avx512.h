// Steps on the lanes of 4- and 8-byte values in AVX-512, for one_type.h.

#define INDICES(name) JOIN(_mm512_##name, _epi, BITS)

INLINE Register PER_TYPE(lane_numbers)(void) {
    return BITS == 32 ? _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
                      : _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7);
}

// Swaps the lanes whose numbers differ by the bits of `flip`.
INLINE VECTOR PER_TYPE(flipped)(VECTOR values, size_t flip) {
    return TYPED(permutexvar)(PER_TYPE(lane_numbers)() ^ INDICES(set1)((int)flip), values);
}

INLINE unsigned PER_TYPE(lanes_with)(size_t bit) {
    return bit == 1 ? 0xaaaa : bit == 2 ? 0xcccc : bit == 4 ? 0xf0f0 : 0xff00;
}

// Takes a lane from `with` if its number has `bit` set, and otherwise from `without`.
INLINE VECTOR PER_TYPE(blended)(VECTOR without, VECTOR with, size_t bit) {
    return TYPED(mask_mov)(without, PER_TYPE(lanes_with)(bit), with);
}

INLINE VECTOR PER_TYPE(blended_with_max)(VECTOR without, VECTOR a, VECTOR b, size_t bit) {
    return TYPED(mask_max)(without, PER_TYPE(lanes_with)(bit), a, b);
}

// Interleaves the lanes of `a` and `b` into two registers.
INLINE void PER_TYPE(zip)(VECTOR a, VECTOR b, VECTOR *zipped) {
    const Register numbers = PER_TYPE(lane_numbers)(), one = INDICES(set1)(1);
    const Register lows =
        INDICES(srli)(numbers, 1) | INDICES(slli)(numbers & one, BITS == 32 ? 4 : 3);
    zipped[0] = TYPED(permutex2var)(a, lows, b);
    zipped[1] = TYPED(permutex2var)(a, lows | INDICES(set1)(LANES / 2), b);
}

INLINE VECTOR PER_TYPE(load_first)(const VALUE *from, size_t count, VECTOR padding) {
    return TYPED(mask_loadu)(padding, (1U << min_size(count, LANES)) - 1, from);
}

INLINE void PER_TYPE(store_first)(VALUE *to, size_t count, VECTOR values) {
    TYPED(mask_storeu)(to, (1U << min_size(count, LANES)) - 1, values);
}

INLINE unsigned PER_TYPE(lanes_below)(VECTOR values, VALUE pivot, bool or_equal) {
    const VECTOR pivots = TYPED(set1)(pivot);
    return or_equal ? WIDENED_MASK(JOIN(TYPED(cmple), _, mask)(values, pivots))
                    : WIDENED_MASK(JOIN(TYPED(cmplt), _, mask)(values, pivots));
}

// The chosen lanes in their order, and then the others.
INLINE VECTOR PER_TYPE(chosen_first)(VECTOR values, unsigned chosen) {
    const VECTOR others = TYPED(mask_compress)(values, ~chosen, values);
    return TYPED(mask_compress)(PER_TYPE(flipped)(others, LANES - 1), chosen, values);
}

#undef INDICES
