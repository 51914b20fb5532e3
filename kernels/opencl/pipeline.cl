// The first stages of the PageRank pipeline: generating RMAT edges, sorting them into rows with a
// counting sort, and filtering out the vertices of the highest degree and of degree 1.
// analytics/pipeline/pipeline_cl.c launches them.

// These three follow base/random.c and base/rmat.h.
ulong random_next(ulong *state) {
    ulong bits = *state += 0x9e3779b97f4a7c15UL;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebUL;
    return bits ^ (bits >> 31);
}

uint scramble(uint vertex, uint scale) {
    const uint mask = (1U << scale) - 1;
    vertex = vertex * 0x9e3779b1U & mask;
    vertex ^= vertex >> (scale + 1) / 2;
    vertex = vertex * 0x85ebca6bU & mask;
    return vertex ^ vertex >> (scale + 1) / 2;
}

kernel void pipeline_generate(ulong stream, uint scale, uint a, uint b, uint c, ulong count,
                              global uint *starts, global uint *ends) {
    const ulong edge = get_global_id(0);
    if (edge >= count)
        return;
    ulong state = stream + edge, bits = 0;
    state = random_next(&state);
    uint from = 0, to = 0;
    for (uint level = 0; level < scale; level++, bits >>= 16) {
        if (level % 4 == 0)
            bits = random_next(&state);
        const uint draw = bits & 0xffff;
        from = from << 1 | (draw >= b);
        to = to << 1 | ((draw >= a) ^ (draw >= b) ^ (draw >= c));
    }
    starts[edge] = scramble(from, scale);
    ends[edge] = scramble(to, scale);
}

kernel void pipeline_count(global const uint *ends, ulong count, global uint *degrees) {
    if (get_global_id(0) < count)
        atomic_inc(degrees + ends[get_global_id(0)]);
}

kernel void pipeline_find_highest(global const uint *degrees, uint vertices, global uint *highest) {
    uint most = 0;
    FOR_OWN (vertex, vertices)
        most = max(most, degrees[vertex]);
    atomic_max(highest, most);
}

kernel void pipeline_size_rows(global const uint *degrees, uint vertices,
                               global const uint *highest, global ulong *sizes) {
    const uint vertex = get_global_id(0);
    if (vertex >= vertices)
        return;
    const uint degree = degrees[vertex];
    sizes[vertex] = highest && (degree == 1 || degree == *highest) ? 0 : degree;
}

// In both of these, `left` counts a row's free places down.
kernel void pipeline_place(global const uint *starts, global const uint *ends, ulong count,
                           global const ulong *offsets, global uint *left, global uint *targets) {
    const ulong edge = get_global_id(0);
    if (edge < count)
        targets[offsets[starts[edge]] + atomic_dec(left + starts[edge]) - 1] = ends[edge];
}

// Leaves out the arcs into empty rows, and counts those that each vertex keeps.
kernel void pipeline_reverse(global const ulong *offsets, global const uint *targets, uint vertices,
                             uint span, global const ulong *in_offsets, global uint *left,
                             global uint *sources, global uint *kept) {
    FOR_SHARE (share, offsets, vertices, span) {
        uint count = 0;
        for (ulong arc = share.first; arc < share.last; arc++) {
            const uint target = targets[arc];
            if (in_offsets[target] == in_offsets[target + 1])
                continue;
            sources[in_offsets[target] + atomic_dec(left + target) - 1] = share.row;
            count++;
        }
        if (count > 0)
            atomic_add(kept + share.row, count);
    }
}
