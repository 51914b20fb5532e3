// Counts the neighbours that two vertices share, for Jaccard similarity: see
// analytics/jaccard/jaccard.h. It intersects their ascending rows, for listed pairs. The ends of
// an edge share one neighbour for each triangle on that edge, which triangles.cl counts.

// Rows whose lengths are within this factor are merged. Otherwise each target of the shorter row is
// looked up in the longer by binary search.
#define MOST_MERGED 8

uint common_of(global const ulong *offsets, global const uint *targets, uint lesser, uint greater) {
    const bool merged = degree_of(offsets, greater) / MOST_MERGED < degree_of(offsets, lesser);
    const ulong short_end = offsets[lesser + 1], long_end = offsets[greater + 1];
    uint common = 0;
    for (ulong i = offsets[lesser], j = offsets[greater]; i < short_end && j < long_end;) {
        const uint a = targets[i];
        if (!merged)
            j += count_below(targets + j, long_end - 1 - j, a);
        const uint b = targets[j];
        common += a == b;
        i += a <= b;
        j += b <= a;
    }
    return common;
}

kernel void common_of_pairs(global const ulong *offsets, global const uint *targets,
                            global const uint2 *pairs, ulong first, ulong last,
                            global uint *common) {
    const ulong place = first + get_global_id(0);
    if (place >= last)
        return;
    const uint2 pair = pairs[place];
    const uint2 ends = is_lesser(offsets, pair.x, pair.y) ? pair : pair.yx;
    common[place] = common_of(offsets, targets, ends.x, ends.y);
}
