// A search of ClPoints. The queries go through the device in batches, each with one upload and one
// download, and on a card, many queries make batches of which two are under way at once.
#include "kernels/opencl/points.h"

// A pipeline's batch is large enough to fill a GPU, and under lists to give each list some tiles'
// worth of visitors.
enum { PIPELINE_QUERIES = 16384, PIPELINE_VISITORS = 256 };

// Two streams hold twice the memory, which a small cap is better spent without.
#define LEAST_PIPELINE_MEMORY (1024 * MIB)

typedef struct {
    const ClPoints *points;
    const Matrix *queries;
    const Probes *probes;
    const ClRouter *router; // set if the probes leave the choice of lists to the device
    Neighbours *found;
    uint64_t *visited_rows;
    ClKey *keys; // if set, it takes the results, and `found` only gives their k
    size_t batch_rows;
    ClBatch batches[CL_STREAMS];
    ClBatch routing[CL_STREAMS]; // the searches of the router's centroids
} PointSearch;

// The centroids share the points' space, and so the queries on the device, except under ip.
static Status choose_lists(PointSearch *search, size_t stream, Error *error) {
    const ClBatch *batch = &search->batches[stream];
    const ClPoints *centroids = search->router->centroids;
    ClBatch *routing = &search->routing[stream];
    if (centroids->space != batch->space) {
        const Matrix queries =
            matrix_slice(search->router->queries, batch->queries.first, batch->queries.count);
        TRY(cl_batch_load(routing, &queries, 0, error));
        return cl_points_scan(centroids, routing, NULL, error);
    }
    ClBatch shared = *routing;
    shared.queries = batch->queries;
    shared.centred = batch->centred;
    TRY(cl_batch_clear(&shared, error));
    return cl_points_scan(centroids, &shared, NULL, error);
}

static Status submit(void *context, size_t number, size_t stream, Error *error) {
    PointSearch *search = context;
    const size_t first = number * search->batch_rows;
    const Matrix up_to_last = matrix_slice(search->queries, 0, first + search->batch_rows);
    ClBatch *batch = &search->batches[stream];
    TRY(cl_batch_load_search(batch, &up_to_last, first, &search->points->granularity,
                             search->probes, error));
    if (!search->router)
        return cl_points_scan(search->points, batch, search->probes, error);
    TRY(choose_lists(search, stream, error));
    return cl_points_scan_chosen(search->points, batch, search->probes,
                                 &search->routing[stream].best, error);
}

static Status collect(void *context, size_t number, size_t stream, Error *error) {
    (void)number;
    const PointSearch *search = context;
    const ClBatch *batch = &search->batches[stream];
    if (!search->keys)
        return cl_batch_read(batch, search->queries, search->found, search->visited_rows, error);
    TRY(cl_batch_sort(batch, error));
    return cl_read(&batch->best, search->keys + batch->queries.first * batch->k,
                   batch->queries.count * batch->k * sizeof(ClKey), error);
}

static size_t pipeline_rows(const PointSearch *search) {
    const ClSpace *space = search->points->space;
    const Probes *probes = search->probes;
    if (space->shape != SCAN_SHAPE_GPU || !cl_tuning(space->device)->staged_writes ||
        search->points->streamed || (search->router && search->router->centroids->streamed) ||
        cl_memory_left(space->device) < LEAST_PIPELINE_MEMORY)
        return search->queries->rows;
    const size_t for_lists = probes ? PIPELINE_VISITORS * probes->lists->count / probes->width : 0;
    return even_part(search->queries->rows, max_size(PIPELINE_QUERIES, for_lists));
}

// Lowers `batch_rows` to what the batches hold.
static Status create_batches(PointSearch *search, size_t stream, Error *error) {
    const ClSpace *space = search->points->space;
    const Probes *probes = search->probes;
    size_t *rows = &search->batch_rows;
    if (probes && space->shape == SCAN_SHAPE_GPU) // the chosen lists are on the device too
        *rows =
            even_part(*rows, cl_items_that_fit(space->device, probes->width * sizeof(ClKey), 16));
    ClBatch *batch = &search->batches[stream], *routing = &search->routing[stream];
    TRY(cl_batch_create(space, *rows, search->found->k, cl_scan_slots(space, *rows, probes), batch,
                        error));
    *rows = batch->capacity;
    if (!probes || !search->router)
        return STATUS_OK;
    const ClSpace *router_space = search->router->centroids->space;
    if (router_space == space)
        return cl_batch_create_results(space, *rows, probes->width, 0, routing, error);
    TRY(cl_batch_create(router_space, *rows, probes->width, 0, routing, error));
    *rows = routing->capacity;
    return STATUS_OK;
}

static Status run(PointSearch *search, Error *error) {
    const size_t queries = search->queries->rows;
    if (queries == 0)
        return STATUS_OK;
    search->batch_rows = pipeline_rows(search);
    ClPipeline pipeline = {.streams = search->batch_rows < queries ? CL_STREAMS : 1,
                           .submit = submit,
                           .collect = collect,
                           .context = search};
    Status status;
    for (size_t stream = 0; stream < pipeline.streams; stream++)
        TRY_OR_DONE(create_batches(search, stream, error));
    pipeline.batches = divide_up(queries, search->batch_rows);
    status = cl_pipeline_run(search->points->space->device, &pipeline, error);
done:
    for (size_t stream = 0; stream < CL_STREAMS; stream++) {
        cl_batch_destroy(&search->batches[stream]);
        cl_batch_destroy(&search->routing[stream]);
    }
    return status;
}

Status cl_points_search(const ClPoints *points, const Matrix *queries, const Probes *probes,
                        Neighbours *found, Error *error) {
    return run(&(PointSearch){points, queries, probes, .found = found}, error);
}

Status cl_points_search_keys(const ClPoints *points, const Matrix *queries, const Probes *probes,
                             size_t k, ClKey *keys, Error *error) {
    return run(
        &(PointSearch){points, queries, probes, .found = &(Neighbours){.k = k}, .keys = keys},
        error);
}

Status cl_points_search_nearest_lists(const ClPoints *points, const Matrix *queries,
                                      const ClRouter *router, Neighbours *found,
                                      uint64_t *visited_rows, Error *error) {
    const Probes probes = {router->lists, NULL, router->width};
    return run(
        &(PointSearch){points, queries, &probes, router, found, .visited_rows = visited_rows},
        error);
}
