// A graph algorithm is a descriptor. A new one is a folder, and a line in registry.c.
#pragma once

#include "analytics/answer.h"
#include "analytics/device_graph.h"

// One run of an algorithm. What it takes from the workspace goes when it ends.
typedef struct {
    const DeviceGraph *device_graph;
    const void *params;
    Workspace *workspace;
    GraphAnswer *answer; // has its array of values, which is not filled
} Job;

typedef enum { VALUES_REAL, VALUES_WHOLE } ValueKind;

typedef struct {
    const char *name, *label, *help;
    const char *value_name; // of what it gives each vertex
    ValueKind values;
    const ParamTable *params;
    Reads reads;
    bool races;                     // its rounds and work depend on how its threads meet
    bool finds_communities;         // its values can be held against known labels
    size_t vertex_bytes, arc_bytes; // about the most memory that a run takes for each

    // Optional. The count of its values, where that is not one a vertex.
    size_t (*count)(const DeviceGraph *device_graph);
    // Optional. What its parameters add to the memory.
    size_t (*more_bytes)(const void *params, size_t vertices);
    // Optional. STATUS_UNSUPPORTED for what this graph or device cannot serve.
    Status (*check)(const void *params, size_t vertices, bool on_opencl, Error *error);
    Status (*run)(const Job *job, Error *error);
    // Judges any program's answer on the CPU by another method, and gives STATUS_WRONG or fills in
    // the answer's part on the verification.
    Status (*verify)(const Job *job, Error *error);
} Algorithm;

// Both end with NULL, and are in the same order.
extern const Algorithm *const algorithms[];
extern const char *const algorithm_names[];

extern const Algorithm sssp_algorithm, bfs_algorithm, components_algorithm, pagerank_algorithm,
    pipeline_algorithm, triangles_algorithm, jaccard_algorithm, louvain_algorithm, leiden_algorithm,
    spectral_algorithm, dynamic_algorithm;

size_t algorithm_bytes(const Algorithm *algorithm, const void *params, const Csr *graph);

static inline size_t algorithm_count(const Algorithm *algorithm, const DeviceGraph *device_graph) {
    return algorithm->count ? algorithm->count(device_graph) : device_graph->network.out.vertices;
}

// STATUS_UNSUPPORTED for a graph of this shape that it cannot serve. `params` may be NULL.
MUST_CHECK Status algorithm_check(const Algorithm *algorithm, const void *params, const Csr *graph,
                                  bool on_opencl, Error *error);

// Gives an answer its array of values. It goes to answer_destroy() even on failure.
MUST_CHECK Status algorithm_start_answer(const Algorithm *algorithm, size_t count,
                                         GraphAnswer *answer, Error *error);

// Checks the parameters and runs. `answer` goes to answer_destroy() even on failure.
MUST_CHECK Status algorithm_run(const Algorithm *algorithm, const DeviceGraph *device_graph,
                                const void *params, GraphAnswer *answer, Error *error);
MUST_CHECK Status algorithm_verify(const Algorithm *algorithm, const DeviceGraph *device_graph,
                                   const void *params, GraphAnswer *answer, Error *error);
MUST_CHECK Status algorithm_run_verified(const Algorithm *algorithm,
                                         const DeviceGraph *device_graph, const void *params,
                                         GraphAnswer *answer, Error *error);

#define FIRST_VERTEX "auto"

// Lets a parameter take any text, since a name can be checked only against a loaded graph.
MUST_CHECK Status accept_vertex_name(const char *name, Error *error);

// Each starts an entry of a parameter table.
// clang-format off
#define SOURCE_VERTEX_PARAM(Struct)                                                                \
    PARAM(Struct, source, PARAM_INTEGER, STAGE_SEARCH), .most = MAX_SEED,                          \
        .check = accept_vertex_name, .fallback.text = FIRST_VERTEX,                                \
        .automatic_help = "the first vertex",                                                      \
        .help = "The vertex to start from: its number, or its id or name in the graph's file"
#define SEED_PARAM(Struct)                                                                         \
    PARAM(Struct, seed, PARAM_INTEGER, STAGE_BUILD), .most = MAX_SEED, .fallback.number = 42,      \
        .help = "Makes the algorithm's random choices"
// clang-format on

MUST_CHECK Status check_vertex(const char *name, size_t vertex, size_t vertices, Error *error);
