// NN-Descent's local join: measures the pairs among a few nodes, and offers each node the others as
// neighbours.
//
// Distances are computed in tiles of TILE nodes by DEPTH dimensions, which fit local memory however
// many dimensions there are. A work-item then takes a row of the tile, and offers its near nodes to
// the list of that row's node.

#define DEPTH 32
#define LINK_NEW 1UL
#define LINK_FRESH 2UL
#define MOST_PROBES 8

// Every node's nearest so far, sorted, and a hash table of as many proposals.
typedef struct {
    Nodes nodes;
    global Link *links;
    uint width;
    global uint *proposed;
    global float *proposed_distances;
} Lists;

#define LISTS_PARAMETERS                                                                           \
    NODES_PARAMETERS, global Link *links, uint width, global uint *proposed,                       \
        global float *proposed_distances
#define LISTS                                                                                      \
    { NODES, links, width, proposed, proposed_distances }

// TILE floats, as two vectors.
typedef union {
    float16 halves[2];
    float lanes[TILE];
} TileRow;

typedef struct {
    TileRow rows[DEPTH], columns[DEPTH], sums[TILE];
} Tiles;

DEFINE_FIND_PLACE(find_in_list, global)

global Link *list_of(const Lists *lists, uint node) {
    return lists->links + (size_t)node * lists->width;
}

void insert_at(global Link *list, uint width, uint place, Link link) {
    for (uint i = width - 1; i > place; i--)
        list[i] = list[i - 1];
    list[place] = link | LINK_NEW | LINK_FRESH;
}

// Only the work-item that wins a slot writes its distance, so the two always belong together.
// A proposal that finds no slot is lost; other joins are likely to make it again.
void propose(const Lists *lists, uint node, Link link) {
    const size_t table = (size_t)node * lists->width;
    uint slot = hash_place(link_node(link), lists->width);
    for (uint probe = 0; probe < MOST_PROBES; probe++) {
        const uint held = atomic_cmpxchg(lists->proposed + table + slot, NO_NODE, link_node(link));
        if (held == NO_NODE)
            lists->proposed_distances[table + slot] = link_distance(link);
        if (held == NO_NODE || held == link_node(link))
            return;
        slot = slot + 1 == lists->width ? 0 : slot + 1;
    }
}

// Loads `depth` dimensions of the members' rows, dimension-major. A short tile is padded with
// copies of its last member.
void load_tile(const Nodes *nodes, global const uint *members, uint count, uint first_d, uint depth,
               local TileRow *tile) {
    FOR_SHARE (i, count > TILE / 2 ? TILE : TILE / 2) {
        const uint node = members[min(i, count - 1)];
        global const void *values =
            value_address(nodes->rows.values, (size_t)node * nodes->dim + first_d, POINTS);
        const float factor = score_factor(nodes, node);
        for (uint d = 0; d < depth; d++)
            tile[d].lanes[i] = load_value(values, d, POINTS) * factor;
    }
}

// Adds squared differences to one half of the sums of two rows. A pair's distance has the same bits
// in any tile and in either order, which lets a list recognise a link that it already has.
void add_squares(local const TileRow *rows, local const TileRow *columns, uint depth, uint row,
                 uint other_row, uint side, bool first, local TileRow *sums) {
    float16 sum = first ? 0 : sums[row].halves[side];
    float16 other_sum = first ? 0 : sums[other_row].halves[side];
    for (uint d = 0; d < depth; d++) {
        const float16 step = columns[d].halves[side] - rows[d].lanes[row];
        const float16 other_step = columns[d].halves[side] - rows[d].lanes[other_row];
        sum = fma(step, step, sum);
        other_sum = fma(other_step, other_step, other_sum);
    }
    sums[row].halves[side] = sum;
    sums[other_row].halves[side] = other_sum;
}

void measure_tile(const Nodes *nodes, global const uint *rows, uint row_count,
                  global const uint *columns, uint column_count, local Tiles *tiles) {
    const bool diagonal = rows == columns;
    const uint sides = column_count > TILE / 2 ? 2 : 1;
    for (uint first_d = 0; first_d < nodes->dim; first_d += DEPTH) {
        const uint depth = min((uint)DEPTH, nodes->dim - first_d);
        group_sync();
        load_tile(nodes, rows, row_count, first_d, depth, tiles->rows);
        if (!diagonal)
            load_tile(nodes, columns, column_count, first_d, depth, tiles->columns);
        group_sync();
        FOR_SHARE (i, (row_count + 1) / 2 * sides) {
            const uint row = i / sides * 2;
            add_squares(tiles->rows, diagonal ? tiles->rows : tiles->columns, depth, row, row + 1,
                        i % sides, first_d == 0, tiles->sums);
        }
    }
    group_sync();
}

// A bit for each distance that is not above the limit.
uint near_lanes(float16 distances, float limit) {
    const int16 bits =
        (int16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768) &
        ~(distances > (float16)limit);
    const int8 eight = bits.lo | bits.hi;
    const int4 four = eight.lo | eight.hi;
    return four.x | four.y | four.z | four.w;
}

void offer_row(const Lists *lists, uint node, global const uint *columns, uint column_count,
               local const TileRow *sums, bool owned) {
    global Link *list = list_of(lists, node);
    const float worst = link_distance(list[lists->width - 1]);
    uint lanes = near_lanes(sums->halves[0], worst);
    if (column_count > TILE / 2)
        lanes |= near_lanes(sums->halves[1], worst) << TILE / 2;
    for (lanes &= UINT_MAX >> (TILE - column_count); lanes; lanes &= lanes - 1) {
        const uint column = 31 - clz(lanes & -lanes);
        const Link link = make_link(sums->lanes[column], columns[column]);
        const uint place = find_in_list(list, lists->width, link);
        if (place == lists->width || columns[column] == node)
            continue;
        if (owned)
            insert_at(list, lists->width, place, link);
        else
            propose(lists, node, link);
    }
}

// Joins each of the first `new_count` members with every other, for the lists of one tile of them.
// If those are `owned`, no other group touches them, and they change at once. Otherwise all lists
// stay as they are.
void join(const Lists *lists, global const uint *members, uint count, uint new_count,
          uint first_row, bool owned, local Tiles *tiles) {
    const uint row_count = min((uint)TILE, count - first_row);
    const uint end = first_row >= count ? 0 : first_row < new_count ? count : new_count;
    for (uint first = 0; first < end; first += TILE) {
        measure_tile(&lists->nodes, members + first_row, row_count, members + first,
                     min((uint)TILE, end - first), tiles);
        FOR_SHARE (row, row_count) {
            const uint row_end = first_row + row < new_count ? count : new_count;
            if (first < row_end)
                offer_row(lists, members[first_row + row], members + first,
                          min((uint)TILE, row_end - first), &tiles->sums[row], owned);
        }
    }
}
