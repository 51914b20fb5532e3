// The host's side of a scan of lists in the GPU shape. The device works out which queries visit
// each list (routes.cl), so the host never sees the lists that were chosen, and sizes the buffers
// and the launches by the most that they can need.
#include "kernels/opencl/minima.h"
#include "kernels/opencl/scan.h"

// Sizes of the structs in tiles.cl and routes.cl.
enum { TOTALS_BYTES = 8, ROUTE_BYTES = 12, VISIT_BYTES = 8, TILE_ROWS_BYTES = 8, TILE_BYTES = 20 };

static const ClProgram program = {.files = (const char *const[]){"tiles.cl", "routes.cl", NULL}};

// In tiles, and of the rows that are on the device.
typedef struct {
    size_t total, most_of_a_query;
    size_t usual_of_a_query; // if a list is visited in proportion to its size
} ListSizes;

typedef struct {
    ClMinima scan;
    const Probes *probes;
    const ClBuffer *chosen;
    ListSizes sizes;
    ClRoutes routes;
    ClBuffer visitor_counts, pair_routes, minima;
} ListScan;

static ListSizes measure_lists(const ClRows *points, const Probes *probes) {
    const uint32_t *starts = probes->lists->starts;
    const size_t first = points->first, end = first + points->count;
    size_t longest = 1, total = 0, squares = 0;
    for (size_t list = 0; list < probes->lists->count; list++) {
        const size_t tiles = divide_up(clamp_size(starts[list + 1], first, end) -
                                           clamp_size(starts[list], first, end),
                                       CL_TILE_ROWS);
        longest = max_size(longest, tiles);
        total += tiles;
        squares += tiles * tiles;
    }
    total = max_size(total, 1);
    const size_t most = min_size(total, probes->width * longest);
    return (ListSizes){total, most, clamp_size(probes->width * squares / total, 1, most)};
}

static size_t tile_queries_for(const ListScan *lists, size_t queries) {
    return cl_tile_queries(lists->scan.batch->space,
                           queries * lists->probes->width / lists->probes->lists->count);
}

// Only the last of the groups that share a tile of rows may have too few visitors.
static size_t most_tiles(const ListScan *lists, size_t queries, size_t tile_queries) {
    const size_t visits = queries * lists->sizes.most_of_a_query;
    return min_size(visits, visits / tile_queries + lists->sizes.total);
}

// `capacity` is how many queries the buffers hold.
static Status create_buffers(ListScan *lists, size_t *capacity, Error *error) {
    ClDevice *device = lists->scan.batch->space->device;
    ClRoutes *routes = &lists->routes;
    const size_t width = lists->probes->width, tiles = lists->sizes.most_of_a_query;
    TRY(cl_buffer_create(device, TOTALS_BYTES, &routes->totals, error));
    TRY(cl_buffer_create(device, lists->probes->lists->count * sizeof(uint32_t),
                         &lists->visitor_counts, error));
    const size_t query_bytes = lists->scan.pitch * sizeof(float) +
                               tiles * (TILE_ROWS_BYTES + TILE_BYTES) +
                               width * (ROUTE_BYTES + VISIT_BYTES) + sizeof(uint32_t);
    const size_t queries = *capacity = even_part(lists->scan.batch->queries.count,
                                                 max_size(1, cl_minima_room(device) / query_bytes));
    TRY(cl_buffer_create(device, queries * lists->scan.pitch * sizeof(float), &lists->minima,
                         error));
    TRY(cl_buffer_create(device, queries * tiles * TILE_ROWS_BYTES, &routes->tile_rows, error));
    TRY(cl_buffer_create(device, queries * sizeof(uint32_t), &routes->tile_counts, error));
    TRY(cl_buffer_create(device, queries * width * ROUTE_BYTES, &lists->pair_routes, error));
    TRY(cl_buffer_create(device, queries * width * VISIT_BYTES, &routes->visits, error));
    return cl_buffer_create(device, most_tiles(lists, queries, CL_LEAST_TILE_QUERIES) * TILE_BYTES,
                            &routes->tiles, error);
}

