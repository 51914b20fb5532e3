// Replicate by a mask and by counts, for one_type.h. Both write more than they keep, which spares
// a branch, and stay within the room that the result may take.

#if defined(__AVX512BW__)
#if BITS < 32
__attribute__((target("avx512vbmi2")))
#endif
static size_t
OWN(compress_words)(const VALUE *x, const uint64_t *mask, size_t words, VALUE *results) {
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
static size_t OWN(compress_words)(const VALUE *x, const uint64_t *mask, size_t words,
                                  VALUE *results) {
    enum { STEP = BITS == 64 ? 4 : 8 };
    size_t kept = 0;
    for (size_t word = 0; word < words; word++) {
        uint64_t bits = mask[word];
#pragma GCC unroll 16
        for (size_t i = 0; i < WORD_BITS; i += STEP, x += STEP, bits >>= STEP) {
            const unsigned own = bits % (1 << STEP);
#if BITS == 8
            _mm_storeu_si64(results + kept, _mm_shuffle_epi8(_mm_loadu_si64(x), order_of(own, 1)));
#elif BITS == 16
            const __m128i evens = _mm_slli_epi16(order_of(own, 2), 1);
            const __m128i order = _mm_unpacklo_epi8(evens, evens | _mm_set1_epi8(1));
            _mm_storeu_si128((void *)(results + kept),
                             _mm_shuffle_epi8(_mm_loadu_si128((const void *)x), order));
#else
            register_store(results + kept,
                           (Register)OWN(chosen_first)((VECTOR)register_load(x), own));
#endif
            kept += (size_t)__builtin_popcount(own);
        }
    }
    return kept;
}
#endif

static bool OWN(compress)(const Call *call, Array *out) {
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
        kept = OWN(compress_words)(x, mask, count / WORD_BITS, results);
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

// Returns the end of the copies. It may write on, but not at `end` or past it.
INLINE VALUE *OWN(fill)(VALUE *to, VALUE value, size_t copies, const VALUE *end) {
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
        OPAQUE(done); // or the compiler makes a long loop of it, which starts slowly
    } while (done < copies);
    return to + copies;
}

static bool OWN(replicate)(const Call *call, Array *out) {
    const VALUE *x = call->x.values;
    const uint32_t *copies = call->y.values;
    VALUE *const results = out->values, *const end = results + out->count, *to = results;
    for (size_t i = 0, count = call->x.count; i < count; i++)
        to = OWN(fill)(to, x[i], copies[i], end);
    out->count = (size_t)(to - results);
    return true;
}
