// The phases of Louvain's method on OpenCL. Weights are rounded to integers with a total below
// 2^32, so that atomics can add them and the sums do not depend on their order. If all vertices
// moved at once, neighbours could swap communities for ever, so a round moves them in 16 batches,
// one after another. Aggregation sums each group's arcs in a hash table of its own.
#include "analytics/communities/multilevel.h"

#include "kernels/opencl/prefix.h"

#include <math.h>
#include <string.h>

static const ClProgram programs[] = SHAPED_PROGRAMS("louvain.cl");

enum { BATCHES = 16 };

// Both are as in louvain.cl.
enum { LONG_ROW = 24 };
#define GAIN_UNIT 0x1p-16

typedef struct {
    const DeviceGraph *device_graph;
    Multilevel multilevel;
    ClCsr graph, original;
    Workspace coarse; // owns the buffers of `graph` after the first level
    size_t most_coarse_bytes;
    size_t long_rows; // that get a work-group each; 0 in the CPU shape
    // Offsets on the host: of the graph's rows, and of the next graph's hash tables.
    uint64_t *offsets, *coarse_offsets;
    ClBuffer strengths, labels, totals, active, choices, long_runs, tables, counters, table_starts,
        scratch;
} ClLevel;

static Status move_batch(const ClLevel *level, size_t batch, size_t salt, Error *error) {
    const ClCsr *graph = &level->graph;
    const DeviceGraph *device_graph = level->device_graph;
    const size_t runs = divide_up(graph->vertices, BATCHES),
                 group = device_graph_group(device_graph);
    const float penalty = (float)multilevel_penalty(&level->multilevel);
    TRY(GRAPH_LAUNCH(
        device_graph, programs, "louvain_choose",
        min_size(runs, device_graph_workers(device_graph, graph->vertices)), error,
        cl_buffer(&graph->offsets), cl_buffer(&graph->targets), cl_buffer(&graph->weights),
        cl_number(graph->vertices), cl_number(BATCHES), cl_number(batch), cl_number(salt),
        cl_real(penalty), cl_buffer(&level->strengths), cl_buffer(&level->labels),
        cl_buffer(&level->totals), cl_buffer(&level->active), cl_buffer(&level->tables),
        cl_buffer(&level->choices), cl_buffer(&level->long_runs), cl_buffer(&level->counters)));
    if (level->long_rows > 0)
        TRY(CL_LAUNCH_GROUPS(
            device_graph->device->opencl, &programs[true], "louvain_choose_long",
            device_graph_workers(device_graph, min_size(runs, level->long_rows) * group), group,
            error, cl_buffer(&graph->offsets), cl_buffer(&graph->targets),
            cl_buffer(&graph->weights), cl_real(penalty), cl_buffer(&level->strengths),
            cl_buffer(&level->labels), cl_buffer(&level->totals), cl_buffer(&level->active),
            cl_buffer(&level->tables), cl_buffer(&level->choices), cl_buffer(&level->long_runs),
            cl_buffer(&level->counters)));
    return GRAPH_LAUNCH(device_graph, programs, "louvain_move", runs, error,
                        cl_buffer(&graph->offsets), cl_buffer(&graph->targets), cl_number(runs),
                        cl_buffer(&level->choices), cl_buffer(&level->strengths),
                        cl_buffer(&level->labels), cl_buffer(&level->totals),
                        cl_buffer(&level->active), cl_buffer(&level->long_runs));
}

