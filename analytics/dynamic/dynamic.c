// The benchmark of a dynamic graph, whose edges change without a rebuild. It loads the graph,
// applies batches that insert and delete edges in turn, and takes a snapshot in CSR form. The
// batches and the snapshot are timed separately.
//
// Each vertex keeps its sorted neighbours in a block whose size is a power of two. Most updates
// therefore edit a row in place, and the price is the unused space in the blocks. graph.h has the
// data structure, and update.c the phases of one batch.
#include "analytics/dynamic/dynamic.h"

#include "analytics/dynamic/graph.h"
#include "base/clock.h"

static Status update_all(const GraphJob *job, DynamicGraph *graph, Error *error) {
    const size_t batches = batches_count(job), insertions = divide_up(batches, 2);
    uint32_t *buffer = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, buffer,
                        2 * ((const DynamicParams *)job->params)->batch_size, error));
    double deleting_ms = 0, inserting_ms = 0;
    for (size_t number = 0; number < batches; number++) {
        const VertexPairs batch = batch_at(job, number, buffer);
        const double start = clock_ms();
        TRY(dynamic_update(graph, &batch, batch_inserts(number), error));
        *(batch_inserts(number) ? &inserting_ms : &deleting_ms) += clock_ms() - start;
    }
    GraphAnswer *answer = job->answer;
    answer->rounds = batches;
    answer_set_stat(answer, "update_ms", (inserting_ms + deleting_ms) / (double)batches);
    answer_set_stat(answer, "insert_ms", inserting_ms / (double)insertions);
    answer_set_stat(answer, "delete_ms", deleting_ms / (double)(batches - insertions));
    return STATUS_OK;
}

static Status run(const GraphJob *job, Error *error) {
    GraphAnswer *answer = job->answer;
    Footprint *bytes = &job->workspace->bytes;
    DynamicGraph graph;
    Status status;
    TRY_OR_DONE(dynamic_open(job->graph, &graph, error));
    TRY_OR_DONE(update_all(job, &graph, error));
    const double start = clock_ms();
    TRY_OR_DONE(dynamic_snapshot(&graph, &answer->graph, error));
    answer_set_stat(answer, "snapshot_ms", clock_ms() - start);
    answer_set_stat(answer, "pool_mb", (double)(graph.slots.capacity * sizeof(uint32_t)) / MIB);
    for (size_t vertex = 0; vertex < answer->count; vertex++)
        answer->integers[vertex] = (int32_t)graph.rows[vertex].degree;
    bytes->host +=
        answer->count * sizeof(DynamicRow) + graph.scratch_bytes + csr_bytes(&answer->graph);
    *(job->workspace->opencl ? &bytes->device : &bytes->host) +=
        graph.most_slots * sizeof(uint32_t);
done:
    dynamic_close(&graph);
    return status;
}

static double auto_batch_size(const void *params, const DataShape *shape) {
    (void)params;
    return (double)divide_up(max_size(shape->n, 1), 10);
}

static size_t sweep_batch_size(const void *params, const DataShape *shape,
                               double values[MAX_SWEEP]) {
    (void)params;
    size_t count = 0;
    for (size_t size = 1; size <= max_size(shape->n, 1); size *= 10)
        values[count++] = (double)size;
    return count;
}

// The verifier keeps all the updates in memory at once.
static size_t batch_bytes(const void *given, size_t vertices) {
    (void)vertices;
    const DynamicParams *params = given;
    return params->batch_size * (160 + 48 * params->batches);
}

static const Param entries[] = {
    {SEED_PARAM(DynamicParams)},
    {PARAM(DynamicParams, batch_size, PARAM_INTEGER, STAGE_SEARCH), .least = 1, .most = 1e9,
     .label = "b", .automatic = auto_batch_size, .automatic_help = "a tenth of the vertices",
     .sweep = sweep_batch_size, .sweep_help = "1, 10, 100 and so on, up to the number of vertices",
     .help = "The number of edges that each batch inserts or deletes"},
    {PARAM(DynamicParams, batches, PARAM_INTEGER, STAGE_SEARCH), .least = 2, .most = 1e6,
     .fallback.number = 20, .help = "The number of batches, which insert and delete in turn"},
};

const Algorithm dynamic_algorithm = {
    .name = "dynamic",
    .label = "Dynamic",
    .help = "Inserts and deletes batches of random edges in a dynamic graph, and then takes a "
            "snapshot of it.",
    .value_name = "degree",
    .values = VALUES_INTEGER,
    .params = &(const ParamTable)PARAM_TABLE(DynamicParams, entries),
    .vertex_bytes = 80,
    .arc_bytes = 28,
    .extra_bytes = batch_bytes,
    .run = run,
    .verify = dynamic_verify,
};
