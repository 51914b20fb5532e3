// Graphs in Matrix Market, DIMACS, edge-list and adjacency-matrix files, gzipped or not.
// docs/reference/graph-files.md has the rules.
#pragma once

#include "base/csr_build.h"
#include "datasets/graph/vertices.h"
#include "datasets/text/params.h"

typedef enum { DIRECTION_OWN, DIRECTION_DIRECTED, DIRECTION_UNDIRECTED } Direction;

// Which vertices a file has.
typedef enum {
    IDS_AUTO,      // as many as it says, or else those that occur
    IDS_KEPT,      // id v is vertex v, and a vertex whose id is not used has no edges
    IDS_COMPACT,   // those that occur
    IDS_NAMES,     // likewise, and each is a name whatever it looks like
    IDS_BIPARTITE, // sources and targets are different vertices, even where they share an id
} IdUse;

// What the weights are wanted for.
typedef enum {
    READ_LENGTHS,    // the least of a repeated edge's counts
    READ_STRENGTHS,  // they add up, and a file that calls them distances is refused
    READ_NO_WEIGHTS, // they may hold anything
} WeightReading;

typedef struct {
    const char *path;
    Direction direction;
    IdUse ids;
    TableParams table; // its columns are "SOURCE,TARGET[,WEIGHT]", as names or numbers, or "matrix"
    WeightReading weights;
} GraphFile;

// What a graph is before its repeated edges are merged, and whether or not its weights are read.
typedef struct {
    size_t vertices, edges;
    bool directed, weighted;
    bool distances;    // the file says that its weights are
    bool spare_column; // it has no weights, but a column that may be meant as them
    bool odd_start;    // its first edge may be pandas' header
} GraphShape;

// Checks every line, and keeps nothing.
MUST_CHECK Status graph_file_inspect(const GraphFile *file, GraphShape *shape, Error *error);

// Refuses weights that are distances, as READ_STRENGTHS does. `what` names the graph.
MUST_CHECK Status refuse_distances(const char *what, Error *error);

// Likewise refuses a file that has a `spare_column`.
MUST_CHECK Status refuse_spare_column(const char *path, Error *error);

// The warning for an `odd_start`, which takes the path.
#define ODD_START_WARNING                                                                          \
    "%s: the first line is taken as an edge, though it may be the numbers that pandas gives to "   \
    "columns without names; choose with --set header=no or --set header=yes"

typedef struct {
    Csr csr;
    GraphShape shape;
    DroppedEdges dropped;
    VertexNames names;
} FileGraph;

// `graph` goes to file_graph_destroy() even on failure.
MUST_CHECK Status graph_file_read(const GraphFile *file, FileGraph *graph, Error *error);
void file_graph_destroy(FileGraph *graph);
