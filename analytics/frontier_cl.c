#include "analytics/frontier_cl.h"

#include <string.h>

enum { GPU_PIECE_ARCS = 32, CPU_PIECE_ARCS = 256, GPU_LANES = 8 }; // as in frontier.cl

// A batch's launches are sized for a frontier that grows by this factor, or up to so many arcs.
enum { GROWTH = 4, FEW_ARCS = 4096, HISTORY_DIVISOR = 4 };

// A piece of a row takes two words.
size_t frontier_bytes(const DeviceGraph *graph) {
    const size_t piece_arcs = graph->gpu_shape ? GPU_PIECE_ARCS : CPU_PIECE_ARCS;
    return (graph->out.vertices + graph->out.arcs / piece_arcs) * 2 * sizeof(uint32_t);
}

Status frontier_create(const DeviceGraph *graph, Workspace *workspace, Frontier *frontier,
                       Error *error) {
    *frontier = (Frontier){.graph = graph};
    TRY(workspace_buffer(workspace, frontier_bytes(graph), &frontier->pieces, error));
    return workspace_buffer(workspace, sizeof frontier->sizes, &frontier->log, error);
}

static size_t log_bytes(const Frontier *frontier) {
    return (frontier->rounds + 1) * sizeof *frontier->sizes;
}

Status frontier_start_batch(Frontier *frontier, FrontierSize size, size_t history,
                            uint64_t most_arcs, Error *error) {
    const DeviceGraph *graph = frontier->graph;
    frontier->rounds = min_size(1 + history / HISTORY_DIVISOR, MOST_BATCH_ROUNDS);
    frontier->most_arcs = min_size(most_arcs, max_size(GROWTH * size.arcs, FEW_ARCS));
    const size_t tasks = graph->gpu_shape ? (size_t)size.pieces * GPU_LANES : size.arcs;
    const bool may_grow = graph->gpu_shape && frontier->rounds > 1;
    frontier->arc_items =
        device_graph_workers(graph, may_grow ? max_size(GROWTH * tasks, FEW_ARCS) : tasks);
    frontier->found_items =
        min_size(frontier->arc_items, device_graph_workers(graph, graph->out.vertices));
    memset(frontier->sizes, 0, log_bytes(frontier));
    frontier->sizes[0] = size;
    return cl_write(&frontier->log, 0, frontier->sizes, log_bytes(frontier), error);
}

Status frontier_read_sizes(Frontier *frontier, Error *error) {
    return cl_read(&frontier->log, frontier->sizes, log_bytes(frontier), error);
}

bool frontier_has_run(const Frontier *frontier, size_t round) {
    const FrontierSize *size = &frontier->sizes[round];
    return round == 0 ||
           (round < frontier->rounds && size->vertices > 0 && size->arcs <= frontier->most_arcs);
}
