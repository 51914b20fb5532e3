#include "analytics/bfs/bfs.h"

#include "analytics/frontier_cl.h"

enum { WORD = 32 };

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "bfs.cl", NULL}};

typedef struct {
    const DeviceGraph *device_graph;
    ClDevice *device;
    Balancer balancer;
    size_t words;
    ClBuffer levels, seen, claimed, frontier, next, found, work;
} Search;

static Status measure(void *state, size_t frontier, uint64_t *arcs, Error *error) {
    Search *search = state;
    TRY(balancer_measure(&search->balancer, &search->frontier, frontier, error));
    *arcs = search->balancer.arcs;
    return STATUS_OK;
}

static Status advance(Search *search, size_t *frontier, Error *error) {
    uint32_t found = 0;
    TRY(cl_read(&search->found, &found, sizeof found, error));
    *frontier = found;
    SWAP(search->frontier, search->next);
    return cl_fill(&search->found, 0, error);
}

static Status see_frontier(const Search *search, int32_t level, size_t frontier, Error *error) {
    return CL_LAUNCH(search->device, &program, "bfs_see_list", max_size(frontier, 1), error,
                     cl_buffer(&search->frontier), cl_number(frontier), cl_number((size_t)level),
                     cl_buffer(&search->levels), cl_buffer(&search->seen));
}

static Status see_claimed(const Search *search, Error *error) {
    return CL_LAUNCH(search->device, &program, "bfs_copy_words", search->words, error,
                     cl_buffer(&search->claimed), cl_number(search->words),
                     cl_buffer(&search->seen));
}

static Status top_down(void *state, int32_t level, size_t *frontier, Error *error) {
    Search *search = state;
    const DeviceGraph *device_graph = search->device_graph;
    TRY(CL_LAUNCH(search->device, &program, "bfs_top_down",
                  device_graph_items(device_graph, search->balancer.arcs), error,
                  cl_buffer(&device_graph->out.offsets), cl_buffer(&device_graph->out.targets),
                  cl_buffer(&search->frontier), cl_number(*frontier),
                  cl_buffer(&search->balancer.starts), cl_number(device_graph->span),
                  cl_buffer(&search->seen), cl_buffer(&search->claimed), cl_buffer(&search->next),
                  cl_buffer(&search->found)));
    TRY(advance(search, frontier, error));
    return see_frontier(search, level, *frontier, error);
}

static Status bottom_up(void *state, int32_t level, size_t *frontier, Error *error) {
    Search *search = state;
    const DeviceGraph *device_graph = search->device_graph;
    const size_t span = divide_up(device_graph->span, WORD);
    TRY(CL_LAUNCH(search->device, &program, "bfs_bottom_up", divide_up(search->words, span), error,
                  cl_buffer(&device_graph->in.offsets), cl_buffer(&device_graph->in.targets),
                  cl_number(device_graph->in.vertices), cl_number(span), cl_number((size_t)level),
                  cl_buffer(&search->levels), cl_buffer(&search->seen), cl_buffer(&search->claimed),
                  cl_buffer(&search->next), cl_buffer(&search->found), cl_buffer(&search->work)));
    TRY(see_claimed(search, error));
    return advance(search, frontier, error);
}

static Status start(const Job *job, Search *search, Error *error) {
    Workspace *workspace = job->workspace;
    const size_t list_bytes = job->answer->count * sizeof(uint32_t);
    const size_t set_bytes = search->words * sizeof(uint32_t);
    TRY(balancer_create(job, &search->balancer, error));
    TRY(workspace_filled(workspace, list_bytes, UINT32_MAX, &search->levels, error));
    TRY(workspace_filled(workspace, set_bytes, 0, &search->seen, error));
    TRY(workspace_filled(workspace, set_bytes, 0, &search->claimed, error));
    TRY(workspace_buffer(workspace, list_bytes, &search->frontier, error));
    TRY(workspace_buffer(workspace, list_bytes, &search->next, error));
    TRY(workspace_filled(workspace, sizeof(uint32_t), 0, &search->found, error));
    TRY(workspace_filled(workspace, sizeof(uint64_t), 0, &search->work, error));
    const uint32_t source = (uint32_t)((const BfsParams *)job->params)->source;
    const uint32_t bit = 1U << source % WORD;
    TRY(cl_write(&search->frontier, 0, &source, sizeof source, error));
    TRY(cl_write(&search->claimed, source / WORD * sizeof bit, &bit, sizeof bit, error));
    return see_frontier(search, 0, 1, error);
}

Status bfs_on_opencl(const Job *job, Error *error) {
    GraphAnswer *answer = job->answer;
    Search search = {.device_graph = job->device_graph,
                     .device = job->device_graph->device->opencl,
                     .words = divide_up(answer->count, WORD)};
    TRY(start(job, &search, error));
    TRY(bfs_search(job, &(BfsSteps){measure, top_down, bottom_up}, &search, error));
    uint64_t work = 0;
    TRY(cl_read(&search.work, &work, sizeof work, error));
    answer->work += work;
    return cl_read(&search.levels, answer->wholes, answer->count * sizeof *answer->wholes, error);
}
