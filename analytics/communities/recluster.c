// A large community is clustered as a graph of its own. While it stays whole, as a clique would,
// the resolution rises.
#include "analytics/communities/communities.h"

#include "base/groups.h"

#include <math.h>

#define RESOLUTION_STEP 1.25

typedef struct {
    const Job *job;
    const Csr *graph;
    Detector *detect;
    Groups groups;
    Csr part;        // with room for the whole graph
    int32_t *places; // of each member within its community
    int32_t *found;  // of each place
    size_t count;    // of communities
} Divider;

static void extract(Divider *divider, size_t community) {
    const Csr *graph = divider->graph;
    const int32_t *members = group_members(&divider->groups, community);
    Csr *part = &divider->part;
    part->vertices = group_size(&divider->groups, community);
    for (size_t i = 0; i < part->vertices; i++)
        divider->places[members[i]] = (int32_t)i;
    part->arcs = part->offsets[0] = 0;
    for (size_t i = 0; i < part->vertices; part->offsets[++i] = part->arcs) {
        for (size_t arc = graph->offsets[members[i]]; arc < graph->offsets[members[i] + 1]; arc++) {
            if ((size_t)divider->job->answer->wholes[graph->targets[arc]] != community)
                continue;
            if (part->weights)
                part->weights[part->arcs] = graph->weights[arc];
            part->targets[part->arcs++] = (uint32_t)divider->places[graph->targets[arc]];
        }
    }
}

static Status cluster_part(const Divider *divider, const CommunityParams *params, Error *error) {
    const Job *job = divider->job;
    Workspace workspace = {.opencl = job->workspace->opencl};
    GraphAnswer answer = {.wholes = divider->found, .count = divider->part.vertices};
    const Status status = divider->detect(&(Job){job->device_graph, params, &workspace, &answer},
                                          &divider->part, error);
    job->answer->rounds += answer.rounds;
    job->answer->work += answer.work;
    free(answer.levels);
    workspace_destroy(&workspace);
    return status;
}

// Its first part keeps its label.
static Status divide(Divider *divider, size_t community, Error *error) {
    CommunityParams params = *(const CommunityParams *)divider->job->params;
    extract(divider, community);
    size_t parts = 1;
    for (; parts == 1; params.resolution = fmax(params.resolution * RESOLUTION_STEP, 1)) {
        TRY(cluster_part(divider, &params, error));
        parts = partition_number(divider->found, divider->part.vertices, divider->places);
    }
    const int32_t *members = group_members(&divider->groups, community);
    for (size_t i = 0; i < divider->part.vertices; i++)
        if (divider->found[i] > 0)
            divider->job->answer->wholes[members[i]] =
                (int32_t)divider->count + divider->found[i] - 1;
    divider->count += parts - 1;
    return STATUS_OK;
}

static Status divide_all(Divider *divider, Error *error) {
    GraphAnswer *answer = divider->job->answer;
    const size_t most = ((const CommunityParams *)divider->job->params)->max_size;
    divider->count = partition_number(answer->wholes, answer->count, divider->places);
    for (size_t before = 0; before < divider->count;) {
        before = divider->count;
        groups_fill(&divider->groups, answer->wholes, answer->count);
        for (size_t community = 0; community < before; community++)
            if (group_size(&divider->groups, community) > most)
                TRY(divide(divider, community, error));
        if (before < divider->count)
            answer_note(answer, "modularity", NAN); // that of the levels no longer holds
    }
    return STATUS_OK;
}

Status recluster(const Job *job, const Csr *graph, Detector *detect, Error *error) {
    Divider divider = {job, graph, .detect = detect};
    TRY(WORKSPACE_ARRAY(job->workspace, divider.part.offsets, graph->vertices + 1, error));
    TRY(WORKSPACE_ARRAY(job->workspace, divider.part.targets, graph->arcs, error));
    if (graph->weights)
        TRY(WORKSPACE_ARRAY(job->workspace, divider.part.weights, graph->arcs, error));
    TRY(WORKSPACE_ARRAY(job->workspace, divider.places, 2 * graph->vertices, error));
    divider.found = divider.places + graph->vertices;
    Status status = groups_create(graph->vertices, graph->vertices, &divider.groups, error);
    if (status == STATUS_OK)
        status = divide_all(&divider, error);
    groups_destroy(&divider.groups);
    return status;
}
