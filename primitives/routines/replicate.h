// Compress, which keeps the values that a mask selects, and replicate, which repeats each value by
// a count, for one_type.h. To avoid branches, both write values that they later overwrite, but
// never beyond the result's allocation.

#if defined(__AVX512BW__)
#if BITS < 32
__attribute__((target("avx512vbmi2")))
#endif
static size_t
PER_TYPE(compress_words)(const VALUE *x, const uint64_t *mask, size_t words, VALUE *results) {
    size_t kept = 0;
    for (size_t word = 0; word < words; word++) {
        uint64_t bits = mask[word];
        for (size_t i = 0; i < WORD_BITS; i += LANES, x += LANES, bits >>= LANES % WORD_BITS) {
            const uint64_t own = bits & UINT64_MAX >> (WORD_BITS - LANES);
            register_store(results + kept,
                           (Register)TYPED(maskz_compress)(own, (VECTOR)register_load(x)));
            kept += (size_t)__builtin_popcountll(own);
        }
    }
    return kept;
}
#elif defined(__AVX2__)
static size_t PER_TYPE(compress_words)(const VALUE *x, const uint64_t *mask, size_t words,
                                       VALUE *results) {
    enum { STEP = BITS == 64 ? 4 : 8 };
    size_t kept = 0;
    for (size_t word = 0; word < words; word++) {
        uint64_t bits = mask[word];
#pragma GCC unroll 16
        for (size_t i = 0; i < WORD_BITS; i += STEP, x += STEP, bits >>= STEP) {
            const unsigned own = bits % (1 << STEP);
#if BITS == 8
            _mm_storeu_si64(results + kept,
                            _mm_shuffle_epi8(_mm_loadu_si64(x), shuffle_for(own, 1)));
#elif BITS == 16
            const __m128i evens = _mm_slli_epi16(shuffle_for(own, 2), 1);
            const __m128i order = _mm_unpacklo_epi8(evens, evens | _mm_set1_epi8(1));
            _mm_storeu_si128((void *)(results + kept),
                             _mm_shuffle_epi8(_mm_loadu_si128((const void *)x), order));
#else
            register_store(results + kept,
                           (Register)PER_TYPE(chosen_first)((VECTOR)register_load(x), own));
#endif
            kept += (size_t)__builtin_popcount(own);
        }
    }
    return kept;
}
#endif

static bool PER_TYPE(compress)(const PrimitiveCall *call, Array *out) {
    enum { MOST_SPARSE = 24 };
    const VALUE *restrict x = call->x.values;
    const uint64_t *mask = call->y.values;
    VALUE *restrict results = out->values;
    const size_t count = call->x.count;
    size_t first = 0, kept = 0;
#if defined(__AVX2__)
    const bool can =
        sizeof(Register) < VECTOR_BYTES || BITS >= 32 || __builtin_cpu_supports("avx512vbmi2");
    if (can && !looks_sparse(mask, count / WORD_BITS, BITS / 8)) {
        kept = PER_TYPE(compress_words)(x, mask, count / WORD_BITS, results);
        first = count - count % WORD_BITS;
    }
#endif
    for (; first < count; first += WORD_BITS) {
        uint64_t bits = mask[first / WORD_BITS];
        if (__builtin_popcountll(bits) <= MOST_SPARSE || first + WORD_BITS > count) {
            for (; bits; bits &= bits - 1)
                results[kept++] = x[first + (size_t)__builtin_ctzll(bits)];
            continue;
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < WORD_BITS; i++, bits >>= 1) {
            results[kept] = x[first + i];
            kept += bits & 1;
        }
    }
    out->count = kept;
    return true;
}

// Writes `copies` copies and returns their end. It may write further, but never at `end` or past
// it.
INLINE VALUE *PER_TYPE(fill)(VALUE *to, VALUE value, size_t copies, const VALUE *end) {
    enum { STEP = 8 };
    if ((size_t)(end - to) < copies + STEP) {
        for (size_t i = 0; i < copies; i++)
            to[i] = value;
        return to + copies;
    }
    size_t done = 0;
    do {
        for (size_t lane = 0; lane < STEP; lane++)
            to[done + lane] = value;
        done += STEP;
        OPAQUE(done); // or the compiler builds a wider loop, which is slow to start
    } while (done < copies);
    return to + copies;
}

static bool PER_TYPE(replicate)(const PrimitiveCall *call, Array *out) {
    const VALUE *x = call->x.values;
    const uint32_t *copies = call->y.values;
    VALUE *const results = out->values, *const end = results + out->count, *to = results;
    for (size_t i = 0, count = call->x.count; i < count; i++)
        to = PER_TYPE(fill)(to, x[i], copies[i], end);
    out->count = (size_t)(to - results);
    return true;
}
