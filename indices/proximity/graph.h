// A proximity graph, and its beam search.
//
// A search first scores some candidates, and starts from the nearest of them, its entry points. The
// candidates are:
// - the query's leaf in each tree or, if the query is a node, that node and its nearest neighbours;
// - the landmarks;
// - `entry_points` evenly spaced nodes;
// - `entry_points` nodes from a search of the upper layer, if there is one.
//
// The beam is the sorted list of the nearest nodes so far. The search keeps expanding the nearest
// one that it has not expanded yet, by scoring the targets of its edges. At the end it reranks the
// best nodes by their exact distances.
#pragma once

#include "indices/proximity/forest.h"
#include "indices/proximity/traversal.h"

enum { MOST_BEAM = 4096, MOST_UPPER_LAYERS = 3 };

typedef struct Layer Layer;
typedef struct GraphCopy GraphCopy;

typedef struct {
    ClBuffer edges, nearest, splits, orders, landmarks;
} GraphBuffers;

// All but `nodes` and `edges` may be empty.
typedef struct {
    const VectorStore *nodes;
    Edges edges;   // that a search follows; unused entries point to the node itself
    Edges nearest; // each node's nearest neighbours, in order; under ip perhaps itself too
    Forest forest;
    Landmarks landmarks;
    Layer *upper; // see near_copies.h; its ids are these nodes
    GraphBuffers opencl;
    GraphCopy *copies; // on the further devices of a group: see graph_copies.h
    size_t copy_count;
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

// What a search needs on the CPU, and on all devices; the vectors included.
Footprint graph_footprint(const Graph *graph);

typedef struct {
    const Vectors *queries; // or NULL for the nodes, each of which is answered in the row of its id
    size_t beam_width;      // at least k and `entry_points`
    size_t entry_points;
    size_t max_steps;        // with none, a node's stored neighbours are read out
    bool node_numbers;       // if set, results and rows go by node number instead of by id
    const CodedQuery *coded; // of the queries, if they are to be scored against the nodes' codes
    double rerank;
    Edges entries; // graph_search() fills these in from the upper layer, a list for each query
} BeamSearch;

// Adds the distances that it evaluated to `evaluations`.
typedef Status GraphSearch(const Graph *graph, const BeamSearch *search, Neighbours *found,
                           uint64_t *evaluations, Error *error);

// graph_search() searches the upper layer, and then calls one of the other two.
MUST_CHECK GraphSearch graph_search, graph_search_cpu, graph_search_cl;

static inline Vectors beam_search_vectors(const BeamSearch *search, const Graph *graph) {
    return search->queries ? *search->queries : vector_store_rows(graph->nodes);
}

static inline size_t beam_search_queries(const BeamSearch *search, const Graph *graph) {
    return search->queries ? search->queries->rows : graph->nodes->count;
}

// How many landmarks a search scores. A search from a node starts in its own component, and needs
// others only if that has fewer than k nodes. A wider beam scores more of the extreme points.
static inline size_t beam_search_landmarks(const BeamSearch *search, const Graph *graph) {
    enum { MOST_FOR_A_NODE = 2048, EXTREMES_PER_BEAM_ENTRY = 4 };
    const Landmarks *landmarks = &graph->landmarks;
    const size_t wanted =
        landmarks->count - landmarks->extremes +
        min_size(landmarks->extremes, EXTREMES_PER_BEAM_ENTRY * search->beam_width);
    return min_size(wanted, search->queries ? MOST_LANDMARKS : MOST_FOR_A_NODE);
}

static inline size_t beam_search_id(const BeamSearch *search, const Graph *graph, size_t node) {
    return search->node_numbers ? node : (size_t)graph->nodes->ids[node];
}

// The row that answers a query or a node.
static inline size_t beam_search_row(const BeamSearch *search, const Graph *graph, size_t query) {
    return search->queries ? query : beam_search_id(search, graph, query);
}
