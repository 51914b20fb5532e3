// The distances between two tiles of nodes, in the GPU shape.
//
// The rows pass through local memory, DEPTH dimensions at a time. The pairs form square blocks, and
// each work-item sums one pair of every block in a register. So the group skips a block as a whole
// if the join has no use for it, or if it mirrors another.

#define DEPTH 32
#define FOURS (DEPTH / 4)
#define BLOCK 16 // the root of GROUP
#define BLOCKS (TILE / BLOCK)

// Each row is padded, so that the next starts in another bank.
typedef union {
    float4 values[2][TILE][FOURS + 1];
    float distances[TILE][TILE + 4];
} Tiles;

local const float *tile_distances(local const Tiles *tiles, uint row) {
    return tiles->distances[row];
}

INLINE void load_tile(const Nodes *nodes, Members members, uint first_d,
                      local float4 (*values)[FOURS + 1]) {
    enum { ROWS_AT_ONCE = GROUP / FOURS, TURNS = TILE / ROWS_AT_ONCE };
    const uint four = LANE % FOURS, d = first_d + 4 * four;
    float4 loaded[TURNS]; // all are asked for before any is used
    float factors[TURNS];
#pragma unroll
    for (uint turn = 0; turn < TURNS; turn++) {
        const uint node = members.nodes[min(turn * ROWS_AT_ONCE + LANE / FOURS, members.count - 1)];
        loaded[turn] = stored_four(nodes, node, d);
        factors[turn] = score_factor(nodes, node);
    }
#pragma unroll
    for (uint turn = 0; turn < TURNS; turn++)
        values[turn * ROWS_AT_ONCE + LANE / FOURS][four] =
            times_factor(loaded[turn], factors[turn]);
}

INLINE bool is_measured(Members rows, uint i, Members columns, uint j) {
    return j * BLOCK < columns_for(rows, i * BLOCK, columns) && i * BLOCK < rows.count &&
           (j >= i || rows.nodes != columns.nodes);
}

INLINE void measure_tile(const Nodes *nodes, Members rows, Members columns, local Tiles *tiles) {
    const bool diagonal = rows.nodes == columns.nodes;
    // 32 adjacent work-items take 4 rows by 8 columns, which is the least to read.
    const uint row = LANE / 8 % 4 + LANE / 64 * 4, column = LANE % 8 + LANE / 32 % 2 * 8;
    float sums[BLOCKS][BLOCKS] = {{0}};
    for (uint first_d = 0; first_d < nodes->dim; first_d += DEPTH) {
        load_tile(nodes, rows, first_d, tiles->values[0]);
        if (!diagonal)
            load_tile(nodes, columns, first_d, tiles->values[1]);
        group_sync();
#pragma unroll 1
        for (uint first = 0; first < FOURS; first += 2) {
#pragma unroll
            for (uint i = 0; i < BLOCKS; i++) {
                if (!is_measured(rows, i, columns, diagonal ? i : 0))
                    break;
                local const float4 *own = tiles->values[0][i * BLOCK + row] + first;
                const float4 a = own[0], b = own[1];
#pragma unroll
                for (uint j = 0; j < BLOCKS; j++) {
                    if (!is_measured(rows, i, columns, j))
                        continue;
                    local const float4 *other =
                        tiles->values[!diagonal][j * BLOCK + column] + first;
                    sums[i][j] = add_four_squares(a, other[0], sums[i][j]);
                    sums[i][j] = add_four_squares(b, other[1], sums[i][j]);
                }
            }
        }
        group_sync();
    }
#pragma unroll
    for (uint i = 0; i < BLOCKS; i++) {
#pragma unroll
        for (uint j = 0; j < BLOCKS; j++) {
            if (!is_measured(rows, i, columns, j))
                continue;
            tiles->distances[i * BLOCK + row][j * BLOCK + column] = sums[i][j];
            if (diagonal && j > i)
                tiles->distances[j * BLOCK + column][i * BLOCK + row] = sums[i][j];
        }
    }
    group_sync();
}
