// Checks that communities are good ones. Any labels have a modularity, so a correctly computed
// modularity proves nothing, and the highest possible one is not known. But a good answer is near a
// local maximum: one sequential round of moving single vertices, or of merging whole communities,
// gains little. An answer with too few communities passes both tests, so another program's answer
// is also compared with that of our own Louvain.
#include "analytics/communities/communities.h"

#include "base/groups.h"

#include <math.h>
#include <string.h>

// The most modularity that an answer may fall short by. Correct answers on one small random graph
// differ by up to about half of this.
#define MOST_SHORTFALL 0.2

// Our own algorithms stop only when no merge gains. So for their answers on a graph with more arcs
// than this, the check only moves a sample of the vertices, to keep it quick.
enum { MOST_CHECKED_ARCS = 1 << 20 };

typedef struct {
    const Csr *graph;
    double resolution, total;
    int32_t *labels;
    // By community: its strength, and the weight of its arcs to the moving vertices.
    double *totals, *sums;
    int32_t *seen; // the communities that have a sum
} Round;

static double strength_of(const Csr *graph, size_t vertex) {
    return csr_strength(graph, vertex) + csr_loop_strength(graph, vertex);
}

static void start_round(Round *round, const int32_t *labels) {
    const Csr *graph = round->graph;
    memcpy(round->labels, labels, graph->vertices * sizeof *labels);
    memset(round->totals, 0, graph->vertices * sizeof *round->totals);
    round->total = 0;
    for (size_t vertex = 0; vertex < graph->vertices; vertex++) {
        const double strength = strength_of(graph, vertex);
        round->totals[labels[vertex]] += strength;
        round->total += strength;
    }
}

// Moves some vertices of one community together to the best other community, and returns the
// modularity gained. `whole` says that they are the whole of their community.
static double move_best(const Round *round, const int32_t *vertices, size_t count, bool whole) {
    const Csr *graph = round->graph;
    const int32_t own = round->labels[vertices[0]];
    size_t seen = 0;
    double strength = 0, within = 0;
    for (const int32_t *vertex = vertices; vertex < vertices + count; vertex++) {
        strength += strength_of(graph, (size_t)*vertex);
        for (size_t arc = graph->offsets[*vertex]; arc < graph->offsets[*vertex + 1]; arc++) {
            const int32_t other = round->labels[graph->targets[arc]];
            const double weight = csr_weight(graph, arc);
            if (other == own) {
                within += weight;
            } else if (weight > 0) {
                round->seen[seen] = other;
                seen += round->sums[other] == 0;
                round->sums[other] += weight;
            }
        }
    }
    const double cost = round->resolution * strength / round->total;
    const double staying = whole ? 0 : within - cost * (round->totals[own] - strength);
    double best = staying;
    int32_t chosen = own;
    for (const int32_t *other = round->seen; other < round->seen + seen; other++) {
        const double score = round->sums[*other] - cost * round->totals[*other];
        chosen = score > best ? *other : chosen;
        best = fmax(best, score);
        round->sums[*other] = 0;
    }
    round->totals[own] -= strength;
    round->totals[chosen] += strength;
    for (size_t i = 0; chosen != own && i < count; i++)
        round->labels[vertices[i]] = chosen;
    return 2 * (best - staying) / round->total;
}

// Moves every `stride`th vertex, and extrapolates the gain to all vertices. The extrapolation from
// any one vertex is capped, since it may be a hub.
static double move_vertices(Round *round, const int32_t *labels, size_t stride) {
    start_round(round, labels);
    double gain = 0;
    for (size_t vertex = 0; vertex < round->graph->vertices; vertex += stride) {
        const double own = move_best(round, &(int32_t){(int32_t)vertex}, 1, false);
        gain += fmax(own, fmin(own * (double)stride, MOST_SHORTFALL / 100));
    }
    return gain;
}

// Lets each community merge with its best neighbour, unless another has already merged into it.
static Status merge_communities(Round *round, const int32_t *labels, double *gain, Error *error) {
    const size_t vertices = round->graph->vertices;
    Groups groups = {0};
    bool *joined = NULL;
    Status status;
    TRY_OR_DONE(groups_create(vertices, vertices, &groups, error));
    TRY_OR_DONE(ALLOCATE(joined, vertices, error));
    groups_fill(&groups, labels, vertices);
    start_round(round, labels);
    for (size_t group = 0; group < vertices; group++) {
        const int32_t *members = group_members(&groups, group);
        if (joined[group] || group_size(&groups, group) == 0)
            continue;
        *gain += move_best(round, members, group_size(&groups, group), true);
        joined[round->labels[members[0]]] = true;
    }
done:
    free(joined);
    groups_destroy(&groups);
    return status;
}

static Status find_reference(const GraphJob *job, const Csr *graph, double *modularity,
                             Error *error) {
    GraphAnswer reference = {.count = graph->vertices};
    TRY(WORKSPACE_ARRAY(job->workspace, reference.integers, graph->vertices, error));
    const Status status = louvain_on_cpu(
        &(GraphJob){job->graph, job->params, job->workspace, &reference}, graph, error);
    *modularity = answer_stat(&reference, "modularity");
    free(reference.levels);
    return status;
}

static Status check_gain(const GraphJob *job, const char *baseline, double gain, Error *error) {
    const double resolution = ((const CommunityParams *)job->params)->resolution;
    const double modularity = answer_stat(job->answer, "modularity");
    if (gain <= MOST_SHORTFALL * fmax(resolution, 1))
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG, "its modularity is %.3g, and %s gives %.3g", modularity,
                baseline, modularity + gain);
}

Status communities_check_quality(const GraphJob *job, const Csr *graph, bool is_ours,
                                 Error *error) {
    const double modularity = answer_stat(job->answer, "modularity");
    if (isnan(modularity)) // no edge has any weight
        return STATUS_OK;
    Round round = {graph, .resolution = ((const CommunityParams *)job->params)->resolution};
    TRY(WORKSPACE_ARRAY(job->workspace, round.labels, 2 * graph->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, round.totals, 2 * graph->vertices, error));
    round.seen = round.labels + graph->vertices;
    round.sums = memset(round.totals + graph->vertices, 0, graph->vertices * sizeof *round.sums);
    const int32_t *labels = job->answer->integers;
    const size_t stride = is_ours ? 1 + graph->arcs / MOST_CHECKED_ARCS : 1;
    double joining = 0, reference = modularity;
    TRY(check_gain(job, "moving single vertices", move_vertices(&round, labels, stride), error));
    if (stride == 1)
        TRY(merge_communities(&round, labels, &joining, error));
    TRY(check_gain(job, "joining its communities", joining, error));
    if (!is_ours)
        TRY(find_reference(job, graph, &reference, error));
    return check_gain(job, "our Louvain", reference - modularity, error);
}
