// Membership, index-of, deduplicate and classify, for one_type.h. All four map values to numbers. A
// type of up to 16 bits uses a direct table of all its values, if there is enough work to pay for
// filling it. Otherwise they use a hash table with linear probing.

INLINE bool PER_TYPE(uses_direct_table)(const PrimitiveCall *call) {
    return BITS <= 16 && (call->x.count + call->y.count) * 32 >= (size_t)1 << BITS % WORD_BITS;
}

// A small hash table is kept so empty that a search rarely needs a second probe.
INLINE LookupTable PER_TYPE(lookup_create)(void *scratch, size_t capacity, int32_t absent,
                                           bool direct) {
    enum { MOST_SPARE = 16384 };
    const size_t least = 2 * capacity + min_size(14 * capacity, MOST_SPARE);
    const LookupTable lookup = {scratch, scratch, capacity, direct ? BITS : bits_below(least),
                                absent};
    for (size_t i = 0; i < (size_t)1 << lookup.bits % WORD_BITS; i++) {
        if (direct)
            lookup.numbers[i] = absent;
        else
            lookup.slots[i] = (HashSlot){0, absent};
    }
    return lookup;
}

// The slot that holds a key, or the empty slot where it would go.
INLINE HashSlot *PER_TYPE(find_slot)(const LookupTable *lookup, uint64_t key) {
    size_t place = (key ^ key >> 32) * 0x9e3779b97f4a7c15 >> (WORD_BITS - lookup->bits);
    for (;; place = (place + 1) & (((size_t)1 << lookup->bits) - 1)) {
        // One branch covers both a match and an empty slot, since which of them ends the search
        // could not be predicted.
        HashSlot *slot = lookup->slots + place;
        uint64_t differs = min_size(slot->key ^ key, (uint32_t)(slot->number ^ lookup->absent));
        OPAQUE(differs);
        if (__builtin_expect(differs == 0, true))
            return slot;
    }
}

INLINE int32_t PER_TYPE(number_of)(const LookupTable *lookup, VALUE value, bool direct) {
    int32_t number = direct ? lookup->numbers[(UNSIGNED)value]
                            : PER_TYPE(find_slot)(lookup, PER_TYPE(key_of)(value))->number;
    OPAQUE(number); // prevents vectorising, which is slower here
    return number;
}

INLINE void PER_TYPE(set_number)(const LookupTable *lookup, VALUE value, int32_t number,
                                 bool direct) {
    if (direct)
        lookup->numbers[(UNSIGNED)value] = number;
    else
        *PER_TYPE(find_slot)(lookup, PER_TYPE(key_of)(value)) =
            (HashSlot){PER_TYPE(key_of)(value), number};
}

// Builds a table that maps each value to the index of its first occurrence.
INLINE LookupTable PER_TYPE(lookup_of)(const VALUE *values, size_t count, void *scratch,
                                       size_t capacity, int32_t absent, bool direct) {
    const LookupTable lookup = PER_TYPE(lookup_create)(scratch, capacity, absent, direct);
    for (size_t i = count; i-- > 0;)
        PER_TYPE(set_number)(&lookup, values[i], (int32_t)i, direct);
    return lookup;
}

INLINE bool PER_TYPE(search)(const PrimitiveCall *call, const Array *out, bool direct) {
    const VALUE *restrict x = call->x.values;
    const size_t count = out->count, size = call->y.count;
    const LookupTable lookup =
        PER_TYPE(lookup_of)(call->y.values, size, call->scratch, size, (int32_t)size, direct);
    if (out->type != TYPE_BIT) {
        int32_t *restrict results = out->values;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            results[i] = PER_TYPE(number_of)(&lookup, x[i], direct);
        return true;
    }
    enum { BLOCK = 16 * WORD_BITS };
    uint8_t flags[BLOCK];
    memset(flags, 0, min_size(round_up(count, WORD_BITS), BLOCK));
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t length = min_size(BLOCK, count - first);
#pragma GCC unroll 4
        for (size_t i = 0; i < length; i++)
            flags[i] = PER_TYPE(number_of)(&lookup, x[first + i], direct) != lookup.absent;
        for (size_t i = 0; i < length; i += WORD_BITS)
            ((uint64_t *)out->values)[(first + i) / WORD_BITS] = pack_flags(flags + i);
    }
    return true;
}

// Serves both member and index_of. The type of the result tells them apart.
static bool PER_TYPE(look_up)(const PrimitiveCall *call, Array *out) {
    return PER_TYPE(uses_direct_table)(call) ? PER_TYPE(search)(call, out, true)
                                             : PER_TYPE(search)(call, out, false);
}

// Lists the distinct values in the order in which they occur, and returns how many there are.
// `classes` may be NULL.
INLINE size_t PER_TYPE(list_distinct)(const PrimitiveCall *call, void *scratch,
                                      VALUE *restrict distinct, int32_t *restrict classes,
                                      bool direct) {
    enum { FIRST_CAPACITY = 1024, ABSENT = -1 };
    const VALUE *restrict x = call->x.values;
    const size_t count = call->x.count;
    LookupTable lookup =
        PER_TYPE(lookup_create)(scratch, min_size(count, FIRST_CAPACITY), ABSENT, direct);
    size_t found = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        int32_t number = PER_TYPE(number_of)(&lookup, x[i], direct);
        if (__builtin_expect(number == ABSENT, false)) {
            if (!direct && found == lookup.capacity)
                lookup = PER_TYPE(lookup_of)(distinct, found, scratch, min_size(4 * found, count),
                                             ABSENT, false);
            number = (int32_t)found;
            PER_TYPE(set_number)(&lookup, distinct[found++] = x[i], number, direct);
        }
        if (classes)
            classes[i] = number;
    }
    return found;
}

static bool PER_TYPE(deduplicate)(const PrimitiveCall *call, Array *out) {
    out->count = PER_TYPE(uses_direct_table)(call)
                     ? PER_TYPE(list_distinct)(call, call->scratch, out->values, NULL, true)
                     : PER_TYPE(list_distinct)(call, call->scratch, out->values, NULL, false);
    return true;
}

static bool PER_TYPE(classify)(const PrimitiveCall *call, Array *out) {
    void *scratch = (char *)call->scratch + round_up(array_bytes(&call->x), CACHE_LINE);
    if (PER_TYPE(uses_direct_table)(call))
        PER_TYPE(list_distinct)(call, scratch, call->scratch, out->values, true);
    else
        PER_TYPE(list_distinct)(call, scratch, call->scratch, out->values, false);
    return true;
}
