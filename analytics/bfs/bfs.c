// Breadth-first search gives each vertex its number of hops from the source, one level at a time.
//
// A top-down step follows every arc that leaves the frontier. A bottom-up step instead lets every
// unvisited vertex look for a neighbour in the frontier, and stop at the first. Top-down is cheaper
// while the frontier is small. Bottom-up skips most arcs once the frontier is large, but has to
// look at every vertex. The default variant chooses between them at each level (Beamer, Asanović
// and Patterson, "Direction-Optimizing Breadth-First Search", 2012).
//
// This file makes that choice. The steps themselves are in bfs_cpu.c and bfs_cl.c.
#include "analytics/bfs/bfs.h"

// The paper's alpha and beta. The search turns bottom-up when the frontier has over 1/15 of the
// unexplored arcs, and turns back when the frontier is shrinking and has at most 1/18 of the
// vertices.
enum { ARCS_DIVISOR = 15, VERTICES_DIVISOR = 18 };

size_t bfs_few(const Csr *graph) {
    return graph->vertices / VERTICES_DIVISOR;
}

Status bfs_run_levels(const GraphJob *job, const BfsSteps *steps, void *state, Error *error) {
    const BfsVariant variant = ((const BfsParams *)job->params)->variant;
    const Csr *graph = &job->graph->network.out;
    const size_t few = bfs_few(graph);
    size_t frontier = 1, arcs_left = graph->arcs;
    bool is_bottom_up = variant == BFS_BOTTOM_UP;
    for (int32_t level = 1; frontier > 0; level++) {
        answer_add_round(job->answer, frontier);
        const size_t before = frontier;
        uint64_t arcs = 0;
        if (!is_bottom_up) {
            TRY(steps->count_arcs(state, frontier, &arcs, error));
            // A bottom-up step looks at every vertex, so it never pays for only a few arcs.
            is_bottom_up =
                variant != BFS_TOP_DOWN && arcs > max_size(arcs_left / ARCS_DIVISOR, few);
            arcs_left -= arcs;
        }
        TRY((is_bottom_up ? steps->bottom_up : steps->top_down)(state, level, &frontier, error));
        job->answer->work += is_bottom_up ? 0 : arcs;
        is_bottom_up &= variant == BFS_BOTTOM_UP || frontier >= before || frontier > few;
    }
    return STATUS_OK;
}

static const Param entries[] = {
    {PARAM(BfsParams, variant, PARAM_CHOICE, STAGE_BUILD), .label = "",
     .choices = (const char *const[]){"direction_optimising", "top_down", "bottom_up", NULL},
     .help = "top_down follows the frontier's arcs; bottom_up has each unvisited vertex look for a "
             "parent in the frontier; direction_optimising picks the cheaper at each level"},
    {SOURCE_VERTEX_PARAM(BfsParams)},
};

static const ParamTable params = PARAM_TABLE(BfsParams, entries);

static Status check(const void *given, size_t vertices, bool on_opencl, Error *error) {
    (void)on_opencl;
    return check_vertex("source", ((const BfsParams *)given)->source, vertices, error);
}

static Status run(const GraphJob *job, Error *error) {
    return (job->graph->device->opencl ? bfs_on_opencl : bfs_on_cpu)(job, error);
}

const Algorithm bfs_algorithm = {
    .name = "bfs",
    .label = "BFS",
    .help = "Breadth-first search: each vertex's number of hops from the source, or -1 if it is "
            "unreachable.",
    .value_name = "level",
    .values = VALUES_INTEGER,
    .params = &params,
    .needs = {.arcs_in = true, .spreads = true},
    .vertex_bytes = 25,
    .check = check,
    .run = run,
    .verify = bfs_verify,
};
