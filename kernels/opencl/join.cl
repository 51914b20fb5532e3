// NN-Descent's local join: measures the pairs among a few nodes, and offers each node the others as
// neighbours.
//
// A join goes a tile at a time, of TILE nodes as rows by TILE as columns. join_gpu.cl or
// join_cpu.cl measures it. A work-item then takes SPAN distances of a row, and offers the near
// columns to the list of that row's node.

#define SPAN (GROUP > 1 ? 16 : TILE)

// The tile of `count` members that starts at the member `first`. Its nodes lie at `nodes`.
Members members_from(local const uint *nodes, uint first, uint count, uint new_count) {
    return (Members){nodes, min((uint)TILE, sub_sat(count, first)),
                     min((uint)TILE, sub_sat(new_count, first))};
}

// A bit for each of 16 distances that is not above the limit.
uint near_lanes(local const float *at, float limit) {
    local const float4 *fours = (local const float4 *)at;
    const float16 distances = (float16)(fours[0], fours[1], fours[2], fours[3]);
    const int16 bits =
        (int16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768) &
        ~(distances > (float16)limit);
    const int8 eight = bits.lo | bits.hi;
    const int4 four = eight.lo | eight.hi;
    return four.x | four.y | four.z | four.w;
}

// Offers the node the columns that have their bit in `offered`.
INLINE void offer_span(const Lists *lists, uint node, local const uint *columns, uint offered,
                       local const float *distances, bool owned) {
    global Link *list = list_of(lists, node);
    const float worst = link_distance(list[lists->width - 1]);
    uint lanes = near_lanes(distances, worst);
    if (SPAN > 16 && offered >> 16)
        lanes |= near_lanes(distances + 16, worst) << 16;
    for (lanes &= offered; lanes; lanes &= lanes - 1) {
        const uint column = 31 - clz(lanes & -lanes);
        const Link link = make_link(distances[column], columns[column]);
        const uint place = find_in_list(list, lists->width, link);
        if (place == lists->width)
            continue;
        if (owned)
            insert_at(list, lists->width, place, link);
        else
            propose(lists, node, link, worst);
    }
}

// If the rows' lists are `owned`, no other group touches them. Each then has one work-item, and
// changes at once. Otherwise all lists stay as they are.
INLINE void join_tile(const Lists *lists, Members rows, Members columns, bool owned,
                      local Tiles *tiles) {
    measure_tile(&lists->nodes, rows, columns, tiles);
    const uint row_lanes = owned || GROUP == 1 ? 1 : TILE / SPAN;
    FOR_SHARE (i, rows.count * row_lanes) {
        const uint row = i / row_lanes, end = columns_for(rows, row, columns);
        for (uint first = i % row_lanes * SPAN; first < end; first += row_lanes * SPAN) {
            const bool meets_itself = rows.nodes == columns.nodes && row - first < SPAN;
            const uint span = UINT_MAX >> (32 - min((uint)SPAN, end - first));
            offer_span(lists, rows.nodes[row], columns.nodes + first,
                       span & ~((uint)meets_itself << (row - first)),
                       tile_distances(tiles, row) + first, owned);
        }
    }
    group_sync();
}
