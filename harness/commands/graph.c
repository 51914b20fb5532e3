// Runs one graph algorithm on a file, and verifies its answer.
#include "harness/commands/graph.h"

#include "datasets/graph/pairs.h"
#include "graphs/dynamic/dynamic.h"
#include "harness/commands/command.h"
#include "harness/support/console.h"

#include <string.h>

typedef struct {
    Direction direction;
    IdUse ids;
    size_t target;
} OwnParams;

// Only sssp has the last.
static const Param entries[] = {
    DIRECTION_PARAM(OwnParams),
    IDS_PARAM(OwnParams),
    {PARAM(OwnParams, target, PARAM_INTEGER, STAGE_SEARCH), .most = MAX_SEED,
     .help = "the vertex to print a shortest path to"},
};

typedef struct {
    const Arguments *arguments;
    const Algorithm *algorithm;
    const char *pairs, *insertions, *deletions; // or NULL
    GraphOutput output;
    cJSON *settings;
    OwnParams own;
    void *params;
    FileGraph graph;
    Csr reverse;
    Device device;
    Site site;
    GraphAnswer answer;
} Analysis;

static bool algorithm_at(size_t index, Kind *kind) {
    for (size_t i = 0; algorithms[i]; i++)
        if (!algorithms[i]->reads.recipe && index-- == 0)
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
    const char *given[] = {analysis->pairs, analysis->insertions, analysis->deletions};
    const char *inputs[COUNT_OF(given) + 2] = {analysis->arguments->operands[1]};
    for (size_t i = 0, count = 1; i < COUNT_OF(given); i++)
        if (given[i])
            inputs[count++] = given[i];
    TRY(arguments_check_files(analysis->arguments, (const char *const[]){"--out", "--levels", NULL},
                              inputs, error));
    return graph_output_check(&analysis->output, error);
}

static Status resolve(Analysis *analysis, Error *error) {
    const Algorithm *algorithm = analysis->algorithm;
    const ParamTable own = {entries, COUNT_OF(entries) - (algorithm != &sssp_algorithm),
                            sizeof(OwnParams)};
    // The parameters of dynamic are those of its seeded batches.
    const ParamTable *params = algorithm == &dynamic_algorithm ? &no_params : algorithm->params;
    TRY(overrides_settings(&analysis->arguments->overrides, algorithm->name,
                           &(Tables){{&own, params, &device_params, &host_params}}, &(DataShape){0},
                           &analysis->settings, error));
    settings_fill(analysis->settings, &own, &analysis->own);
    if (algorithm->reads.undirected && analysis->own.direction == DIRECTION_OWN)
        analysis->own.direction = DIRECTION_UNDIRECTED;
    if (arguments_give(analysis->arguments, "target"))
        analysis->output.target = &analysis->own.target;
    TRY(check_flags(analysis, error));
    return device_open_from(analysis->settings, analysis->settings, &analysis->device, error);
}

static Status check_weights(const Analysis *analysis, Error *error) {
    const char *use = json_text(analysis->settings, "weights");
    if (changes_graph(analysis) && (analysis->algorithm->reads.weights || strcmp(use, "use") == 0))
        return FAIL(error, STATUS_BAD_INPUT,
                    "a changed graph has no weights, and %s would use this one's; put the changes "
                    "in its file",
                    analysis->algorithm->name);
    if (analysis->algorithm == &dynamic_algorithm)
        console_note("A changed graph has no weights");
    else if (*use && !arguments_give(analysis->arguments, "weights"))
        console_note("Every edge counts alike; with --set weights=use, a heavier one counts more");
    return STATUS_OK;
}

