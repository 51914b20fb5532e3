#include "analytics/frontier_cl.h"

#include "kernels/opencl/prefix.h"

static const ClProgram program = {.files = (const char *const[]){"frontier.cl", NULL}};

Status balancer_create(const GraphJob *job, Balancer *balancer, Error *error) {
    const size_t vertices = job->graph->out.vertices;
    *balancer = (Balancer){.graph = job->graph};
    TRY(workspace_buffer(job->workspace, (vertices + 1) * sizeof(uint64_t), &balancer->starts,
                         error));
    return workspace_buffer(job->workspace, cl_prefix_scratch_bytes(vertices), &balancer->scratch,
                            error);
}

Status balancer_measure(Balancer *balancer, const ClBuffer *list, size_t count, Error *error) {
    TRY(CL_LAUNCH(list->device, &program, "list_degrees", max_size(count, 1), error,
                  cl_buffer(&balancer->graph->out.offsets), cl_buffer(list), cl_number(count),
                  cl_buffer(&balancer->starts)));
    TRY(cl_prefix_sums(&balancer->starts, count, &balancer->scratch, error));
    return cl_read(&balancer->scratch, &balancer->arcs, sizeof balancer->arcs, error);
}
