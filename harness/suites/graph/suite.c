// The graph suite's descriptor: its columns and methods, and what a cell will take.
#include "harness/suites/graph/nearest.h"

#include "harness/external/method.h"
#include "harness/suites/shared_dataset.h"
#include "harness/suites/speed_up.h"

// For estimates: what another program holds for an arc, and the multiply-adds that take as long as
// loading an arc, as finding a neighbour, and as a usual algorithm's visits to an arc.
enum { PEER_ARC_BYTES = 96, LOADED_ARC = 2000, FOUND_NEIGHBOUR = 100000, VISITED_ARC = 500 };

// clang-format off
#define STAGE_COLUMN(metric, heading)                                                              \
    {metric, heading, "ms", 1, LOWER_IS_BETTER, .noisy = true, .optional = true, .derived = true}
// clang-format on

// clang-format off
#define SCORE_COLUMN(metric, heading, loose)                                                       \
    {metric, heading, NULL, 4, HIGHER_IS_BETTER, .optional = true,                                 \
     .tolerance = {0.0001, loose, .absolute = true}}
// clang-format on

// Threads race to relax arcs, so rounds, work and memory move a little from run to run.
static const Column columns[] = {
    {"time_ms", "Time", "ms", 2, LOWER_IS_BETTER, .noisy = true},
    {"million_edges_per_s", "Edges", "M/s", 1, HIGHER_IS_BETTER, .noisy = true, .optional = true,
     .derived = true},
    {"rounds", "Rounds", NULL, 0, LOWER_IS_BETTER, .optional = true, .tolerance = {0.001, 0.35}},
    {"work", "Work", NULL, 2, LOWER_IS_BETTER, .optional = true, .tolerance = {0.001, 0.35}},
    {"memory_mb", "Memory", "MB", 1, LOWER_IS_BETTER, .tolerance = {1, 128, .absolute = true}},
    {"speed_up", "CL speed-up", NULL, 2, HIGHER_IS_BETTER, .noisy = true, .optional = true,
     .derived = true, .relate = opencl_speed_up},
    {"setup_ms", "Set-up", "ms", 1, LOWER_IS_BETTER, .noisy = true, .optional = true,
     .of_build = true},
    STAGE_COLUMN("generate_ms", "Generate"),
    STAGE_COLUMN("sort_ms", "Sort"),
    STAGE_COLUMN("filter_ms", "Filter"),
    STAGE_COLUMN("iterate_ms", "Iterate"),
    {"update_ms", "Update", "ms", 3, LOWER_IS_BETTER, .noisy = true, .optional = true,
     .derived = true},
    {"million_updates_per_s", "Updates", "M/s", 2, HIGHER_IS_BETTER, .noisy = true,
     .optional = true, .derived = true},
    STAGE_COLUMN("rebuild_ms", "Rebuild"),
    {"reached", "Reached", NULL, 0, HIGHER_IS_BETTER, .optional = true, .tolerance = {0, 0}},
    {"components", "Components", NULL, 0, LOWER_IS_BETTER, .optional = true, .tolerance = {0, 0}},
    {"triangles", "Triangles", NULL, 0, HIGHER_IS_BETTER, .optional = true, .tolerance = {0, 0}},
    SCORE_COLUMN("modularity", "Modularity", 0.02),
    {"edge_cut", "Edge cut", NULL, 0, LOWER_IS_BETTER, .optional = true,
     .tolerance = {0.001, 0.35}},
    {"communities", "Communities", NULL, 0, LOWER_IS_BETTER, .optional = true,
     .tolerance = {0, 0.35}},
    SCORE_COLUMN("adjusted_rand", "Adjusted Rand", 0.1),
    SCORE_COLUMN("hit_rate", "Hit rate", 0.1),
    SCORE_COLUMN("knn_recall", "kNN recall", 0.02),
    STAGE_COLUMN("knn_ms", "kNN"),
    BUILD_CROSSED_COLUMN,
    CROSSED_COLUMN(NULL),
};

static const char *const other_metrics[] = {
    "delta",           "residual",  "largest_component", "largest_community", "levels",
    "mean_similarity", "insert_ms", "delete_ms",         "snapshot_ms",       "pool_mb",
    "edges",           "device_mb", "compile_ms",        "peak_rss_mb",       NULL};

// External algorithms come after ours.
static bool method_at(size_t index, Kind *method) {
    for (size_t i = 0; i < index; i++)
        if (!algorithms[i])
            return false;
    const Algorithm *ours = algorithms[index];
    if (ours)
        *method =
            (Kind){ours->name, ours->label, ours->help, ours->params, ours, &graph_native_method};
    else
        *method = (Kind)EXTERNAL_KIND(
            "A graph algorithm in another program, which anngrid starts and measures.",
            &external_graph_params, NULL);
    return true;
}

