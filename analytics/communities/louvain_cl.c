// Louvain's method on OpenCL. Weights are whole numbers with a total below 2^32, so that atomics
// can add them, and the result is the same in any order. Vertices that all moved at once would swap
// places for ever, so a round takes them in batches.
#include "analytics/communities/climb.h"

#include "kernels/opencl/prefix.h"

#include <math.h>
#include <string.h>

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "louvain.cl", NULL}};

enum { BATCHES = 16 };
#define GAIN_UNIT 0x1p-16 // as in louvain.cl

typedef struct {
    const DeviceGraph *device_graph;
    Climb climb;
    ClCsr graph, bottom;
    Workspace coarse; // which holds the graph, above the first level
    size_t most_coarse_bytes;
    uint64_t *offsets, *rooms; // on the host: of the graph's rows, and of the next graph's tables
    ClBuffer strengths, labels, totals, active, choices, tables, tallies, room_starts, scratch;
} Level;

static Status move_batch(const Level *level, size_t batch, size_t salt, Error *error) {
    const ClCsr *graph = &level->graph;
    ClDevice *device = level->device_graph->device->opencl;
    const size_t span = divide_up(level->device_graph->span, BATCHES);
    const size_t runs = divide_up(graph->vertices, BATCHES);
    TRY(CL_LAUNCH(
        device, &program, "louvain_choose", divide_up(runs, span), error,
        cl_buffer(&graph->offsets), cl_buffer(&graph->targets), cl_buffer(&graph->weights),
        cl_number(graph->vertices), cl_number(span), cl_number(BATCHES), cl_number(batch),
        cl_number(salt), cl_real((float)climb_penalty(&level->climb)), cl_buffer(&level->strengths),
        cl_buffer(&level->labels), cl_buffer(&level->totals), cl_buffer(&level->active),
        cl_buffer(&level->tables), cl_buffer(&level->choices), cl_buffer(&level->tallies)));
    return CL_LAUNCH(device, &program, "louvain_move", runs, error, cl_buffer(&graph->offsets),
                     cl_buffer(&graph->targets), cl_number(runs), cl_buffer(&level->choices),
                     cl_buffer(&level->strengths), cl_buffer(&level->labels),
                     cl_buffer(&level->totals), cl_buffer(&level->active));
}

static Status move(void *state, Error *error) {
    Level *level = state;
    Climb *climb = &level->climb;
    const size_t bytes = climb->vertices * sizeof(uint32_t);
    uint32_t *wholes = (uint32_t *)climb->scratch;
    for (size_t vertex = 0; vertex < climb->vertices; vertex++)
        wholes[vertex] = (uint32_t)climb->strengths[vertex];
    TRY(cl_write(&level->strengths, 0, wholes, bytes, error));
    memset(wholes, 0, bytes);
    for (size_t vertex = 0; vertex < climb->vertices; vertex++)
        wholes[climb->labels[vertex]] += (uint32_t)climb->strengths[vertex];
    TRY(cl_write(&level->totals, 0, wholes, bytes, error));
    TRY(cl_write(&level->labels, 0, climb->labels, bytes, error));
    TRY(cl_fill(&level->active, UINT32_MAX, error));
    for (size_t round = 0; round < MOST_ROUNDS_A_LEVEL; round++) {
        const size_t salt = random_next(&climb->random);
        uint64_t tallies[3];
        TRY(cl_fill(&level->tallies, 0, error));
        for (size_t batch = 0; batch < min_size(BATCHES, climb->vertices); batch++)
            TRY(move_batch(level, batch, salt, error));
        TRY(cl_read(&level->tallies, tallies, sizeof tallies, error));
        if (!climb_goes_on(climb, tallies[0], tallies[1], (double)tallies[2] * GAIN_UNIT))
            break;
    }
    return cl_read(&level->labels, climb->labels, bytes, error);
}

static Status fill_tables(const Level *level, const int32_t *groups, size_t count, Error *error) {
    const ClCsr *graph = &level->graph;
    uint64_t *rooms = level->rooms;
    climb_rooms(&level->climb, level->offsets, groups, count, rooms);
    TRY(cl_write(&level->room_starts, 0, rooms, (count + 1) * sizeof *rooms, error));
    TRY(cl_write(&level->labels, 0, groups, graph->vertices * sizeof *groups, error));
    return CL_LAUNCH(level->device_graph->device->opencl, &program, "louvain_gather",
                     device_graph_items(level->device_graph, graph->arcs), error,
                     cl_buffer(&graph->offsets), cl_buffer(&graph->targets),
                     cl_buffer(&graph->weights), cl_number(graph->vertices),
                     cl_number(level->device_graph->span), cl_buffer(&level->labels),
                     cl_buffer(&level->room_starts), cl_buffer(&level->tables));
}

