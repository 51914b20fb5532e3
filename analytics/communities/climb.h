// The host's account of a climb through the levels. A level's vertices are groups of those below.
#pragma once

#include "analytics/communities/communities.h"

typedef struct {
    const CommunityParams *params;
    Csr bottom;
    GraphAnswer *answer; // its labels say which of this level's vertices holds each of the graph's
    size_t vertices;
    double *strengths;
    double total, cut; // the weight of the graph's arcs, and of this level's
    double min_gain;
    int32_t *labels; // each vertex's community
    int32_t *scratch;
    Random random;
} Climb;

// Rounds that race may never settle.
enum { MOST_ROUNDS_A_LEVEL = 100 };

// Starts at the bottom, with each vertex in a community of its own.
MUST_CHECK Status climb_open(const Job *job, const Csr *graph, Climb *climb, Error *error);

// Goes back to the bottom, where the labels become the answer's.
void climb_restart(Climb *climb);

// Makes each group a vertex. They are numbered as by partition_number().
void climb_rise(Climb *climb, const int32_t *groups, size_t count);

// Where each group's row starts, and the last ends, if each has room for as many arcs as it can
// have. `offsets` are those of this level's graph.
void climb_rooms(const Climb *climb, const uint64_t *offsets, const int32_t *groups, size_t count,
                 uint64_t *rooms);

// Joining a community costs this, times its strength and the vertex's.
static inline double climb_penalty(const Climb *climb) {
    return climb->total > 0 ? climb->params->resolution / climb->total : 0;
}

// Counts a round, whose `gain` is in units of weight. Returns whether the level needs another.
bool climb_goes_on(const Climb *climb, size_t vertices, size_t arcs, double gain);

// Notes the modularity that this level's vertices have as communities.
void climb_finish(const Climb *climb);

// A device's part in Louvain's method.
typedef struct {
    // Improves the climb's labels.
    Status (*move)(void *state, Error *error);
    // Makes the graph of the `count` groups, and sets the climb's cut.
    Status (*coarsen)(void *state, const int32_t *groups, size_t count, Error *error);
    // Takes up the bottom graph again.
    void (*descend)(void *state);
} LouvainSteps;

MUST_CHECK Status louvain_climb(Climb *climb, const LouvainSteps *steps, void *state, Error *error);
