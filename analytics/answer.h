// The result of a graph algorithm, with counts of the work and memory that it took.
#pragma once

#include "base/csr.h"
#include "base/memory.h"

enum { TRACE_POINTS = 128, MOST_STATS = 12 };

// The frontier's size in each round. To keep a long run within TRACE_POINTS points, each point is
// the sum over `1 << shift` rounds.
typedef struct {
    double sums[TRACE_POINTS];
    size_t rounds;
    unsigned shift;
} FrontierTrace;

typedef struct {
    const char *name;
    double value;
} GraphStat;

typedef struct {
    // One of these two arrays has `count` values. Algorithm.values says which.
    double *reals;
    int32_t *integers;
    size_t count;
    double epsilon; // the rounding error of one step in the arithmetic behind `reals`

    // Further results of some algorithms: Louvain's labels at each level, spectral clustering's
    // eigenvectors, and the dynamic graph's snapshot. Each level or vector has `count` values.
    int32_t *levels;
    float *vectors;
    size_t level_count, vector_count;
    Csr graph;

    size_t rounds, work; // work is in arcs examined
    FrontierTrace trace;
    Footprint bytes; // not counting the input graph

    // Filled in by the verification:
    size_t sequential_work; // the arcs that the textbook sequential algorithm examines
    size_t edges;           // the edges that count towards edges per second

    GraphStat stats[MOST_STATS];
    size_t stat_count;
} GraphAnswer;

// Counts a round that starts from `frontier` vertices.
void answer_add_round(GraphAnswer *answer, size_t frontier);

// Records a named statistic, replacing any of the same name. `name` must outlive the answer.
void answer_set_stat(GraphAnswer *answer, const char *name, double value);

// The statistic of that name, or NaN if there is none.
double answer_stat(const GraphAnswer *answer, const char *name);

// Records that the sequential algorithm examines `arcs` of this graph's arcs, once each.
void answer_set_sequential_work(GraphAnswer *answer, const Csr *graph, size_t arcs);

// Turns the 64-bit integers that a device has left in `reals` into so many times `unit`.
void answer_convert_integers(GraphAnswer *answer, double unit);

void answer_destroy(GraphAnswer *answer);

size_t trace_points(const FrontierTrace *trace);

// Gives the middle of the rounds that a point covers, counted from 1, and their mean frontier size.
void trace_point(const FrontierTrace *trace, size_t point, double *round, double *frontier);
