// An iteration of PageRank on OpenCL. Ranks are 64-bit fixed-point numbers (see spmv.h), so the
// result does not depend on the order of the sums.
#include "analytics/pagerank/pagerank.h"

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "pagerank.cl", NULL}};

typedef struct {
    const DeviceGraph *graph;
    ClSpmv spmv;
    double damping, dangling;
    ClBuffer out_offsets;    // a vertex's rank is divided by the difference between its two offsets
    ClBuffer loop_fractions; // optional: the fraction of each rank that follows a self-loop
    ClBuffer ranks, contributions, sums, totals;
} Pagerank;

static Status update(Pagerank *pagerank, double damping, double *change, Error *error) {
    const DeviceGraph *graph = pagerank->graph;
    const double base = (1 - damping + damping * pagerank->dangling) / (double)graph->in.vertices;
    TRY(cl_fill(&pagerank->totals, 0, error));
    TRY(CL_LAUNCH(graph->device->opencl, &program, "pagerank_update",
                  device_graph_items(graph, graph->in.vertices), error,
                  cl_buffer(&pagerank->out_offsets), cl_buffer(&pagerank->loop_fractions),
                  cl_number(graph->in.vertices), cl_number(graph->span), cl_buffer(&pagerank->sums),
                  cl_wide((uint64_t)(base * FIXED_ONE)), cl_wide((uint64_t)(damping * 0x1p64)),
                  cl_buffer(&pagerank->ranks), cl_buffer(&pagerank->contributions),
                  cl_buffer(&pagerank->totals)));
    uint64_t totals[2];
    TRY(cl_read(&pagerank->totals, totals, sizeof totals, error));
    *change = (double)totals[0] / FIXED_ONE;
    pagerank->dangling = (double)totals[1] / FIXED_ONE;
    return STATUS_OK;
}

static Status step(void *state, double *change, Error *error) {
    Pagerank *pagerank = state;
    TRY(cl_spmv_apply(&pagerank->spmv, &pagerank->contributions, &pagerank->sums, error));
    return update(pagerank, pagerank->damping, change, error);
}

static Status weigh_arcs(const GraphJob *job, const double *inverses, Pagerank *pagerank,
                         Error *error) {
    const Csr *in = &job->graph->network.in;
    uint64_t *factors = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, factors, in->arcs, error));
#pragma omp parallel for
    for (size_t arc = 0; arc < in->arcs; arc++)
        factors[arc] = (uint64_t)(in->weights[arc] * inverses[in->targets[arc]] * FIXED_ONE);
    return workspace_upload(job->workspace, factors, in->arcs * sizeof *factors,
                            &pagerank->spmv.factors, error);
}

// The fraction of a rank that follows a weighted arc or a self-loop needs float64, so the host
// computes it. Weighted arcs then carry their own fractions, so the device is told that each vertex
// has one outgoing arc, or none if it is dangling.
static Status divide_ranks(const GraphJob *job, Pagerank *pagerank, Error *error) {
    const Csr out = pagerank_graph(job);
    double *inverses = NULL;
    uint64_t *words = NULL;
    TRY(pagerank_inverse_totals(job, &inverses, error));
    if (out.weights)
        TRY(weigh_arcs(job, inverses, pagerank, error));
    TRY(WORKSPACE_ARRAY(job->workspace, words, out.vertices + 1, error));
    words[0] = 0;
    for (size_t vertex = 0; vertex < out.vertices; vertex++) {
        const double arcs = (double)csr_degree(&out, vertex) + csr_loop_strength(&out, vertex);
        words[vertex + 1] = words[vertex] + (out.weights ? inverses[vertex] > 0 : (uint64_t)arcs);
    }
    TRY(workspace_upload(job->workspace, words, (out.vertices + 1) * sizeof *words,
                         &pagerank->out_offsets, error));
    if (!out.loops)
        return STATUS_OK;
    for (size_t vertex = 0; vertex < out.vertices; vertex++)
        words[vertex] = (uint64_t)(csr_loop_strength(&out, vertex) * inverses[vertex] * FIXED_ONE);
    return workspace_upload(job->workspace, words, out.vertices * sizeof *words,
                            &pagerank->loop_fractions, error);
}

static Status collect(const GraphJob *job, const Pagerank *pagerank, Error *error) {
    GraphAnswer *answer = job->answer;
    int64_t *ranks = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, ranks, answer->count, error));
    TRY(cl_read(&pagerank->ranks, ranks, answer->count * sizeof *ranks, error));
    for (size_t vertex = 0; vertex < answer->count; vertex++)
        answer->reals[vertex] = (double)ranks[vertex] / FIXED_ONE;
    answer->epsilon = 4 / FIXED_ONE;
    return STATUS_OK;
}

Status pagerank_on_opencl(const GraphJob *job, Error *error) {
    const PagerankParams *params = job->params;
    const DeviceGraph *graph = job->graph;
    const size_t bytes = graph->in.vertices * sizeof(uint64_t);
    Pagerank pagerank = {
        .graph = graph, .damping = params->damping, .out_offsets = graph->out.offsets};
    TRY(cl_spmv_create(job, &graph->in, params->variant, &pagerank.spmv, error));
    if (pagerank_is_weighted(job) || graph->network.out.loops)
        TRY(divide_ranks(job, &pagerank, error));
    TRY(workspace_filled(job->workspace, bytes, 0, &pagerank.ranks, error));
    TRY(workspace_filled(job->workspace, bytes, 0, &pagerank.sums, error));
    TRY(workspace_buffer(job->workspace, bytes, &pagerank.contributions, error));
    TRY(workspace_buffer(job->workspace, 2 * sizeof(uint64_t), &pagerank.totals, error));
    TRY(update(&pagerank, 0, &(double){0}, error)); // a damping of 0 makes all ranks equal
    TRY(pagerank_iterate(job, step, &pagerank, error));
    return collect(job, &pagerank, error);
}
