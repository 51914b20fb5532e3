// Arithmetic and comparison, for one_type.h.

#if defined(FLOATING)

INLINE bool PER_TYPE(arithmetic)(const PrimitiveCall *call, const Array *out, Arithmetic how) {
    const VALUE *restrict x = call->x.values, *restrict y = call->y.values;
    VALUE *restrict results = out->values;
    for (size_t i = 0, count = out->count; i < count; i++)
        results[i] = how == ADDING ? x[i] + y[i] : how == SUBTRACTING ? x[i] - y[i] : x[i] * y[i];
    return true;
}

static bool PER_TYPE(divide)(const PrimitiveCall *call, Array *out) {
    const VALUE *restrict x = call->x.values, *restrict y = call->y.values;
    VALUE *restrict results = out->values;
    for (size_t i = 0, count = out->count; i < count; i++)
        results[i] = x[i] / y[i];
    return true;
}

static bool PER_TYPE(square_root)(const PrimitiveCall *call, Array *out) {
    const VALUE *restrict x = call->x.values;
    VALUE *restrict results = out->values;
    for (size_t i = 0, count = out->count; i < count; i++)
        results[i] = _Generic(x[i], float : sqrtf, double : sqrt)(x[i]);
    return true;
}

#define WIDER VALUE

#else

// Computes in the elements' own type, and returns whether every result fits. A sum has overflowed
// if its sign differs from the signs of both terms.
INLINE bool PER_TYPE(arithmetic_unwidened)(const VALUE *restrict x, const VALUE *restrict y,
                                           size_t count, VALUE *restrict results, Arithmetic how) {
    VALUE signs = 0;
    WIDE lost = 0;
    for (size_t i = 0; i < count; i++) {
        const UNSIGNED a = (UNSIGNED)x[i], b = (UNSIGNED)y[i];
        if (how == MULTIPLYING) {
            const WIDE product = (WIDE)((WIDE)x[i] * y[i]);
            results[i] = (VALUE)product;
            lost |= (WIDE)(product + ((WIDE)1 << (BITS - 1)));
        } else {
            const UNSIGNED result = (UNSIGNED)(how == ADDING ? a + b : a - b);
            results[i] = (VALUE)result;
            signs |= (VALUE)((a ^ result) & (b ^ (how == ADDING ? result : a)));
        }
    }
    return signs >= 0 && lost >> BITS == 0;
}

// Tries the elements' own type, and starts again in the wider type as soon as a block overflows.
INLINE bool PER_TYPE(arithmetic)(const PrimitiveCall *call, Array *out, Arithmetic how) {
    enum { BLOCK = 8192 };
    const VALUE *restrict x = call->x.values, *restrict y = call->y.values;
    const size_t count = out->count;
    size_t done = 0;
    while (done < count &&
           PER_TYPE(arithmetic_unwidened)(x + done, y + done, min_size(BLOCK, count - done),
                                          (VALUE *)out->values + done, how))
        done += BLOCK;
    if (done >= count) {
        out->type = call->x.type;
        return true;
    }
    WIDER *results = out->values;
    for (size_t i = 0; i < count; i++) {
        const WIDER a = (WIDER)x[i], b = (WIDER)y[i];
        results[i] = (WIDER)(how == ADDING ? a + b : how == SUBTRACTING ? a - b : a * b);
    }
    return true;
}

#endif

static bool PER_TYPE(add)(const PrimitiveCall *call, Array *out) {
    return PER_TYPE(arithmetic)(call, out, ADDING);
}

static bool PER_TYPE(subtract)(const PrimitiveCall *call, Array *out) {
    return PER_TYPE(arithmetic)(call, out, SUBTRACTING);
}

static bool PER_TYPE(multiply)(const PrimitiveCall *call, Array *out) {
    return PER_TYPE(arithmetic)(call, out, MULTIPLYING);
}

static bool PER_TYPE(outer)(const PrimitiveCall *call, Array *out) {
    const VALUE *restrict x = call->x.values, *restrict y = call->y.values;
    WIDER *restrict row = out->values;
    for (size_t i = 0, rows = call->x.count, width = call->y.count; i < rows; i++, row += width)
        for (size_t j = 0; j < width; j++)
            row[j] = (WIDER)((WIDER)x[i] * (WIDER)y[j]);
    return true;
}

INLINE uint64_t PER_TYPE(compare_word)(const VALUE *x, const VALUE *y, size_t count, bool less) {
#if defined(__AVX512BW__)
    if (count == WORD_BITS) {
        uint64_t word = 0;
        for (size_t i = 0; i < WORD_BITS; i += LANES) {
            const VECTOR a = (VECTOR)register_load(x + i), b = (VECTOR)register_load(y + i);
            const uint64_t bits = less ? WIDENED_MASK(JOIN(TYPED(cmplt), _, mask)(a, b))
                                       : WIDENED_MASK(JOIN(TYPED(cmpeq), _, mask)(a, b));
            word |= bits << i;
        }
        return word;
    }
#endif
    uint8_t flags[WORD_BITS] = {0};
    for (size_t i = 0; i < count; i++)
        flags[i] = less ? x[i] < y[i] : x[i] == y[i];
    return pack_flags(flags);
}

INLINE bool PER_TYPE(compare)(const PrimitiveCall *call, const Array *out, bool less) {
    const VALUE *x = call->x.values, *y = call->y.values;
    uint64_t *words = out->values;
    size_t left = out->count;
    for (; left >= WORD_BITS; left -= WORD_BITS, x += WORD_BITS, y += WORD_BITS)
        *words++ = PER_TYPE(compare_word)(x, y, WORD_BITS, less);
    if (left > 0)
        *words = PER_TYPE(compare_word)(x, y, left, less);
    return true;
}

static bool PER_TYPE(less)(const PrimitiveCall *call, Array *out) {
    return PER_TYPE(compare)(call, out, true);
}

static bool PER_TYPE(equal)(const PrimitiveCall *call, Array *out) {
    return PER_TYPE(compare)(call, out, false);
}
