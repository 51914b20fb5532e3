// The steps of direction-optimising breadth-first search (Beamer, Asanović and Patterson, 2012).
//
// A top-down step follows the arcs that leave the frontier. A bottom-up step has every unseen
// vertex look for a seen neighbour, and stops at the first, which examines fewer arcs when the
// frontier is large. analytics/bfs/ chooses between them.
//
// A set of vertices has one bit for each. A step only reads `seen`, and marks what it finds in
// `claimed`; the two sets are equal again before the next step.

bool is_in(global const uint *set, uint vertex) {
    return set[vertex / 32] >> vertex % 32 & 1;
}

kernel void bfs_top_down(global const ulong *offsets, global const uint *targets,
                         global const uint *frontier, uint count, global const ulong *starts,
                         uint span, global const uint *seen, global uint *claimed,
                         global uint *next, global uint *found) {
    QueueBuffer buffer;
    buffer.count = 0;
    for (Share share = share_of(starts, count, span);
         share_next(&share, starts, frontier, offsets);) {
        for (ulong arc = share.first; arc < share.last; arc++) {
            const uint target = targets[arc], bit = 1U << target % 32;
            if (!is_in(seen, target) && !(atomic_or(claimed + target / 32, bit) & bit))
                append(&buffer, target, next, found);
        }
    }
    flush(&buffer, next, found);
}

kernel void bfs_see_list(global const uint *list, uint count, uint level, global uint *levels,
                         global uint *seen) {
    if (get_global_id(0) >= count)
        return;
    const uint vertex = list[get_global_id(0)];
    levels[vertex] = level;
    atomic_or(seen + vertex / 32, 1U << vertex % 32);
}

// A work-item takes `span` whole words.
kernel void bfs_bottom_up(global const ulong *offsets, global const uint *sources, uint vertices,
                          uint span, uint level, global uint *levels, global const uint *seen,
                          global uint *claimed, global uint *next, global uint *found,
                          global ulong *work) {
    QueueBuffer buffer;
    buffer.count = 0;
    ulong examined = 0;
    FOR_SPAN (word, span, (vertices + 31) / 32) {
        uint bits = seen[word];
        for (uint left = ~bits; left; left &= left - 1) {
            const uint bit = left & -left, vertex = word * 32 + 31 - clz(bit);
            if (vertex >= vertices)
                break;
            for (ulong arc = offsets[vertex], end = offsets[vertex + 1]; arc < end; arc++) {
                examined++;
                if (is_in(seen, sources[arc])) {
                    bits |= bit;
                    levels[vertex] = level;
                    append(&buffer, vertex, next, found);
                    break;
                }
            }
        }
        claimed[word] = bits;
    }
    flush(&buffer, next, found);
    add_to_total(work, examined);
}

kernel void bfs_copy_words(global const uint *from, uint count, global uint *to) {
    if (get_global_id(0) < count)
        to[get_global_id(0)] = from[get_global_id(0)];
}
