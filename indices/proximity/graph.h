// A graph that can be searched, and the beam search itself.
//
// A search first measures some candidates, and enters at the nearest of them. They are a leaf of
// each tree (or for a node of the graph, its own neighbours), the landmarks, as many evenly spaced
// nodes as it is to have entry points, and as many from a search of the upper layer. It then keeps
// expanding the nearest node in its beam that it has not expanded, and at last ranks the best
// exactly.
#pragma once

#include "indices/proximity/forest.h"
#include "indices/proximity/regions.h"

enum { MOST_BEAM = 4096, MOST_UPPER_LAYERS = 3 };

typedef struct Layer Layer;

// All but `nodes` and `edges` may be empty.
typedef struct {
    const VectorStore *nodes;
    Edges edges;   // that a search follows; a node's spare places name itself
    Edges nearest; // each node's nearest neighbours, in order; under ip perhaps itself too
    Forest forest;
    Landmarks landmarks;
    Layer *upper; // see near_copies.h; its ids are these nodes
    struct {
        ClBuffer edges, nearest, splits, orders, landmarks;
    } opencl;
} Graph;

struct Layer {
    VectorStore nodes;
    Graph graph;
};

// Replaces what was uploaded before. Does nothing on the CPU.
MUST_CHECK Status graph_upload(Graph *graph, Error *error);
void graph_destroy(Graph *graph);

// These include the nodes, and the layers above.
MUST_CHECK Status layer_upload(Layer *layer, Error *error);
void layer_destroy(Layer *layer);

// What a search needs on the CPU, and on the device; the vectors included.
Footprint graph_footprint(const Graph *graph);

typedef struct {
    const Vectors *queries; // or NULL for the nodes, each of which is answered in the row of its id
    size_t beam_width;      // at least k and `entry_points`
    size_t entry_points;
    size_t max_steps;  // with none, a node's stored neighbours are read out
    bool node_numbers; // stand in for ids
    Edges entries;     // graph_search() fills these in from the upper layer, a list for each query
} BeamSearch;

// Adds the distances that it evaluated to `evaluations`.
typedef Status GraphSearch(const Graph *graph, const BeamSearch *walk, Neighbours *found,
                           uint64_t *evaluations, Error *error);

// The first chooses between the others.
MUST_CHECK GraphSearch graph_search, graph_search_cpu, graph_search_cl;

static inline Vectors beam_search_vectors(const BeamSearch *walk, const Graph *graph) {
    return walk->queries ? *walk->queries : vector_store_rows(graph->nodes);
}

static inline size_t beam_search_queries(const BeamSearch *walk, const Graph *graph) {
    return walk->queries ? walk->queries->rows : graph->nodes->count;
}

// A node starts in its own island, and needs others only if that is smaller than k. A wider beam
// measures more of the winners.
static inline size_t beam_search_landmarks(const BeamSearch *walk, const Graph *graph) {
    enum { MOST_FOR_A_NODE = 2048, WINNERS_A_PLACE = 4 };
    const Landmarks *landmarks = &graph->landmarks;
    const size_t wanted = landmarks->count - landmarks->winners +
                          min_size(landmarks->winners, WINNERS_A_PLACE * walk->beam_width);
    return min_size(wanted, walk->queries ? MOST_LANDMARKS : MOST_FOR_A_NODE);
}

static inline size_t beam_search_id(const BeamSearch *walk, const Graph *graph, size_t node) {
    return walk->node_numbers ? node : (size_t)graph->nodes->ids[node];
}

// The row that answers a query or a node.
static inline size_t beam_search_row(const BeamSearch *walk, const Graph *graph, size_t query) {
    return walk->queries ? query : beam_search_id(walk, graph, query);
}