static void destroy_buffers(ListScan *lists) {
    ClBuffer *buffers[] = {&lists->routes.totals,    &lists->routes.tiles,
                           &lists->routes.visits,    &lists->routes.tile_counts,
                           &lists->routes.tile_rows, &lists->visitor_counts,
                           &lists->pair_routes,      &lists->minima};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        cl_buffer_destroy(buffers[i]);
}

static Status route(const ListScan *lists, size_t tile_queries, Error *error) {
    const ClMinima *scan = &lists->scan;
    const ClBatch *batch = scan->batch;
    const ClRoutes *routes = &lists->routes;
    ClDevice *device = batch->space->device;
    const size_t width = lists->probes->width, list_count = lists->probes->lists->count;
    const size_t pairs = scan->query_count * width;
    const size_t first = scan->points->first, end = first + scan->points->count;
    TRY(CL_LAUNCH(device, &program, "clear_counts", max_size(list_count, scan->query_count), error,
                  cl_buffer(&routes->totals), cl_buffer(&lists->visitor_counts),
                  cl_number(list_count), cl_buffer(&routes->tile_counts),
                  cl_number(scan->query_count)));
    TRY(CL_LAUNCH(device, &program, "count_visits", pairs, error, cl_buffer(&batch->queries.values),
                  cl_number(batch->starts_at), cl_number(batch->visited_at),
                  cl_buffer(lists->chosen), cl_number(width), cl_number(scan->first_query),
                  cl_number(scan->query_count), cl_number(first), cl_number(end),
                  cl_buffer(&lists->visitor_counts), cl_buffer(&routes->tile_counts),
                  cl_buffer(&routes->tile_rows), cl_number(lists->sizes.most_of_a_query),
                  cl_buffer(&lists->pair_routes), cl_buffer(&batch->best),
                  cl_number(cl_batch_visited_rows_at(batch))));
    TRY(CL_LAUNCH(device, &program, "make_tiles", list_count, error,
                  cl_buffer(&batch->queries.values), cl_number(batch->starts_at),
                  cl_number(list_count), cl_number(first), cl_number(end), cl_number(tile_queries),
                  cl_buffer(&lists->visitor_counts), cl_buffer(&routes->totals),
                  cl_buffer(&routes->tiles)));
    return CL_LAUNCH(device, &program, "list_visits", pairs, error, cl_buffer(&lists->pair_routes),
                     cl_number(pairs), cl_number(width), cl_buffer(&lists->visitor_counts),
                     cl_buffer(&routes->visits));
}

static Status scan_some_queries(ListScan *lists, size_t capacity, Error *error) {
    ClMinima *scan = &lists->scan;
    const ClSpace *space = scan->batch->space;
    const ListSizes *sizes = &lists->sizes;
    const size_t query_tiles = sizes->usual_of_a_query;
    scan->query_count = even_part(scan->batch->queries.count - scan->first_query,
                                  clamp_size(cl_launch_tiles(space, 1) / query_tiles, 1, capacity));
    scan->work = scan->query_count * query_tiles * cl_tile_work(space, 1);
    const size_t tile_queries = tile_queries_for(lists, scan->query_count);
    TRY(route(lists, tile_queries, error));
    TRY(cl_minima_find(scan, tile_queries, most_tiles(lists, scan->query_count, tile_queries),
                       error));
    return cl_minima_select(scan, error);
}

Status cl_scan_gpu_lists(const ClRows *points, const ClBatch *batch, const Probes *probes,
                         const ClBuffer *chosen, Error *error) {
    ListScan lists = {.probes = probes, .chosen = chosen, .sizes = measure_lists(points, probes)};
    ClMinima *scan = &lists.scan;
    const size_t block_rows =
        cl_block_rows(points, batch, lists.sizes.usual_of_a_query * CL_TILE_ROWS);
    *scan = (ClMinima){points,
                       batch,
                       .routes = &lists.routes,
                       .block_rows = block_rows,
                       .minima = &lists.minima,
                       .pitch = lists.sizes.most_of_a_query * CL_TILE_ROWS / block_rows};
    size_t capacity = 0;
    Status status;
    TRY_OR_DONE(create_buffers(&lists, &capacity, error));
    for (; scan->first_query < batch->queries.count; scan->first_query += scan->query_count)
        TRY_OR_DONE(scan_some_queries(&lists, capacity, error));
done:
    destroy_buffers(&lists);
    return status;
}
