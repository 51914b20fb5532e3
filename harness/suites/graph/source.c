// The suite's datasets, before they are loaded: generated graphs, files of graphs, and the kNN
// graphs of vectors.
#include "harness/suites/graph/graph.h"

#include "datasets/generator.h"
#include "harness/suites/graph/nearest.h"
#include "harness/support/console.h"

static const Param data_entries[] = {
    {PARAM(SourceParams, name, PARAM_TEXT, STAGE_DATA),
     .automatic_help = "the generator or the file", .help = "The dataset's name in tables"},
    DIRECTION_PARAM(GraphDataParams),
    {PARAM(GraphDataParams, k, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_K - 1,
     .fallback.number = 15,
     .help = "For a kNN graph of vectors, the number of neighbours that each is joined to"},
    {PARAM(SourceParams, metric, PARAM_CHOICE, STAGE_DATA), .choices = metric_names,
     .automatic_help = "euclidean, or an HDF5 file's own",
     .help = "For a kNN graph of vectors, the distance, which becomes each edge's weight"},
    {PARAM(GraphDataParams, index, PARAM_TEXT, STAGE_DATA), .check = nearest_check_index,
     .automatic_help = NEAREST_DEFAULT_HELP,
     .help = "For a kNN graph of vectors, the index that finds the neighbours, and its parameters, "
             "as in \"ivf nlist=1000 nprobe=4\""},
};

const ParamTable graph_data_params = PARAM_TABLE(GraphDataParams, data_entries);

static const Param file_entries[] = {
    {PARAM(GraphFileParams, graph, PARAM_PATH, STAGE_DATA), .alternative = "base",
     .help = "The graph's file. A dataset needs one of graph, base and generator"},
    IDS_PARAM(GraphFileParams),
    {PARAM(GraphFileParams, base, PARAM_PATH, STAGE_DATA), .alternative = "graph",
     .help = "A file of vectors, whose kNN graph is used instead of a graph's file"},
    {PARAM(GraphFileParams, labels, PARAM_PATH, STAGE_DATA),
     .help = "The file of true communities, one integer for each vertex"},
    SOURCE_ROWS_PARAM(GraphFileParams),
    TABLE_PARAMS,
};

const ParamTable graph_file_params = PARAM_TABLE(GraphFileParams, file_entries);

static const GraphGenerator *const graph_generators[] = {&rmat_generator, &road_generator,
                                                         &planted_generator};

bool graph_source_at(size_t index, Kind *source) {
    if (index >= COUNT_OF(graph_generators))
        return source_after(
            &(Kind){.help = "A graph, or vectors, from a file.", .params = &graph_file_params},
            index - COUNT_OF(graph_generators), source);
    const GraphGenerator *generator = graph_generators[index];
    *source = (Kind){generator->name, generator->name, generator->help, &generator->params,
                     .descriptor = generator};
    return true;
}

const GraphGenerator *graph_generator_of(const Dataset *dataset) {
    for (size_t i = 0; i < COUNT_OF(graph_generators); i++)
        if (dataset->source.descriptor == graph_generators[i])
            return graph_generators[i];
    return NULL;
}

Status graph_known_labels(const Dataset *dataset, int32_t **labels, Error *error) {
    if (!dataset->source.name)
        return source_read_labels(dataset, labels, error);
    const GraphGenerator *of_graphs = graph_generator_of(dataset);
    const Generator *of_vectors = dataset->source.descriptor;
    if (of_graphs && !of_graphs->label)
        return STATUS_OK;
    void *params = settings_to_struct(dataset->settings, dataset->source.params);
    const Status status = (of_graphs ? of_graphs->label : of_vectors->label)(params, labels, error);
    free(params);
    return status;
}

static Status refuse_given(const Dataset *dataset, const char *const *names, const char *what,
                           Error *error) {
    for (; *names; names++)
        if (json_get(dataset->given, *names))
            return FAIL(error, STATUS_BAD_INPUT, "%s is for %s only; drop it", *names, what);
    return STATUS_OK;
}

// A dataset's settings gain these, with the reason, where its weights do not suit every method.
#define NO_LENGTHS "no_lengths"
#define NO_STRENGTHS "no_strengths"

GraphFile graph_file_of(const Dataset *dataset) {
    GraphDataParams data;
    GraphFileParams files;
    settings_fill(dataset->settings, &graph_data_params, &data);
    settings_fill(dataset->settings, &graph_file_params, &files);
    return (GraphFile){files.graph, data.direction, files.ids, files.table,
                       json_get(dataset->settings, NO_LENGTHS) ? READ_NO_WEIGHTS : READ_LENGTHS};
}

Status graph_check_weights(const Dataset *dataset, WeightReading reading, Error *error) {
    const char *reason =
        reading == READ_STRENGTHS ? json_text(dataset->settings, NO_STRENGTHS) : "";
    if (!*reason && reading != READ_NO_WEIGHTS)
        reason = json_text(dataset->settings, NO_LENGTHS);
    return *reason ? FAIL(error, STATUS_UNSUPPORTED, "%s", reason) : STATUS_OK;
}

// A fault in the weights costs only the methods that use them.
static Status inspect_file(const Dataset *dataset, GraphShape *shape, Error *error) {
    GraphFile file = graph_file_of(dataset);
    Error fault;
    if (graph_file_inspect(&file, shape, &fault) == STATUS_OK)
        return STATUS_OK;
    cJSON_AddStringToObject(dataset->settings, NO_LENGTHS, fault.message);
    file.weights = READ_NO_WEIGHTS;
    return graph_file_inspect(&file, shape, error);
}

static void note_unusable_weights(const Dataset *dataset, const GraphShape *shape) {
    const char *path = json_text(dataset->given, "graph");
    Error reason;
    if ((shape->distances &&
         refuse_distances(*path ? path : "a kNN graph", &reason) != STATUS_OK) ||
        (shape->spare_column && refuse_spare_column(path, &reason) != STATUS_OK))
        cJSON_AddStringToObject(dataset->settings, NO_STRENGTHS, reason.message);
    if (dataset->shape.k > 0 && dataset_metric(dataset) == METRIC_IP)
        cJSON_AddStringToObject(
            dataset->settings, NO_LENGTHS,
            "an inner product cannot be an edge's length; use the metric cosine");
}

static Status inspect_graph(const Dataset *dataset, GraphShape *shape, Error *error) {
    const GraphGenerator *generator = graph_generator_of(dataset);
    TRY(refuse_given(dataset,
                     (const char *const[]){"k", "metric", "index", generator ? NULL : "n", NULL},
                     "the kNN graph of vectors", error));
    if (generator) {
        void *params = settings_to_struct(dataset->settings, &generator->params);
        *shape = generator->shape(params);
        free(params);
        return STATUS_OK;
    }
    TRY(inspect_file(dataset, shape, error));
    if (shape->odd_start)
        console_warn(ODD_START_WARNING, json_text(dataset->given, "graph"));
    return STATUS_OK;
}

static void describe(Dataset *dataset, const GraphShape *shape, bool of_vectors) {
    cJSON *description = dataset->description;
    dataset->shape.n = shape->vertices;
    dataset->shape.queries = shape->edges;
    source_describe(dataset, "edges_given");
    cJSON_AddBoolToObject(description, "directed", shape->directed);
    cJSON_AddBoolToObject(description, "weighted", shape->weighted);
    if (of_vectors) {
        nearest_describe(dataset);
    } else {
        cJSON_DeleteItemFromObjectCaseSensitive(description, "dim");
        cJSON_DeleteItemFromObjectCaseSensitive(description, "metric");
    }
}

Status graph_suite_inspect(Dataset *dataset, const cJSON *questions, Error *error) {
    (void)questions;
    GraphDataParams data;
    settings_fill(dataset->settings, &graph_data_params, &data);
    const bool of_file = *json_text(dataset->settings, "graph");
    const bool of_vectors = !of_file && !graph_generator_of(dataset);
    if (of_vectors)
        TRY(refuse_given(dataset, (const char *const[]){"ids", NULL}, "a graph's file", error));
    GraphShape shape = {0};
    TRY(of_vectors ? nearest_inspect(dataset, &shape, error)
                   : inspect_graph(dataset, &shape, error));
    shape.directed |= data.direction == DIRECTION_DIRECTED;
    describe(dataset, &shape, of_vectors);
    note_unusable_weights(dataset, &shape);
    return source_check_labels(dataset, error);
}

Csr graph_outline(const Dataset *dataset) {
    const bool directed = json_is_true(dataset->description, "directed");
    const bool both_ways = !directed || graph_generator_of(dataset) == &road_generator;
    return (Csr){dataset->shape.n, dataset->shape.queries * (both_ways ? 2 : 1),
                 .directed = directed};
}
