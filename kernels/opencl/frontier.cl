// Lists the degrees of a frontier's vertices. Their prefix sums let work-items share the frontier's
// arcs evenly: see analytics/frontier_cl.h.

kernel void list_degrees(global const ulong *offsets, global const uint *list, uint count,
                         global ulong *degrees) {
    const uint slot = get_global_id(0);
    if (slot < count)
        degrees[slot] = offsets[list[slot] + 1] - offsets[list[slot]];
}
