// A vectorised quicksort of 4- and 8-byte values, which on x86 is faster than a radix sort. The
// pivot is the median of a sample. A partition takes a register at a time, and writes to a second
// array. Short ranges are sorted within registers, by a bitonic network. If the recursion goes too
// deep, the quicksort gives up, and the caller uses the radix sort.

// The most registers that a network uses. Only AVX-512 has more than 16.
enum { PER_TYPE(NETWORK) = sizeof(Register) == VECTOR_BYTES ? BITS / 2 : 16 };

// One step of the network: orders each pair of values whose positions differ by the bits of `flip`.
// A position's low bits are its register and its high bits its lane, so most steps need no shuffle.
INLINE void PER_TYPE(exchange)(VECTOR *values, size_t registers, size_t flip) {
    const size_t across = flip % registers, along = flip / registers;
    const size_t highest = along ? (size_t)1 << (63 - __builtin_clzll(along)) : 0;
#pragma GCC unroll 32
    for (size_t i = 0; i < registers; i++) {
        if ((i ^ across) < i)
            continue;
        const VECTOR own = values[i];
        const VECTOR other =
            along ? PER_TYPE(flipped)(values[i ^ across], along) : values[i ^ across];
        const VECTOR low = TYPED(min)(own, other), high = TYPED(max)(other, own);
        values[i] = !along   ? low
                    : across ? PER_TYPE(blended)(low, high, highest)
                             : PER_TYPE(blended_with_max)(low, own, other, highest);
        if (across)
            values[i ^ across] =
                along ? PER_TYPE(flipped)(PER_TYPE(blended)(high, low, highest), along) : high;
    }
}

// Interleaves the registers until the network's positions are in memory order.
INLINE void PER_TYPE(interleave)(VECTOR *values, size_t registers) {
    VECTOR next[PER_TYPE(NETWORK)];
#pragma GCC unroll 5
    for (size_t round = 1; round < registers; round *= 2) {
#pragma GCC unroll 16
        for (size_t i = 0; i < registers / 2; i++)
            PER_TYPE(zip)(values[i], values[registers / 2 + i], next + 2 * i);
#pragma GCC unroll 32
        for (size_t i = 0; i < registers; i++)
            values[i] = next[i];
    }
}

INLINE void PER_TYPE(network)(const VALUE *from, size_t count, VALUE *to, size_t registers) {
#if defined(FLOATING)
    const VECTOR padding = TYPED(set1)(INFINITY);
#else
    const VECTOR padding = TYPED(set1)(INT32_MAX);
#endif
    VECTOR values[PER_TYPE(NETWORK)];
#pragma GCC unroll 32
    for (size_t i = 0; i < registers; i++) {
        const size_t first = min_size(i * LANES, count);
        values[i] = PER_TYPE(load_first)(from + first, count - first, padding);
    }
    const int levels = __builtin_ctzll(registers * LANES);
#pragma GCC unroll 8
    for (int level = 1; level <= levels; level++) {
        PER_TYPE(exchange)(values, registers, ((size_t)1 << level) - 1);
#pragma GCC unroll 8
        for (int step = 6; step >= 0; step--)
            if (step <= level - 2)
                PER_TYPE(exchange)(values, registers, (size_t)1 << step);
    }
    PER_TYPE(interleave)(values, registers);
#pragma GCC unroll 32
    for (size_t i = 0; i < registers; i++) {
        const size_t first = min_size(i * LANES, count);
        PER_TYPE(store_first)(to + first, count - first, values[i]);
    }
}

static void PER_TYPE(sort_short)(const VALUE *from, size_t count, VALUE *to) {
    if (count <= 2 * LANES)
        PER_TYPE(network)(from, count, to, 2);
    else if (count <= 4 * LANES)
        PER_TYPE(network)(from, count, to, 4);
    else if (count <= 8 * LANES)
        PER_TYPE(network)(from, count, to, 8);
    else if (count <= 16 * LANES)
        PER_TYPE(network)(from, count, to, 16);
    else
        PER_TYPE(network)(from, count, to, PER_TYPE(NETWORK));
}

static VALUE PER_TYPE(choose_pivot)(const VALUE *from, size_t count) {
    enum { FEW = 16, MANY = 16 * LANES < 128 ? 64 : 128, LONG = 4096 };
    VALUE sample[MANY];
    const size_t size = count < LONG ? FEW : MANY, step = count < LONG ? count / FEW : count / MANY;
    for (size_t i = 0; i < size; i++)
        sample[i] = from[i * step];
    if (size == FEW)
        PER_TYPE(network)(sample, FEW, sample, FEW / LANES);
    else
        PER_TYPE(sort_short)(sample, MANY, sample);
    return sample[size / 2];
}

// Partitions a register's first `count` values into the gap between `*low` and `*high`. The
// register is arranged with the low values first, unused lanes next and the high values last. It is
// stored at both ends of the gap, and each end then advances past the values that belong there.
INLINE void PER_TYPE(partition_register)(VECTOR values, size_t count, unsigned below, VALUE **low,
                                         VALUE **high) {
    const unsigned first = (1U << count) - 1, all = (1U << LANES) - 1;
    const Register both = (Register)PER_TYPE(chosen_first)(values, below | (all - first));
    const size_t lows = (size_t)__builtin_popcount(count < LANES ? below & first : below);
    register_store(*low, both);
    register_store(*high - LANES, both);
    *low += lows;
    *high = *high - count + lows;
}

// Partitions into `to`, and returns the number of values at its lower end. The values that do not
// fill a register go first, so that the last register fills the gap exactly.
INLINE size_t PER_TYPE(partition)(const VALUE *from, size_t count, VALUE pivot, bool equals_low,
                                  VALUE *to) {
    VALUE *low = to, *high = to + count;
    VECTOR values = (VECTOR)register_load(from);
    const size_t odd = count % LANES;
    PER_TYPE(partition_register)
    (values, odd, PER_TYPE(lanes_below)(values, pivot, equals_low), &low, &high);
#pragma GCC unroll 2
    for (size_t done = odd; done < count; done += LANES) {
        values = (VECTOR)register_load(from + done);
        PER_TYPE(partition_register)
        (values, LANES, PER_TYPE(lanes_below)(values, pivot, equals_low), &low, &high);
    }
    return (size_t)(low - to);
}

// Each partition moves the values between `results` and `spare`. Returns false, with the sort
// unfinished, if it needs more than `depth` levels of partitions.
static bool PER_TYPE(quicksort)(const VALUE *from, size_t count, VALUE *results, VALUE *spare,
                                size_t depth) {
    for (; count > PER_TYPE(NETWORK) * LANES; depth--) {
        if (depth == 0)
            return false;
        VALUE *to = from == results ? spare : results;
        const VALUE pivot = PER_TYPE(choose_pivot)(from, count);
        size_t lows = PER_TYPE(partition)(from, count, pivot, false, to);
        if (lows == 0) { // the pivot is the minimum, so split off its copies, which are sorted
            lows = PER_TYPE(partition)(from, count, pivot, true, to);
            memmove(results, to, lows * sizeof *to);
        } else if (!PER_TYPE(quicksort)(to, lows, results, spare, depth - 1)) {
            return false;
        }
        from = to + lows;
        results += lows;
        spare += lows;
        count -= lows;
    }
    PER_TYPE(sort_short)(from, count, results);
    return true;
}
