// The distances between two tiles of nodes, in the CPU shape. One work-item turns DEPTH dimensions
// of the rows dimension-major, and measures a node against sixteen others at a time.

#define DEPTH 32

// TILE floats, as two vectors.
typedef union {
    float16 halves[2];
    float lanes[TILE];
} TileRow;

typedef struct {
    TileRow rows[DEPTH], columns[DEPTH], sums[TILE];
} Tiles;

local const float *tile_distances(local const Tiles *tiles, uint row) {
    return tiles->sums[row].lanes;
}

// A short tile is padded with copies of its last member.
void load_tile(const Nodes *nodes, Members members, uint first_d, uint depth, local TileRow *tile) {
    for (uint i = 0; i < (members.count > TILE / 2 ? TILE : TILE / 2); i++) {
        const uint node = members.nodes[min(i, members.count - 1)];
        global const void *values =
            value_address(nodes->rows.values, (size_t)node * nodes->dim + first_d, POINTS);
        const float factor = score_factor(nodes, node);
        for (uint d = 0; d < depth; d++)
            tile[d].lanes[i] = load_value(values, d, POINTS) * factor;
    }
}

// Adds squared differences to one half of the sums of two rows, in the order of measure_pair().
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

void measure_tile(const Nodes *nodes, Members rows, Members columns, local Tiles *tiles) {
    const bool diagonal = rows.nodes == columns.nodes;
    for (uint first_d = 0; first_d < nodes->dim; first_d += DEPTH) {
        const uint depth = min((uint)DEPTH, nodes->dim - first_d);
        load_tile(nodes, rows, first_d, depth, tiles->rows);
        if (!diagonal)
            load_tile(nodes, columns, first_d, depth, tiles->columns);
        for (uint row = 0; row < rows.count; row += 2)
            for (uint side = 0; side * (TILE / 2) < columns_for(rows, row, columns); side++)
                add_squares(tiles->rows, diagonal ? tiles->rows : tiles->columns, depth, row,
                            row + 1, side, first_d == 0, tiles->sums);
    }
}
