// Turns the lists that each query is to visit into the tiles of scan_gpu.cl, which pair each list
// with its visitors. Places are handed out by atomic counters, so their order varies from run to
// run, but no answer depends on it.
//
// `inputs` is the batch's upload, which has the starts of the lists. A list is clipped to the rows
// from `first_row` to `end_row`, which are those on the device, and counted from the first of them.

// What count_visits has worked out for a pair of a query and a list.
typedef struct {
    uint list, place, first_tile;
} Route;

#define NO_LIST UINT_MAX

TileRows clipped_list(global const uint *starts, uint list, uint first_row, uint end_row) {
    return (TileRows){clamp(starts[list], first_row, end_row) - first_row,
                      clamp(starts[list + 1], first_row, end_row) - first_row};
}

uint tiles_in(TileRows rows) {
    return (rows.end_row - rows.first_row + TILE_ROWS - 1) / TILE_ROWS;
}

// One work-item a list or a query, whichever are more.
kernel void clear_counts(global Totals *totals, global uint *visitor_counts, uint list_count,
                         global uint *tile_counts, uint query_count) {
    const uint item = get_global_id(0);
    if (item == 0)
        *totals = (Totals){0, 0};
    if (item < list_count)
        visitor_counts[item] = 0;
    if (item < query_count)
        tile_counts[item] = 0;
}

// One work-item a pair, for `query_count` queries from `first_query` on. The lists are the ids in
// `keys`, or if that is null are among the inputs. Adds the rows that each query visits to its word
// in `best` from `visited_rows_at` on.
kernel void count_visits(global const uint *inputs, uint starts_at, uint visited_at,
                         global const ulong *keys, uint width, uint first_query, uint query_count,
                         uint first_row, uint end_row, global uint *visitor_counts,
                         global uint *tile_counts, global TileRows *tile_rows, uint most_tiles,
                         global Route *routes, global uint *best, uint visited_rows_at) {
    const uint pair = get_global_id(0), query = pair / width;
    if (query >= query_count)
        return;
    const uint chosen = first_query * width + pair;
    const uint list = keys ? (uint)keys[chosen] : inputs[visited_at + chosen];
    const TileRows rows = clipped_list(inputs + starts_at, list, first_row, end_row);
    const uint size = rows.end_row - rows.first_row, count = tiles_in(rows);
    Route route = {NO_LIST};
    if (size > 0)
        route = (Route){list, atomic_inc(&visitor_counts[list]),
                        atomic_add(&tile_counts[query], count)};
    for (uint i = 0; i < count; i++)
        tile_rows[(size_t)query * most_tiles + route.first_tile + i] =
            (TileRows){rows.first_row + i * TILE_ROWS, rows.end_row};
    routes[pair] = route;
    atomic_add(&best[visited_rows_at + first_query + query], size);
}

// One work-item a list. Replaces its count of visitors by the place of the first.
kernel void make_tiles(global const uint *inputs, uint starts_at, uint list_count, uint first_row,
                       uint end_row, uint tile_pairs, global uint *visitor_counts,
                       global Totals *totals, global Tile *tiles) {
    const uint list = get_global_id(0);
    if (list >= list_count || visitor_counts[list] == 0)
        return;
    const TileRows rows = clipped_list(inputs + starts_at, list, first_row, end_row);
    const uint visitors = visitor_counts[list], first_pair = atomic_add(&totals->pairs, visitors);
    const uint count = tiles_in(rows);
    tiles += atomic_add(&totals->tiles, count * ((visitors + tile_pairs - 1) / tile_pairs));
    for (uint i = 0; i < count; i++)
        for (uint done = 0; done < visitors; done += tile_pairs)
            *tiles++ = (Tile){{rows.first_row + i * TILE_ROWS, rows.end_row},
                              i,
                              first_pair + done,
                              min(tile_pairs, visitors - done)};
    visitor_counts[list] = first_pair;
}

// One work-item a pair.
kernel void list_visits(global const Route *routes, uint pair_count, uint width,
                        global const uint *first_pairs, global Visit *visits) {
    const uint pair = get_global_id(0);
    if (pair >= pair_count || routes[pair].list == NO_LIST)
        return;
    const Route route = routes[pair];
    visits[first_pairs[route.list] + route.place] = (Visit){pair / width, route.first_tile};
}
