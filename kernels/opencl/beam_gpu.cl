// The beam in the GPU shape. A search is bound by the rows that it reads, so this aims to read each
// row once and in whole cache lines, and to keep little state, so that many queries share a compute
// unit and cover one another's waits.
//
// A team of work-items reads a row in chunks of 16 bytes, several chunks each before it uses any.
// While the rows are on their way, so are the edges of the node that will probably be expanded
// next. The near nodes are then merged into the beam in place.

#define CHUNK_VALUES (16 / element_bytes(POINTS))
#define CHUNKS_AT_ONCE 4

// ---- The table of seen nodes. A node's low bits choose a bucket of two words, which holds the
// high bits of the last four nodes that came to it.

#define NO_TAG 0xffffu

local uint *bucket_of(const Beam *beam, uint node) {
    return beam->seen + (2 * node & ((1u << beam->seen_bits) - 1));
}

// A node whose high bits do not fit is never taken for seen.
uint tag_of(const Beam *beam, uint node) {
    return min(node >> (beam->seen_bits - 1), NO_TAG);
}

bool bucket_holds(uint2 bucket, uint tag) {
    return (tag != NO_TAG) & (((bucket.x & NO_TAG) == tag) | (bucket.x >> 16 == tag) |
                              ((bucket.y & NO_TAG) == tag) | (bucket.y >> 16 == tag));
}

// `bucket` is what the node's bucket held. Of nodes that come to it at once, only one stays.
void add_to_bucket(const Beam *beam, uint node, uint2 bucket) {
    const uint2 added = as_uint2((ushort4)((ushort)tag_of(beam, node), as_ushort4(bucket).s012));
    atomic_xchg(bucket_of(beam, node), added.x);
    atomic_xchg(bucket_of(beam, node) + 1, added.y);
}

// For a table that was just emptied.
void mark_seen(const Beam *beam, uint node) {
    add_to_bucket(beam, node, (uint2)NO_NODE);
}

// ---- Measuring.

// Whether every row is whole chunks, and so starts at a multiple of 16 bytes.
bool has_chunks(const Beam *beam) {
    return ALIGNED && (CHUNK_VALUES == 4 || beam->nodes.dim % CHUNK_VALUES == 0);
}

uint row_chunks(const Beam *beam) {
    return beam->nodes.dim / CHUNK_VALUES;
}

// The query has the first four values of every chunk, then the second four, and so on. A team then
// reads consecutive words of it.
uint query_place(const Beam *beam, uint d) {
    const uint four = d % CHUNK_VALUES / 4 * row_chunks(beam) + d / CHUNK_VALUES;
    return has_chunks(beam) ? 4 * four + d % 4 : d;
}

// `place` counts fours of the query's values.
float add_four(const Beam *beam, float sum, float4 values, float factor, uint place) {
    const float4 query = ((STATE const float4 *)beam->query)[place];
    sum = ADD_TERM(sum, values.x, factor, query.x);
    sum = ADD_TERM(sum, values.y, factor, query.y);
    sum = ADD_TERM(sum, values.z, factor, query.z);
    return ADD_TERM(sum, values.w, factor, query.w);
}

float add_chunk(const Beam *beam, float sum, uint4 chunk, uint number, float factor) {
#pragma unroll
    for (uint four = 0; four < CHUNK_VALUES / 4; four++)
        sum = add_four(beam, sum, four_of_chunk(chunk, four, POINTS), factor,
                       four * row_chunks(beam) + number);
    return sum;
}

// A team member's part of a row's score.
float score_by_chunks(const Beam *beam, global const uint4 *row, float factor, uint member) {
    const uint chunks = row_chunks(beam);
    float sum = 0;
#pragma unroll 1
    for (uint first = member; first < chunks; first += TEAM * CHUNKS_AT_ONCE) {
        uint4 loaded[CHUNKS_AT_ONCE];
#pragma unroll
        for (uint i = 0; i < CHUNKS_AT_ONCE; i++)
            if (first + i * TEAM < chunks)
                loaded[i] = row[first + i * TEAM];
#pragma unroll
        for (uint i = 0; i < CHUNKS_AT_ONCE; i++)
            if (first + i * TEAM < chunks)
                sum = add_chunk(beam, sum, loaded[i], first + i * TEAM, factor);
    }
    return sum;
}

// The same for a row that has no chunks.
float score_by_fours(const Beam *beam, global const void *row, float factor, uint member) {
    const uint dim = beam->nodes.dim;
    float sum = 0;
    for (uint d = 4 * member; d < dim; d += 4 * TEAM)
        sum = add_four(beam, sum, load_up_to_four(row, d, dim, POINTS), factor, d / 4);
    return sum;
}