static Status load(Analysis *analysis, Error *error) {
    const GraphFile file = {analysis->arguments->operands[1], analysis->own.direction,
                            analysis->own.ids};
    const FileGraph *graph = &analysis->graph;
    const Csr *csr = &graph->csr;
    TRY(graph_file_read(&file, &analysis->graph, error));
    console_note("%s: %zu vertices, %zu %s edges, %s", file.path, csr->vertices, csr_edges(csr),
                 csr->directed ? "directed" : "undirected",
                 csr->weights ? "weighted" : "unweighted");
    if (graph->dropped.loops + graph->dropped.repeats > 0)
        console_note("Dropped %zu self-loops, and %zu repeats of an edge, keeping the lightest",
                     graph->dropped.loops, graph->dropped.repeats);
    if (csr->weights)
        TRY(check_weights(analysis, error));
    TRY(graph_params_from(analysis->algorithm, analysis->settings, graph->ids, csr->vertices,
                          &analysis->params, error));
    if (analysis->output.target)
        TRY(graph_find_vertex("target", graph->ids, csr->vertices, &analysis->own.target, error));
    Site *site = &analysis->site;
    if (analysis->pairs)
        TRY(pairs_read(analysis->pairs, graph, &site->asked, error));
    if (analysis->insertions)
        TRY(pairs_read(analysis->insertions, graph, &site->inserted, error));
    return analysis->deletions ? pairs_read(analysis->deletions, graph, &site->deleted, error)
                               : STATUS_OK;
}

static Status solve(Analysis *analysis, const Algorithm *algorithm, const void *params,
                    Error *error) {
    const Csr *csr = &analysis->graph.csr;
    const bool reverses = csr->directed && algorithm->reads.arcs_in;
    TRY(memory_check(csr_bytes(csr) * (1 + reverses) + algorithm_bytes(algorithm, params, csr),
                     memory_limit(), error));
    if (reverses)
        TRY(csr_reverse(csr, &analysis->reverse, error));
    analysis->site.network = (Network){*csr, reverses ? analysis->reverse : *csr};
    TRY(site_open(&analysis->site, algorithm->reads, error));
    return algorithm_run_verified(algorithm, &analysis->site, params, &analysis->answer, error);
}

// The snapshot takes the graph's place.
static Status change_graph(Analysis *analysis, Error *error) {
    TRY(solve(analysis, &dynamic_algorithm, &(DynamicParams){0}, error));
    site_close(&analysis->site);
    SWAP(analysis->graph.csr, analysis->answer.graph);
    answer_destroy(&analysis->answer);
    console_note("After the changes: %zu edges", csr_edges(&analysis->graph.csr));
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
    analysis->output.asked = analysis->site.asked;
    return graph_output_give(&analysis->output, error);
}

static Status run(const Arguments *arguments, Error *error) {
    Kind kind;
    TRY(kind_find(algorithm_at, arguments->operands[0], "algorithm", &kind, error));
    Analysis analysis = {
        .arguments = arguments,
        .algorithm = kind.descriptor,
        .pairs = argument(arguments, "--pairs"),
        .insertions = argument(arguments, "--insert"),
        .deletions = argument(arguments, "--delete"),
        .output = {kind.descriptor, argument(arguments, "--out"), argument(arguments, "--levels"),
                   .graph = &analysis.graph, .answer = &analysis.answer},
        .site = {&analysis.device, .kmeans = graph_kmeans},
    };
    const Status status = analyse(&analysis, error);
    answer_destroy(&analysis.answer);
    site_close(&analysis.site);
    free(analysis.site.asked.ends);
    free(analysis.site.inserted.ends);
    free(analysis.site.deleted.ends);
    device_close(&analysis.device);
    csr_destroy(&analysis.reverse);
    file_graph_destroy(&analysis.graph);
    free(analysis.params);
    cJSON_Delete(analysis.settings);
    return status;
}

static const Option options[] = {
    {"--out", "FILE",
     "Write the answer there instead of printing: .npy, .csv or .tsv; for edges also .mtx", NULL},
    {"--set", "KEY=VALUE",
     "Set source, target, direction, ids, or what `anngrid params graph/ALGORITHM` lists", NULL},
    {"--pairs", "FILE", "Of jaccard: compare these pairs of vertices instead of every edge's ends",
     NULL},
    {"--levels", "FILE", "Of louvain: write each vertex's community at every level there", NULL},
    {"--insert", "FILE", "First add these edges to the graph", NULL},
    {"--delete", "FILE", "Then take these out of it", NULL},
    OPTION_DEVICE,
    OPTION_THREADS,
    {0},
};

const Command graph_command = {"graph",
                               "ALGORITHM FILE",
                               2,
                               2,
                               "Analyse a graph's file: sssp, bfs, components, pagerank, "
                               "triangles, jaccard, louvain, leiden, spectral or dynamic",
                               options,
                               run};
