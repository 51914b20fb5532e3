// In x86 registers, a quicksort of 4- and 8-byte values beats any radix sort. It partitions a
// register at a time, and sorts short runs in a bitonic network.

// The most registers that it has. Only AVX-512 has more than 16.
enum { OWN(NETWORK) = sizeof(Register) == VECTOR_BYTES ? BITS / 2 : 16 };

// Orders each two values whose places differ by the bits of `flip`. A place counts through the
// registers first, so that most steps stay in their lanes.
INLINE void OWN(exchange)(VECTOR *values, size_t registers, size_t flip) {
    const size_t across = flip % registers, along = flip / registers;
    const size_t highest = along ? (size_t)1 << (63 - __builtin_clzll(along)) : 0;
#pragma GCC unroll 32
    for (size_t i = 0; i < registers; i++) {
        if ((i ^ across) < i)
            continue;
        const VECTOR own = values[i];
        const VECTOR other = along ? OWN(flipped)(values[i ^ across], along) : values[i ^ across];
        const VECTOR low = TYPED(min)(own, other), high = TYPED(max)(other, own);
        values[i] = !along   ? low
                    : across ? OWN(blended)(low, high, highest)
                             : OWN(blended_with_max)(low, own, other, highest);
        if (across)
            values[i ^ across] =
                along ? OWN(flipped)(OWN(blended)(high, low, highest), along) : high;
    }
}

// Rounds of interleaving bring the places into the order of memory.
INLINE void OWN(interleave)(VECTOR *values, size_t registers) {
    VECTOR next[OWN(NETWORK)];
#pragma GCC unroll 5
    for (size_t round = 1; round < registers; round *= 2) {
#pragma GCC unroll 16
        for (size_t i = 0; i < registers / 2; i++)
            OWN(zip)(values[i], values[registers / 2 + i], next + 2 * i);
#pragma GCC unroll 32
        for (size_t i = 0; i < registers; i++)
            values[i] = next[i];
    }
}

INLINE void OWN(network)(const VALUE *from, size_t count, VALUE *to, size_t registers) {
#if defined(FLOATING)
    const VECTOR padding = TYPED(set1)(INFINITY);
#else
    const VECTOR padding = TYPED(set1)(INT32_MAX);
#endif
    VECTOR values[OWN(NETWORK)];
#pragma GCC unroll 32
    for (size_t i = 0; i < registers; i++) {
        const size_t first = min_size(i * LANES, count);
        values[i] = OWN(load_first)(from + first, count - first, padding);
    }
    const int levels = __builtin_ctzll(registers * LANES);
#pragma GCC unroll 8
    for (int level = 1; level <= levels; level++) {
        OWN(exchange)(values, registers, ((size_t)1 << level) - 1);
#pragma GCC unroll 8
        for (int step = 6; step >= 0; step--)
            if (step <= level - 2)
                OWN(exchange)(values, registers, (size_t)1 << step);
    }
    OWN(interleave)(values, registers);
#pragma GCC unroll 32
    for (size_t i = 0; i < registers; i++) {
        const size_t first = min_size(i * LANES, count);
        OWN(store_first)(to + first, count - first, values[i]);
    }
}

static void OWN(sort_short)(const VALUE *from, size_t count, VALUE *to) {
    if (count <= 2 * LANES)
        OWN(network)(from, count, to, 2);
    else if (count <= 4 * LANES)
        OWN(network)(from, count, to, 4);
    else if (count <= 8 * LANES)
        OWN(network)(from, count, to, 8);
    else if (count <= 16 * LANES)
        OWN(network)(from, count, to, 16);
    else
        OWN(network)(from, count, to, OWN(NETWORK));
}

static VALUE OWN(choose_pivot)(const VALUE *from, size_t count) {
    enum { FEW = 16, MANY = 16 * LANES < 128 ? 64 : 128, LONG = 4096 };
    VALUE sample[MANY];
    const size_t size = count < LONG ? FEW : MANY, step = count < LONG ? count / FEW : count / MANY;
    for (size_t i = 0; i < size; i++)
        sample[i] = from[i * step];
    if (size == FEW)
        OWN(network)(sample, FEW, sample, FEW / LANES);
    else
        OWN(sort_short)(sample, MANY, sample);
    return sample[size / 2];
}

// Puts a register's first `count` values at both ends of the gap between `low` and `high`, and
// narrows it by those that belong there. The other lanes go to the middle.
INLINE void OWN(part_register)(VECTOR values, size_t count, unsigned below, VALUE **low,
                               VALUE **high) {
    const unsigned first = (1U << count) - 1, all = (1U << LANES) - 1;
    const Register both = (Register)OWN(chosen_first)(values, below | (all - first));
    const size_t lows = (size_t)__builtin_popcount(count < LANES ? below & first : below);
    register_store(*low, both);
    register_store(*high - LANES, both);
    *low += lows;
    *high = *high - count + lows;
}

// Returns how many values are at the lower end of `to`. The odd ones go first, so that the last
// register fills the gap exactly.
INLINE size_t OWN(partition)(const VALUE *from, size_t count, VALUE pivot, bool equals_low,
                             VALUE *to) {
    VALUE *low = to, *high = to + count;
    VECTOR values = (VECTOR)register_load(from);
    const size_t odd = count % LANES;
    OWN(part_register)(values, odd, OWN(lanes_below)(values, pivot, equals_low), &low, &high);
#pragma GCC unroll 2
    for (size_t done = odd; done < count; done += LANES) {
        values = (VECTOR)register_load(from + done);
        OWN(part_register)(values, LANES, OWN(lanes_below)(values, pivot, equals_low), &low, &high);
    }
    return (size_t)(low - to);
}

// Values pass between `results` and `spare`. Returns false, unfinished, after `depth` partitions.
static bool OWN(quicksort)(const VALUE *from, size_t count, VALUE *results, VALUE *spare,
                           size_t depth) {
    for (; count > OWN(NETWORK) * LANES; depth--) {
        if (depth == 0)
            return false;
        VALUE *to = from == results ? spare : results;
        const VALUE pivot = OWN(choose_pivot)(from, count);
        size_t lows = OWN(partition)(from, count, pivot, false, to);
        if (lows == 0) { // the pivot is the least, so its equals are in order
            lows = OWN(partition)(from, count, pivot, true, to);
            memmove(results, to, lows * sizeof *to);
        } else if (!OWN(quicksort)(to, lows, results, spare, depth - 1)) {
            return false;
        }
        from = to + lows;
        results += lows;
        spare += lows;
        count -= lows;
    }
    OWN(sort_short)(from, count, results);
    return true;
}
