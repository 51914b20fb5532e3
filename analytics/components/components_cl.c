// Afforest on OpenCL. OpenCL 1.2 has no atomic load, so work-items cannot share a union-find forest
// as the CPU's threads do. Each round instead has separate launches, as in Shiloach and Vishkin's
// algorithm: hooking points a root at a lower neighbouring root, and pointer jumping then makes
// every vertex point straight at its root.
#include "analytics/components/components.h"

static const ClProgram programs[] = SHAPED_PROGRAMS("components.cl");

enum { FIRST_ROUNDS = 2 };

typedef struct {
    const DeviceGraph *graph;
    size_t items;
    ClBuffer labels, hooks; // between rounds, both give each vertex's root
    ClBuffer sample, changed, work;
} ClForest;

// Reads the device's flag, and clears it.
static Status has_changed(const ClForest *forest, bool *changed, Error *error) {
    uint32_t flag = 0;
    TRY(cl_read(&forest->changed, &flag, sizeof flag, error));
    *changed = flag;
    return cl_fill(&forest->changed, 0, error);
}

static Status jump(const ClForest *forest, const ClBuffer *from, const ClBuffer *to, Error *error) {
    return GRAPH_LAUNCH(forest->graph, programs, "components_jump", forest->items, error,
                        cl_buffer(from), cl_number(forest->graph->out.vertices), cl_buffer(to),
                        cl_buffer(&forest->changed));
}

// Jumps pointers until every vertex points at its root. The last jump changes nothing, and so
// leaves both buffers equal.
static Status compress(ClForest *forest, Error *error) {
    for (bool changed = true; changed;) {
        TRY(jump(forest, &forest->hooks, &forest->labels, error));
        TRY(has_changed(forest, &changed, error));
        SWAP(forest->hooks, forest->labels);
    }
    return STATUS_OK;
}

// Hooks along the first `most` arcs of each vertex, except the vertices labelled `skipped`.
static Status hook(const ClForest *forest, const ClCsr *csr, size_t most, uint32_t skipped,
                   Error *error) {
    return GRAPH_LAUNCH(forest->graph, programs, "components_hook", forest->items, error,
                        cl_buffer(&csr->offsets), cl_buffer(&csr->targets),
                        cl_number(csr->vertices), cl_number(most), cl_number(skipped),
                        cl_buffer(&forest->labels), cl_buffer(&forest->hooks),
                        cl_buffer(&forest->changed), cl_buffer(&forest->work));
}

static Status end_round(ClForest *forest, GraphAnswer *answer, bool *changed, Error *error) {
    answer->rounds++;
    TRY(has_changed(forest, changed, error));
    return *changed ? compress(forest, error) : STATUS_OK;
}

static Status find_largest(const ClForest *forest, uint32_t *largest, Error *error) {
    uint32_t sample[COMPONENT_SAMPLE];
    TRY(GRAPH_LAUNCH(forest->graph, programs, "components_sample", COMPONENT_SAMPLE, error,
                     cl_buffer(&forest->labels), cl_number(forest->graph->out.vertices),
                     cl_number(COMPONENT_SAMPLE), cl_buffer(&forest->sample)));
    TRY(cl_read(&forest->sample, sample, sizeof sample, error));
    *largest = commonest_label(sample);
    return STATUS_OK;
}

static Status start(const GraphJob *job, ClForest *forest, Error *error) {
    Workspace *workspace = job->workspace;
    const size_t vertices = job->answer->count;
    TRY(workspace_buffer(workspace, vertices * sizeof(uint32_t), &forest->labels, error));
    TRY(workspace_buffer(workspace, vertices * sizeof(uint32_t), &forest->hooks, error));
    TRY(workspace_buffer(workspace, COMPONENT_SAMPLE * sizeof(uint32_t), &forest->sample, error));
    TRY(workspace_filled(workspace, sizeof(uint32_t), 0, &forest->changed, error));
    TRY(workspace_filled(workspace, sizeof(uint64_t), 0, &forest->work, error));
    const ClCsr *out = &job->graph->out;
    job->answer->rounds++;
    TRY(GRAPH_LAUNCH(forest->graph, programs, "components_start", forest->items, error,
                     cl_buffer(&out->offsets), cl_buffer(&out->targets), cl_number(vertices),
                     cl_buffer(&forest->hooks), cl_buffer(&forest->work)));
    return compress(forest, error);
}

// Of two hooks on the same root only the lower takes effect, so the later rounds read the first
// arcs again.
Status components_on_opencl(const GraphJob *job, Error *error) {
    const DeviceGraph *graph = job->graph;
    GraphAnswer *answer = job->answer;
    ClForest forest = {graph, .items = device_graph_workers(graph, answer->count)};
    TRY(start(job, &forest, error));
    bool changed = false;
    for (size_t round = 0; round < FIRST_ROUNDS; round++) {
        TRY(hook(&forest, &graph->out, FIRST_ARCS, NO_VERTEX, error));
        TRY(end_round(&forest, answer, &changed, error));
    }
    do {
        uint32_t largest = 0;
        TRY(find_largest(&forest, &largest, error));
        TRY(hook(&forest, &graph->out, UINT32_MAX, largest, error));
        if (graph->network.out.directed)
            TRY(hook(&forest, &graph->in, UINT32_MAX, largest, error));
        TRY(end_round(&forest, answer, &changed, error));
    } while (changed);
    uint64_t work = 0;
    TRY(cl_read(&forest.work, &work, sizeof work, error));
    answer->work = work;
    return cl_read(&forest.labels, answer->integers, answer->count * sizeof *answer->integers,
                   error);
}
