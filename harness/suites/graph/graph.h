// What the files of the graph suite share.
#pragma once

#include "analytics/algorithm.h"
#include "datasets/graph/generator.h"
#include "harness/suites/source.h"

extern const Suite graph_suite;

// ---- Datasets. A shape's `n` is the vertices, and its `queries` the most edges there can be.

typedef struct {
    SourceParams source;
    Direction direction;
    size_t k;
    const char *index;
} GraphDataParams;

// A config gives either `graph` or `base`. `n` is 0 unless it is given.
typedef struct {
    TableParams table;
    const char *graph, *base, *labels;
    IdUse ids;
    size_t n;
} GraphFileParams;

extern const ParamTable graph_data_params, graph_file_params;

// clang-format off
#define DIRECTION_PARAM(Struct)                                                                    \
    {PARAM(Struct, direction, PARAM_CHOICE, STAGE_DATA),                                           \
     .choices = (const char *const[]){"auto", "directed", "undirected", NULL},                     \
     .help = "Whether edges run one way or both. auto follows the graph's file, and makes other "  \
             "graphs undirected"}
#define IDS_PARAM(Struct)                                                                          \
    {PARAM(Struct, ids, PARAM_CHOICE, STAGE_DATA),                                                 \
     .choices = (const char *const[]){"auto", "keep", "compact", "names", "bipartite", NULL},      \
     .help = "Which vertices exist. compact takes the ids that occur; auto does too, unless the "  \
             "file gives a count; keep takes every id from 0; names reads ids as text; bipartite " \
             "keeps sources and targets apart"}
// clang-format on

bool graph_source_at(size_t index, Kind *source);

// How a dataset's file is to be read for lengths, or without weights if they have a fault.
GraphFile graph_file_of(const Dataset *dataset);

// STATUS_UNSUPPORTED if the dataset's weights cannot be read in this way.
MUST_CHECK Status graph_check_weights(const Dataset *dataset, WeightReading reading, Error *error);

// NULL for a file, and for vectors.
const GraphGenerator *graph_generator_of(const Dataset *dataset);

// A new array of each vertex's community, if those are known. It is the caller's even on failure.
MUST_CHECK Status graph_known_labels(const Dataset *dataset, int32_t **labels, Error *error);

// The dataset's graph without its arrays, and with as many arcs as it can have.
Csr graph_outline(const Dataset *dataset);

Status graph_suite_inspect(Dataset *dataset, const cJSON *questions, Error *error);
Status graph_suite_load(Dataset *dataset, const cJSON *questions, const RunParams *run,
                        const Device *cpu, int descriptor, Error *error);

// Where a Csr's arrays are in the shared dataset. An offset of 0 stands for none.
typedef struct {
    size_t offsets, targets, weights, loops;
} CsrPlaces;

// The start of what `load` writes and workers map.
typedef struct {
    Csr outline;
    CsrPlaces out, in;
    CsrPlaces added_out, added_in; // the same, but that the weights of repeated edges add up
    VertexNames names;             // without its arrays
    size_t ids, text, labels;
    Rmat rmat;                 // of scale 0 for other graphs
    double knn_recall, knn_ms; // NaN unless it is the graph of vectors
} GraphData;

// ---- Methods

extern const ParamTable external_graph_params, common_graph_params;

// The algorithm that a native or an external method is asked for.
const Algorithm *graph_algorithm_of(const Kind *method, const cJSON *settings);

// What an algorithm wants of a graph's weights, given its parameter `weights`, which may be NULL.
WeightReading graph_weights_as(const Algorithm *algorithm, const char *weights);

// The vertex of an id or a name, which the parameter `key` gave.
MUST_CHECK Status graph_find_vertex(const char *key, const char *name, const VertexNames *names,
                                    size_t *vertex, Error *error);

// Stores the vertex of this name as the source, for an algorithm that has one.
MUST_CHECK Status graph_set_source(const Algorithm *algorithm, const char *name,
                                   const VertexNames *names, void *params, Error *error);

// A new struct of the algorithm's parameters, with the source's name turned into its vertex. It is
// the caller's even on failure.
MUST_CHECK Status graph_params_from(const Algorithm *algorithm, const cJSON *settings,
                                    const VertexNames *names, void **params, Error *error);

MUST_CHECK KmeansFunction graph_kmeans;

extern const TrialType graph_trial;
extern const Method graph_native_method;

// ---- Reports

// A row's algorithm, or NULL for one that this version does not have.
const Algorithm *graph_algorithm_in(const cJSON *row);

Status graph_plot(const ReportTable *table, Plotter *plotter, Error *error);
Status graph_plot_across(const Report *report, Plotter *plotter, Error *error);
