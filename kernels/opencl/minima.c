#include "kernels/opencl/minima.h"

#define MOST_MINIMA_BYTES (1024 * MIB)
#define MOST_HOST_MINIMA_BYTES (16 * MIB) // on a device that shares the host's memory

enum { SCAN_GROUP = 256, FEW_LANES = 64, MOST_LANES = 256, LEAST_COUNTED_DIM = 16 };

// Minima are written once and read three times, and about k blocks are read again to be measured.
size_t cl_block_rows(const ClRows *points, const ClBatch *batch, size_t rows) {
    static const size_t sizes[] = {1, 8, 32};
    const size_t row_bytes = cl_row_bytes(batch->space, points->element);
    size_t best = 1, least_bytes = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const size_t bytes = 4 * sizeof(float) * rows / sizes[i] + batch->k * sizes[i] * row_bytes;
        if (bytes < least_bytes) {
            least_bytes = bytes;
            best = sizes[i];
        }
    }
    return best;
}

// A larger tile reads less memory for each product, but wastes more where it is not full.
size_t cl_tile_queries(const ClSpace *space, size_t queries) {
    return min_size(queries <= 32    ? CL_LEAST_TILE_QUERIES
                    : queries <= 320 ? 64
                                     : 128,
                    cl_tuning(space->device)->scan_tile);
}

size_t cl_tile_work(const ClSpace *space, size_t tile_queries) {
    return tile_queries * CL_TILE_ROWS * max_size(space->host->dim, LEAST_COUNTED_DIM);
}

// On data that defeats the filter, the selection is the slower half.
size_t cl_launch_tiles(const ClSpace *space, size_t tile_queries) {
    const size_t work = cl_tile_work(space, tile_queries);
    return min_size(cl_launch_step(space->device, "scan_gpu", work, 1),
                    cl_launch_step(space->device, "select_nearest", work, 1));
}

// The device has to be able to keep the minima of both streams as spare buffers.
size_t cl_minima_room(const ClDevice *device) {
    const ClDeviceInfo *info = cl_info(device);
    const size_t on_card = min_size(MOST_MINIMA_BYTES, info->memory / 32);
    return min_size(cl_items_that_fit(device, 1, 2),
                    info->shares_host_memory ? MOST_HOST_MINIMA_BYTES : on_card);
}

Status cl_minima_find(const ClMinima *scan, size_t tile_queries, size_t tiles, Error *error) {
    static const char *const files[] = {"elements.cl", "space.cl", "tiles.cl", "scan_gpu.cl", NULL};
    const ClSpace *space = scan->batch->space;
    const ClRoutes *routes = scan->routes ? scan->routes : &(ClRoutes){0};
    ClProgram program = cl_space_program(
        space->host, (ClElements){scan->points->element, ELEMENT_FLOAT32}, files,
        "-D ALIGNED=%d -D TILE_QUERIES=%zu", cl_rows_are_aligned(space->host), tile_queries);
    // With two groups or more on a compute unit, one multiplies while another waits for memory.
    program.most_registers = tile_queries == 128 ? 128 : tile_queries == 64 ? 80 : 48;
    return CL_LAUNCH_SIZED(
        space->device, &program, "scan_gpu", tiles * SCAN_GROUP, SCAN_GROUP, scan->work, error,
        CL_ROWS_ARGUMENTS(scan->points), CL_ROWS_ARGUMENTS(&scan->batch->queries),
        cl_buffer(&space->centre), cl_number(space->host->dim), cl_number(scan->first_query),
        cl_number(scan->query_count), cl_number(scan->first_row), cl_number(scan->end_row),
        cl_buffer(&routes->tiles), cl_buffer(&routes->totals), cl_buffer(&routes->visits),
        cl_number(scan->block_rows), cl_buffer(scan->minima), cl_wide(scan->minima_at),
        cl_number(scan->pitch));
}

// A small group has less to agree on, so it is the faster until k or the minima keep it long.
static size_t selection_lanes(const ClMinima *scan) {
    const bool few_queries =
        scan->query_count <= 4 * cl_info(scan->batch->space->device)->compute_units;
    const size_t long_pitch = (size_t)FEW_LANES * (few_queries ? 16 : 256);
    return 2 * scan->batch->k > FEW_LANES || scan->pitch > long_pitch ? MOST_LANES : FEW_LANES;
}

Status cl_minima_select(const ClMinima *scan, Error *error) {
    static const char *const files[] = {"elements.cl", "space.cl",  "top_k.cl", "tiles.cl",
                                        "scan.cl",     "select.cl", NULL};
    const ClSpace *space = scan->batch->space;
    const ClRoutes *routes = scan->routes ? scan->routes : &(ClRoutes){0};
    const ClProgram program = cl_space_program(
        space->host, (ClElements){scan->points->element, ELEMENT_FLOAT32}, files,
        "-D ALIGNED=%d -D MOST_LANES=%d", cl_rows_are_aligned(space->host), MOST_LANES);
    const size_t lanes = selection_lanes(scan);
    return CL_LAUNCH_SIZED(
        space->device, &program, "select_nearest", scan->query_count * lanes, lanes, scan->work,
        error, CL_SCAN_ARGUMENTS(scan->points, scan->batch), cl_number(scan->first_query),
        cl_number(scan->first_row), cl_number(scan->end_row), cl_buffer(&routes->tile_counts),
        cl_buffer(&routes->tile_rows), cl_number(scan->block_rows), cl_buffer(scan->minima),
        cl_wide(scan->minima_at), cl_number(scan->pitch));
}