// While the graph has no targets, this counts each row's.
static Status read_tables(const Level *level, Error *error) {
    const ClCsr *graph = &level->graph;
    return CL_LAUNCH(level->device_graph->device->opencl, &program, "louvain_list", graph->vertices,
                     error, cl_buffer(&level->room_starts), cl_buffer(&level->tables),
                     cl_number(graph->vertices), cl_buffer(&graph->offsets),
                     cl_buffer(&graph->targets), cl_buffer(&graph->weights),
                     cl_buffer(&level->tallies));
}

static Status coarsen(void *state, const int32_t *groups, size_t count, Error *error) {
    Level *level = state;
    ClCsr *graph = &level->graph;
    const size_t offset_bytes = (count + 1) * sizeof(uint64_t);
    level->climb.answer->work += graph->arcs;
    TRY(fill_tables(level, groups, count, error));
    TRY(cl_wait(level->coarse.opencl, error));
    workspace_destroy(&level->coarse);
    *graph = (ClCsr){.vertices = count};
    TRY(workspace_buffer(&level->coarse, offset_bytes, &graph->offsets, error));
    TRY(read_tables(level, error));
    TRY(cl_prefix_sums(&graph->offsets, count, &level->scratch, error));
    TRY(cl_read(&graph->offsets, level->offsets, offset_bytes, error));
    graph->arcs = level->offsets[count];
    TRY(workspace_buffer(&level->coarse, graph->arcs * sizeof(uint32_t), &graph->targets, error));
    TRY(workspace_buffer(&level->coarse, graph->arcs * sizeof(uint32_t), &graph->weights, error));
    level->most_coarse_bytes = max_size(level->most_coarse_bytes, level->coarse.bytes.device);
    TRY(cl_fill(&level->tallies, 0, error));
    TRY(read_tables(level, error));
    uint64_t cut = 0;
    TRY(cl_read(&level->tallies, &cut, sizeof cut, error));
    level->climb.cut = (double)cut;
    return STATUS_OK;
}

static void descend(void *state) {
    Level *level = state;
    level->graph = level->bottom;
    memcpy(level->offsets, level->climb.bottom.offsets,
           (level->graph.vertices + 1) * sizeof *level->offsets);
}

// Gives `graph` the rounded weights, and the device too.
static Status round_weights(const Job *job, Csr *graph, ClBuffer *buffer, Error *error) {
    const float *given = graph->weights, *loops = graph->loops;
    uint32_t *wholes = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, graph->weights, graph->arcs, error));
    TRY(WORKSPACE_ARRAY(job->workspace, wholes, graph->arcs, error));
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
        wholes[arc] = (uint32_t)(graph->weights[arc] = roundf((float)(given[arc] * scale)));
    job->answer->epsilon = (double)(graph->arcs + (loops ? 2 * graph->vertices : 0)) * 0x1p-30;
    return workspace_upload(job->workspace, wholes, graph->arcs * sizeof *wholes, buffer, error);
}

static Status open_level(const Job *job, Csr graph, Level *level, Error *error) {
    Workspace *workspace = job->workspace;
    const size_t vertices = graph.vertices, bytes = vertices * sizeof(uint32_t);
    if (graph.arcs > INT32_MAX)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "louvain on OpenCL takes up to 2^30 edges; use the device cpu");
    if (graph.offsets != job->device_graph->network.out.offsets)
        TRY(cl_csr_upload(workspace, &graph, false, &level->bottom, error));
    if (graph.weights)
        TRY(round_weights(job, &graph, &level->bottom.weights, error));
    TRY(climb_open(job, &graph, &level->climb, error));
    TRY(WORKSPACE_ARRAY(workspace, level->offsets, 2 * (vertices + 1), error));
    level->rooms = level->offsets + vertices + 1;
    descend(level);
    TRY(workspace_buffer(workspace, bytes, &level->strengths, error));
    TRY(workspace_buffer(workspace, bytes, &level->labels, error));
    TRY(workspace_buffer(workspace, bytes, &level->totals, error));
    TRY(workspace_buffer(workspace, round_up(vertices, sizeof(uint32_t)), &level->active, error));
    TRY(workspace_buffer(workspace, divide_up(vertices, BATCHES) * sizeof(uint64_t),
                         &level->choices, error));
    TRY(workspace_buffer(workspace, 3 * sizeof(uint64_t), &level->tallies, error));
    TRY(workspace_buffer(workspace, (vertices + 1) * sizeof(uint64_t), &level->room_starts, error));
    TRY(workspace_buffer(workspace, cl_prefix_scratch_bytes(vertices), &level->scratch, error));
    return workspace_filled(workspace, (graph.arcs + graph.arcs / 2 + vertices) * sizeof(uint64_t),
                            0, &level->tables, error);
}

Status louvain_on_opencl(const Job *job, const Csr *graph, Error *error) {
    Level level = {job->device_graph, .bottom = job->device_graph->out,
                   .coarse.opencl = job->workspace->opencl};
    Status status = open_level(job, *graph, &level, error);
    if (status == STATUS_OK)
        status =
            louvain_climb(&level.climb, &(LouvainSteps){move, coarsen, descend}, &level, error);
    job->workspace->bytes.device += level.most_coarse_bytes;
    workspace_destroy(&level.coarse);
    return status;
}
