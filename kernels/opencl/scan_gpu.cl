// The first half of the fused scan in its GPU shape: a matrix product that keeps only the least
// score of each block of rows, for each query. select.cl then measures the promising blocks.
//
// The product needs no limits, heaps or exact distances, so it keeps the registers for arithmetic,
// and takes the same time on any data. A group of 256 work-items multiplies TILE_QUERIES queries by
// a tile of rows. Dimensions pass through local memory in slabs, and the next slab is fetched while
// one is multiplied. Each work-item holds the products of 8 rows with up to 8 queries.

#define SLAB 8
#define SIDE 16 // work-items across the rows, and down the queries
#define ITEM_ROWS (TILE_ROWS / SIDE)
#define ITEM_QUERIES (TILE_QUERIES / SIDE)
#define PADDING 4 // spreads the stores that transpose a slab over the banks
#define NO_PLACE ULONG_MAX

typedef struct __attribute__((aligned(16))) {
    float points[SLAB][TILE_ROWS + PADDING];
    float queries[SLAB][TILE_QUERIES + PADDING];
} Slab;

typedef struct {
    Slab slabs[2];
    float4 minima[TILE_QUERIES][SIDE / 4]; // of each work-item's rows
    float8 biases[SIDE];
    ulong places[TILE_QUERIES]; // where each query's results for the tile start

    // Of the point and of the query that each work-item fetches. Registers are too few for them.
    float4 scales[SIDE * SIDE];
} Shared;

// Neighbouring work-items share either their rows or their queries, which halves the cost of their
// reads from local memory.
#define ITEM ((uint)get_local_id(0))
#define ACROSS (ITEM / 2 % SIDE)
#define DOWN (ITEM % 2 + ITEM / (2 * SIDE) * 2)

// Two work-items fetch a column of a slab, four dimensions each.
#define COLUMN (ITEM / 2)
#define LEVEL (ITEM % 2 * 4)
#define FETCHES_QUERY (TILE_QUERIES == TILE_ROWS || COLUMN < TILE_QUERIES)

// A work-item's rows are consecutive, but their two halves lie half a slab apart, so that
// neighbours read neighbouring columns.
uint row_in_column(uint column) {
    return column % (TILE_ROWS / 2) / 4 * ITEM_ROWS + column / (TILE_ROWS / 2) * 4 + column % 4;
}

INLINE void store_column(local float *column, uint pitch, float4 values) {
    column[LEVEL * pitch] = values.x;
    column[(LEVEL + 1) * pitch] = values.y;
    column[(LEVEL + 2) * pitch] = values.z;
    column[(LEVEL + 3) * pitch] = values.w;
}

INLINE void multiply_slab(local const Slab *slab, float8 products[ITEM_QUERIES]) {
#pragma unroll
    for (uint level = 0; level < SLAB; level++) {
        local const float4 *columns = (local const float4 *)slab->points[level];
        const float8 points = (float8)(columns[ACROSS], columns[SIDE + ACROSS]);
#pragma unroll
        for (uint i = 0; i < ITEM_QUERIES; i++)
            products[i] += slab->queries[level][DOWN * ITEM_QUERIES + i] * points;
    }
}

INLINE void multiply_tile(local Shared *shared, global const void *point, global const void *query,
                          global const float *centre, uint dim, float8 products[ITEM_QUERIES]) {
    float4 points = load_up_to_four(point, LEVEL, dim, POINTS);
    float4 queries = FETCHES_QUERY ? load_up_to_four(query, LEVEL, dim, QUERIES) : 0;
#pragma unroll 1
    for (uint first = 0; first < dim; first += SLAB) {
        local Slab *slab = &shared->slabs[first / SLAB % 2];
        const float4 origin = IP ? 0 : load_up_to_four(centre, first + LEVEL, dim, FLOAT32);
        const float4 scales = shared->scales[ITEM];
        store_column(slab->points[0] + COLUMN, TILE_ROWS + PADDING,
                     (COSINE ? points * scales.x * scales.y : points) - origin);
        if (FETCHES_QUERY)
            store_column(slab->queries[0] + COLUMN, TILE_QUERIES + PADDING,
                         (COSINE || IP ? queries * scales.z * scales.w : queries) - origin);
        points = load_up_to_four(point, first + SLAB + LEVEL, dim, POINTS);
        queries = FETCHES_QUERY ? load_up_to_four(query, first + SLAB + LEVEL, dim, QUERIES) : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        multiply_slab(slab, products);
    }
}

