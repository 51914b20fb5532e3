// Select, reverse, reshape and transpose, for one_type.h.

// A block's indices are checked together, which vectorises.
static bool PER_TYPE(select)(const PrimitiveCall *call, Array *out) {
    enum { BLOCK = 512 };
    const VALUE *restrict table = call->y.values;
    const uint32_t *restrict indices = call->x.values;
    VALUE *restrict results = out->values;
    for (size_t first = 0, count = out->count; first < count; first += BLOCK) {
        const size_t end = min_size(first + BLOCK, count);
        uint32_t highest = 0;
        for (size_t i = first; i < end; i++)
            highest = indices[i] > highest ? indices[i] : highest;
        if (highest >= call->y.count)
            return false;
#pragma GCC unroll 4
        for (size_t i = first; i < end; i++)
            results[i] = table[indices[i]];
    }
    return true;
}

static bool PER_TYPE(reverse)(const PrimitiveCall *call, Array *out) {
    const VALUE *restrict x = call->x.values;
    VALUE *restrict results = out->values;
    for (size_t i = 0, count = out->count; i < count; i++)
        results[i] = x[count - 1 - i];
    return true;
}

static bool PER_TYPE(reshape)(const PrimitiveCall *call, Array *out) {
    const size_t period = min_size(call->x.count, out->count) * sizeof(VALUE);
    repeat_bytes(memcpy(out->values, call->x.values, period), period, out->count * sizeof(VALUE));
    return true;
}

// The number of columns in a tile of a transpose. It has twice as many rows.
enum { PER_TYPE(SIDE) = 16 / sizeof(VALUE) };

#if defined(__AVX2__)
// The tile is two squares, one in each half of the registers. Rounds of interleaving transpose
// both.
INLINE void PER_TYPE(transpose_tile)(const VALUE *from, size_t width, VALUE *to, size_t height) {
    enum { SIDE = PER_TYPE(SIDE) };
    __m256i rows[SIDE], next[SIDE];
#pragma GCC unroll 16
    for (size_t i = 0; i < SIDE; i++)
        rows[i] = _mm256_loadu2_m128i((const void *)(from + (SIDE + i) * width),
                                      (const void *)(from + i * width));
#pragma GCC unroll 4
    for (size_t round = 1; round < SIDE; round *= 2) {
#pragma GCC unroll 8
        for (size_t i = 0; i < SIDE / 2; i++) {
            next[2 * i] = JOIN(_mm256_unpacklo, _epi, BITS)(rows[i], rows[SIDE / 2 + i]);
            next[2 * i + 1] = JOIN(_mm256_unpackhi, _epi, BITS)(rows[i], rows[SIDE / 2 + i]);
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < SIDE; i++)
            rows[i] = next[i];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < SIDE; i++)
        _mm256_storeu_si256((void *)(to + i * height), rows[i]);
}
#else
INLINE void PER_TYPE(transpose_tile)(const VALUE *from, size_t width, VALUE *to, size_t height) {
    for (size_t column = 0; column < PER_TYPE(SIDE); column++)
        for (size_t row = 0; row < 2 * (size_t)PER_TYPE(SIDE); row++)
            to[column * height + row] = from[row * width + column];
}
#endif

// Transposes a band of rows at a time, so that each cache line is fetched once. The last tile in
// each direction overlaps the one before.
static bool PER_TYPE(transpose)(const PrimitiveCall *call, Array *out) {
    enum { WIDE_BY = PER_TYPE(SIDE), HIGH_BY = 2 * WIDE_BY, BAND = 64 };
    const VALUE *restrict x = call->x.values;
    VALUE *restrict results = out->values;
    const size_t width = call->width, height = call->x.count / width;
    const bool tiled = width >= WIDE_BY && height >= HIGH_BY;
    for (size_t top = 0; top < height; top += BAND) {
        const size_t bottom = min_size(top + BAND, height);
        for (size_t column = 0; tiled && column < width; column += WIDE_BY) {
            for (size_t row = top; row < bottom; row += HIGH_BY) {
                const size_t i = min_size(row, height - HIGH_BY),
                             j = min_size(column, width - WIDE_BY);
                PER_TYPE(transpose_tile)
                (x + i * width + j, width, results + j * height + i, height);
            }
        }
        for (size_t column = 0; !tiled && column < width; column++)
            for (size_t row = top; row < bottom; row++)
                results[column * height + row] = x[row * width + column];
    }
    return true;
}
