// An iteration of PageRank on one OpenCL device or several. Ranks are 64-bit fixed-point numbers
// (see spmv.h), so the result depends neither on the order of the sums nor on the devices.
//
// Each device has the incoming arcs and the ranks of its own range of the vertices. It needs every
// vertex's contribution, the share of its rank that it passes along one arc. So after an iteration
// each device downloads its own range's contributions, and is sent those of all other ranges.
#include "analytics/pagerank/pagerank.h"

static const ClProgram programs[] = SHAPED_PROGRAMS("pagerank.cl");

typedef struct {
    const DeviceGraph *graph;
    Workspace workspace;
    ClSpmv spmv;
    ClBuffer out_offsets;    // a vertex's rank is divided by the difference between its two offsets
    ClBuffer loop_fractions; // optional: the fraction of each rank that follows a self-loop
    ClBuffer ranks, contributions, sums, totals;
    uint64_t totals_read[2]; // the change of its ranks, and the ranks of its dangling vertices
} PagerankMember;

typedef struct {
    const GraphJob *job;
    PagerankMember *members;
    double *inverses;        // set if the graph has weights or self-loops
    uint64_t *contributions; // set if there are several devices
    double damping, dangling;
} Pagerank;

static Status receive(const Pagerank *pagerank, const PagerankMember *member, Error *error) {
    const size_t first = member->graph->first, last = first + member->graph->in.vertices;
    const size_t size = sizeof *pagerank->contributions;
    TRY(cl_write(&member->contributions, 0, pagerank->contributions, first * size, error));
    return cl_write(&member->contributions, last * size, pagerank->contributions + last,
                    (pagerank->job->answer->count - last) * size, error);
}

static Status multiply(void *context, size_t number, Error *error) {
    const Pagerank *pagerank = context;
    const PagerankMember *member = &pagerank->members[number];
    if (member->graph->in.vertices == 0)
        return STATUS_OK;
    if (pagerank->contributions)
        TRY(receive(pagerank, member, error));
    return cl_spmv_apply(&member->spmv, &member->contributions, &member->sums, error);
}

static Status update(void *context, size_t number, Error *error) {
    const Pagerank *pagerank = context;
    PagerankMember *member = &pagerank->members[number];
    const DeviceGraph *graph = member->graph;
    const size_t rows = graph->in.vertices, size = sizeof *pagerank->contributions;
    if (rows == 0)
        return STATUS_OK;
    const double damping = pagerank->damping;
    const double base =
        (1 - damping + damping * pagerank->dangling) / (double)pagerank->job->answer->count;
    TRY(cl_fill(&member->totals, 0, error));
    TRY(GRAPH_LAUNCH(graph, programs, "pagerank_update", device_graph_workers(graph, rows), error,
                     cl_buffer(&member->out_offsets), cl_buffer(&member->loop_fractions),
                     cl_number(graph->first), cl_number(rows), cl_buffer(&member->sums),
                     cl_wide((uint64_t)(base * FIXED_ONE)), cl_wide((uint64_t)(damping * 0x1p64)),
                     cl_buffer(&member->ranks), cl_buffer(&member->contributions),
                     cl_buffer(&member->totals)));
    if (pagerank->contributions)
        TRY(cl_read_at(&member->contributions, graph->first * size,
                       pagerank->contributions + graph->first, rows * size, error));
    return cl_read(&member->totals, member->totals_read, sizeof member->totals_read, error);
}

static Status update_all(Pagerank *pagerank, double *change, Error *error) {
    const Device *device = pagerank->job->graph->device;
    TRY(device_run_members(device, update, pagerank, error));
    uint64_t changed = 0, dangling = 0;
    for (size_t number = 0; number < device_count(device); number++) {
        changed += pagerank->members[number].totals_read[0];
        dangling += pagerank->members[number].totals_read[1];
    }
    *change = (double)changed / FIXED_ONE;
    pagerank->dangling = (double)dangling / FIXED_ONE;
    return STATUS_OK;
}

// Every device has been sent the old contributions before any downloads its new ones.
static Status step(void *state, double *change, Error *error) {
    Pagerank *pagerank = state;
    TRY(device_run_members(pagerank->job->graph->device, multiply, pagerank, error));
    return update_all(pagerank, change, error);
}

static Status weigh_arcs(const double *inverses, PagerankMember *member, Error *error) {
    const Csr *in = &member->graph->network.in;
    const size_t first = in->offsets[member->graph->first], count = member->graph->in.arcs;
    uint64_t *factors = NULL;
    TRY(WORKSPACE_ARRAY(&member->workspace, factors, count, error));
#pragma omp parallel for
    for (size_t arc = first; arc < first + count; arc++)
        factors[arc - first] =
            (uint64_t)(in->weights[arc] * inverses[in->targets[arc]] * FIXED_ONE);
    return workspace_upload(&member->workspace, factors, count * sizeof *factors,
                            &member->spmv.factors, error);
}

