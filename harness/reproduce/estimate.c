#include "harness/reproduce/estimate.h"

#include "base/clock.h"
#include "base/random.h"
#include "harness/reproduce/sharing.h"
#include "harness/runner/measure.h"
#include "indices/index.h"

#include <math.h>
#include <string.h>

// Every constant of the model, fitted to results/reference/published. Work is counted in scanned
// values: an exhaustive search spends dim + scan_overhead of them on a pair of points.
static const struct {
    double scan_overhead;
    double generated_value;
    double ivf_build, ivf_search;     // a pair, over an exhaustive search's
    double graph_overhead;            // as scan_overhead, for a distance that a graph leads to
    double graph_build, graph_search; // a value of such a distance
    double scattered_queries;         // over points, which are searched in memory order
    double leaf_pairs, join_pairs, refine_pairs; // a point: per tree, per build_k², and per sweep
    double beam_pairs;                           // a query, per beam_width × degree
    double opencl_scan, opencl_graph;            // OpenCL on the processor, over the CPU path
    double gpu;                                  // a guess for any GPU, which is not probed
    double worker_s, table_s;                    // fixed: starting a build, and drawing the plots
} model = {
    .scan_overhead = 6,
    .generated_value = 1000,
    .ivf_build = 1.7,
    .ivf_search = 2.2,
    .graph_overhead = 64,
    .graph_build = 6,
    .graph_search = 16,
    .scattered_queries = 5,
    .leaf_pairs = 85,
    .join_pairs = 1.4,
    .refine_pairs = 0.7,
    .beam_pairs = 0.7,
    .opencl_scan = 1.2,
    .opencl_graph = 1.5,
    .gpu = 0.1,
    .worker_s = 0.3,
    .table_s = 2,
};

enum { PROBE_POINTS = 50000, PROBE_QUERIES = 1200, PROBE_DIM = 32, PROBE_K = 15, PROBE_MS = 300 };

Status estimate_probe(const Device *cpu, double *unit_s, Error *error) {
    Matrix base = {0};
    Neighbours found = {0};
    Status status;
    TRY_OR_DONE(matrix_create(PROBE_POINTS, PROBE_DIM, &base, error));
    TRY_OR_DONE(neighbours_create(PROBE_QUERIES, PROBE_K, &found, error));
    Random random = random_stream(0, "probe", 0);
    for (size_t i = 0; i < base.rows * base.dim; i++)
        base.values[i] = (float)random_normal(&random);
    const Matrix queries = matrix_slice(&base, 0, PROBE_QUERIES);
    double best_ms = INFINITY;
    for (const double end = clock_ms() + PROBE_MS; isinf(best_ms) || clock_ms() < end;) {
        const double start = clock_ms();
        TRY_OR_DONE(index_search_once(&exhaustive_index, NULL,
                                      &(IndexInput){cpu, base, METRIC_EUCLIDEAN}, MODE_QUERY,
                                      &queries, &found, error));
        best_ms = fmin(best_ms, clock_ms() - start);
    }
    *unit_s = best_ms / 1e3 / (PROBE_POINTS * PROBE_QUERIES * (PROBE_DIM + model.scan_overhead));
done:
    neighbours_destroy(&found);
    matrix_destroy(&base);
    return status;
}

typedef struct {
    double build, search;
} Work;

static double scan_work(const DataShape *shape, double queries, double points) {
    return queries * points * ((double)shape->dim + model.scan_overhead);
}

static Work ivf_work(const cJSON *params, const DataShape *shape, double queries) {
    const double n = (double)shape->n, lists = json_number(params, "nlist");
    const double assigned =
        json_number(params, "max_iters") * json_number(params, "train_size") + n;
    return (Work){model.ivf_build * scan_work(shape, assigned, lists),
                  model.ivf_search *
                      scan_work(shape, queries, lists + n * json_number(params, "nprobe") / lists)};
}

static Work graph_work(const cJSON *params, const DataShape *shape, double queries) {
    const double values = (double)shape->dim + model.graph_overhead;
    const double build_pairs =
        model.leaf_pairs * json_number(params, "n_trees") +
        (model.join_pairs + model.refine_pairs * json_number(params, "refine_knn")) *
            pow(json_number(params, "build_k"), 2);
    const double search_pairs =
        model.beam_pairs * json_number(params, "beam_width") * json_number(params, "degree");
    return (Work){model.graph_build * (double)shape->n * build_pairs * values,
                  model.graph_search * queries * search_pairs * values};
}

static Work step_work(const Step *step, const char *mode, double scored) {
    const DataShape *shape = &step->cell->dataset->shape;
    const cJSON *params = step->cell->settings;
    const double queries = strcmp(mode, "query") == 0  ? (double)shape->queries
                           : strcmp(mode, "self") == 0 ? (double)shape->n
                                                       : 0;
    const bool graph = json_get(params, "build_k") != NULL;
    const double scattered = strcmp(mode, "query") == 0 ? model.scattered_queries : 1;
    const Work work = graph ? graph_work(params, shape, scattered * queries)
                      : json_get(params, "nlist")
                          ? ivf_work(params, shape, queries)
                          : (Work){0, scan_work(shape, scored, (double)shape->n)};
    double factor = 1;
    if (step->opencl && cJSON_IsTrue(json_get(step->opencl, "opencl_gpu")))
        factor = model.gpu;
    else if (step->opencl)
        factor = graph ? model.opencl_graph : model.opencl_scan;
    return (Work){work.build * factor, work.search * factor};
}

// The truth is found once for the queries and once for the points, unless the cache has it.
static double truth_work(const Step *step, const cJSON *row, const Results *counted) {
    const double scored = json_number(json_get(row, "metrics"), "scored_queries");
    const bool of_queries = strcmp(json_text(row, "mode"), "query") == 0;
    for (size_t i = 0; i < counted->count; i++)
        if (of_queries == (strcmp(json_text(counted->rows[i], "mode"), "query") == 0) &&
            cJSON_Compare(json_get(row, "dataset"), json_get(counted->rows[i], "dataset"), true))
            return 0;
    const DataShape *shape = &step->cell->dataset->shape;
    return scan_work(shape, scored, (double)shape->n);
}

double estimate_seconds(const Plan *plan, double unit_s, Results *counted) {
    const size_t repeats = plan->config->run->repeats;
    const Cell *last = NULL;
    double seconds = model.table_s;
    for (const Step *step = plan->steps; step < plan->steps + plan->count; step++) {
        cJSON *row = sharing_expected_row(plan, step);
        if (step->refusal || sharing_find(counted, row)) {
            cJSON_Delete(row);
            continue;
        }
        const DataShape *shape = &step->cell->dataset->shape;
        const Work work = step_work(step, json_text(row, "mode"),
                                    json_number(json_get(row, "metrics"), "scored_queries"));
        if (!last || last->dataset != step->cell->dataset)
            seconds += unit_s * model.generated_value * (double)(shape->n * shape->dim);
        // On OpenCL, the first build and the first search wait for a compiler and do not count.
        if (!last || last->build != step->cell->build)
            seconds += model.worker_s + measure_total_ms(1e3 * unit_s * work.build, repeats) / 1e3 +
                       (step->opencl ? unit_s * (work.build + work.search) : 0);
        seconds += unit_s * truth_work(step, row, counted) +
                   measure_total_ms(1e3 * unit_s * work.search, repeats) / 1e3;
        last = step->cell;
        APPEND(counted->rows, counted->count, row);
    }
    return seconds;
}
