// Connected components by hooking and pointer jumping, after Shiloach and Vishkin (1982).
//
// The vertices form a forest in which a parent never has a higher number than its child. Hooking
// puts the higher of two adjacent roots under the lower, and jumping shortens the paths to the
// roots. They are separate launches, because OpenCL 1.2 has no atomic load.
// analytics/components/components_cl.c repeats them until nothing changes.

// Rows ascend, so a vertex's first neighbour is its lowest.
kernel void components_start(global const ulong *offsets, global const uint *targets, uint vertices,
                             global uint *parents, global ulong *work) {
    uint examined = 0;
    FOR_OWN (vertex, vertices) {
        const bool has_arcs = offsets[vertex] < offsets[vertex + 1];
        parents[vertex] = has_arcs ? min((uint)vertex, targets[offsets[vertex]]) : vertex;
        examined += has_arcs;
    }
    add_to_common_total(work, examined);
}

kernel void components_hook(global const ulong *offsets, global const uint *targets, uint vertices,
                            uint most, uint skipped, global const uint *labels, global uint *hooks,
                            global uint *changed, global ulong *work) {
    ulong examined = 0;
    bool hooked = false;
    FOR_OWN (vertex, vertices) {
        const uint own = labels[vertex];
        if (own == skipped)
            continue;
        const ulong end = min(offsets[vertex] + most, offsets[vertex + 1]);
        uint last = own;
        for (ulong arc = offsets[vertex]; arc < end; arc++) {
            examined++;
            const uint other = labels[targets[arc]];
            if (other == own || other == last)
                continue;
            atomic_min(hooks + max(own, other), min(own, other));
            hooked = true;
            last = other;
        }
    }
    if (hooked)
        atomic_or(changed, 1);
    add_to_common_total(work, examined);
}

// A vertex follows only so many parents in one launch, or a chain would cost the square of its
// length.
#define MOST_HOPS 8

kernel void components_jump(global const uint *parents, uint vertices, global uint *ancestors,
                            global uint *changed) {
    bool moved = false;
    FOR_OWN (vertex, vertices) {
        uint ancestor = parents[parents[vertex]];
        for (uint hop = 1; hop < MOST_HOPS && parents[ancestor] != ancestor; hop++)
            ancestor = parents[ancestor];
        ancestors[vertex] = ancestor;
        moved |= ancestor != parents[vertex];
    }
    if (moved)
        atomic_or(changed, 1);
}

kernel void components_sample(global const uint *labels, uint vertices, uint count,
                              global uint *sample) {
    const ulong place = get_global_id(0);
    if (place < count)
        sample[place] = labels[place * vertices / count];
}
