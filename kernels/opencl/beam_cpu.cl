// The beam in the CPU shape: one work-item measures with wide vectors, and sorts by insertion.

uint query_place(const Beam *beam, uint d) {
    return d;
}

// Marks the node as seen, and says whether it was not.
bool mark_seen(const Beam *beam, uint node) {
    local uint *slot = beam->seen + (node & ((1u << beam->seen_bits) - 1));
    const bool unseen = *slot != node;
    *slot = node;
    return unseen;
}

float score(const Beam *beam, uint node) {
    const uint dim = beam->nodes.dim;
    global const void *values = row_values(beam->nodes.rows, node, dim, POINTS);
    const float factor = score_factor(&beam->nodes, node);
    float8 sums = 0;
    for (size_t d = 0; d + 8 <= dim; d += 8) {
        const float8 value = load_eight(values, d, POINTS),
                     query = EIGHT_OF(float8, beam->query + d);
        sums = ADD_TERM(sums, value, (float8)factor, query);
    }
    const float4 halves = sums.lo + sums.hi;
    float sum = (halves.x + halves.z) + (halves.y + halves.w);
    for (uint d = dim / 8 * 8; d < dim; d++) {
        const float value = load_value(values, d, POINTS);
        sum = ADD_TERM(sum, value, factor, beam->query[d]);
    }
    return sum;
}

// Measures the first `count` nodes of the tile.
void measure(Beam *beam, uint count) {
    for (uint i = 0; i < count; i++)
        beam->tile->sums[0][i] = score(beam, beam->tile->nodes[i]);
    beam->evaluations += count;
}

void insert_link(Beam *beam, Link link) {
    const uint place = find_in_beam(beam->links, beam->width, link);
    if (place == beam->width)
        return;
    for (size_t at = min(beam->filled, beam->width - 1); at > place; at--)
        beam->links[at] = beam->links[at - 1];
    beam->links[place] = link;
    beam->filled = min(beam->filled + 1, beam->width);
    beam->first_open = min(beam->first_open, place);
}

// Visits a tile of the source, from its node number `first` on. The unseen nodes and the near ones
// are picked out without a branch, since the processor cannot predict which they are.
void visit(Beam *beam, NodeSource source, uint first) {
    local Tile *tile = beam->tile;
    if (beam->expanding != NO_PLACE)
        beam->links[beam->expanding] |= EXPANDED;
    beam->expanding = NO_PLACE;
    uint count = 0, near = 0;
    for (uint i = first; i < min(first + TILE, source.count); i++) {
        const uint node = source_node(source, i);
        tile->nodes[count] = node;
        count += mark_seen(beam, node);
    }
    measure(beam, count);
    for (uint i = 0; i < count; i++) {
        const Link link = make_link(measured_distance(beam, i), tile->nodes[i]);
        tile->links[near] = link;
        near += link < beam->links[beam->width - 1];
    }
    for (uint i = 0; i < near; i++)
        insert_link(beam, tile->links[i]);
}
