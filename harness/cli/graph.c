// Runs one graph algorithm on a file, and verifies its answer.
#include "harness/cli/graph.h"

#include "analytics/dynamic/dynamic.h"
#include "datasets/graph/pairs.h"
#include "harness/cli/command.h"
#include "harness/support/console.h"

typedef struct {
    TableParams table;
    Direction direction;
    IdUse ids;
    const char *source, *target;
} CommandParams;

// Only searches have a source, and only sssp a target. As text, they keep a name like 007 and all
// the digits of a long id.
static const Param entries[] = {
    DIRECTION_PARAM(CommandParams),
    IDS_PARAM(CommandParams),
    TABLE_PARAMS,
    {PARAM(CommandParams, source, PARAM_TEXT, STAGE_SEARCH), .help = "the vertex to start from"},
    {PARAM(CommandParams, target, PARAM_TEXT, STAGE_SEARCH),
     .help = "the vertex to print a shortest path to"},
};

typedef struct {
    const Arguments *arguments;
    const Algorithm *algorithm;
    const char *pairs, *insertions, *deletions; // or NULL
    GraphOutput output;
    OptionList options;
    CommandParams own;
    size_t target;
    void *params;
    FileGraph graph;
    Csr reverse;
    Device device;
    DeviceGraph device_graph;
    GraphAnswer answer;
} Analysis;

static bool algorithm_at(size_t index, Kind *kind) {
    for (size_t i = 0; algorithms[i]; i++)
        if (!algorithms[i]->needs.generates_graph && index-- == 0)
            return graph_suite.method_at(i, kind);
    return false;
}

static bool changes_graph(const Analysis *analysis) {
    return analysis->insertions || analysis->deletions;
}

static Status check_flags(const Analysis *analysis, Error *error) {
    const Algorithm *algorithm = analysis->algorithm;
    if (analysis->pairs && algorithm != &jaccard_algorithm)
        return FAIL(error, STATUS_BAD_INPUT, "--pairs is for jaccard only; drop it");
    if (analysis->output.levels && algorithm != &louvain_algorithm)
        return FAIL(error, STATUS_BAD_INPUT, "--levels is for louvain only; drop it");
    if (algorithm == &dynamic_algorithm && !changes_graph(analysis))
        return FAIL(error, STATUS_BAD_INPUT,
                    "dynamic has nothing to change; give --insert FILE or --delete FILE");
    TRY(arguments_check_files(analysis->arguments, OPTION_FLAGS("--out", "--levels"),
                              OPTION_FLAGS("--pairs", "--insert", "--delete"), error));
    return graph_output_check(&analysis->output, error);
}

static Status resolve(Analysis *analysis, Error *error) {
    const Algorithm *algorithm = analysis->algorithm;
    const size_t unused = !param_find(algorithm->params, "source") + (algorithm != &sssp_algorithm);
    const ParamTable own = {entries, COUNT_OF(entries) - unused, sizeof(CommandParams)};
    // The parameters of dynamic describe generated changes, and here the changes come from files.
    const ParamTable *params = algorithm == &dynamic_algorithm ? &no_params : algorithm->params;
    DeviceParams device;
    HostParams host;
    analysis->params = must_allocate(1, params->struct_size);
    analysis->options.prefix = algorithm->name;
    TRY(options_resolve(&analysis->options,
                        OPTION_TARGETS({&own, &analysis->own}, {params, analysis->params},
                                       {&device_params, &device}, {&host_params, &host}),
                        &(DataShape){0}, error));
    if (algorithm->needs.undirected && analysis->own.direction == DIRECTION_OWN)
        analysis->own.direction = DIRECTION_UNDIRECTED;
    if (analysis->own.target)
        analysis->output.target = &analysis->target;
    TRY(check_flags(analysis, error));
    return device_open(&device, &host, &analysis->device, error);
}

