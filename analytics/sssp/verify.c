// Verifies shortest paths. Distances are right if no arc can shorten one, and every reached vertex
// has a path from the source along tight arcs, whose weight equals the difference between their
// ends' distances. A search from the source finds those paths. Choosing a tight parent for each
// vertex alone would not do, since parents could form a cycle of weight 0.
#include "analytics/sssp/sssp.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Rounding errors add up along a path. A distance may differ from its path's length by this
// fraction.
#define MOST_DRIFT 1e-3

// A device may flush the smallest float32 numbers to zero.
static double slack(const GraphAnswer *answer, double distance) {
    return answer->epsilon * distance + (answer->epsilon < FLT_EPSILON ? 0 : FLT_MIN);
}

// A reached vertex, and the length in float64 of the tight arcs that lead to it.
typedef struct {
    uint32_t vertex;
    double length;
} Reached;

static Status check_drift(const GraphAnswer *answer, Reached reached, size_t most_arcs,
                          Error *error) {
    const double distance = answer->reals[reached.vertex];
    if (fabs(distance - reached.length) <=
        MOST_DRIFT * distance + (double)most_arcs * slack(answer, 0))
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG,
                "vertex %u has distance %.9g, and its path's weights add up to %.9g: the path is "
                "too long for float32; use the device cpu",
                reached.vertex, distance, reached.length);
}

static Status follow_tight_arcs(const Csr *graph, const GraphAnswer *answer, Reached *queue,
                                uint32_t *parents, Error *error) {
    const double *distances = answer->reals;
    for (size_t head = 0, tail = 1; head < tail; head++) {
        const uint32_t from = queue[head].vertex;
        TRY(check_drift(answer, queue[head], head, error));
        for (size_t arc = graph->offsets[from]; arc < graph->offsets[from + 1]; arc++) {
            const uint32_t to = graph->targets[arc];
            const double through = distances[from] + csr_weight(graph, arc);
            const double gain = distances[to] - through, allowed = slack(answer, through);
            if (!(gain <= allowed))
                return FAIL(error, STATUS_WRONG,
                            "vertex %u has distance %.17g, and the arc from %u gives it %.17g", to,
                            distances[to], from, through);
            if (gain >= -allowed && parents[to] == NO_VERTEX) {
                parents[to] = from;
                queue[tail++] = (Reached){to, queue[head].length + csr_weight(graph, arc)};
            }
        }
    }
    return STATUS_OK;
}

Status sssp_parents(const Csr *graph, size_t source, const GraphAnswer *answer, uint32_t *parents,
                    Error *error) {
    if (answer->reals[source] != 0)
        return FAIL(error, STATUS_WRONG, "the source has distance %g", answer->reals[source]);
    memset(parents, 0xff, graph->vertices * sizeof *parents);
    Reached *queue = NULL;
    TRY(ALLOCATE(queue, graph->vertices, error));
    queue[0].vertex = parents[source] = (uint32_t)source;
    const Status status = follow_tight_arcs(graph, answer, queue, parents, error);
    free(queue);
    for (size_t vertex = 0; status == STATUS_OK && vertex < graph->vertices; vertex++)
        if (parents[vertex] == NO_VERTEX && answer->reals[vertex] != INFINITY)
            return FAIL(error, STATUS_WRONG, "vertex %zu has distance %.17g, and no path so short",
                        vertex, answer->reals[vertex]);
    return status;
}

Status sssp_verify(const GraphJob *job, Error *error) {
    const Csr *graph = &job->graph->network.out;
    uint32_t *parents = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, parents, graph->vertices, error));
    TRY(sssp_parents(graph, ((const SsspParams *)job->params)->source, job->answer, parents,
                     error));
    size_t reached = 0, arcs = 0;
    for (size_t vertex = 0; vertex < graph->vertices; vertex++) {
        reached += parents[vertex] != NO_VERTEX;
        arcs += parents[vertex] != NO_VERTEX ? csr_degree(graph, vertex) : 0;
    }
    answer_set_sequential_work(job->answer, graph, arcs);
    answer_set_stat(job->answer, "reached", (double)reached);
    return STATUS_OK;
}
