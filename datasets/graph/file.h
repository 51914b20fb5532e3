// Graphs in Matrix Market, DIMACS and edge-list files, gzipped or not. docs/graph-files.md has the
// rules.
#pragma once

#include "base/csr_build.h"

typedef enum { DIRECTION_OWN, DIRECTION_DIRECTED, DIRECTION_UNDIRECTED } Direction;

// What becomes of an edge list's ids.
typedef enum {
    IDS_KEPT,    // id v is vertex v, and a vertex whose id is not used has no edges
    IDS_COMPACT, // the ids that are used are numbered from 0, in ascending order
} IdUse;

typedef struct {
    const char *path;
    Direction direction;
    IdUse ids;
} GraphFile;

// What a graph is before its self-loops and repeated edges are dropped.
typedef struct {
    size_t vertices, edges;
    bool directed, weighted;
} GraphShape;

// Checks every line, and keeps nothing.
MUST_CHECK Status graph_file_inspect(const GraphFile *file, GraphShape *shape, Error *error);

typedef struct {
    Csr csr;
    Dropped dropped;
    uint64_t *ids; // each vertex's id in the file, with IDS_COMPACT; or else NULL
} FileGraph;

static inline uint64_t file_graph_id(const FileGraph *graph, size_t vertex) {
    return graph->ids ? graph->ids[vertex] : vertex;
}

// Among a FileGraph's `ids`. Returns `vertices` for an id that is not there.
size_t vertex_of_id(const uint64_t *ids, size_t vertices, uint64_t id);

// `graph` goes to file_graph_destroy() even on failure.
MUST_CHECK Status graph_file_read(const GraphFile *file, FileGraph *graph, Error *error);
void file_graph_destroy(FileGraph *graph);
