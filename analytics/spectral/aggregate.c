// Chooses the aggregates of a multigrid level greedily, in two passes. The first makes an aggregate
// of each vertex whose strongly connected neighbours are all still unassigned. The second adds each
// remaining vertex to the aggregate of its heaviest neighbour.
#include "analytics/spectral/aggregate.h"

#include <string.h>

// An arc is strong for a vertex if it weighs at least this fraction of the vertex's heaviest arc.
#define STRONG_SHARE 0.5F

enum { UNASSIGNED = -1 };

typedef struct {
    const Csr *graph;
    float *least_strong; // for each vertex, the least weight that is strong
    int32_t *labels;
    int32_t count;
} Assignment;

// Starts an aggregate with `root` and the neighbours for which the arc to `root` is strong,
// provided that there are some and that none of them is assigned yet.
static void gather_neighbours(Assignment *assignment, size_t root) {
    const Csr *graph = assignment->graph;
    size_t followers = 0;
    for (size_t arc = graph->offsets[root]; arc < graph->offsets[root + 1]; arc++) {
        if (graph->weights[arc] < assignment->least_strong[graph->targets[arc]])
            continue;
        if (assignment->labels[graph->targets[arc]] != UNASSIGNED)
            return;
        followers++;
    }
    if (followers == 0)
        return;
    for (size_t arc = graph->offsets[root]; arc < graph->offsets[root + 1]; arc++)
        if (graph->weights[arc] >= assignment->least_strong[graph->targets[arc]])
            assignment->labels[graph->targets[arc]] = assignment->count;
    assignment->labels[root] = assignment->count++;
}

// Among equally heavy arcs, takes the one to the lowest-numbered aggregate. Taking the newest would
// let one aggregate grow along a whole chain of leftover vertices.
static void join_heaviest_neighbour(Assignment *assignment, size_t vertex) {
    const Csr *graph = assignment->graph;
    int32_t *labels = assignment->labels;
    size_t best = vertex;
    float heaviest = 0;
    for (size_t arc = graph->offsets[vertex]; arc < graph->offsets[vertex + 1]; arc++) {
        const uint32_t other = graph->targets[arc];
        if (graph->weights[arc] > heaviest ||
            (graph->weights[arc] == heaviest && (uint32_t)labels[other] < (uint32_t)labels[best])) {
            heaviest = graph->weights[arc];
            best = other;
        }
    }
    if (labels[best] == UNASSIGNED)
        labels[best] = assignment->count++;
    labels[vertex] = labels[best];
}

static void assign(Assignment *assignment) {
    const Csr *graph = assignment->graph;
    for (size_t vertex = 0; vertex < graph->vertices; vertex++) {
        float heaviest = 0;
        for (size_t arc = graph->offsets[vertex]; arc < graph->offsets[vertex + 1]; arc++)
            heaviest = graph->weights[arc] > heaviest ? graph->weights[arc] : heaviest;
        assignment->least_strong[vertex] = STRONG_SHARE * heaviest;
        assignment->labels[vertex] = UNASSIGNED;
    }
    for (size_t vertex = 0; vertex < graph->vertices; vertex++)
        if (assignment->labels[vertex] == UNASSIGNED)
            gather_neighbours(assignment, vertex);
    for (size_t vertex = 0; vertex < graph->vertices; vertex++)
        if (assignment->labels[vertex] == UNASSIGNED)
            join_heaviest_neighbour(assignment, vertex);
}

// Appends an aggregate's row to the coarse matrix. `sums` is scratch with an element for each
// aggregate, and is all 0 before and after.
static void merge_rows(const Laplacian *fine, const Aggregates *aggregates, size_t row,
                       double *sums, Laplacian *coarse) {
    Csr *graph = &coarse->graph;
    const int32_t *members = group_members(&aggregates->groups, row);
    double strength = 0, mass = 0, potential = 0;
    for (size_t i = 0; i < group_size(&aggregates->groups, row); i++) {
        const uint64_t *offsets = fine->graph.offsets + members[i];
        mass += fine->diagonal[members[i]].mass;
        potential += fine->diagonal[members[i]].potential;
        for (size_t arc = offsets[0]; arc < offsets[1]; arc++) {
            const uint32_t other = (uint32_t)aggregates->labels[fine->graph.targets[arc]];
            if (other == row)
                continue;
            if (sums[other] == 0)
                graph->targets[graph->arcs++] = other;
            sums[other] += fine->graph.weights[arc];
        }
    }
    for (size_t arc = graph->offsets[row]; arc < graph->arcs; arc++) {
        strength += graph->weights[arc] = (float)sums[graph->targets[arc]];
        sums[graph->targets[arc]] = 0;
    }
    graph->offsets[row + 1] = graph->arcs;
    coarse->diagonal[row] = (Diagonal){(float)strength, (float)mass, (float)potential};
}

static size_t count_crossing_arcs(const Csr *graph, const int32_t *labels) {
    size_t count = 0;
    for (size_t vertex = 0; vertex < graph->vertices; vertex++)
        for (size_t arc = graph->offsets[vertex]; arc < graph->offsets[vertex + 1]; arc++)
            count += labels[graph->targets[arc]] != labels[vertex];
    return count;
}

Status aggregate(Workspace *workspace, const Laplacian *fine, Aggregates *aggregates,
                 Laplacian *coarse, Error *error) {
    const size_t vertices = fine->graph.vertices;
    Assignment assignment = {.graph = &fine->graph};
    TRY(WORKSPACE_ARRAY(workspace, assignment.least_strong, vertices, error));
    TRY(WORKSPACE_ARRAY(workspace, assignment.labels, vertices, error));
    assign(&assignment);
    const size_t count = (size_t)assignment.count;
    *aggregates = (Aggregates){assignment.labels, .groups.count = count};
    TRY(WORKSPACE_ARRAY(workspace, aggregates->groups.starts, count + 1, error));
    TRY(WORKSPACE_ARRAY(workspace, aggregates->groups.members, vertices, error));
    groups_fill(&aggregates->groups, aggregates->labels, vertices);

    const size_t most_arcs =
        min_size(count_crossing_arcs(&fine->graph, aggregates->labels), count * count);
    double *sums = NULL;
    TRY(laplacian_create(workspace, count, most_arcs, coarse, error));
    TRY(WORKSPACE_ARRAY(workspace, sums, count, error));
    memset(sums, 0, count * sizeof *sums);
    for (size_t row = 0; row < count; row++)
        merge_rows(fine, aggregates, row, sums, coarse);
    return STATUS_OK;
}
