// The interface of a graph algorithm: a constant descriptor with its parameters, a function that
// runs it and a function that verifies its answer. To add an algorithm, write a folder and add it
// to registry.c.
#pragma once

#include "analytics/answer.h"
#include "analytics/device_graph.h"

// One run of an algorithm. Memory taken from the workspace is freed when the run ends.
typedef struct {
    const DeviceGraph *graph;
    const void *params;
    Workspace *workspace;
    GraphAnswer *answer; // its array of values is allocated, but not filled
} GraphJob;

typedef enum { VALUES_REAL, VALUES_INTEGER } ValueKind;

typedef struct {
    const char *name, *label, *help;
    const char *value_name; // the name of the value that each vertex gets
    ValueKind values;
    const ParamTable *params;
    GraphNeeds needs;
    bool nondeterministic;          // its rounds and work depend on the timing of threads
    bool finds_communities;         // its values are labels, to be compared with known ones
    size_t vertex_bytes, arc_bytes; // a run's peak memory, per vertex and per arc

    // Optional. The number of values in the answer, if that is not one per vertex.
    size_t (*count)(const DeviceGraph *graph);
    // Optional. Further memory, whose size depends on the parameters.
    size_t (*extra_bytes)(const void *params, size_t vertices);
    // Optional. Returns STATUS_UNSUPPORTED if the parameters do not suit the graph or the device.
    Status (*check)(const void *params, size_t vertices, bool on_opencl, Error *error);
    Status (*run)(const GraphJob *job, Error *error);
    // Checks an answer, ours or another program's, on the CPU and by an independent method. Returns
    // STATUS_WRONG, or fills in the answer's fields that come from the verification.
    Status (*verify)(const GraphJob *job, Error *error);
} Algorithm;

// Both lists end with NULL, and are in the same order.
extern const Algorithm *const algorithms[];
extern const char *const algorithm_names[];

extern const Algorithm sssp_algorithm, bfs_algorithm, components_algorithm, pagerank_algorithm,
    pipeline_algorithm, triangles_algorithm, jaccard_algorithm, louvain_algorithm, leiden_algorithm,
    spectral_algorithm, dynamic_algorithm;

// Estimates the peak memory of a run, not counting the graph itself.
size_t algorithm_bytes(const Algorithm *algorithm, const void *params, const Csr *graph);

static inline size_t algorithm_count(const Algorithm *algorithm, const DeviceGraph *graph) {
    return algorithm->count ? algorithm->count(graph) : graph->network.out.vertices;
}

// Returns STATUS_UNSUPPORTED if the algorithm cannot run on a graph of this size and direction.
// `params` may be NULL.
MUST_CHECK Status algorithm_check(const Algorithm *algorithm, const void *params, const Csr *graph,
                                  bool on_opencl, Error *error);

// Allocates an answer's array of values. Call answer_destroy() even after a failure.
MUST_CHECK Status algorithm_start_answer(const Algorithm *algorithm, size_t count,
                                         GraphAnswer *answer, Error *error);

// Checks the parameters and runs the algorithm. Call answer_destroy() even after a failure.
MUST_CHECK Status algorithm_run(const Algorithm *algorithm, const DeviceGraph *graph,
                                const void *params, GraphAnswer *answer, Error *error);
MUST_CHECK Status algorithm_verify(const Algorithm *algorithm, const DeviceGraph *graph,
                                   const void *params, GraphAnswer *answer, Error *error);
MUST_CHECK Status algorithm_run_verified(const Algorithm *algorithm, const DeviceGraph *graph,
                                         const void *params, GraphAnswer *answer, Error *error);

#define FIRST_VERTEX "auto"

// Lets a parameter take any text, since a name can be checked only against a loaded graph.
MUST_CHECK Status accept_vertex_name(const char *name, Error *error);

// Each macro is the start of an entry in a parameter table.
// clang-format off
#define SOURCE_VERTEX_PARAM(Struct)                                                                \
    PARAM(Struct, source, PARAM_INTEGER, STAGE_SEARCH), .most = MAX_SEED,                          \
        .check = accept_vertex_name, .fallback.text = FIRST_VERTEX,                                \
        .automatic_help = "the first vertex",                                                      \
        .help = "The vertex to start from: its number, or its id or name in the graph's file"
#define SEED_PARAM(Struct)                                                                         \
    PARAM(Struct, seed, PARAM_INTEGER, STAGE_BUILD), .most = MAX_SEED, .fallback.number = 42,      \
        .help = "The random seed"
// clang-format on

MUST_CHECK Status check_vertex(const char *name, size_t vertex, size_t vertices, Error *error);
