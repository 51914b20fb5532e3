// Which way each level is searched.
#include "analytics/bfs/bfs.h"

// Beamer's rule: turn bottom-up when the frontier has this share of the arcs that are left, and
// back when it is shrinking and has less than that share of the vertices.
enum { ARCS_DIVISOR = 15, VERTICES_DIVISOR = 18 };

Status bfs_search(const Job *job, const BfsSteps *steps, void *state, Error *error) {
    const BfsVariant variant = ((const BfsParams *)job->params)->variant;
    const Csr *graph = &job->device_graph->network.out;
    const size_t few = graph->vertices / VERTICES_DIVISOR;
    size_t frontier = 1, arcs_left = graph->arcs;
    bool upward = variant == BFS_BOTTOM_UP;
    for (int32_t level = 1; frontier > 0; level++) {
        answer_add_round(job->answer, frontier);
        const size_t before = frontier;
        uint64_t arcs = 0;
        if (!upward) {
            TRY(steps->measure(state, frontier, &arcs, error));
            // A step from the bottom looks at every vertex, which few arcs never repay.
            upward = variant != BFS_TOP_DOWN && arcs > max_size(arcs_left / ARCS_DIVISOR, few);
            arcs_left -= arcs;
        }
        TRY((upward ? steps->bottom_up : steps->top_down)(state, level, &frontier, error));
        job->answer->work += upward ? 0 : arcs;
        upward &= variant == BFS_BOTTOM_UP || frontier >= before || frontier > few;
    }
    return STATUS_OK;
}

static const Param entries[] = {
    {PARAM(BfsParams, variant, PARAM_CHOICE, STAGE_BUILD), .label = "",
     .choices = (const char *const[]){"direction_optimising", "top_down", "bottom_up", NULL},
     .help = "The frontier looks for new vertices (top_down), or they look for it (bottom_up), or "
             "each level takes the cheaper way"},
    {SOURCE_VERTEX_PARAM(BfsParams)},
};

static const ParamTable params = PARAM_TABLE(BfsParams, entries);

static Status check(const void *given, size_t vertices, bool on_opencl, Error *error) {
    (void)on_opencl;
    return check_vertex("source", ((const BfsParams *)given)->source, vertices, error);
}

static Status run(const Job *job, Error *error) {
    return (job->device_graph->device->opencl ? bfs_on_opencl : bfs_on_cpu)(job, error);
}

const Algorithm bfs_algorithm = {
    .name = "bfs",
    .label = "BFS",
    .help = "Breadth-first search: each vertex's hops from the source, or -1.",
    .value_name = "level",
    .values = VALUES_WHOLE,
    .params = &params,
    .reads = {.arcs_in = true},
    .vertex_bytes = 25,
    .check = check,
    .run = run,
    .verify = bfs_verify,
};
