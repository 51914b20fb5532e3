// Enforces max_size. Each community that is too large is extracted as a subgraph and clustered
// again. If it stays in one piece, as a clique would, the resolution is raised until it splits.
#include "analytics/communities/communities.h"

#include "base/groups.h"

#include <math.h>

#define RESOLUTION_STEP 1.25

typedef struct {
    const GraphJob *job;
    const Csr *graph;
    Detector *detect;
    Groups groups;
    Csr subgraph;    // allocated large enough for the whole graph
    int32_t *places; // each member's vertex number in the subgraph
    int32_t *found;  // the label that each vertex of the subgraph got
    size_t count;    // of communities
} Reclustering;

static void extract(Reclustering *reclustering, size_t community) {
    const Csr *graph = reclustering->graph;
    const int32_t *members = group_members(&reclustering->groups, community);
    Csr *subgraph = &reclustering->subgraph;
    subgraph->vertices = group_size(&reclustering->groups, community);
    for (size_t i = 0; i < subgraph->vertices; i++)
        reclustering->places[members[i]] = (int32_t)i;
    subgraph->arcs = subgraph->offsets[0] = 0;
    for (size_t i = 0; i < subgraph->vertices; subgraph->offsets[++i] = subgraph->arcs) {
        for (size_t arc = graph->offsets[members[i]]; arc < graph->offsets[members[i] + 1]; arc++) {
            if ((size_t)reclustering->job->answer->integers[graph->targets[arc]] != community)
                continue;
            if (subgraph->weights)
                subgraph->weights[subgraph->arcs] = graph->weights[arc];
            subgraph->targets[subgraph->arcs++] =
                (uint32_t)reclustering->places[graph->targets[arc]];
        }
    }
}

static Status cluster_subgraph(const Reclustering *reclustering, const CommunityParams *params,
                               Error *error) {
    const GraphJob *job = reclustering->job;
    Workspace workspace = {.opencl = job->workspace->opencl};
    GraphAnswer answer = {.integers = reclustering->found,
                          .count = reclustering->subgraph.vertices};
    const Status status = reclustering->detect(&(GraphJob){job->graph, params, &workspace, &answer},
                                               &reclustering->subgraph, error);
    job->answer->rounds += answer.rounds;
    job->answer->work += answer.work;
    free(answer.levels);
    workspace_destroy(&workspace);
    return status;
}

// Splits one community. The first part keeps the community's label, and the others get new ones.
static Status divide(Reclustering *reclustering, size_t community, Error *error) {
    CommunityParams params = *(const CommunityParams *)reclustering->job->params;
    extract(reclustering, community);
    size_t parts = 1;
    for (; parts == 1; params.resolution = fmax(params.resolution * RESOLUTION_STEP, 1)) {
        TRY(cluster_subgraph(reclustering, &params, error));
        parts = partition_renumber(reclustering->found, reclustering->subgraph.vertices,
                                   reclustering->places);
    }
    const int32_t *members = group_members(&reclustering->groups, community);
    for (size_t i = 0; i < reclustering->subgraph.vertices; i++)
        if (reclustering->found[i] > 0)
            reclustering->job->answer->integers[members[i]] =
                (int32_t)reclustering->count + reclustering->found[i] - 1;
    reclustering->count += parts - 1;
    return STATUS_OK;
}

static Status divide_all(Reclustering *reclustering, Error *error) {
    GraphAnswer *answer = reclustering->job->answer;
    const size_t most = ((const CommunityParams *)reclustering->job->params)->max_size;
    reclustering->count = partition_renumber(answer->integers, answer->count, reclustering->places);
    for (size_t before = 0; before < reclustering->count;) {
        before = reclustering->count;
        groups_fill(&reclustering->groups, answer->integers, answer->count);
        for (size_t community = 0; community < before; community++)
            if (group_size(&reclustering->groups, community) > most)
                TRY(divide(reclustering, community, error));
        if (before < reclustering->count)
            answer_set_stat(answer, "modularity", NAN); // the recorded modularity is out of date
    }
    return STATUS_OK;
}

Status recluster(const GraphJob *job, const Csr *graph, Detector *detect, Error *error) {
    Reclustering reclustering = {job, graph, .detect = detect};
    TRY(WORKSPACE_ARRAY(job->workspace, reclustering.subgraph.offsets, graph->vertices + 1, error));
    TRY(WORKSPACE_ARRAY(job->workspace, reclustering.subgraph.targets, graph->arcs, error));
    if (graph->weights)
        TRY(WORKSPACE_ARRAY(job->workspace, reclustering.subgraph.weights, graph->arcs, error));
    TRY(WORKSPACE_ARRAY(job->workspace, reclustering.places, 2 * graph->vertices, error));
    reclustering.found = reclustering.places + graph->vertices;
    Status status = groups_create(graph->vertices, graph->vertices, &reclustering.groups, error);
    if (status == STATUS_OK)
        status = divide_all(&reclustering, error);
    groups_destroy(&reclustering.groups);
    return status;
}
