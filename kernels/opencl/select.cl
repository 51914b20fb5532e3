// The second half of a scan that has kept the least score of each block of rows: one work-group
// finds a query's nearest rows from those minima, and merges them into its sorted `best`.
//
// A block has to be measured exactly only if its minimum is within the query's limit, which follows
// from the k-th distance so far. So the group first takes the blocks below a threshold that about k
// of them meet, which makes the limit tight, and then those of the rest that still pass. The
// threshold changes the time that this takes, and never the answer.

#define LANE ((uint)get_local_id(0))
#define LANES ((uint)get_local_size(0))

// The counters only grow, so that no barrier is spent on resetting them.
typedef struct {
    Key entering[MOST_LANES];
    uint queue[MOST_LANES];
    float samples[MOST_LANES], threshold;
    uint queued, entered;
} Shared;

// One query's blocks. `tiles` is null if they cover `all`, in order.
typedef struct {
    global const float *minima;
    global const TileRows *tiles;
    TileRows all;
    uint count, rows;
} Blocks;

// Every work-item holds the same.
typedef struct {
    uint query;
    global Key *list, *spare;
    Key worst;
    Limits limits;
    uint queued, entered; // the counters when they were last read
} Selection;

// The end may be before the first, for a block that only pads a tile.
TileRows rows_of_block(const Blocks *blocks, uint block) {
    const uint place = block * blocks->rows;
    const TileRows range = blocks->tiles ? blocks->tiles[place / TILE_ROWS] : blocks->all;
    const uint first = range.first_row + (blocks->tiles ? place % TILE_ROWS : place);
    return (TileRows){first, min(first + blocks->rows, range.end_row)};
}

// Each work-item finds the least of its share of the minima, and the k-th of those has at least k
// minima at or below it. For a large k, a sample of the minima stands for them all.
float estimate_threshold(const Blocks *blocks, uint k, local Shared *shared) {
    const uint stride = (2 * k + LANES - 1) / LANES;
    float4 least = INFINITY;
    for (uint i = LANE * stride; i < blocks->count / 4; i += LANES * stride)
        least = fmin(least, ((global const float4 *)blocks->minima)[i]);
    const float own = least_of(least);
    shared->samples[LANE] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint rank = 0;
    for (uint other = 0; other < LANES; other++)
        rank += shared->samples[other] < own || (shared->samples[other] == own && other < LANE);
    if (rank == (k - 1) / stride)
        shared->threshold = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared->threshold;
}

bool block_passes(const Scan *scan, const Blocks *blocks, Limits limits, uint block) {
    const float minimum = blocks->minima[block];
    if (minimum > limits.any || !(minimum > limits.later))
        return !(minimum > limits.any);
    const TileRows rows = rows_of_block(blocks, block);
    return least_id(scan, rows.first_row, rows.end_row) <= limits.kth_id;
}

// Queues those of a work-item's blocks, from `block` on, whose minima lie above `low`, at most at
// `high`, and within the limit. Returns where it stopped because the queue was full.
uint queue_blocks(const Scan *scan, const Blocks *blocks, const Selection *selection, float low,
                  float high, uint block, local Shared *shared) {
    const float bound = fmin(high, selection->limits.any);
    for (; block < blocks->count; block = block / 4 * 4 + 4 * LANES) {
        if (least_of(((global const float4 *)blocks->minima)[block / 4]) > bound)
            continue;
        for (uint i = block; i / 4 == block / 4; i++) {
            const float minimum = blocks->minima[i];
            if (minimum <= low || minimum > high ||
                !block_passes(scan, blocks, selection->limits, i))
                continue;
            const uint place = atomic_inc(&shared->queued) - selection->queued;
            if (place >= LANES)
                return i;
            shared->queue[place] = i;
        }
    }
    return block;
}

