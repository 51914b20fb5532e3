// The parallel variants of shortest paths on OpenCL, in float32. The current bucket, `near`, has
// the vertices whose distance is within a limit. All later buckets are one far pile. A round
// relaxes the bucket's arcs in one launch, and commits the improved distances in another.
#include "analytics/sssp/sssp.h"

#include "analytics/frontier_cl.h"
#include "base/float_bits.h"

#include <float.h>
#include <math.h>

static const ClProgram programs[] = SHAPED_PROGRAMS("frontier.cl", "sssp.cl");

// kernels/opencl/sssp.cl mirrors this struct.
typedef struct {
    FrontierSize settled;
    uint32_t far;   // the far pile's length
    uint32_t least; // the bits of its least distance
    uint32_t overflowed, unused;
    uint64_t work;
} Counts;

typedef struct {
    const DeviceGraph *graph;
    Frontier frontier; // the current bucket
    FrontierSize near;
    Delta delta;
    float limit;
    size_t phase; // counts delta-stepping's heavy rounds, from 1; 0 in the other variants
    size_t rounds, rounds_before; // of the current bucket, and of the one before
    Counts counts;                // up to date only when the bucket is empty
    ClBuffer distances, best, in_far, settled_in, far, far_kept, settled, improved, counters;
} Sssp;

static Status put_counts(const Sssp *sssp, Error *error) {
    return cl_write(&sssp->counters, 0, &sssp->counts, sizeof sssp->counts, error);
}

static Status get_counts(Sssp *sssp, Error *error) {
    return cl_read(&sssp->counters, &sssp->counts, sizeof sssp->counts, error);
}

// Accepts the improved distances, and adds their vertices to the near or the far list.
static Status commit(const Sssp *sssp, size_t round, Error *error) {
    const Frontier *frontier = &sssp->frontier;
    return GRAPH_LAUNCH(sssp->graph, programs, "sssp_commit", frontier->found_items, error,
                        cl_buffer(&sssp->graph->out.offsets), cl_buffer(&sssp->improved),
                        cl_buffer(&frontier->log), cl_number(round), cl_buffer(&sssp->best),
                        cl_real(sssp->limit), cl_number(sssp->phase), cl_buffer(&sssp->distances),
                        cl_buffer(&sssp->in_far), cl_buffer(&sssp->settled_in),
                        cl_buffer(&frontier->pieces), cl_buffer(&sssp->far),
                        cl_buffer(&sssp->settled), cl_buffer(&sssp->counters));
}

// Runs a batch of rounds. The heavy arcs take only one.
static Status relax(Sssp *sssp, ArcChoice choice, GraphAnswer *answer, Error *error) {
    const DeviceGraph *graph = sssp->graph;
    Frontier *frontier = &sssp->frontier;
    const bool heavy = choice == ARCS_HEAVY;
    const float width = (float)fmin(sssp->delta.width, FLT_MAX);
    TRY(frontier_start_batch(frontier, heavy ? sssp->counts.settled : sssp->near,
                             heavy ? 0 : max_size(sssp->rounds, sssp->rounds_before), UINT64_MAX,
                             error));
    if (heavy) {
        sssp->phase++;
        sssp->counts.settled = (FrontierSize){0};
        TRY(put_counts(sssp, error));
    }
    for (size_t round = 0; round < frontier->rounds; round++) {
        TRY(GRAPH_LAUNCH(
            graph, programs, "sssp_relax", frontier->arc_items, error,
            cl_buffer(&graph->out.offsets), cl_buffer(&graph->out.targets),
            cl_buffer(&graph->out.weights), cl_buffer(heavy ? &sssp->settled : &frontier->pieces),
            cl_buffer(&frontier->log), cl_number(round), cl_wide(frontier->most_arcs),
            cl_real(heavy ? width : -1), cl_real(choice == ARCS_LIGHT ? width : INFINITY),
            cl_buffer(&sssp->distances), cl_buffer(&sssp->best), cl_buffer(&sssp->improved),
            cl_buffer(&sssp->counters)));
        TRY(commit(sssp, round, error));
    }
    TRY(frontier_read_sizes(frontier, error));
    for (size_t round = 0; frontier_has_run(frontier, round); round++, sssp->rounds++) {
        answer_add_round(answer, frontier->sizes[round].vertices);
        sssp->near = frontier->sizes[round + 1];
    }
    return sssp->near.vertices == 0 ? get_counts(sssp, error) : STATUS_OK;
}

// Reads the size of a bucket that one launch has filled.
static Status start_bucket(Sssp *sssp, Error *error) {
    TRY(frontier_read_sizes(&sssp->frontier, error));
    sssp->near = sssp->frontier.sizes[1];
    sssp->rounds_before = sssp->rounds;
    sssp->rounds = 0;
    return sssp->near.vertices == 0 ? get_counts(sssp, error) : STATUS_OK;
}

