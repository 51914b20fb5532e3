// Folds, for one_type.h. Each keeps several vectors of partial results, to hide their latency.

enum { OWN(FOLDED) = VECTOR_BYTES / sizeof(VALUE) * 4 };

#if defined(FLOATING)
typedef VALUE OWN(Partial);
typedef double OWN(Total);
#else
typedef WIDE OWN(Partial);
typedef int64_t OWN(Total);
#endif

static bool OWN(sum)(const Call *call, Array *out) {
    // So many values fit the partial sum of bytes.
    enum { FOLDED = VECTOR_BYTES / sizeof(OWN(Partial)) * 4, MOST_ROUNDS = 256 };
    const VALUE *x = call->x.values;
    size_t left = call->x.count;
    OWN(Total) total = 0;
    while (left >= FOLDED) {
        OWN(Partial) sums[FOLDED] = {0};
        for (size_t round = min_size(left / FOLDED, MOST_ROUNDS); round > 0; round--) {
            for (size_t lane = 0; lane < FOLDED; lane++)
                sums[lane] = (OWN(Partial))(sums[lane] + x[lane]);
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

INLINE VALUE OWN(further)(VALUE a, VALUE b, bool greatest) {
    return (VALUE)((greatest ? a > b : a < b) ? a : b);
}

// A value may count twice, so the last round overlaps the one before.
INLINE VALUE OWN(extreme)(const VALUE *x, size_t count, bool greatest) {
    VALUE lanes[OWN(FOLDED)];
    if (count >= OWN(FOLDED)) {
        memcpy(lanes, x + count - OWN(FOLDED), sizeof lanes);
        for (size_t i = 0; i + OWN(FOLDED) < count; i += OWN(FOLDED)) {
#pragma omp simd
            for (size_t lane = 0; lane < OWN(FOLDED); lane++)
                lanes[lane] = OWN(further)(lanes[lane], x[i + lane], greatest);
        }
#pragma GCC unroll 8
        for (count = OWN(FOLDED); count > 4; count /= 2) {
#pragma omp simd
            for (size_t lane = 0; lane < count / 2; lane++)
                lanes[lane] = OWN(further)(lanes[lane], lanes[count / 2 + lane], greatest);
        }
        x = lanes;
    }
    VALUE extreme = x[0];
    for (size_t i = 1; i < count; i++)
        extreme = OWN(further)(extreme, x[i], greatest);
    return extreme;
}

static bool OWN(max)(const Call *call, Array *out) {
    *(VALUE *)out->values = OWN(extreme)(call->x.values, call->x.count, true);
    return true;
}

// Only the first block with the least minimum is searched.
static bool OWN(argmin)(const Call *call, Array *out) {
    enum { BLOCK = 16384 / sizeof(VALUE) };
    const VALUE *x = call->x.values;
    const size_t count = call->x.count;
    VALUE least = x[0];
    size_t place = 0;
    for (size_t first = 0; first < count; first += BLOCK) {
        const VALUE found = OWN(extreme)(x + first, min_size(BLOCK, count - first), false);
        place = found < least ? first : place;
        least = OWN(further)(found, least, false);
    }
    for (UNSIGNED met = 0; place + OWN(FOLDED) <= count; place += OWN(FOLDED)) {
        for (size_t lane = 0; lane < OWN(FOLDED); lane++)
            met |= x[place + lane] == least;
        if (met)
            break;
    }
    while (x[place] != least)
        place++;
    *(int32_t *)out->values = (int32_t)place;
    return true;
}