static Status check_weights(const Analysis *analysis, WeightReading reading, Error *error) {
    if (changes_graph(analysis) && reading != READ_NO_WEIGHTS)
        return FAIL(error, STATUS_BAD_INPUT,
                    "a changed graph has no weights, and %s would use this one's; put the changes "
                    "in its file",
                    analysis->algorithm->name);
    const bool could_use = param_find(analysis->algorithm->params, "weights") &&
                           !changes_graph(analysis) && !options_give(&analysis->options, "weights");
    if (analysis->algorithm == &dynamic_algorithm)
        console_note("A changed graph has no weights");
    else if (could_use && analysis->graph.shape.distances)
        console_note("The weights are distances, so every edge counts alike");
    else if (could_use)
        console_note("Every edge counts alike; with --set weights=use, a heavier one counts more");
    return STATUS_OK;
}

static void describe_graph(const Analysis *analysis, const GraphFile *file) {
    const FileGraph *graph = &analysis->graph;
    const Csr *csr = &graph->csr;
    console_note("%s: %zu vertices, %zu %s edges, %s", file->path, csr->vertices, csr_edges(csr),
                 csr->directed ? "directed" : "undirected",
                 graph->shape.weighted ? "weighted" : "unweighted");
    const Algorithm *algorithm = analysis->algorithm;
    const size_t loops = graph->dropped.loops, repeats = graph->dropped.repeats;
    if (loops)
        console_note("Self-loops %s (the file has %zu)",
                     algorithm->needs.loops || algorithm == &dynamic_algorithm ? "are used"
                                                                               : "are ignored",
                     loops);
    if (repeats)
        console_note("An edge that is listed more than once %s (the file has %zu repeat%s)",
                     !csr->weights                     ? "counts once"
                     : file->weights == READ_STRENGTHS ? "gets the sum of its weights"
                                                       : "gets its lowest weight",
                     repeats, repeats == 1 ? "" : "s");
}

static Status load(Analysis *analysis, Error *error) {
    const CommandParams *own = &analysis->own;
    const GraphFile file = {
        analysis->arguments->operands[1], own->direction, own->ids, own->table,
        graph_weights_as(analysis->algorithm, options_value(&analysis->options, "weights"))};
    const VertexNames *names = &analysis->graph.names;
    TRY(graph_file_read(&file, &analysis->graph, error));
    describe_graph(analysis, &file);
    if (analysis->graph.shape.odd_start)
        console_warn(ODD_START_WARNING, file.path);
    if (analysis->graph.shape.weighted)
        TRY(check_weights(analysis, file.weights, error));
    if (own->source)
        TRY(graph_set_source(analysis->algorithm, own->source, names, analysis->params, error));
    else if (param_find(analysis->algorithm->params, "source"))
        console_note("From the first vertex, %s; --set source=VERTEX chooses another",
                     vertex_name(names, 0, &(IdText){0}));
    if (own->target)
        TRY(graph_find_vertex("target", own->target, names, &analysis->target, error));
    DeviceGraph *graph = &analysis->device_graph;
    if (analysis->pairs)
        TRY(pairs_read(analysis->pairs, &file, names, &graph->query_pairs, error));
    if (analysis->insertions)
        TRY(pairs_read(analysis->insertions, &file, names, &graph->inserted, error));
    if (analysis->deletions)
        TRY(pairs_read(analysis->deletions, &file, names, &graph->deleted, error));
    return STATUS_OK;
}

static Status solve(Analysis *analysis, const Algorithm *algorithm, const void *params,
                    Error *error) {
    const Csr *csr = &analysis->graph.csr;
    const bool reverses = csr->directed && algorithm->needs.arcs_in;
    TRY(memory_check(csr_bytes(csr) * (1 + reverses) + algorithm_bytes(algorithm, params, csr),
                     memory_limit(), error));
    if (reverses)
        TRY(csr_reverse(csr, &analysis->reverse, error));
    analysis->device_graph.network = (Network){*csr, reverses ? analysis->reverse : *csr};
    TRY(device_graph_open(&analysis->device_graph, algorithm->needs, error));
    return algorithm_run_verified(algorithm, &analysis->device_graph, params, &analysis->answer,
                                  error);
}