// The next bucket starts at the nearest vertex of the far pile.
static Status move_limit(Sssp *sssp, Error *error) {
    const DeviceGraph *graph = sssp->graph;
    const size_t far_count = sssp->counts.far, items = device_graph_workers(graph, far_count);
    const float passed = sssp->limit;
    sssp->counts.far = 0;
    sssp->counts.least = float_bits(INFINITY);
    TRY(put_counts(sssp, error));
    TRY(frontier_start_batch(&sssp->frontier, (FrontierSize){0}, 0, 0, error));
    TRY(GRAPH_LAUNCH(graph, programs, "sssp_find_least", items, error, cl_buffer(&sssp->far),
                     cl_number(far_count), cl_buffer(&sssp->distances), cl_real(passed),
                     cl_buffer(&sssp->counters)));
    TRY(get_counts(sssp, error));
    sssp->limit = (float)fmin(float_from_bits(sssp->counts.least) + sssp->delta.width, FLT_MAX);
    TRY(GRAPH_LAUNCH(graph, programs, "sssp_split_far", items, error,
                     cl_buffer(&graph->out.offsets), cl_buffer(&sssp->far), cl_number(far_count),
                     cl_buffer(&sssp->frontier.log), cl_buffer(&sssp->distances), cl_real(passed),
                     cl_real(sssp->limit), cl_number(sssp->phase), cl_buffer(&sssp->settled_in),
                     cl_buffer(&sssp->frontier.pieces), cl_buffer(&sssp->far_kept),
                     cl_buffer(&sssp->settled), cl_buffer(&sssp->counters)));
    SWAP(sssp->far, sssp->far_kept);
    delta_adapt(&sssp->delta, far_count, sssp->counts.work);
    return start_bucket(sssp, error);
}

static Status start(const GraphJob *job, Sssp *sssp, Error *error) {
    Workspace *workspace = job->workspace;
    const size_t bytes = job->answer->count * sizeof(uint32_t);
    TRY(frontier_create(job->graph, workspace, &sssp->frontier, error));
    TRY(workspace_filled(workspace, bytes, float_bits(INFINITY), &sssp->distances, error));
    TRY(workspace_filled(workspace, bytes, float_bits(INFINITY), &sssp->best, error));
    TRY(workspace_filled(workspace, bytes, 0, &sssp->in_far, error));
    if (sssp->phase > 0) {
        TRY(workspace_filled(workspace, bytes, 0, &sssp->settled_in, error));
        TRY(workspace_buffer(workspace, frontier_bytes(job->graph), &sssp->settled, error));
    }
    ClBuffer *lists[] = {&sssp->far, &sssp->far_kept, &sssp->improved};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        TRY(workspace_buffer(workspace, bytes, lists[i], error));
    TRY(workspace_filled(workspace, sizeof sssp->counts, 0, &sssp->counters, error));

    // The source starts as the only improved vertex.
    const uint32_t source = (uint32_t)((const SsspParams *)job->params)->source;
    const FrontierSize size = {.found = 1};
    TRY(frontier_start_batch(&sssp->frontier, (FrontierSize){0}, 0, 0, error));
    TRY(cl_write(&sssp->frontier.log, sizeof size, &size, sizeof size, error));
    TRY(cl_write(&sssp->improved, 0, &source, sizeof source, error));
    TRY(cl_write(&sssp->best, source * sizeof(float), &(float){0}, sizeof(float), error));
    TRY(commit(sssp, 0, error));
    return start_bucket(sssp, error);
}

static Status collect(const GraphJob *job, const Sssp *sssp, Error *error) {
    if (sssp->counts.overflowed)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "a distance is past 3.4e38, the limit of OpenCL's float32; use the device cpu");
    GraphAnswer *answer = job->answer;
    float *distances = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, distances, answer->count, error));
    TRY(cl_read(&sssp->distances, distances, answer->count * sizeof *distances, error));
#pragma omp parallel for
    for (size_t vertex = 0; vertex < answer->count; vertex++)
        answer->reals[vertex] = distances[vertex];
    answer->epsilon = FLT_EPSILON;
    answer->work = sssp->counts.work;
    return STATUS_OK;
}

Status sssp_on_opencl(const GraphJob *job, Delta delta, Error *error) {
    const bool split = ((const SsspParams *)job->params)->variant == SSSP_DELTA_STEPPING;
    Sssp sssp = {.graph = job->graph,
                 .delta = delta,
                 .limit = (float)fmin(delta.width, FLT_MAX),
                 .phase = split};
    TRY(start(job, &sssp, error));
    for (;;) {
        if (sssp.near.vertices > 0)
            TRY(relax(&sssp, split ? ARCS_LIGHT : ARCS_ALL, job->answer, error));
        else if (sssp.counts.settled.vertices > 0)
            TRY(relax(&sssp, ARCS_HEAVY, job->answer, error));
        else if (sssp.counts.far > 0)
            TRY(move_limit(&sssp, error));
        else
            return collect(job, &sssp, error);
    }
}
