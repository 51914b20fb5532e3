// The steps of breadth-first search on OpenCL, with the kernels of bfs.cl. There are two bitmaps of
// visited vertices: a step only reads `seen` and marks what it finds in `claimed`, and `seen` is
// brought up to date afterwards.
#include "analytics/bfs/bfs.h"

#include "analytics/frontier_cl.h"

enum { WORD = 32 };

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "bfs.cl", NULL}};

typedef struct {
    const DeviceGraph *graph;
    ClDevice *device;
    Balancer balancer;
    size_t words;
    ClBuffer levels, seen, claimed, frontier, next, found, work;
} Bfs;

static Status count_arcs(void *state, size_t frontier, uint64_t *arcs, Error *error) {
    Bfs *bfs = state;
    TRY(balancer_measure(&bfs->balancer, &bfs->frontier, frontier, error));
    *arcs = bfs->balancer.arcs;
    return STATUS_OK;
}

static Status advance(Bfs *bfs, size_t *frontier, Error *error) {
    uint32_t found = 0;
    TRY(cl_read(&bfs->found, &found, sizeof found, error));
    *frontier = found;
    SWAP(bfs->frontier, bfs->next);
    return cl_fill(&bfs->found, 0, error);
}

static Status mark_frontier_seen(const Bfs *bfs, int32_t level, size_t frontier, Error *error) {
    return CL_LAUNCH(bfs->device, &program, "bfs_see_list", max_size(frontier, 1), error,
                     cl_buffer(&bfs->frontier), cl_number(frontier), cl_number((size_t)level),
                     cl_buffer(&bfs->levels), cl_buffer(&bfs->seen));
}

static Status copy_claimed_to_seen(const Bfs *bfs, Error *error) {
    return CL_LAUNCH(bfs->device, &program, "bfs_copy_words", bfs->words, error,
                     cl_buffer(&bfs->claimed), cl_number(bfs->words), cl_buffer(&bfs->seen));
}

static Status top_down(void *state, int32_t level, size_t *frontier, Error *error) {
    Bfs *bfs = state;
    const DeviceGraph *graph = bfs->graph;
    TRY(CL_LAUNCH(bfs->device, &program, "bfs_top_down",
                  device_graph_items(graph, bfs->balancer.arcs), error,
                  cl_buffer(&graph->out.offsets), cl_buffer(&graph->out.targets),
                  cl_buffer(&bfs->frontier), cl_number(*frontier), cl_buffer(&bfs->balancer.starts),
                  cl_number(graph->span), cl_buffer(&bfs->seen), cl_buffer(&bfs->claimed),
                  cl_buffer(&bfs->next), cl_buffer(&bfs->found)));
    TRY(advance(bfs, frontier, error));
    return mark_frontier_seen(bfs, level, *frontier, error);
}

static Status bottom_up(void *state, int32_t level, size_t *frontier, Error *error) {
    Bfs *bfs = state;
    const DeviceGraph *graph = bfs->graph;
    const size_t span = divide_up(graph->span, WORD);
    TRY(CL_LAUNCH(bfs->device, &program, "bfs_bottom_up", divide_up(bfs->words, span), error,
                  cl_buffer(&graph->in.offsets), cl_buffer(&graph->in.targets),
                  cl_number(graph->in.vertices), cl_number(span), cl_number((size_t)level),
                  cl_buffer(&bfs->levels), cl_buffer(&bfs->seen), cl_buffer(&bfs->claimed),
                  cl_buffer(&bfs->next), cl_buffer(&bfs->found), cl_buffer(&bfs->work)));
    TRY(copy_claimed_to_seen(bfs, error));
    return advance(bfs, frontier, error);
}

static Status start(const GraphJob *job, Bfs *bfs, Error *error) {
    Workspace *workspace = job->workspace;
    const size_t list_bytes = job->answer->count * sizeof(uint32_t);
    const size_t set_bytes = bfs->words * sizeof(uint32_t);
    TRY(balancer_create(job, &bfs->balancer, error));
    TRY(workspace_filled(workspace, list_bytes, UINT32_MAX, &bfs->levels, error));
    TRY(workspace_filled(workspace, set_bytes, 0, &bfs->seen, error));
    TRY(workspace_filled(workspace, set_bytes, 0, &bfs->claimed, error));
    TRY(workspace_buffer(workspace, list_bytes, &bfs->frontier, error));
    TRY(workspace_buffer(workspace, list_bytes, &bfs->next, error));
    TRY(workspace_filled(workspace, sizeof(uint32_t), 0, &bfs->found, error));
    TRY(workspace_filled(workspace, sizeof(uint64_t), 0, &bfs->work, error));
    const uint32_t source = (uint32_t)((const BfsParams *)job->params)->source;
    const uint32_t bit = 1U << source % WORD;
    TRY(cl_write(&bfs->frontier, 0, &source, sizeof source, error));
    TRY(cl_write(&bfs->claimed, source / WORD * sizeof bit, &bit, sizeof bit, error));
    return mark_frontier_seen(bfs, 0, 1, error);
}

Status bfs_on_opencl(const GraphJob *job, Error *error) {
    GraphAnswer *answer = job->answer;
    Bfs bfs = {.graph = job->graph,
               .device = job->graph->device->opencl,
               .words = divide_up(answer->count, WORD)};
    TRY(start(job, &bfs, error));
    TRY(bfs_run_levels(job, &(BfsSteps){count_arcs, top_down, bottom_up}, &bfs, error));
    uint64_t work = 0;
    TRY(cl_read(&bfs.work, &work, sizeof work, error));
    answer->work += work;
    return cl_read(&bfs.levels, answer->integers, answer->count * sizeof *answer->integers, error);
}
