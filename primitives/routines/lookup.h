// Membership, index-of, deduplicate and classify, for one_type.h. A small type has a table of all
// its values, where there is enough work to pay for filling it. Otherwise there is a hash table.

INLINE bool OWN(goes_direct)(const Call *call) {
    return BITS <= 16 && (call->x.count + call->y.count) * 32 >= (size_t)1 << BITS % WORD_BITS;
}

// While a hash table is small, it is kept so empty that a search rarely takes a second step.
INLINE Lookup OWN(lookup_create)(void *room, size_t capacity, int32_t absent, bool direct) {
    enum { MOST_SPARE = 16384 };
    const size_t least = 2 * capacity + min_size(14 * capacity, MOST_SPARE);
    const Lookup lookup = {room, room, capacity, direct ? BITS : bits_below(least), absent};
    for (size_t i = 0; i < (size_t)1 << lookup.bits % WORD_BITS; i++) {
        if (direct)
            lookup.numbers[i] = absent;
        else
            lookup.slots[i] = (Slot){0, absent};
    }
    return lookup;
}

// Where a value's number is, or would be.
INLINE Slot *OWN(find_slot)(const Lookup *lookup, uint64_t key) {
    size_t place = (key ^ key >> 32) * 0x9e3779b97f4a7c15 >> (WORD_BITS - lookup->bits);
    for (;; place = (place + 1) & (((size_t)1 << lookup->bits) - 1)) {
        // One test for both ends of a search: whether it is there could not be predicted.
        Slot *slot = lookup->slots + place;
        uint64_t differs = min_size(slot->key ^ key, (uint32_t)(slot->number ^ lookup->absent));
        OPAQUE(differs);
        if (__builtin_expect(differs == 0, true))
            return slot;
    }
}

INLINE int32_t OWN(number_of)(const Lookup *lookup, VALUE value, bool direct) {
    int32_t number = direct ? lookup->numbers[(UNSIGNED)value]
                            : OWN(find_slot)(lookup, OWN(key_of)(value))->number;
    OPAQUE(number); // vectors that are put together from loads are slower
    return number;
}

INLINE void OWN(set_number)(const Lookup *lookup, VALUE value, int32_t number, bool direct) {
    if (direct)
        lookup->numbers[(UNSIGNED)value] = number;
    else
        *OWN(find_slot)(lookup, OWN(key_of)(value)) = (Slot){OWN(key_of)(value), number};
}

// Numbers each value by its first place.
INLINE Lookup OWN(lookup_of)(const VALUE *values, size_t count, void *room, size_t capacity,
                             int32_t absent, bool direct) {
    const Lookup lookup = OWN(lookup_create)(room, capacity, absent, direct);
    for (size_t i = count; i-- > 0;)
        OWN(set_number)(&lookup, values[i], (int32_t)i, direct);
    return lookup;
}

INLINE bool OWN(search)(const Call *call, const Array *out, bool direct) {
    const VALUE *restrict x = call->x.values;
    const size_t count = out->count, size = call->y.count;
    const Lookup lookup =
        OWN(lookup_of)(call->y.values, size, call->scratch, size, (int32_t)size, direct);
    if (out->type != TYPE_BIT) {
        int32_t *restrict results = out->values;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            results[i] = OWN(number_of)(&lookup, x[i], direct);
        return true;
    }
    enum { BLOCK = 16 * WORD_BITS };
    uint8_t flags[BLOCK];
    memset(flags, 0, min_size(round_up(count, WORD_BITS), BLOCK));
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t length = min_size(BLOCK, count - first);
#pragma GCC unroll 4
        for (size_t i = 0; i < length; i++)
            flags[i] = OWN(number_of)(&lookup, x[first + i], direct) != lookup.absent;
        for (size_t i = 0; i < length; i += WORD_BITS)
            ((uint64_t *)out->values)[(first + i) / WORD_BITS] = pack_flags(flags + i);
    }
    return true;
}

// Of member and index_of, which the type of the result tells apart.
static bool OWN(look_up)(const Call *call, Array *out) {
    return OWN(goes_direct)(call) ? OWN(search)(call, out, true) : OWN(search)(call, out, false);
}

// Lists the distinct values in the order in which they occur, and returns how many there are.
// `classes` may be NULL.
INLINE size_t OWN(list_distinct)(const Call *call, void *room, VALUE *restrict distinct,
                                 int32_t *restrict classes, bool direct) {
    enum { FIRST_CAPACITY = 1024, ABSENT = -1 };
    const VALUE *restrict x = call->x.values;
    const size_t count = call->x.count;
    Lookup lookup = OWN(lookup_create)(room, min_size(count, FIRST_CAPACITY), ABSENT, direct);
    size_t found = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        int32_t number = OWN(number_of)(&lookup, x[i], direct);
        if (__builtin_expect(number == ABSENT, false)) {
            if (!direct && found == lookup.capacity)
                lookup = OWN(lookup_of)(distinct, found, room, min_size(4 * found, count), ABSENT,
                                        false);
            number = (int32_t)found;
            OWN(set_number)(&lookup, distinct[found++] = x[i], number, direct);
        }
        if (classes)
            classes[i] = number;
    }
    return found;
}

static bool OWN(deduplicate)(const Call *call, Array *out) {
    out->count = OWN(goes_direct)(call)
                     ? OWN(list_distinct)(call, call->scratch, out->values, NULL, true)
                     : OWN(list_distinct)(call, call->scratch, out->values, NULL, false);
    return true;
}

static bool OWN(classify)(const Call *call, Array *out) {
    void *room = (char *)call->scratch + round_up(array_bytes(&call->x), CACHE_LINE);
    if (OWN(goes_direct)(call))
        OWN(list_distinct)(call, room, call->scratch, out->values, true);
    else
        OWN(list_distinct)(call, room, call->scratch, out->values, false);
    return true;
}
