// The parallel variants of shortest paths on OpenCL, in float32. The current bucket, `near`, has
// the vertices whose distance is within a limit. All later buckets are one far pile. A round
// relaxes the bucket's arcs in one launch, and commits the improved distances in another.
#include "analytics/sssp/sssp.h"

#include "analytics/frontier_cl.h"
#include "base/float_bits.h"

#include <float.h>
#include <math.h>

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "sssp.cl", NULL}};

// kernels/opencl/sssp.cl mirrors this struct.
typedef struct {
    uint32_t near, far, settled, improved; // the lists' lengths
    uint32_t least;                        // the bits of the far pile's least distance
    uint32_t overflowed;
    uint64_t work;
} Counts;

typedef struct {
    const DeviceGraph *graph;
    ClDevice *device;
    Balancer balancer;
    Delta delta;
    float limit;
    size_t phase; // counts delta-stepping's heavy rounds, from 1; 0 in the other variants
    Counts counts;
    ClBuffer distances, best, in_far, settled_in, near, far, far_kept, settled, improved, counters;
} Sssp;

static Status put_counts(const Sssp *sssp, Error *error) {
    return cl_write(&sssp->counters, 0, &sssp->counts, sizeof sssp->counts, error);
}

static Status get_counts(Sssp *sssp, Error *error) {
    return cl_read(&sssp->counters, &sssp->counts, sizeof sssp->counts, error);
}

// Accepts the improved distances, and adds their vertices to the near or the far list.
static Status commit(Sssp *sssp, size_t most, Error *error) {
    TRY(CL_LAUNCH(sssp->device, &program, "sssp_commit", device_graph_items(sssp->graph, most),
                  error, cl_buffer(&sssp->improved), cl_number(sssp->graph->span),
                  cl_buffer(&sssp->best), cl_real(sssp->limit), cl_number(sssp->phase),
                  cl_buffer(&sssp->distances), cl_buffer(&sssp->in_far),
                  cl_buffer(&sssp->settled_in), cl_buffer(&sssp->near), cl_buffer(&sssp->far),
                  cl_buffer(&sssp->settled), cl_buffer(&sssp->counters)));
    return get_counts(sssp, error);
}

static Status relax(Sssp *sssp, ArcChoice choice, GraphAnswer *answer, Error *error) {
    const DeviceGraph *graph = sssp->graph;
    const bool heavy = choice == ARCS_HEAVY;
    const ClBuffer *list = heavy ? &sssp->settled : &sssp->near;
    uint32_t *length = heavy ? &sssp->counts.settled : &sssp->counts.near;
    const size_t count = *length;
    const float width = (float)fmin(sssp->delta.width, FLT_MAX);
    *length = sssp->counts.improved = 0;
    sssp->phase += heavy;
    answer_add_round(answer, count);
    TRY(put_counts(sssp, error));
    TRY(balancer_measure(&sssp->balancer, list, count, error));
    TRY(CL_LAUNCH(
        sssp->device, &program, "sssp_relax", device_graph_items(graph, sssp->balancer.arcs), error,
        cl_buffer(&graph->out.offsets), cl_buffer(&graph->out.targets),
        cl_buffer(&graph->out.weights), cl_buffer(list), cl_number(count),
        cl_buffer(&sssp->balancer.starts), cl_number(graph->span), cl_real(heavy ? width : -1),
        cl_real(choice == ARCS_LIGHT ? width : INFINITY), cl_buffer(&sssp->distances),
        cl_buffer(&sssp->best), cl_buffer(&sssp->improved), cl_buffer(&sssp->counters)));
    return commit(sssp, min_size(sssp->balancer.arcs, answer->count), error);
}

