// Folds, which reduce an array to one value, for one_type.h. Each keeps several vectors of partial
// results, to hide the latency of the operation.

enum { PER_TYPE(FOLDED) = VECTOR_BYTES / sizeof(VALUE) * 4 };

#if defined(FLOATING)
typedef VALUE PER_TYPE(Partial);
typedef double PER_TYPE(Total);
#else
typedef WIDE PER_TYPE(Partial);
typedef int64_t PER_TYPE(Total);
#endif

static bool PER_TYPE(sum)(const PrimitiveCall *call, Array *out) {
    // A 16-bit partial sum can take MOST_ROUNDS bytes without overflow.
    enum { FOLDED = VECTOR_BYTES / sizeof(PER_TYPE(Partial)) * 4, MOST_ROUNDS = 256 };
    const VALUE *x = call->x.values;
    size_t left = call->x.count;
    PER_TYPE(Total) total = 0;
    while (left >= FOLDED) {
        PER_TYPE(Partial) sums[FOLDED] = {0};
        for (size_t round = min_size(left / FOLDED, MOST_ROUNDS); round > 0; round--) {
            for (size_t lane = 0; lane < FOLDED; lane++)
                sums[lane] = (PER_TYPE(Partial))(sums[lane] + x[lane]);
            x += FOLDED;
            left -= FOLDED;
        }
#pragma omp simd reduction(+ : total)
        for (size_t lane = 0; lane < FOLDED; lane++)
            total += sums[lane];
    }
    for (size_t i = 0; i < left; i++)
        total += x[i];
    *(double *)out->values = (double)total;
    return true;
}

INLINE VALUE PER_TYPE(max_or_min)(VALUE a, VALUE b, bool greatest) {
    return (VALUE)((greatest ? a > b : a < b) ? a : b);
}

// The maximum or the minimum. Seeing a value twice does no harm, so the end of the array is handled
// by an overlapping load.
INLINE VALUE PER_TYPE(extreme)(const VALUE *x, size_t count, bool greatest) {
    VALUE lanes[PER_TYPE(FOLDED)];
    if (count >= PER_TYPE(FOLDED)) {
        memcpy(lanes, x + count - PER_TYPE(FOLDED), sizeof lanes);
        for (size_t i = 0; i + PER_TYPE(FOLDED) < count; i += PER_TYPE(FOLDED)) {
#pragma omp simd
            for (size_t lane = 0; lane < PER_TYPE(FOLDED); lane++)
                lanes[lane] = PER_TYPE(max_or_min)(lanes[lane], x[i + lane], greatest);
        }
#pragma GCC unroll 8
        for (count = PER_TYPE(FOLDED); count > 4; count /= 2) {
#pragma omp simd
            for (size_t lane = 0; lane < count / 2; lane++)
                lanes[lane] = PER_TYPE(max_or_min)(lanes[lane], lanes[count / 2 + lane], greatest);
        }
        x = lanes;
    }
    VALUE extreme = x[0];
    for (size_t i = 1; i < count; i++)
        extreme = PER_TYPE(max_or_min)(extreme, x[i], greatest);
    return extreme;
}

static bool PER_TYPE(max)(const PrimitiveCall *call, Array *out) {
    *(VALUE *)out->values = PER_TYPE(extreme)(call->x.values, call->x.count, true);
    return true;
}

// Finds each block's minimum, and then searches only the first block that has the least.
static bool PER_TYPE(argmin)(const PrimitiveCall *call, Array *out) {
    enum { BLOCK = 16384 / sizeof(VALUE) };
    const VALUE *x = call->x.values;
    const size_t count = call->x.count;
    VALUE least = x[0];
    size_t place = 0;
    for (size_t first = 0; first < count; first += BLOCK) {
        const VALUE found = PER_TYPE(extreme)(x + first, min_size(BLOCK, count - first), false);
        place = found < least ? first : place;
        least = PER_TYPE(max_or_min)(found, least, false);
    }
    for (UNSIGNED met = 0; place + PER_TYPE(FOLDED) <= count; place += PER_TYPE(FOLDED)) {
        for (size_t lane = 0; lane < PER_TYPE(FOLDED); lane++)
            met |= x[place + lane] == least;
        if (met)
            break;
    }
    while (x[place] != least)
        place++;
    *(int32_t *)out->values = (int32_t)place;
    return true;
}