// Writes the tile's first `room` scores, or the minima of its blocks of 8 or 32 rows. A score that
// overflowed to NaN passes every filter.
INLINE void write_tile(local Shared *shared, const float8 products[ITEM_QUERIES], uint block_rows,
                       uint room, global float *results) {
    const float8 biases = shared->biases[ACROSS];
#pragma unroll
    for (uint i = 0; i < ITEM_QUERIES; i++) {
        const uint position = DOWN * ITEM_QUERIES + i;
        const float8 scores = fmax(biases - products[i], (float8)-FLT_MAX);
        ((local float *)shared->minima[position])[ACROSS] = least_of(fmin(scores.lo, scores.hi));
        if (block_rows == 1 && shared->places[position] != NO_PLACE && ACROSS * ITEM_ROWS < room)
            ((global float8 *)(results + shared->places[position]))[ACROSS] = scores;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = ITEM; block_rows > 1 && i < TILE_QUERIES * 4; i += SIDE * SIDE) {
        const ulong place = shared->places[i / 4];
        const float4 minima = shared->minima[i / 4][i % 4];
        if (place != NO_PLACE && block_rows == ITEM_ROWS)
            ((global float4 *)(results + place))[i % 4] = minima;
        else if (place != NO_PLACE)
            results[place + i % 4] = least_of(minima);
    }
}

// A group's tile, where all queries meet all rows. Neighbouring groups go round the shorter side,
// which so stays in the cache.
Tile tile_of_all(uint group, uint query_count, uint first_row, uint end_row) {
    const uint down = (query_count + TILE_QUERIES - 1) / TILE_QUERIES,
               across = get_num_groups(0) / down;
    const uint first_pair = (down < across ? group % down : group / across) * TILE_QUERIES;
    const uint number = down < across ? group / down : group % across;
    return (Tile){{first_row + number * TILE_ROWS, end_row},
                  number,
                  first_pair,
                  min((uint)TILE_QUERIES, query_count - first_pair)};
}

// A group for each of the `tiles`, or if that is null, for each tile of `query_count` queries
// against the rows from `first_row` to `end_row`. Queries are counted from `first_query`, and their
// results lie `pitch` apart from `results_at` on.
kernel void scan_gpu(ROWS_PARAMETERS(points), ROWS_PARAMETERS(queries), global const float *centre,
                     uint dim, uint first_query, uint query_count, uint first_row, uint end_row,
                     global const Tile *tiles, global const Totals *totals,
                     global const Visit *visits, uint block_rows, global float *results,
                     ulong results_at, uint pitch) {
    local Shared shared;
    const Rows points = ROWS(points), queries = ROWS(queries);
    const uint group = get_group_id(0);
    if (tiles && group >= totals->tiles)
        return;
    const Tile tile = tiles ? tiles[group] : tile_of_all(group, query_count, first_row, end_row);
    const uint pair = tile.first_pair + min(COLUMN, tile.pair_count - 1);
    const Visit visit = tiles ? visits[pair] : (Visit){pair, 0};
    const uint query = first_query + visit.query;
    const uint row = min(tile.rows.first_row + row_in_column(COLUMN), tile.rows.end_row - 1);

    const uint place = (visit.first_tile + tile.number) * (TILE_ROWS / block_rows);
    if (FETCHES_QUERY && LEVEL == 0)
        shared.places[COLUMN] =
            COLUMN < tile.pair_count ? results_at + (ulong)visit.query * pitch + place : NO_PLACE;
    if (ITEM < TILE_ROWS)
        ((local float *)shared.biases)[ITEM] = tile.rows.first_row + ITEM < tile.rows.end_row
                                                   ? points.biases[tile.rows.first_row + ITEM]
                                                   : INFINITY;
    if (COSINE || IP)
        shared.scales[ITEM] = (float4)(scale_of(points, row).xy, queries.scales[query].xy);

    float8 products[ITEM_QUERIES] = {0};
    multiply_tile(&shared, row_values(points, row, dim, POINTS),
                  row_values(queries, query, dim, QUERIES), centre, dim, products);
    write_tile(&shared, products, block_rows, pitch - tile.number * TILE_ROWS, results);
    // After the early return above, PoCL would send all work-items down the first one's branches.
    barrier(CLK_LOCAL_MEM_FENCE);
}
