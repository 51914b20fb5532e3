// What an algorithm found, and what that took.
#pragma once

#include "base/csr.h"
#include "base/memory.h"

enum { TRACE_POINTS = 128, MOST_FINDINGS = 12 };

// The frontier's size in each round. Long runs are kept as sums over `1 << shift` rounds.
typedef struct {
    double sums[TRACE_POINTS];
    size_t rounds;
    unsigned shift;
} Trace;

typedef struct {
    const char *name;
    double value;
} Finding;

typedef struct {
    // One of these has `count` values, as the algorithm says.
    double *reals;
    int32_t *wholes;
    size_t count;
    double epsilon; // the rounding error of one step in the arithmetic behind `reals`

    // What some algorithms give beside: `count` values for each level or vector, and a graph.
    int32_t *levels;
    float *vectors;
    size_t level_count, vector_count;
    Csr graph;

    size_t rounds, work; // work is in arcs examined
    Trace trace;
    Footprint bytes; // beside the graph

    // From the verification:
    size_t sequential_work; // of the textbook algorithm
    size_t edges;           // that the task covers, for its rate

    Finding findings[MOST_FINDINGS];
    size_t finding_count;
} GraphAnswer;

// Counts a round that starts from `frontier` vertices.
void answer_add_round(GraphAnswer *answer, size_t frontier);

// Replaces a finding of that name. `name` must outlive the answer.
void answer_note(GraphAnswer *answer, const char *name, double value);

// NaN if there is none of that name.
double answer_finding(const GraphAnswer *answer, const char *name);

// Says that the sequential algorithm examines `arcs` of this graph, each once.
void answer_cover(GraphAnswer *answer, const Csr *graph, size_t arcs);

void answer_destroy(GraphAnswer *answer);

size_t trace_points(const Trace *trace);

// The middle of a point's rounds, counted from 1, and their mean frontier.
void trace_point(const Trace *trace, size_t point, double *round, double *frontier);
