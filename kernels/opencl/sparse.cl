// What the kernels of graph algorithms share: 64-bit totals, buffered appends to a queue, and the
// division of vertices or arcs into even shares for the work-items.

// Adds to a 64-bit total. OpenCL 1.2 has atomics for 32 bits only.
void add_to_total(global ulong *total, ulong amount) {
    global uint *halves = (global uint *)total;
    const uint low = amount;
    uint high = amount >> 32;
    if (low)
        high += atomic_add(halves, low) > ~low;
    if (high)
        atomic_add(halves + 1, high);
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

// A work-item gathers vertices for a queue, and reserves room for many with one atomic.
#define BUFFERED_VERTICES 16
typedef struct {
    uint count, vertices[BUFFERED_VERTICES];
} QueueBuffer;

void flush(QueueBuffer *buffer, global uint *queue, global uint *length) {
    if (buffer->count == 0)
        return;
    const uint place = atomic_add(length, buffer->count);
    for (uint i = 0; i < buffer->count; i++)
        queue[place + i] = buffer->vertices[i];
    buffer->count = 0;
}

void append(QueueBuffer *buffer, uint vertex, global uint *queue, global uint *length) {
    buffer->vertices[buffer->count++] = vertex;
    if (buffer->count == BUFFERED_VERTICES)
        flush(buffer, queue, length);
}

// Loops over this work-item's `span` consecutive items, of `count` in all.
#define FOR_SPAN(i, span, count)                                                                   \
    for (ulong i = (ulong)get_global_id(0) * span, span_end = min(i + span, (ulong)count);         \
         i < span_end; i++)

// A work-item's even share of the arcs that leave a list of vertices, which it takes a row at a
// time. `starts` has the prefix sums of their degrees.
typedef struct {
    ulong place, end;  // among the list's arcs
    uint slot;         // in the list
    ulong first, last; // of the current row, among the graph's arcs; `last` is one past
} Share;

// For a launch that takes only the arcs from `first` up to `last`.
Share share_of_slice(global const ulong *starts, uint count, uint span, ulong first, ulong last) {
    const ulong place = first + (ulong)get_global_id(0) * span, end = min(place + span, last);
    const Share share = {place, end, place < end ? last_at_most(starts, count, place) - 1 : 0, 0,
                         0};
    return share;
}

Share share_of(global const ulong *starts, uint count, uint span) {
    return share_of_slice(starts, count, span, 0, starts[count]);
}

// Moves to the next row, and returns whether there is one. Without a list, slots are vertices.
bool share_next(Share *share, global const ulong *starts, global const uint *list,
                global const ulong *offsets) {
    if (share->place >= share->end)
        return false;
    const uint slot = ++share->slot;
    const ulong taken = min(starts[slot + 1], share->end) - share->place;
    share->first = offsets[list ? list[slot] : slot] + share->place - starts[slot];
    share->last = share->first + taken;
    share->place += taken;
    return true;
}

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
