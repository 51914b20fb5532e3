// Elkan's bounds in the GPU shape, second half: measures the candidates that bounds_gpu.cl found.
//
// One distance at a time would read a whole centroid for each, and be ten times as slow as a scan's
// distances. But rows of one cluster have much the same candidates. So the open rows are sorted by
// label and cut into tiles, and a work-group measures a tile against every centroid that is a
// candidate for any of its rows, as a small matrix product would.
//
// Those sums round differently from row_distance(). So a row whose nearest two centroids are within
// rounding of each other is tied, and is settled by row_distance(), as a scan would settle it.

// A tile has TILE rows, and takes TILE centroids in a round. Each work-item has four of each, SIDE
// apart. They pass through local memory in slabs of SIDE float4s.
#define SIDE (TILE / 4)

// Mirrors TileCounts on the host.
typedef struct {
    uint rounds, distances, tied;
} TileCounts;

// One work-item for each word of each tile. Lists the tile's candidates, in any order.
kernel void list_tile_candidates(ELKAN_PARAMETERS, global const uint *masks,
                                 global const uint *open_rows, uint open_count, global uint *lists,
                                 global uint *lengths, global TileCounts *counts) {
    const Elkan elkan = ELKAN;
    const uint words = mask_words(&elkan), tile = get_global_id(0) / words,
               word = get_global_id(0) % words;
    const uint first = tile * TILE, end = min(first + TILE, open_count);
    uint mask = 0;
    for (uint i = first; i < end; i++)
        mask |= masks[(size_t)open_rows[i] * words + word];
    if (mask == 0)
        return;
    const uint added = popcount(mask), before = atomic_add(&lengths[tile], added);
    atomic_add(&counts->rounds, (before + added + TILE - 1) / TILE - (before + TILE - 1) / TILE);
    atomic_add(&counts->distances, added * (end - first));
    for (global uint *next = lists + (size_t)tile * clusters + before; mask; mask &= mask - 1)
        *next++ = centroid_of_bit(&elkan, word, lowest_bit(mask));
}

// Four scaled values from `d` on; what lies past the row's end reads as 0.
INLINE float4 scaled_four(Rows rows, uint row, uint d, uint dim) {
    const float4 values = load_up_to_four(row_values(rows, row, dim, QUERIES), d, dim, QUERIES);
    const Scale scale = scale_of(rows, row);
    return COSINE ? values * scale.x * scale.y : values;
}

// The rows and then the centroids. The extra column spreads them over the banks of local memory.
typedef float4 SlabLine[SIDE + 1];

INLINE void load_slab(const Elkan *elkan, local const uint *ids, uint d, local SlabLine *slab) {
    const uint x = get_local_id(0) % SIDE, y = get_local_id(0) / SIDE;
    float4 values[8];
#pragma unroll
    for (uint i = 0; i < 8; i++)
        values[i] = scaled_four(i < 4 ? elkan->rows : elkan->centroids, ids[y + i * SIDE],
                                d + 4 * x, elkan->dim);
#pragma unroll
    for (uint i = 0; i < 8; i++)
        slab[y + i * SIDE][x] = values[i];
}

// Each slab is summed on its own, since one long sum would round more.
INLINE void add_slab(local const SlabLine *slab, float sums[4][4]) {
    const uint x = get_local_id(0) % SIDE, y = get_local_id(0) / SIDE;
    float parts[4][4] = {{0}};
#pragma unroll 2
    for (uint column = 0; column < SIDE; column++) {
#pragma unroll
        for (uint i = 0; i < 16; i++) {
            const float4 step =
                slab[y + i / 4 * SIDE][column] - slab[TILE + x + i % 4 * SIDE][column];
            const float part = mad(step.y, step.y, mad(step.x, step.x, parts[i / 4][i % 4]));
            parts[i / 4][i % 4] = mad(step.w, step.w, mad(step.z, step.z, part));
        }
    }
#pragma unroll
    for (uint i = 0; i < 16; i++)
        sums[i / 4][i % 4] += parts[i / 4][i % 4];
}

// The two least distances of a row, and the centroid of the first.
typedef struct {
    float least, second;
    uint centroid;
} NearestTwo;

