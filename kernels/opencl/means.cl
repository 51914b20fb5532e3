// Sums the rows of each cluster exactly, for the update step of k-means.
//
// A value is cut into digits of some 39 bits, and each digit is summed as a 64-bit integer. Integer
// sums do not depend on their order. So they are the same however the rows are split among batches
// and devices, and a sum can be kept up to date by adding the rows that join its cluster and
// subtracting those that leave. A launch sums one digit, and most data has one or two.
//
// A change is a row that joins or leaves a cluster. It has the row in its upper half, and in its
// lower half twice the cluster, plus 1 if the row leaves. A row's label is the id in its key.

// One work-item a row. Lists its changes since it had the label in `summed`. If `count` is null,
// no row has been summed yet.
kernel void list_changes(global const Key *labels, uint row_count, global uint *summed,
                         global ulong *changes, global uint *count) {
    const uint row = get_global_id(0);
    if (row >= row_count || (count && summed[row] == (uint)labels[row]))
        return;
    const uint place = count ? atomic_add(count, 2) : row;
    if (count)
        changes[place + 1] = upsample(row, 2 * summed[row] + 1);
    summed[row] = (uint)labels[row];
    changes[place] = upsample(row, 2 * summed[row]);
}

// Up to eight scaled values from `d` on; what lies past the row's end reads as 0.
INLINE float8 scaled_eight(Rows rows, uint row, uint d, uint dim) {
    global const void *at = row_values(rows, row, dim, QUERIES);
    const float8 values = d + 8 <= dim ? load_eight(at, d, QUERIES)
                                       : (float8)(load_up_to_four(at, d, dim, QUERIES),
                                                  load_up_to_four(at, d + 4, dim, QUERIES));
    const Scale scale = scale_of(rows, row);
    return COSINE ? fma(values * scale.x, scale.y, values * scale.x * scale.z) : values;
}

// The digit of each value that starts at 2 ^ `lowest`, with the value's sign. `magnitudes` are the
// values' bits without their signs, and `negative` is -1 or 0.
INLINE long8 digits_of(int8 magnitudes, int8 negative, int lowest, ulong digit_mask) {
    const int8 exponents = max(magnitudes >> 23, (int8)1);
    const ulong8 mantissas = convert_ulong8(as_uint8(magnitudes - ((exponents - 1) << 23)));
    const uint8 shifts =
        as_uint8(clamp(MOST_DIGIT_BITS + 150 + lowest - exponents, (int8)0, (int8)63));
    const long8 digits =
        as_long8((mantissas << MOST_DIGIT_BITS >> convert_ulong8(shifts)) & digit_mask);
    return (digits ^ convert_long8(negative)) - convert_long8(negative);
}

// OpenCL 1.2 has no 64-bit atomics, but the carries between two halves add up in any order too.
void add_atomically(global long *total, long amount) {
    global uint *halves = (global uint *)total;
    const uint low = amount, before = low ? atomic_add(halves, low) : 0;
    const uint high = (uint)(amount >> 32) + (before + low < low);
    if (high)
        atomic_add(halves + 1, high);
}

// Moves `count` eights of sums into the totals. Only the first and the last cluster of a segment
// can be `shared` with another segment.
INLINE void move_sums(long8 sums[SPAN], uint count, bool shared, global long8 *totals) {
    for (uint i = 0; i < count; i++) {
        if (shared) {
#pragma unroll
            for (uint lane = 0; lane < 8; lane++)
                add_atomically((global long *)&totals[i] + lane, ((long *)&sums[i])[lane]);
        } else {
            totals[i] += sums[i];
        }
        sums[i] = 0;
    }
}

uint largest_lane(uint8 lanes) {
    const uint4 four = max(lanes.lo, lanes.hi);
    return max(max(four.x, four.y), max(four.z, four.w));
}

// One work-item for SPAN eights of dimensions of a segment, which is a range of `order`: the
// changes, sorted by cluster. A cluster's sums go to its slot, if that is among the `slot_count`
// from `first_slot`.
//
// Unless `extremes` is null, it is raised to the bits of the largest magnitude and to the negated
// bits of the least other than 0, from which the host learns what digits the values have.
kernel void sum_segments(ROWS_PARAMETERS(rows), uint dim, global const ulong *changes,
                         global const uint *order, uint first, uint end, uint segment_length,
                         global const uint *slots, uint first_slot, uint slot_count, int lowest,
                         ulong digit_mask, global long8 *totals, global uint *extremes) {
    const uint eights = (dim + 7) / 8, spans = (eights + SPAN - 1) / SPAN;
    const uint eight = get_global_id(0) % spans * SPAN;
    const uint count = SPAN > 1 ? min((uint)SPAN, eights - eight) : 1;
    first += get_global_id(0) / spans * segment_length;
    end = min(end, first + segment_length);
    const Rows rows = ROWS(rows);
    uint slot = UINT_MAX;
    bool is_first = true;
    long8 sums[SPAN];
    for (uint i = 0; i < count; i++)
        sums[i] = 0;
    uint8 largest = 0, negated_least = 0;
    for (uint place = first; place < end; place++) {
        const ulong change = changes[order[place]];
        const uint own = slots[(uint)change / 2] - first_slot;
        if (own >= slot_count)
            continue;
        if (own != slot && slot != UINT_MAX) {
            move_sums(sums, count, is_first, totals + slot * eights + eight);
            is_first = false;
        }
        slot = own;
        for (uint i = 0; i < count; i++) {
            const int8 bits = as_int8(scaled_eight(rows, change >> 32, 8 * (eight + i), dim));
            const int8 magnitudes = bits & INT_MAX;
            sums[i] += digits_of(magnitudes, (bits >> 31) ^ -(int)(change & 1), lowest, digit_mask);
            largest = max(largest, as_uint8(magnitudes));
            negated_least = max(negated_least, as_uint8(-magnitudes));
        }
    }
    if (slot == UINT_MAX)
        return;
    move_sums(sums, count, true, totals + slot * eights + eight);
    if (extremes) {
        atomic_max(&extremes[0], largest_lane(largest));
        atomic_max(&extremes[1], largest_lane(negated_least));
    }
}
