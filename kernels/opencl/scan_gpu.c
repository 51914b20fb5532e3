// The host's side of a scan of all rows in the GPU shape. It cuts the queries and the rows into
// parts whose minima fit the memory, and whose launches are short enough for a desktop driver.
#include "kernels/opencl/minima.h"
#include "kernels/opencl/scan.h"

// A selection is cheapest over all rows at once, so the queries are cut first. Fewer tiles of them
// than this would no longer make up for reading the rows.
enum { LEAST_QUERY_TILES = 8 };

static size_t tile_count(const ClRows *points) {
    return divide_up(points->count, CL_TILE_ROWS);
}

static Status find_minima(ClMinima *scan, size_t tile_queries, Error *error) {
    const size_t tasks = divide_up(scan->query_count, tile_queries);
    const size_t tiles = divide_up(scan->end_row - scan->first_row, CL_TILE_ROWS);
    scan->work = tasks * tiles * cl_tile_work(scan->batch->space, tile_queries);
    return cl_minima_find(scan, tile_queries, tasks * tiles, error);
}

// How many of the queries that are left go together, if their tiles may be `most_tiles` in all.
static size_t query_step(const ClMinima *scan, size_t tile_queries, size_t most_tiles) {
    const size_t tasks = max_size(most_tiles / tile_count(scan->points),
                                  clamp_size(most_tiles, 1, LEAST_QUERY_TILES));
    const size_t left = scan->batch->queries.count - scan->first_query;
    return min_size(left, even_part(divide_up(left, tile_queries), tasks) * tile_queries);
}

// The scores of each query lie in the batch, and so a launch has to take all rows.
static Status scan_keeping_scores(const ClRows *points, const ClBatch *batch, bool selects,
                                  Error *error) {
    const size_t queries = batch->queries.count;
    const size_t tile_queries = cl_tile_queries(batch->space, queries);
    ClMinima scan = {points,
                     batch,
                     .end_row = points->count,
                     .block_rows = 1,
                     .minima = &batch->scores,
                     .pitch = cl_score_pitch(batch->space, points)};
    for (; scan.first_query < queries; scan.first_query += scan.query_count) {
        const size_t tiles = selects ? cl_launch_tiles(batch->space, tile_queries)
                                     : cl_launch_step(batch->space->device, "scan_gpu",
                                                      cl_tile_work(batch->space, tile_queries), 1);
        scan.query_count = query_step(&scan, tile_queries, tiles);
        scan.minima_at = scan.first_query * scan.pitch;
        TRY(find_minima(&scan, tile_queries, error));
        if (selects)
            TRY(cl_minima_select(&scan, error));
    }
    return STATUS_OK;
}

Status cl_scan_scores(const ClRows *points, const ClBatch *batch, Error *error) {
    return scan_keeping_scores(points, batch, false, error);
}

static Status scan_in_parts(ClMinima *scan, Error *error) {
    const ClSpace *space = scan->batch->space;
    const size_t queries = scan->batch->queries.count, rows = scan->points->count;
    const size_t tile_queries = cl_tile_queries(space, queries);
    const size_t tile_blocks = CL_TILE_ROWS / scan->block_rows;
    const size_t room = scan->minima->bytes / (tile_blocks * sizeof(float)); // a query and a tile
    for (; scan->first_query < queries; scan->first_query += scan->query_count) {
        const size_t fit =
            queries * tile_count(scan->points) <= room ? SIZE_MAX : room / tile_queries;
        const size_t tiles = min_size(fit, cl_launch_tiles(space, tile_queries));
        scan->query_count = min_size(room, query_step(scan, tile_queries, tiles));
        const size_t tasks = divide_up(scan->query_count, tile_queries);
        for (scan->first_row = 0; scan->first_row < rows; scan->first_row = scan->end_row) {
            const size_t row_tiles =
                even_part(divide_up(rows - scan->first_row, CL_TILE_ROWS),
                          clamp_size(cl_launch_tiles(space, tile_queries) / tasks, 1,
                                     room / scan->query_count));
            scan->end_row = min_size(scan->first_row + row_tiles * CL_TILE_ROWS, rows);
            scan->pitch = row_tiles * tile_blocks;
            TRY(find_minima(scan, tile_queries, error));
            TRY(cl_minima_select(scan, error));
        }
    }
    return STATUS_OK;
}

Status cl_scan_gpu(const ClRows *points, const ClBatch *batch, Error *error) {
    if (batch->scores.handle)
        return scan_keeping_scores(points, batch, true, error);
    ClDevice *device = batch->space->device;
    ClBuffer minima;
    ClMinima scan = {points, batch, .block_rows = cl_block_rows(points, batch, points->count),
                     .minima = &minima};
    const size_t tile_bytes = CL_TILE_ROWS / scan.block_rows * sizeof(float);
    const size_t tiles = clamp_size(cl_minima_room(device) / tile_bytes, 1,
                                    batch->queries.count * tile_count(points));
    TRY(cl_buffer_create(device, tiles * tile_bytes, &minima, error));
    const Status status = scan_in_parts(&scan, error);
    cl_buffer_destroy(&minima);
    return status;
}