// The next bucket starts at the nearest vertex of the far pile.
static Status move_limit(Sssp *sssp, Error *error) {
    const size_t far_count = sssp->counts.far, items = device_graph_items(sssp->graph, far_count);
    const float passed = sssp->limit;
    sssp->counts.far = 0;
    sssp->counts.least = float_bits(INFINITY);
    TRY(put_counts(sssp, error));
    TRY(CL_LAUNCH(sssp->device, &program, "sssp_find_least", items, error, cl_buffer(&sssp->far),
                  cl_number(far_count), cl_number(sssp->graph->span), cl_buffer(&sssp->distances),
                  cl_real(passed), cl_buffer(&sssp->counters)));
    TRY(get_counts(sssp, error));
    sssp->limit = (float)fmin(float_from_bits(sssp->counts.least) + sssp->delta.width, FLT_MAX);
    TRY(CL_LAUNCH(sssp->device, &program, "sssp_split_far", items, error, cl_buffer(&sssp->far),
                  cl_number(far_count), cl_number(sssp->graph->span), cl_buffer(&sssp->distances),
                  cl_real(passed), cl_real(sssp->limit), cl_number(sssp->phase),
                  cl_buffer(&sssp->settled_in), cl_buffer(&sssp->near), cl_buffer(&sssp->far_kept),
                  cl_buffer(&sssp->settled), cl_buffer(&sssp->counters)));
    SWAP(sssp->far, sssp->far_kept);
    TRY(get_counts(sssp, error));
    delta_adapt(&sssp->delta, far_count, sssp->counts.work);
    return STATUS_OK;
}

static Status start(const GraphJob *job, Sssp *sssp, Error *error) {
    Workspace *workspace = job->workspace;
    const size_t bytes = job->answer->count * sizeof(uint32_t);
    TRY(balancer_create(job, &sssp->balancer, error));
    TRY(workspace_filled(workspace, bytes, float_bits(INFINITY), &sssp->distances, error));
    TRY(workspace_filled(workspace, bytes, float_bits(INFINITY), &sssp->best, error));
    TRY(workspace_filled(workspace, bytes, 0, &sssp->in_far, error));
    TRY(workspace_filled(workspace, bytes, 0, &sssp->settled_in, error));
    ClBuffer *lists[] = {&sssp->near, &sssp->far, &sssp->far_kept, &sssp->settled, &sssp->improved};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        TRY(workspace_buffer(workspace, bytes, lists[i], error));
    sssp->counts.improved = 1;
    TRY(workspace_upload(workspace, &sssp->counts, sizeof sssp->counts, &sssp->counters, error));
    const uint32_t source = (uint32_t)((const SsspParams *)job->params)->source;
    TRY(cl_write(&sssp->improved, 0, &source, sizeof source, error));
    TRY(cl_write(&sssp->best, source * sizeof(float), &(float){0}, sizeof(float), error));
    return commit(sssp, 1, error);
}

static Status collect(const GraphJob *job, const Sssp *sssp, Error *error) {
    if (sssp->counts.overflowed)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "a distance is past 3.4e38, the limit of OpenCL's float32; use the device cpu");
    GraphAnswer *answer = job->answer;
    float *distances = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, distances, answer->count, error));
    TRY(cl_read(&sssp->distances, distances, answer->count * sizeof *distances, error));
    for (size_t vertex = 0; vertex < answer->count; vertex++)
        answer->reals[vertex] = distances[vertex];
    answer->epsilon = FLT_EPSILON;
    answer->work = sssp->counts.work;
    return STATUS_OK;
}

Status sssp_on_opencl(const GraphJob *job, Delta delta, Error *error) {
    const bool split = ((const SsspParams *)job->params)->variant == SSSP_DELTA_STEPPING;
    Sssp sssp = {.graph = job->graph,
                 .device = job->graph->device->opencl,
                 .delta = delta,
                 .limit = (float)fmin(delta.width, FLT_MAX),
                 .phase = split};
    TRY(start(job, &sssp, error));
    for (;;) {
        if (sssp.counts.near > 0)
            TRY(relax(&sssp, split ? ARCS_LIGHT : ARCS_ALL, job->answer, error));
        else if (sssp.counts.settled > 0)
            TRY(relax(&sssp, ARCS_HEAVY, job->answer, error));
        else if (sssp.counts.far > 0)
            TRY(move_limit(&sssp, error));
        else
            return collect(job, &sssp, error);
    }
}
