// Counts the triangles at each vertex. The first kernel keeps each edge only at its end of the
// lower degree, which leaves every row short. The second intersects the rows of each remaining
// arc's ends, and so finds each triangle once. See analytics/triangles/triangles.h.

// Writes the oriented rows, which stay ascending. If `kept` is null, it writes only their lengths.
kernel void triangles_orient(global const ulong *offsets, global const uint *targets, uint vertices,
                             global ulong *kept_offsets, global uint *kept) {
    const uint vertex = get_global_id(0);
    if (vertex >= vertices)
        return;
    ulong place = kept ? kept_offsets[vertex] : 0;
    for (ulong arc = offsets[vertex]; arc < offsets[vertex + 1]; arc++) {
        if (!is_lesser(offsets, vertex, targets[arc]))
            continue;
        if (kept)
            kept[place] = targets[arc];
        place++;
    }
    if (!kept)
        kept_offsets[vertex] = place;
}

// Merges the rows of each arc's ends.
kernel void triangles_count(global const ulong *offsets, global const uint *targets, uint vertices,
                            uint span, ulong first, ulong last, global ulong *counts) {
    for (Share share = share_of_slice(offsets, vertices, span, first, last);
         share_next(&share, offsets, 0, offsets);) {
        const ulong own_end = offsets[share.slot + 1];
        ulong at_least = 0;
        for (ulong arc = share.first; arc < share.last; arc++) {
            const uint middle = targets[arc];
            const ulong end = offsets[middle + 1];
            uint found = 0;
            for (ulong i = offsets[share.slot], j = offsets[middle]; i < own_end && j < end;) {
                const uint a = targets[i], b = targets[j];
                if (a == b) {
                    add_to_total(counts + a, 1);
                    found++;
                }
                i += a <= b;
                j += b <= a;
            }
            add_to_total(counts + middle, found);
            at_least += found;
        }
        add_to_total(counts + share.slot, at_least);
    }
}