// A dynamic graph has no self-loops, so they are changed apart. A weight of 0 takes one away.
static Status change_loops(const VertexPairs *pairs, float weight, Csr *csr, Error *error) {
    for (const uint32_t *ends = pairs->ends; ends && ends < pairs->ends + 2 * pairs->count;
         ends += 2) {
        if (ends[0] != ends[1])
            continue;
        if (!csr->loops)
            TRY(ALLOCATE(csr->loops, csr->vertices, error));
        csr->loops[ends[0]] = weight;
    }
    return STATUS_OK;
}

// Replaces the graph by the dynamic graph's snapshot after the changes.
static Status change_graph(Analysis *analysis, Error *error) {
    TRY(solve(analysis, &dynamic_algorithm, &(DynamicParams){0}, error));
    device_graph_close(&analysis->device_graph);
    Csr *csr = &analysis->graph.csr;
    SWAP(*csr, analysis->answer.graph);
    SWAP(csr->loops, analysis->answer.graph.loops);
    answer_destroy(&analysis->answer);
    TRY(change_loops(&analysis->device_graph.inserted, 1, csr, error));
    TRY(change_loops(&analysis->device_graph.deleted, 0, csr, error));
    console_note("After the changes: %zu edges", csr_edges(csr));
    return STATUS_OK;
}

static Status analyse(Analysis *analysis, Error *error) {
    TRY(resolve(analysis, error));
    TRY(load(analysis, error));
    if (changes_graph(analysis))
        TRY(change_graph(analysis, error));
    if (analysis->algorithm != &dynamic_algorithm)
        TRY(solve(analysis, analysis->algorithm, analysis->params, error));
    analysis->output.params = analysis->params;
    analysis->output.query_pairs = analysis->device_graph.query_pairs;
    return graph_output_write(&analysis->output, error);
}

static Status run(const Arguments *arguments, Error *error) {
    Kind kind;
    TRY(kind_find(algorithm_at, arguments->operands[0], "algorithm", &kind, error));
    Analysis analysis = {
        .arguments = arguments,
        .algorithm = kind.descriptor,
        .options = arguments->params,
        .pairs = argument(arguments, "--pairs"),
        .insertions = argument(arguments, "--insert"),
        .deletions = argument(arguments, "--delete"),
        .output = {kind.descriptor, argument(arguments, "--out"), argument(arguments, "--levels"),
                   .graph = &analysis.graph, .answer = &analysis.answer},
        .device_graph = {&analysis.device, .kmeans = graph_kmeans},
    };
    const Status status = analyse(&analysis, error);
    answer_destroy(&analysis.answer);
    device_graph_close(&analysis.device_graph);
    free(analysis.device_graph.query_pairs.ends);
    free(analysis.device_graph.inserted.ends);
    free(analysis.device_graph.deleted.ends);
    device_close(&analysis.device);
    csr_destroy(&analysis.reverse);
    file_graph_destroy(&analysis.graph);
    free(analysis.params);
    return status;
}

static const Option options[] = {
    {"--out", "FILE",
     "Write the answer instead of printing: .npy, .csv or .tsv; for edges also .mtx", NULL},
    {"--set", "KEY=VALUE",
     "Set source, target, direction, ids, header, columns, or a key that `anngrid params "
     "graph/ALGORITHM` lists",
     NULL},
    {"--pairs", "FILE", "For jaccard, compare these pairs of vertices instead of every edge's ends",
     NULL},
    {"--levels", "FILE", "For louvain, write each vertex's community at every level", NULL},
    {"--insert", "FILE", "Add these edges to the graph before the algorithm runs", NULL},
    {"--delete", "FILE", "Remove these edges before the algorithm runs, after any --insert", NULL},
    OPTION_DEVICE,
    OPTION_THREADS,
    {0},
};

const Command graph_command = {"graph",
                               "ALGORITHM FILE",
                               2,
                               2,
                               "Run an algorithm on a graph file: sssp, bfs, components, pagerank, "
                               "triangles, jaccard, louvain, leiden, spectral or dynamic",
                               options,
                               run};
