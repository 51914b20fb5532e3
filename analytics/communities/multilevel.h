// The state that Louvain's and Leiden's methods keep on the host as they go from level to level.
// The first level is the original graph, and each vertex of a later level is a group of vertices of
// the level before.
#pragma once

#include "analytics/communities/communities.h"

typedef struct {
    const CommunityParams *params;
    Csr original;
    GraphAnswer *answer; // its labels map each original vertex to a vertex of the current level
    size_t vertices;
    double *strengths;
    // The weight of all arcs: of the original graph, and of the current level.
    double total, cut;
    double min_gain;
    int32_t *labels; // each vertex's community
    int32_t *scratch;
    Random random;
} Multilevel;

// Vertices that move concurrently may never stop moving, so the rounds are limited.
enum { MOST_ROUNDS_PER_LEVEL = 100 };

// Starts on the original graph, with each vertex in a community of its own.
MUST_CHECK Status multilevel_open(const GraphJob *job, const Csr *graph, Multilevel *multilevel,
                                  Error *error);

// Returns to the original graph, with the communities found so far as its vertices' labels.
void multilevel_restart(Multilevel *multilevel);

// Goes to the next level, in which each group is one vertex. The groups must be numbered as by
// partition_renumber().
void multilevel_aggregate(Multilevel *multilevel, const int32_t *groups, size_t count);

// Writes `count + 1` row offsets for the next level's graph, leaving each row space for the most
// arcs that it could have. `offsets` are those of the current level's graph.
void multilevel_coarse_offsets(const Multilevel *multilevel, const uint64_t *offsets,
                               const int32_t *groups, size_t count, uint64_t *coarse_offsets);

// Modularity's penalty for putting a vertex in a community is this factor, times the strength of
// the vertex, times the total strength of the community.
static inline double multilevel_penalty(const Multilevel *multilevel) {
    return multilevel->total > 0 ? multilevel->params->resolution / multilevel->total : 0;
}

// Records a round of local moving, whose `gain` is in units of weight. Returns whether the gain was
// enough to justify another round.
bool multilevel_end_round(const Multilevel *multilevel, size_t vertices, size_t arcs, double gain);

// Records the modularity of the partition in which each vertex of the current level is a community.
void multilevel_finish(const Multilevel *multilevel);

// The steps of Louvain's method that each device implements.
typedef struct {
    // Local moving: changes Multilevel.labels to raise the modularity.
    Status (*move)(void *state, Error *error);
    // Replaces the device's graph with the graph of the `count` groups, and sets Multilevel.cut.
    Status (*coarsen)(void *state, const int32_t *groups, size_t count, Error *error);
    // Makes the original graph the device's current graph again.
    void (*restart)(void *state);
} LouvainSteps;

MUST_CHECK Status louvain_run_levels(Multilevel *multilevel, const LouvainSteps *steps, void *state,
                                     Error *error);