INLINE NearestTwo merge_nearest(NearestTwo a, NearestTwo b) {
    return (NearestTwo){fmin(a.least, b.least),
                        fmin(fmin(a.second, b.second), fmax(a.least, b.least)),
                        b.least < a.least ? b.centroid : a.centroid};
}

// Renews the bounds of a work-item's pairs, and ranks them. Scores that are still raw are kept.
INLINE void note_round(const Elkan *elkan, local const uint *ids, uint row_count,
                       uint centroid_count, float sums[4][4], local NearestTwo (*found)[SIDE]) {
    const uint x = get_local_id(0) % SIDE, y = get_local_id(0) / SIDE;
#pragma unroll
    for (uint i = 0; i < 16; i++) {
        const uint line = y + i / 4 * SIDE, column = x + i % 4 * SIDE;
        if (line >= row_count || column >= centroid_count)
            continue;
        const uint row = ids[line], centroid = ids[TILE + column];
        const float distance =
            has_no_angle(elkan, row, centroid) ? M_SQRT2_F : sqrt(sums[i / 4][i % 4]);
        if (!elkan->raw)
            *bound_at(elkan, row, centroid) = bound_below(elkan, distance);
        found[line][x] = merge_nearest(found[line][x], (NearestTwo){distance, INFINITY, centroid});
    }
}

// One group of SIDE * SIDE work-items, which is 2 * TILE, for each tile.
kernel void measure_tiles(ELKAN_PARAMETERS, global const uint *open_rows, uint open_count,
                          global const uint *lists, global const uint *lengths, uint first_tile,
                          global uint *tied_rows, global TileCounts *counts) {
    local SlabLine slab[2 * TILE];
    local uint ids[2 * TILE];
    local NearestTwo found[TILE][SIDE];
    const Elkan elkan = ELKAN;
    const uint item = get_local_id(0), tile = first_tile + get_group_id(0), length = lengths[tile];
    const uint tile_rows = min((uint)TILE, open_count - tile * TILE);
    for (uint line = item / SIDE; line < TILE; line += SIDE)
        found[line][item % SIDE] = (NearestTwo){INFINITY, INFINITY, 0};
    uint done = 0;
    do {
        ids[item] = item < TILE
                        ? open_rows[tile * TILE + min(item, tile_rows - 1)]
                        : lists[(size_t)tile * clusters + min(done + item - TILE, length - 1)];
        float sums[4][4] = {{0}};
        uint d = 0;
        do {
            barrier(CLK_LOCAL_MEM_FENCE);
            load_slab(&elkan, ids, d, slab);
            barrier(CLK_LOCAL_MEM_FENCE);
            add_slab(slab, sums);
        } while ((d += 4 * SIDE) < dim);
        note_round(&elkan, ids, tile_rows, length - done, sums, found);
        barrier(CLK_LOCAL_MEM_FENCE);
    } while ((done += TILE) < length);
    if (item >= tile_rows)
        return;
    NearestTwo two = found[item][0];
    for (uint x = 1; x < SIDE; x++)
        two = merge_nearest(two, found[item][x]);
    const float upper = bound_above(&elkan, two.least);
    nearest[ids[item]] = make_key(upper, two.centroid);
    if (bound_below(&elkan, two.second) <= limit_above(&elkan, upper))
        tied_rows[atomic_inc(&counts->tied)] = ids[item];
}

// One group of TILE work-items for each tied row, which share out the words of its mask.
kernel void settle_ties(ELKAN_PARAMETERS, global const uint *tied_rows, uint first) {
    local Key keys[TILE];
    const Elkan elkan = ELKAN;
    const uint item = get_local_id(0), row = tied_rows[first + get_group_id(0)];
    const float limit = limit_above(&elkan, key_distance(nearest[row]));
    Key key = NO_KEY;
    for (uint word = item; word < mask_words(&elkan); word += TILE)
        for (uint mask = find_candidates(&elkan, row, word, limit); mask; mask &= mask - 1)
            key = min(key, measure_centroid(&elkan, row,
                                            centroid_of_bit(&elkan, word, lowest_bit(mask))));
    keys[item] = key;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item > 0)
        return;
    for (uint i = 1; i < TILE; i++)
        key = min(key, keys[i]);
    nearest[row] = make_key(bound_above(&elkan, key_distance(key)), (uint)key);
}