static Status move(void *state, Error *error) {
    ClLevel *level = state;
    Multilevel *multilevel = &level->multilevel;
    const size_t bytes = multilevel->vertices * sizeof(uint32_t);
    uint32_t *integers = (uint32_t *)multilevel->scratch;
    for (size_t vertex = 0; vertex < multilevel->vertices; vertex++)
        integers[vertex] = (uint32_t)multilevel->strengths[vertex];
    TRY(cl_write(&level->strengths, 0, integers, bytes, error));
    memset(integers, 0, bytes);
    for (size_t vertex = 0; vertex < multilevel->vertices; vertex++)
        integers[multilevel->labels[vertex]] += (uint32_t)multilevel->strengths[vertex];
    TRY(cl_write(&level->totals, 0, integers, bytes, error));
    TRY(cl_write(&level->labels, 0, multilevel->labels, bytes, error));
    level->long_rows = 0;
    for (size_t row = 0; level->device_graph->gpu_shape && row < multilevel->vertices; row++)
        level->long_rows += level->offsets[row + 1] - level->offsets[row] > LONG_ROW;
    TRY(cl_fill(&level->active, UINT32_MAX, error));
    for (size_t round = 0; round < MOST_ROUNDS_PER_LEVEL; round++) {
        const size_t salt = random_next(&multilevel->random);
        uint64_t counters[3];
        TRY(cl_fill(&level->counters, 0, error));
        for (size_t batch = 0; batch < min_size(BATCHES, multilevel->vertices); batch++)
            TRY(move_batch(level, batch, salt, error));
        TRY(cl_read(&level->counters, counters, sizeof counters, error));
        if (!multilevel_end_round(multilevel, counters[0], counters[1],
                                  (double)counters[2] * GAIN_UNIT))
            break;
    }
    return cl_read(&level->labels, multilevel->labels, bytes, error);
}

static Status fill_tables(const ClLevel *level, const int32_t *groups, size_t count, Error *error) {
    const ClCsr *graph = &level->graph;
    uint64_t *coarse_offsets = level->coarse_offsets;
    multilevel_coarse_offsets(&level->multilevel, level->offsets, groups, count, coarse_offsets);
    TRY(cl_write(&level->table_starts, 0, coarse_offsets, (count + 1) * sizeof *coarse_offsets,
                 error));
    TRY(cl_write(&level->labels, 0, groups, graph->vertices * sizeof *groups, error));
    return GRAPH_LAUNCH(level->device_graph, programs, "louvain_gather",
                        device_graph_items(level->device_graph, graph->arcs), error,
                        cl_buffer(&graph->offsets), cl_buffer(&graph->targets),
                        cl_buffer(&graph->weights), cl_number(graph->vertices),
                        cl_number(level->device_graph->span), cl_buffer(&level->labels),
                        cl_buffer(&level->table_starts), cl_buffer(&level->tables));
}

// Turns the hash tables into the graph's rows. If the graph has no targets yet, this only counts
// each row's arcs. The totals are not needed between levels, so their buffer has those counts.
static Status read_tables(const ClLevel *level, Error *error) {
    const ClCsr *graph = &level->graph;
    const DeviceGraph *device_graph = level->device_graph;
    return GRAPH_LAUNCH(
        device_graph, programs, "louvain_list",
        device_graph_items(device_graph, level->coarse_offsets[graph->vertices]), error,
        cl_buffer(&level->table_starts), cl_buffer(&level->tables), cl_number(graph->vertices),
        cl_number(device_graph->span), cl_buffer(&graph->offsets), cl_buffer(&level->totals),
        cl_buffer(&graph->targets), cl_buffer(&graph->weights), cl_buffer(&level->counters));
}

static Status coarsen(void *state, const int32_t *groups, size_t count, Error *error) {
    ClLevel *level = state;
    ClCsr *graph = &level->graph;
    const size_t offset_bytes = (count + 1) * sizeof(uint64_t);
    level->multilevel.answer->work += graph->arcs;
    TRY(fill_tables(level, groups, count, error));
    TRY(cl_wait(level->coarse.opencl, error));
    workspace_destroy(&level->coarse);
    *graph = (ClCsr){.vertices = count};
    TRY(workspace_filled(&level->coarse, offset_bytes, 0, &graph->offsets, error));
    TRY(cl_fill(&level->totals, 0, error));
    TRY(read_tables(level, error));
    TRY(cl_prefix_sums(&graph->offsets, count, &level->scratch, error));
    TRY(cl_read(&graph->offsets, level->offsets, offset_bytes, error));
    graph->arcs = level->offsets[count];
    TRY(workspace_buffer(&level->coarse, graph->arcs * sizeof(uint32_t), &graph->targets, error));
    TRY(workspace_buffer(&level->coarse, graph->arcs * sizeof(uint32_t), &graph->weights, error));
    level->most_coarse_bytes = max_size(level->most_coarse_bytes, level->coarse.bytes.device);
    TRY(cl_fill(&level->counters, 0, error));
    TRY(read_tables(level, error));
    uint64_t cut = 0;
    TRY(cl_read(&level->counters, &cut, sizeof cut, error));
    level->multilevel.cut = (double)cut;
    return STATUS_OK;
}