// The fraction of a rank that follows a weighted arc or a self-loop needs float64, so the host
// computes it. Weighted arcs then carry their own fractions, so the device is told that each vertex
// has one outgoing arc, or none if it is dangling.
static Status divide_ranks(const Pagerank *pagerank, PagerankMember *member, Error *error) {
    const Csr out = pagerank_graph(pagerank->job);
    const size_t first = member->graph->first, rows = member->graph->in.vertices;
    const double *inverses = pagerank->inverses;
    uint64_t *words = NULL;
    if (out.weights)
        TRY(weigh_arcs(inverses, member, error));
    TRY(WORKSPACE_ARRAY(&member->workspace, words, rows + 1, error));
    words[0] = 0;
    for (size_t row = 0, vertex = first; row < rows; row++, vertex++) {
        const double arcs = (double)csr_degree(&out, vertex) + csr_loop_strength(&out, vertex);
        words[row + 1] = words[row] + (out.weights ? inverses[vertex] > 0 : (uint64_t)arcs);
    }
    TRY(workspace_upload(&member->workspace, words, (rows + 1) * sizeof *words,
                         &member->out_offsets, error));
    if (!out.loops)
        return STATUS_OK;
    for (size_t row = 0, vertex = first; row < rows; row++, vertex++)
        words[row] = (uint64_t)(csr_loop_strength(&out, vertex) * inverses[vertex] * FIXED_ONE);
    return workspace_upload(&member->workspace, words, rows * sizeof *words,
                            &member->loop_fractions, error);
}

static Status open_member(void *context, size_t number, Error *error) {
    const Pagerank *pagerank = context;
    const GraphJob *job = pagerank->job;
    const DeviceGraph *graph = device_graph_member(job->graph, number);
    PagerankMember *member = &pagerank->members[number];
    *member = (PagerankMember){
        graph, {.opencl = graph->device->opencl}, .out_offsets = graph->out.offsets};
    Workspace *workspace = &member->workspace;
    const size_t bytes = graph->in.vertices * sizeof(uint64_t);
    if (bytes == 0)
        return STATUS_OK;
    TRY(cl_spmv_create(graph, workspace, ((const PagerankParams *)job->params)->variant,
                       &member->spmv, error));
    if (pagerank->inverses)
        TRY(divide_ranks(pagerank, member, error));
    TRY(workspace_filled(workspace, bytes, 0, &member->ranks, error));
    TRY(workspace_filled(workspace, bytes, 0, &member->sums, error));
    TRY(workspace_buffer(workspace, job->answer->count * sizeof(uint64_t), &member->contributions,
                         error));
    return workspace_buffer(workspace, sizeof member->totals_read, &member->totals, error);
}

static Status read_ranks(void *context, size_t number, Error *error) {
    const Pagerank *pagerank = context;
    const PagerankMember *member = &pagerank->members[number];
    return cl_read(&member->ranks, pagerank->job->answer->reals + member->graph->first,
                   member->graph->in.vertices * sizeof(uint64_t), error);
}

static Status solve(Pagerank *pagerank, Error *error) {
    const GraphJob *job = pagerank->job;
    const Device *device = job->graph->device;
    if (pagerank_is_weighted(job) || job->graph->network.out.loops)
        TRY(pagerank_inverse_totals(job, &pagerank->inverses, error));
    if (device_count(device) > 1)
        TRY(WORKSPACE_ARRAY(job->workspace, pagerank->contributions, job->answer->count, error));
    TRY(device_run_members(device, open_member, pagerank, error));
    TRY(update_all(pagerank, &(double){0}, error)); // a damping of 0 makes all ranks equal
    pagerank->damping = ((const PagerankParams *)job->params)->damping;
    TRY(pagerank_iterate(job, step, pagerank, error));
    TRY(device_run_members(device, read_ranks, pagerank, error));
    answer_convert_integers(job->answer, 1 / FIXED_ONE);
    job->answer->epsilon = 4 / FIXED_ONE;
    return STATUS_OK;
}

Status pagerank_on_opencl(const GraphJob *job, Error *error) {
    const size_t count = device_count(job->graph->device);
    Pagerank pagerank = {.job = job};
    TRY(ALLOCATE(pagerank.members, count, error));
    const Status status = solve(&pagerank, error);
    for (size_t number = 0; number < count; number++)
        workspace_end_part(&pagerank.members[number].workspace, job->workspace);
    free(pagerank.members);
    return status;
}