// Measures the first `count` nodes of the tile.
void measure(Beam *beam, uint count) {
    const uint member = LANE % TEAM;
    for (uint i = LANE / TEAM; i < count; i += GROUP / TEAM) {
        const uint node = beam->tile->nodes[i];
        global const void *row = row_values(beam->nodes.rows, node, beam->nodes.dim, POINTS);
        const float factor = score_factor(&beam->nodes, node);
        beam->tile->sums[member][i] = has_chunks(beam) ? score_by_chunks(beam, row, factor, member)
                                                       : score_by_fours(beam, row, factor, member);
    }
    beam->evaluations += count;
    group_sync();
}

// ---- A visit. Barriers divide it into gathering, measuring, placing and merging. Each counter of
// the tile is raised in one of these, read in the next, and reset in another.

// Finds the first open link, which is expanded next unless a new one comes before it.
void find_old_open(const Beam *beam) {
    uint place = beam->first_open + LANE;
    while (place < beam->filled && !is_open(beam, beam->links[place], place))
        place += GROUP;
    if (place < beam->filled)
        atomic_min(&beam->tile->first_old_open, place);
}

// Starts to read the rest of the source, or after its last tile the edges of the link at `place`.
void fetch_ahead(Beam *beam, NodeSource source, uint first, uint place) {
    const bool goes_on = source.list && first < source.count;
    beam->fetched_list = goes_on             ? source.list + first
                         : place != NO_PLACE ? edges_of(beam, beam->links[place])
                                             : 0;
    if (beam->fetched_list && LANE < min((uint)TILE, goes_on ? source.count - first : beam->degree))
        beam->fetched_node = beam->fetched_list[LANE];
}

// Lists the measured node if it belongs in the beam.
void place_node(const Beam *beam, uint i) {
    local Tile *tile = beam->tile;
    const Link link = make_link(measured_distance(beam, i), tile->nodes[i]);
    const uint place = find_in_beam(beam->links, beam->width, link);
    if (place == beam->width)
        return;
    const uint entered = atomic_inc(&tile->link_count);
    tile->links[entered] = link;
    tile->places[entered] = place;
    atomic_min(&tile->first_moved, place);
    if (is_open(beam, link, place))
        atomic_min(&tile->first_open, place);
}

// Each old link moves back by the number of new ones before it. The last links move first, a round
// of GROUP at a time, so that none is overwritten before it is read.
void merge_links(Beam *beam) {
    local const Tile *tile = beam->tile;
    const uint count = tile->link_count, unmoved = min(tile->first_moved, beam->filled);
    uint end = beam->filled;
    do {
        const uint from = end - 1 - LANE;
        uint to = NO_PLACE;
        Link link = NO_LINK;
        if (LANE < end - unmoved) {
            link = beam->links[from];
            to = from;
            for (uint other = 0; other < count; other++)
                to += tile->places[other] <= from;
        }
        group_sync();
        if (to < beam->width)
            beam->links[to] = link;
        end -= min((uint)GROUP, end - unmoved);
    } while (end > unmoved);
    if (LANE < count) {
        const Link link = tile->links[LANE];
        uint to = tile->places[LANE];
        for (uint other = 0; other < count; other++)
            to += tile->links[other] < link;
        if (to < beam->width)
            beam->links[to] = link;
    }
    beam->filled = min(beam->filled + count, beam->width);
}

// Visits a tile of the source, from its node number `first` on. No node may come twice in a tile,
// unless the beam has had it.
void visit(Beam *beam, NodeSource source, uint first) {
    local Tile *tile = beam->tile;
    uint node = NO_NODE;
    uint2 bucket = 0;
    bool unseen = false;
    if (LANE < TILE && first + LANE < source.count) {
        node = source.list && source.list + first == beam->fetched_list
                   ? beam->fetched_node
                   : source_node(source, first + LANE);
        bucket = *(local const uint2 *)bucket_of(beam, node);
        unseen = !bucket_holds(bucket, tag_of(beam, node));
    }
    if (unseen)
        tile->nodes[atomic_inc(&tile->node_count)] = node;
    find_old_open(beam);
    group_sync();

    const uint count = tile->node_count, old_open = tile->first_old_open;
    fetch_ahead(beam, source, first + TILE, old_open);
    if (unseen)
        add_to_bucket(beam, node, bucket);
    if (LANE == 0) {
        tile->link_count = 0;
        tile->first_moved = NO_PLACE;
        tile->first_open = old_open;
        if (beam->expanding != NO_PLACE)
            beam->links[beam->expanding] |= EXPANDED;
    }
    beam->expanding = NO_PLACE;
    measure(beam, count);

    if (LANE < count)
        place_node(beam, LANE);
    group_sync();

    if (LANE == 0) { // no sooner, since PoCL 7.1 may load `count` again after a barrier
        tile->node_count = 0;
        tile->first_old_open = NO_PLACE;
    }
    merge_links(beam);
    beam->first_open = min(tile->first_open, beam->filled);
    group_sync();
}
