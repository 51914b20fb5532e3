// What the kernels of graph algorithms share: 64-bit totals, buffered appends to a queue, and the
// division of vertices or arcs into even shares for the work-items. The host sets GPU_SHAPE.

// The work-items of a group that work together, in the kernels that have such groups.
#define GROUP (GPU_SHAPE ? 256 : 1)

// OpenCL 1.2 has atomics for 32 bits only, so a 64-bit total is added to by halves.
void add_by_halves(global ulong *total, ulong amount) {
    global uint *halves = (global uint *)total;
    const uint low = amount, high = (amount >> 32) + (atomic_add(halves, low) > ~low);
    if (high)
        atomic_add(halves + 1, high);
}

void add_to_total(global ulong *total, ulong amount) {
    if (amount)
        add_by_halves(total, amount);
}

// For one total that all work-items add to as they end. A GPU's compiler merges neighbouring items'
// atomics into one, but only if none of those items has branched around it.
void add_to_common_total(global ulong *total, ulong amount) {
    if (GPU_SHAPE || amount)
        add_by_halves(total, amount);
}

// The last of `count` ascending starts that is at most `place`.
uint last_at_most(global const ulong *starts, uint count, ulong place) {
    uint low = 0;
    for (uint left = count; left > 1;) {
        const uint step = left / 2;
        low += starts[low + step] <= place ? step : 0;
        left -= step;
    }
    return low;
}

// The last of `count` ascending starts that equals the one at `low`. It is quick if that is near.
uint last_equal(global const ulong *starts, uint count, uint low) {
    uint step = 1;
    for (; step < count - low && starts[low + step] == starts[low]; step *= 2)
        low += step;
    return low + last_at_most(starts + low, min(step, count - low), starts[low]);
}

// On a CPU, a work-item gathers vertices for a queue, and reserves room for many with one atomic. A
// GPU would keep that array in global memory, and its compiler merges neighbouring items' atomics.
#define BUFFERED_VERTICES (GPU_SHAPE ? 1 : 16)
typedef struct {
    uint count, vertices[BUFFERED_VERTICES];
} QueueBuffer;

// Returns whether the buffer is then full.
bool buffer_vertex(QueueBuffer *buffer, uint vertex) {
    buffer->vertices[buffer->count % BUFFERED_VERTICES] = vertex;
    return ++buffer->count >= BUFFERED_VERTICES;
}

#define FOR_BUFFERED(i, buffer) for (uint i = 0; i < BUFFERED_VERTICES && i < (buffer)->count; i++)

void flush(QueueBuffer *buffer, global uint *queue, global uint *length) {
    if (buffer->count == 0)
        return;
    const uint place = GPU_SHAPE ? atomic_inc(length) : atomic_add(length, buffer->count);
    FOR_BUFFERED (i, buffer)
        queue[place + i] = buffer->vertices[i];
    buffer->count = 0;
}

void append(QueueBuffer *buffer, uint vertex, global uint *queue, global uint *length) {
    if (buffer_vertex(buffer, vertex))
        flush(buffer, queue, length);
}

// Loops over this work-item's share of `count` things, for a launch of any size. A GPU's
// neighbouring items take neighbouring things, and a CPU's item takes consecutive ones.
#if GPU_SHAPE
#define FOR_OWN(i, count)                                                                          \
    for (ulong i = get_global_id(0), own_end = (count); i < own_end; i += get_global_size(0))
#else
#define FOR_OWN(i, count)                                                                          \
    for (ulong own_count = ((count) + get_global_size(0) - 1) / get_global_size(0),                \
               i = get_global_id(0) * own_count, own_end = min(i + own_count, (ulong)(count));     \
         i < own_end; i++)
#endif

// Builds rows whose arcs come in any order, in two launches. The first counts them in `offsets` and
// `left`, the host takes the prefix sums of `offsets`, and the second gets the place for its arcs.
ulong reserve_arcs(global ulong *offsets, global uint *left, uint row, uint count, bool placing) {
    if (count == 0)
        return 0;
    if (placing)
        return offsets[row + 1] - atomic_sub(left + row, count);
    add_to_total(offsets + row, count);
    atomic_add(left + row, count);
    return 0;
}

// A work-item's even share of a graph's arcs, `span` of them, which it takes a row at a time.
typedef struct {
    uint row;
    ulong first, last; // of its arcs in that row; `last` is one past
    ulong end;         // of all its arcs
} Share;

// The count has 32 bits on purpose: with 64, Debian 12's compiler for Intel's GPUs crashes.
Share take_row(global const ulong *offsets, Share share) {
    const uint count = min(offsets[share.row + 1], share.end) - share.first;
    share.last = share.first + count;
    return share;
}

Share first_share(global const ulong *offsets, uint rows, uint span) {
    const ulong first = (ulong)get_global_id(0) * span;
    const Share share = {last_at_most(offsets, rows, first), first, 0,
                         min(first + span, offsets[rows])};
    return take_row(offsets, share);
}

// It skips empty rows by binary search, since a graph may have millions of them in a run.
Share next_share(global const ulong *offsets, uint rows, Share share) {
    share.first = share.last;
    if (share.first == share.end)
        return share;
    share.row++;
    if (offsets[share.row + 1] == share.first)
        share.row = last_equal(offsets, rows, share.row + 1);
    return take_row(offsets, share);
}

#define FOR_SHARE(share, offsets, rows, span)                                                      \
    for (Share share = first_share(offsets, rows, span); share.first < share.end;                  \
         share = next_share(offsets, rows, share))

// How many of the ascending values are below `value`.
uint count_below(global const uint *values, uint count, uint value) {
    uint low = 0;
    for (; count > 1; count -= count / 2)
        low += values[low + count / 2] < value ? count / 2 : 0;
    return low + (count > 0 && values[low] < value);
}

uint degree_of(global const ulong *offsets, uint vertex) {
    return offsets[vertex + 1] - offsets[vertex];
}

// Whether `a` comes before `b` in the order of degrees, with ties by number.
bool is_lesser(global const ulong *offsets, uint a, uint b) {
    return upsample(degree_of(offsets, a), a) < upsample(degree_of(offsets, b), b);
}
