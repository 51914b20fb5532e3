#include "analytics/pagerank/pagerank.h"

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "pagerank.cl", NULL}};

typedef struct {
    const DeviceGraph *device_graph;
    ClProduct product;
    double damping, dangling;
    ClBuffer ways_out; // offsets, whose differences divide a vertex's rank
    ClBuffer stays;    // optional: the part of a vertex's rank that takes its self-loop
    ClBuffer ranks, shares, sums, totals;
} Walk;

static Status update(Walk *walk, double damping, double *change, Error *error) {
    const DeviceGraph *device_graph = walk->device_graph;
    const double base =
        (1 - damping + damping * walk->dangling) / (double)device_graph->in.vertices;
    TRY(cl_fill(&walk->totals, 0, error));
    TRY(CL_LAUNCH(device_graph->device->opencl, &program, "pagerank_update",
                  device_graph_items(device_graph, device_graph->in.vertices), error,
                  cl_buffer(&walk->ways_out), cl_buffer(&walk->stays),
                  cl_number(device_graph->in.vertices), cl_number(device_graph->span),
                  cl_buffer(&walk->sums), cl_wide((uint64_t)(base * FIXED_ONE)),
                  cl_wide((uint64_t)(damping * 0x1p64)), cl_buffer(&walk->ranks),
                  cl_buffer(&walk->shares), cl_buffer(&walk->totals)));
    uint64_t totals[2];
    TRY(cl_read(&walk->totals, totals, sizeof totals, error));
    *change = (double)totals[0] / FIXED_ONE;
    walk->dangling = (double)totals[1] / FIXED_ONE;
    return STATUS_OK;
}

static Status step(void *state, double *change, Error *error) {
    Walk *walk = state;
    TRY(cl_product_apply(&walk->product, &walk->shares, &walk->sums, error));
    return update(walk, walk->damping, change, error);
}

static Status weigh_arcs(const Job *job, const double *inverses, Walk *walk, Error *error) {
    const Csr *in = &job->device_graph->network.in;
    uint64_t *factors = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, factors, in->arcs, error));
#pragma omp parallel for
    for (size_t arc = 0; arc < in->arcs; arc++)
        factors[arc] = (uint64_t)(in->weights[arc] * inverses[in->targets[arc]] * FIXED_ONE);
    return workspace_upload(job->workspace, factors, in->arcs * sizeof *factors,
                            &walk->product.factors, error);
}

// The part of a vertex's rank that takes a weighted arc or a self-loop needs float64, so the host
// works it out. With weights, a vertex then has one way out, or none.
static Status divide_ranks(const Job *job, Walk *walk, Error *error) {
    const Csr out = pagerank_graph(job);
    double *inverses = NULL;
    uint64_t *words = NULL;
    TRY(pagerank_inverse_totals(job, &inverses, error));
    if (out.weights)
        TRY(weigh_arcs(job, inverses, walk, error));
    TRY(WORKSPACE_ARRAY(job->workspace, words, out.vertices + 1, error));
    words[0] = 0;
    for (size_t vertex = 0; vertex < out.vertices; vertex++) {
        const double arcs = (double)csr_degree(&out, vertex) + csr_loop_strength(&out, vertex);
        words[vertex + 1] = words[vertex] + (out.weights ? inverses[vertex] > 0 : (uint64_t)arcs);
    }
    TRY(workspace_upload(job->workspace, words, (out.vertices + 1) * sizeof *words, &walk->ways_out,
                         error));
    if (!out.loops)
        return STATUS_OK;
    for (size_t vertex = 0; vertex < out.vertices; vertex++)
        words[vertex] = (uint64_t)(csr_loop_strength(&out, vertex) * inverses[vertex] * FIXED_ONE);
    return workspace_upload(job->workspace, words, out.vertices * sizeof *words, &walk->stays,
                            error);
}

static Status collect(const Job *job, const Walk *walk, Error *error) {
    GraphAnswer *answer = job->answer;
    int64_t *ranks = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, ranks, answer->count, error));
    TRY(cl_read(&walk->ranks, ranks, answer->count * sizeof *ranks, error));
    for (size_t vertex = 0; vertex < answer->count; vertex++)
        answer->reals[vertex] = (double)ranks[vertex] / FIXED_ONE;
    answer->epsilon = 4 / FIXED_ONE;
    return STATUS_OK;
}

Status pagerank_on_opencl(const Job *job, Error *error) {
    const PagerankParams *params = job->params;
    const DeviceGraph *device_graph = job->device_graph;
    const size_t bytes = device_graph->in.vertices * sizeof(uint64_t);
    Walk walk = {.device_graph = device_graph,
                 .damping = params->damping,
                 .ways_out = device_graph->out.offsets};
    TRY(cl_product_create(job, &device_graph->in, params->variant, &walk.product, error));
    if (pagerank_is_weighted(job) || device_graph->network.out.loops)
        TRY(divide_ranks(job, &walk, error));
    TRY(workspace_filled(job->workspace, bytes, 0, &walk.ranks, error));
    TRY(workspace_filled(job->workspace, bytes, 0, &walk.sums, error));
    TRY(workspace_buffer(job->workspace, bytes, &walk.shares, error));
    TRY(workspace_buffer(job->workspace, 2 * sizeof(uint64_t), &walk.totals, error));
    TRY(update(&walk, 0, &(double){0}, error)); // with no damping, the ranks are even
    TRY(pagerank_iterate(job, step, &walk, error));
    return collect(job, &walk, error);
}
