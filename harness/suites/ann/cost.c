// A model of a cell's work, which knows nothing of the machine.
#include "harness/suites/ann/ann.h"

// Every constant, fitted to results/reference/published. Work is counted in scanned values: an
// exhaustive search spends dim + scan_overhead of them on a pair of points.
static const struct {
    double scan_overhead;
    double generated_value;
    double ivf_build, ivf_search;     // a pair, over an exhaustive search's
    double graph_overhead;            // as scan_overhead, for a distance that a graph leads to
    double graph_build, graph_search; // a value of such a distance
    double leaf_pairs, join_pairs, refine_pairs; // a point: per tree, per build_k², and per sweep
    double beam_pairs;                           // a query, per beam_width × degree
    double opencl_scan, opencl_graph;            // OpenCL on the processor, over the CPU path
} model = {
    .scan_overhead = 6,
    .generated_value = 1000,
    .ivf_build = 1.7,
    .ivf_search = 2.2,
    .graph_overhead = 64,
    .graph_build = 6,
    .graph_search = 16,
    .leaf_pairs = 85,
    .join_pairs = 1.4,
    .refine_pairs = 0.7,
    .beam_pairs = 0.7,
    .opencl_scan = 1.2,
    .opencl_graph = 1.5,
};

double ann_scan_work(size_t dim, double queries, double points) {
    return queries * points * ((double)dim + model.scan_overhead);
}

static void add_lists(const cJSON *params, const DataShape *shape, double queries, Cost *cost) {
    const bool ivf = json_get(params, "nlist") != NULL;
    const double n = (double)shape->n, lists = json_number(params, ivf ? "nlist" : "clusters");
    const double visited = ivf ? json_number(params, "nprobe") : 1 + json_number(params, "related");
    const double assigned =
        json_number(params, "max_iters") * json_number(params, "train_size") + n;
    cost->build = model.ivf_build * ann_scan_work(shape->dim, assigned, lists);
    cost->answer =
        model.ivf_search * ann_scan_work(shape->dim, queries, lists + n * visited / lists);
}

static void add_graph(const cJSON *params, const DataShape *shape, double queries, Cost *cost) {
    const double values = (double)shape->dim + model.graph_overhead;
    const double build_k = json_number(params, "build_k");
    const double build_pairs =
        model.leaf_pairs * json_number(params, "n_trees") +
        (model.join_pairs + model.refine_pairs * json_number(params, "refine_knn")) * build_k *
            build_k;
    const double probed = json_number(params, "build_nprobe"), n = (double)shape->n;
    const size_t build_dim = json_size(params, "build_dim");
    const size_t dim = build_dim ? build_dim : shape->dim;
    const double search_pairs =
        model.beam_pairs * json_number(params, "beam_width") * json_number(params, "degree");
    cost->build = probed > 0
                      ? model.ivf_search * ann_scan_work(dim, n, fmin(n, (1 + probed) * sqrt(n)))
                      : model.graph_build * n * build_pairs * ((double)dim + model.graph_overhead);
    cost->answer = model.graph_search * queries * search_pairs * values;
    cost->opencl_factor = model.opencl_graph;
}

// A method that the model does not know counts as an exhaustive search.
Cost ann_cost(const Dataset *dataset, const Task *cell) {
    const DataShape *shape = &dataset->shape;
    const Mode mode = ann_question(cell->settings).modes;
    const size_t sample = cell->run->sample ? min_size(cell->run->sample, shape->n) : shape->n;
    const double scored = (double)(mode == MODE_QUERY ? shape->queries : sample);
    const double queries = mode == MODE_QUERY ? scored : mode == MODE_SELF ? (double)shape->n : 0;
    Cost cost = {.load = model.generated_value * (double)(shape->n * shape->dim),
                 .truth = ann_scan_work(shape->dim, scored, (double)shape->n),
                 .opencl_factor = model.opencl_scan};
    if (json_get(cell->settings, "build_k"))
        add_graph(cell->settings, shape, queries, &cost);
    else if (json_get(cell->settings, "train_size"))
        add_lists(cell->settings, shape, queries, &cost);
    else
        cost.answer = cost.truth;
    return cost;
}