// Measures one row of a queued block, unless the limit has tightened past the block since.
void measure_row(const Scan *scan, const Blocks *blocks, const Selection *selection, uint block,
                 uint within, local Shared *shared) {
    const TileRows rows = rows_of_block(blocks, block);
    const uint row = rows.first_row + within;
    if (row >= rows.end_row)
        return;
    const uint id = id_of(scan, row);
    if (blocks->minima[block] > limit_for(selection->limits, id))
        return;
    const Key key =
        make_key(row_distance(scan->points, row, scan->queries, selection->query, scan->dim), id);
    if (key < selection->worst)
        shared->entering[atomic_inc(&shared->entered) - selection->entered] = key;
}

uint count_below(global const Key *sorted, uint count, Key key) {
    uint low = 0;
    while (low < count) {
        const uint middle = (low + count) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// Each key, new or old, works out its own new place, and goes there in the spare list.
void merge_entering(Selection *selection, uint k, local const Shared *shared) {
    const uint count = shared->entered - selection->entered;
    if (count == 0)
        return;
    for (uint i = LANE; i < count + k; i += LANES) {
        const Key key = i < count ? shared->entering[i] : selection->list[i - count];
        uint place = i < count ? count_below(selection->list, k, key) : i - count;
        for (uint other = 0; other < count; other++)
            place += shared->entering[other] < key;
        if (place < k)
            selection->spare[place] = key;
    }
    global Key *merged = selection->spare;
    selection->spare = selection->list;
    selection->list = merged;
    selection->entered += count;
}

void update_limits(const Scan *scan, Selection *selection) {
    selection->worst = selection->list[scan->k - 1];
    selection->limits = limits_below(scan, selection->query, selection->worst);
}

// A group for each query from `first_query` on. Their minima lie `pitch` apart from `minima_at` on.
// `tile_counts` and `tiles` are null if every query has the rows from `first_row` to `end_row`.
kernel void select_nearest(SCAN_PARAMETERS, uint first_query, uint first_row, uint end_row,
                           global const uint *tile_counts, global const TileRows *tiles,
                           uint block_rows, global const float *minima, ulong minima_at,
                           uint pitch) {
    local Shared shared;
    const Scan scan = SCAN;
    const size_t group = get_group_id(0), query = first_query + group;
    const uint tile_blocks = TILE_ROWS / block_rows;
    const Blocks blocks = {minima + minima_at + group * pitch,
                           tiles ? tiles + group * (pitch / tile_blocks) : 0,
                           {first_row, end_row},
                           tiles ? tile_counts[group] * tile_blocks : pitch,
                           block_rows};
    Selection selection = {query, best + query * k, found + query * k};
    update_limits(&scan, &selection);
    if (LANE == 0)
        shared.queued = shared.entered = 0;
    float low = -INFINITY, high = estimate_threshold(&blocks, k, &shared);

    // One flat loop, because PoCL compiles nested barriers slowly. A turn measures a row for each
    // work-item, and first fills the queue if that has been worked off.
    uint block = 4 * LANE, taken = 0, queued_rows = 0;
    bool overflowed = false, more = true;
    do {
        const bool fills = taken >= queued_rows;
        if (fills)
            block = queue_blocks(&scan, &blocks, &selection, low, high, block, &shared);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (fills) {
            const uint count = shared.queued - selection.queued;
            selection.queued += count;
            overflowed = count > LANES;
            queued_rows = min(count, LANES) * block_rows;
            taken = 0;
        }
        if (taken + LANE < queued_rows)
            measure_row(&scan, &blocks, &selection, shared.queue[(taken + LANE) / block_rows],
                        (taken + LANE) % block_rows, &shared);
        barrier(CLK_LOCAL_MEM_FENCE);
        merge_entering(&selection, k, &shared);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        update_limits(&scan, &selection);
        taken += LANES;
        if (taken >= queued_rows && !overflowed) {
            more = high < INFINITY;
            low = high;
            high = INFINITY;
            block = 4 * LANE;
        }
    } while (more);
    for (uint i = LANE; selection.list != best + query * k && i < k; i += LANES)
        selection.spare[i] = selection.list[i];
}