static void restart(void *state) {
    ClLevel *level = state;
    level->graph = level->original;
    memcpy(level->offsets, level->multilevel.original.offsets,
           (level->graph.vertices + 1) * sizeof *level->offsets);
}

// Rounds the weights of `graph` to integers, and uploads them to `buffer`.
static Status round_weights(const GraphJob *job, Csr *graph, ClBuffer *buffer, Error *error) {
    const float *given = graph->weights, *loops = graph->loops;
    uint32_t *integers = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, graph->weights, graph->arcs, error));
    TRY(WORKSPACE_ARRAY(job->workspace, integers, graph->arcs, error));
    double total = 0;
    for (size_t arc = 0; arc < graph->arcs; arc++)
        total += given[arc];
    for (size_t vertex = 0; loops && vertex < graph->vertices; vertex++)
        total += csr_loop_strength(graph, vertex);
    const double scale = total > 0 ? 0x1p31 / total : 0;
    if (loops)
        TRY(WORKSPACE_ARRAY(job->workspace, graph->loops, graph->vertices, error));
    for (size_t vertex = 0; loops && vertex < graph->vertices; vertex++)
        graph->loops[vertex] = roundf((float)(loops[vertex] * scale));
#pragma omp parallel for
    for (size_t arc = 0; arc < graph->arcs; arc++)
        integers[arc] = (uint32_t)(graph->weights[arc] = roundf((float)(given[arc] * scale)));
    job->answer->epsilon = (double)(graph->arcs + (loops ? 2 * graph->vertices : 0)) * 0x1p-30;
    return workspace_upload(job->workspace, integers, graph->arcs * sizeof *integers, buffer,
                            error);
}

static Status open_level(const GraphJob *job, Csr graph, ClLevel *level, Error *error) {
    Workspace *workspace = job->workspace;
    const size_t vertices = graph.vertices, bytes = vertices * sizeof(uint32_t);
    if (graph.arcs > INT32_MAX)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "louvain on OpenCL takes up to 2^30 edges; use the device cpu");
    if (graph.offsets != job->graph->network.out.offsets)
        TRY(cl_csr_upload(workspace, &graph, false, &level->original, error));
    if (graph.weights)
        TRY(round_weights(job, &graph, &level->original.weights, error));
    TRY(multilevel_open(job, &graph, &level->multilevel, error));
    TRY(WORKSPACE_ARRAY(workspace, level->offsets, 2 * (vertices + 1), error));
    level->coarse_offsets = level->offsets + vertices + 1;
    restart(level);
    TRY(workspace_buffer(workspace, bytes, &level->strengths, error));
    TRY(workspace_buffer(workspace, bytes, &level->labels, error));
    TRY(workspace_buffer(workspace, bytes, &level->totals, error));
    TRY(workspace_buffer(workspace, round_up(vertices, sizeof(uint32_t)), &level->active, error));
    TRY(workspace_buffer(workspace, divide_up(vertices, BATCHES) * sizeof(uint64_t),
                         &level->choices, error));
    TRY(workspace_filled(workspace, (divide_up(vertices, BATCHES) + 1) * sizeof(uint32_t), 0,
                         &level->long_runs, error));
    TRY(workspace_buffer(workspace, 3 * sizeof(uint64_t), &level->counters, error));
    TRY(workspace_buffer(workspace, (vertices + 1) * sizeof(uint64_t), &level->table_starts,
                         error));
    TRY(workspace_buffer(workspace, cl_prefix_scratch_bytes(vertices), &level->scratch, error));
    return workspace_filled(workspace, (graph.arcs + graph.arcs / 2 + vertices) * sizeof(uint64_t),
                            0, &level->tables, error);
}

Status louvain_on_opencl(const GraphJob *job, const Csr *graph, Error *error) {
    ClLevel level = {job->graph, .original = job->graph->out,
                     .coarse.opencl = job->workspace->opencl};
    Status status = open_level(job, *graph, &level, error);
    if (status == STATUS_OK)
        status = louvain_run_levels(&level.multilevel, &(LouvainSteps){move, coarsen, restart},
                                    &level, error);
    job->workspace->bytes.device += level.most_coarse_bytes;
    workspace_destroy(&level.coarse);
    return status;
}
