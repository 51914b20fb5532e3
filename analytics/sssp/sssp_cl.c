// The parallel variants on OpenCL, in float32. The current bucket is the vertices no farther than a
// limit, and all later buckets are one far pile.
#include "analytics/sssp/sssp.h"

#include "analytics/frontier_cl.h"
#include "base/float_bits.h"

#include <float.h>
#include <math.h>

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "sssp.cl", NULL}};

// As in sssp.cl.
typedef struct {
    uint32_t near, far, settled, improved; // the lists' lengths
    uint32_t least;                        // the bits of the far pile's least distance
    uint32_t overflowed;
    uint64_t work;
} Counts;

typedef struct {
    const DeviceGraph *device_graph;
    ClDevice *device;
    Balancer balancer;
    Delta delta;
    float limit;
    size_t
        phase; // of light rounds, each of which ends with a heavy one; 0 where arcs are not split
    Counts counts;
    ClBuffer distances, best, in_far, settled_in, near, far, far_kept, settled, improved, counters;
} Search;

static Status put_counts(const Search *search, Error *error) {
    return cl_write(&search->counters, 0, &search->counts, sizeof search->counts, error);
}

static Status get_counts(Search *search, Error *error) {
    return cl_read(&search->counters, &search->counts, sizeof search->counts, error);
}

// Takes the improved distances, and puts their vertices near or far.
static Status commit(Search *search, size_t most, Error *error) {
    TRY(CL_LAUNCH(search->device, &program, "sssp_commit",
                  device_graph_items(search->device_graph, most), error,
                  cl_buffer(&search->improved), cl_number(search->device_graph->span),
                  cl_buffer(&search->best), cl_real(search->limit), cl_number(search->phase),
                  cl_buffer(&search->distances), cl_buffer(&search->in_far),
                  cl_buffer(&search->settled_in), cl_buffer(&search->near), cl_buffer(&search->far),
                  cl_buffer(&search->settled), cl_buffer(&search->counters)));
    return get_counts(search, error);
}

static Status relax(Search *search, ArcChoice choice, GraphAnswer *answer, Error *error) {
    const DeviceGraph *device_graph = search->device_graph;
    const bool heavy = choice == ARCS_HEAVY;
    const ClBuffer *list = heavy ? &search->settled : &search->near;
    uint32_t *length = heavy ? &search->counts.settled : &search->counts.near;
    const size_t count = *length;
    const float width = (float)fmin(search->delta.width, FLT_MAX);
    *length = search->counts.improved = 0;
    search->phase += heavy;
    answer_add_round(answer, count);
    TRY(put_counts(search, error));
    TRY(balancer_measure(&search->balancer, list, count, error));
    TRY(CL_LAUNCH(search->device, &program, "sssp_relax",
                  device_graph_items(device_graph, search->balancer.arcs), error,
                  cl_buffer(&device_graph->out.offsets), cl_buffer(&device_graph->out.targets),
                  cl_buffer(&device_graph->out.weights), cl_buffer(list), cl_number(count),
                  cl_buffer(&search->balancer.starts), cl_number(device_graph->span),
                  cl_real(heavy ? width : -1), cl_real(choice == ARCS_LIGHT ? width : INFINITY),
                  cl_buffer(&search->distances), cl_buffer(&search->best),
                  cl_buffer(&search->improved), cl_buffer(&search->counters)));
    return commit(search, min_size(search->balancer.arcs, answer->count), error);
}

// The next bucket starts at the nearest vertex of the far pile.
static Status move_limit(Search *search, Error *error) {
    const size_t pile = search->counts.far, items = device_graph_items(search->device_graph, pile);
    const float passed = search->limit;
    search->counts.far = 0;
    search->counts.least = float_bits(INFINITY);
    TRY(put_counts(search, error));
    TRY(CL_LAUNCH(search->device, &program, "sssp_find_least", items, error,
                  cl_buffer(&search->far), cl_number(pile), cl_number(search->device_graph->span),
                  cl_buffer(&search->distances), cl_real(passed), cl_buffer(&search->counters)));
    TRY(get_counts(search, error));
    search->limit =
        (float)fmin(float_from_bits(search->counts.least) + search->delta.width, FLT_MAX);
    TRY(CL_LAUNCH(search->device, &program, "sssp_split_far", items, error, cl_buffer(&search->far),
                  cl_number(pile), cl_number(search->device_graph->span),
                  cl_buffer(&search->distances), cl_real(passed), cl_real(search->limit),
                  cl_number(search->phase), cl_buffer(&search->settled_in),
                  cl_buffer(&search->near), cl_buffer(&search->far_kept),
                  cl_buffer(&search->settled), cl_buffer(&search->counters)));
    SWAP(search->far, search->far_kept);
    TRY(get_counts(search, error));
    delta_review(&search->delta, pile, search->counts.work);
    return STATUS_OK;
}

static Status start(const Job *job, Search *search, Error *error) {
    Workspace *workspace = job->workspace;
    const size_t bytes = job->answer->count * sizeof(uint32_t);
    TRY(balancer_create(job, &search->balancer, error));
    TRY(workspace_filled(workspace, bytes, float_bits(INFINITY), &search->distances, error));
    TRY(workspace_filled(workspace, bytes, float_bits(INFINITY), &search->best, error));
    TRY(workspace_filled(workspace, bytes, 0, &search->in_far, error));
    TRY(workspace_filled(workspace, bytes, 0, &search->settled_in, error));
    ClBuffer *lists[] = {&search->near, &search->far, &search->far_kept, &search->settled,
                         &search->improved};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        TRY(workspace_buffer(workspace, bytes, lists[i], error));
    search->counts.improved = 1;
    TRY(workspace_upload(workspace, &search->counts, sizeof search->counts, &search->counters,
                         error));
    const uint32_t source = (uint32_t)((const SsspParams *)job->params)->source;
    TRY(cl_write(&search->improved, 0, &source, sizeof source, error));
    TRY(cl_write(&search->best, source * sizeof(float), &(float){0}, sizeof(float), error));
    return commit(search, 1, error);
}

static Status collect(const Job *job, const Search *search, Error *error) {
    if (search->counts.overflowed)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "a distance is past 3.4e38, the limit of OpenCL's float32; use the device cpu");
    GraphAnswer *answer = job->answer;
    float *distances = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, distances, answer->count, error));
    TRY(cl_read(&search->distances, distances, answer->count * sizeof *distances, error));
    for (size_t vertex = 0; vertex < answer->count; vertex++)
        answer->reals[vertex] = distances[vertex];
    answer->epsilon = FLT_EPSILON;
    answer->work = search->counts.work;
    return STATUS_OK;
}

Status sssp_on_opencl(const Job *job, Delta delta, Error *error) {
    const bool split = ((const SsspParams *)job->params)->variant == SSSP_DELTA_STEPPING;
    Search search = {.device_graph = job->device_graph,
                     .device = job->device_graph->device->opencl,
                     .delta = delta,
                     .limit = (float)fmin(delta.width, FLT_MAX),
                     .phase = split};
    TRY(start(job, &search, error));
    for (;;) {
        if (search.counts.near > 0)
            TRY(relax(&search, split ? ARCS_LIGHT : ARCS_ALL, job->answer, error));
        else if (search.counts.settled > 0)
            TRY(relax(&search, ARCS_HEAVY, job->answer, error));
        else if (search.counts.far > 0)
            TRY(move_limit(&search, error));
        else
            return collect(job, &search, error);
    }
}