static size_t estimate_memory(const Dataset *dataset, const Task *cell, const Algorithm *algorithm,
                              const void *params, bool opencl_in_host_memory) {
    const Csr graph = graph_outline(dataset);
    const bool weighted = json_is_true(dataset->description, "weighted");
    const size_t data =
        csr_bytes_for(graph.vertices, graph.arcs, weighted) * (graph.directed ? 2 : 1);
    size_t work = algorithm_bytes(algorithm, params, &graph);
    if (!cell->method.method->in_process)
        work += graph.arcs * PEER_ARC_BYTES;
    if (opencl_in_host_memory)
        work += DRIVER_BYTES + device_graph_bytes(&graph, weighted, algorithm->needs);
    const size_t loading =
        dataset->shape.k ? nearest_memory(dataset) : graph.arcs; // a byte each, to sort
    return shared_dataset_memory(data, max_size(work, loading));
}

static Status check_supported(const Dataset *dataset, const Task *cell, const Algorithm *algorithm,
                              const void *params, Error *error) {
    const bool external = !cell->method.method->in_process;
    if (algorithm->needs.generates_graph &&
        (graph_generator_of(dataset) != &rmat_generator || external))
        return FAIL(error, STATUS_UNSUPPORTED,
                    "%s makes its own edges, so it is built in, and needs the generator rmat",
                    algorithm->name);
    if (algorithm == &dynamic_algorithm && external)
        return FAIL(error, STATUS_UNSUPPORTED, "dynamic makes its own updates, so it is built in");
    TRY(graph_check_weights(
        dataset, graph_weights_as(algorithm, json_text(cell->settings, "weights")), error));
    // A file's ids are not known until it is loaded.
    const bool source_unknown =
        *json_text(dataset->settings, "graph") && param_find(algorithm->params, "source");
    const Csr graph = graph_outline(dataset);
    return algorithm_check(algorithm, source_unknown ? NULL : params, &graph,
                           task_is_on_opencl(cell), error);
}

static Status check(const Dataset *dataset, const Task *cell, bool opencl_in_host_memory,
                    size_t *memory, Error *error) {
    const Algorithm *algorithm = graph_algorithm_of(&cell->method, cell->settings);
    void *params = settings_to_struct(cell->settings, algorithm->params);
    *memory = estimate_memory(dataset, cell, algorithm, params, opencl_in_host_memory);
    const Status status = check_supported(dataset, cell, algorithm, params, error);
    free(params);
    return status;
}

static Cost cost(const Dataset *dataset, const Task *cell) {
    const double arcs = (double)graph_outline(dataset).arcs;
    const bool external = !cell->method.method->in_process;
    return (Cost){.load = arcs * (dataset->shape.k ? FOUND_NEIGHBOUR : LOADED_ARC),
                  .build = external ? arcs * LOADED_ARC : 0,
                  .answer = arcs * VISITED_ARC * (external ? 10 : 1),
                  .opencl_factor = 3};
}

// A kNN graph's edges depend on its index, which labels show.
static void caption(const cJSON *row, Text *text) {
    const cJSON *dataset = json_get(row, "dataset");
    const Algorithm *algorithm = graph_algorithm_in(row);
    text_add(text, "%s on ", algorithm ? algorithm->label : json_text(row, "type"));
    if (json_get(dataset, "k")) {
        text_add(text, "the %zu-NN graph of ", json_size(dataset, "k"));
        source_add_caption(row, text);
    } else {
        text_add(text, "%s: %s vertices", json_text(dataset, "name"),
                 phrase_grouped((double)json_size(dataset, "n"), 0).text);
        if (json_get(dataset, "edges"))
            text_add(text, ", %s edges",
                     phrase_grouped((double)json_size(dataset, "edges"), 0).text);
    }
    if (json_is_true(dataset, "directed"))
        text_add(text, ", directed");
}

static bool varies(const cJSON *row) {
    const Algorithm *algorithm = graph_algorithm_in(row);
    return !algorithm || algorithm->nondeterministic || row_is_external(row);
}

const Suite graph_suite = {
    .name = "graph",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .other_metrics = other_metrics,
    .method_at = method_at,
    .source_at = graph_source_at,
    .data_params = &graph_data_params,
    .common_params = &common_graph_params,
    .question_params = &no_params,
    .inspect = graph_suite_inspect,
    .check = check,
    .cost = cost,
    .load = graph_suite_load,
    .trial = &graph_trial,
    .caption = caption,
    .plot = graph_plot,
    .plot_across = graph_plot_across,
    .varies = varies,
};
