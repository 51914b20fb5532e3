// OpenCL 1.2 has no atomic load for a shared forest, so this hooks and jumps in separate launches.
#include "analytics/components/components.h"

static const ClProgram program = {.files =
                                      (const char *const[]){"sparse.cl", "components.cl", NULL}};

enum { FIRST_ROUNDS = 2 };

typedef struct {
    const DeviceGraph *device_graph;
    ClDevice *device;
    size_t items;
    ClBuffer labels, hooks; // equal and flat between rounds
    ClBuffer sample, changed, work;
} Forest;

// Reads the flag, and lowers it.
static Status has_changed(const Forest *forest, bool *changed, Error *error) {
    uint32_t flag = 0;
    TRY(cl_read(&forest->changed, &flag, sizeof flag, error));
    *changed = flag;
    return cl_fill(&forest->changed, 0, error);
}

static Status jump(const Forest *forest, const ClBuffer *from, const ClBuffer *to, Error *error) {
    return CL_LAUNCH(forest->device, &program, "components_jump", forest->items, error,
                     cl_buffer(from), cl_number(forest->device_graph->out.vertices),
                     cl_number(forest->device_graph->span), cl_buffer(to),
                     cl_buffer(&forest->changed));
}

// A jump that changes nothing has copied a flat forest.
static Status flatten(Forest *forest, Error *error) {
    for (bool changed = true; changed;) {
        TRY(jump(forest, &forest->hooks, &forest->labels, error));
        TRY(has_changed(forest, &changed, error));
        SWAP(forest->hooks, forest->labels);
    }
    return STATUS_OK;
}

// Hooks along each row's first `most` arcs, but not in the component of `skipped`.
static Status hook(const Forest *forest, const ClCsr *csr, size_t most, uint32_t skipped,
                   Error *error) {
    return CL_LAUNCH(forest->device, &program, "components_hook", forest->items, error,
                     cl_buffer(&csr->offsets), cl_buffer(&csr->targets), cl_number(csr->vertices),
                     cl_number(forest->device_graph->span), cl_number(most), cl_number(skipped),
                     cl_buffer(&forest->labels), cl_buffer(&forest->hooks),
                     cl_buffer(&forest->changed), cl_buffer(&forest->work));
}

static Status end_round(Forest *forest, GraphAnswer *answer, bool *changed, Error *error) {
    answer->rounds++;
    TRY(has_changed(forest, changed, error));
    return *changed ? flatten(forest, error) : STATUS_OK;
}

static Status find_largest(const Forest *forest, uint32_t *largest, Error *error) {
    uint32_t sample[COMPONENT_SAMPLE];
    TRY(CL_LAUNCH(forest->device, &program, "components_sample", COMPONENT_SAMPLE, error,
                  cl_buffer(&forest->labels), cl_number(forest->device_graph->out.vertices),
                  cl_number(COMPONENT_SAMPLE), cl_buffer(&forest->sample)));
    TRY(cl_read(&forest->sample, sample, sizeof sample, error));
    *largest = commonest_label(sample);
    return STATUS_OK;
}

static Status start(const Job *job, Forest *forest, Error *error) {
    Workspace *workspace = job->workspace;
    const size_t vertices = job->answer->count;
    TRY(workspace_buffer(workspace, vertices * sizeof(uint32_t), &forest->labels, error));
    TRY(workspace_buffer(workspace, vertices * sizeof(uint32_t), &forest->hooks, error));
    TRY(workspace_buffer(workspace, COMPONENT_SAMPLE * sizeof(uint32_t), &forest->sample, error));
    TRY(workspace_filled(workspace, sizeof(uint32_t), 0, &forest->changed, error));
    TRY(workspace_filled(workspace, sizeof(uint64_t), 0, &forest->work, error));
    const ClCsr *out = &job->device_graph->out;
    job->answer->rounds++;
    TRY(CL_LAUNCH(forest->device, &program, "components_start", forest->items, error,
                  cl_buffer(&out->offsets), cl_buffer(&out->targets), cl_number(vertices),
                  cl_number(job->device_graph->span), cl_buffer(&forest->hooks),
                  cl_buffer(&forest->work)));
    return flatten(forest, error);
}

// A hook may lose to a lower one, so later rounds read the first arcs again.
Status components_on_opencl(const Job *job, Error *error) {
    const DeviceGraph *device_graph = job->device_graph;
    GraphAnswer *answer = job->answer;
    Forest forest = {device_graph, device_graph->device->opencl,
                     .items = device_graph_items(device_graph, answer->count)};
    TRY(start(job, &forest, error));
    bool changed = false;
    for (size_t round = 0; round < FIRST_ROUNDS; round++) {
        TRY(hook(&forest, &device_graph->out, FIRST_ARCS, NO_VERTEX, error));
        TRY(end_round(&forest, answer, &changed, error));
    }
    do {
        uint32_t largest = 0;
        TRY(find_largest(&forest, &largest, error));
        TRY(hook(&forest, &device_graph->out, UINT32_MAX, largest, error));
        if (device_graph->network.out.directed)
            TRY(hook(&forest, &device_graph->in, UINT32_MAX, largest, error));
        TRY(end_round(&forest, answer, &changed, error));
    } while (changed);
    uint64_t work = 0;
    TRY(cl_read(&forest.work, &work, sizeof work, error));
    answer->work = work;
    return cl_read(&forest.labels, answer->wholes, answer->count * sizeof *answer->wholes, error);
}
