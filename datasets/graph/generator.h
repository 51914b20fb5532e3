// Synthetic graphs. The same parameters give the same graph on every platform and thread count.
// docs/reference/graph-suite.md describes each.
#pragma once

#include "base/params.h"
#include "base/rmat.h"
#include "datasets/graph/file.h"

typedef struct {
    const char *name, *help;
    ParamTable params;
    GraphShape (*shape)(const void *params); // as undirected
    // `csr` goes to csr_destroy() even on failure.
    Status (*generate)(const void *params, bool directed, Csr *csr, Error *error);
    // Optional. A new array with the block that each vertex was put in.
    Status (*label)(const void *params, int32_t **labels, Error *error);
} GraphGenerator;

extern const GraphGenerator rmat_generator, road_generator, planted_generator;

typedef struct {
    size_t scale, seed;
} RmatParams;

typedef struct {
    size_t n, seed;
} RoadParams;

// clang-format off
#define GRAPH_SEED_PARAM(Struct)                                                                   \
    {PARAM(Struct, seed, PARAM_INTEGER, STAGE_DATA), .most = MAX_SEED, .fallback.number = 42,      \
     .help = "The random seed"}
// clang-format on
