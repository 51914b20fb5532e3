#include "indices/work.h"

#include "indices/ivf/partition.h"
#include "indices/proximity/graph_params.h"

// Fitted to times on AMD Zen 3 and Zen 5, which they match within a factor of about two.
static const struct {
    double pair_overhead;         // a pair of exact search costs as so many more dimensions
    double assignment, list_scan; // a pair of k-means or of a list, over one of exact search
    double list_visit;            // choosing and entering a list, in pairs
    double probed_scan;           // as list_scan, for all of a build by build_nprobe
    double graph_overhead;        // as pair_overhead, for a distance that an edge leads to
    double graph_search;          // such a distance in a search, over one in a build
    double leaf_pairs, join_pairs, refine_pairs; // a point: per tree, per build_k², and per sweep
    double beam_pairs;                           // a query, per beam_width × degree
} model = {
    .pair_overhead = 6,
    .assignment = 1.7,
    .list_scan = 1.5,
    .list_visit = 100,
    .probed_scan = 8,
    .graph_overhead = 64,
    .graph_search = 2.2,
    .leaf_pairs = 85,
    .join_pairs = 1.4,
    .refine_pairs = 0.7,
    .beam_pairs = 0.7,
};

double work_of_pairs(double pairs, size_t dim) {
    return pairs * ((double)dim + model.pair_overhead);
}

Work work_of_lists(const void *params, size_t visited, const DataShape *shape) {
    const PartitionParams *training = params;
    const double n = (double)shape->n, lists = (double)training->clusters;
    const double assigned = (double)training->max_iters * (double)training->train_size + n;
    return (Work){.build = work_of_pairs(model.assignment * assigned * lists, shape->dim),
                  .per_query = work_of_pairs(model.list_visit * (double)visited, shape->dim),
                  .per_evaluation = work_of_pairs(model.list_scan, shape->dim),
                  .evaluations = lists + n * (double)visited / lists};
}

// Of a distance in a graph's build. Those wait for memory, and so gain less from a faster processor
// than exact search does. NEON's figure is a guess.
static double work_of_link(size_t dim, const Device *device) {
    static const double on_cpu[ISA_COUNT] = {
        [ISA_PLAIN] = 2.5, [ISA_NEON] = 3.5, [ISA_AVX2] = 4.5, [ISA_AVX512] = 9};
    const double on_opencl = 7;
    return (device->opencl ? on_opencl : on_cpu[device->isa]) *
           ((double)dim + model.graph_overhead);
}

// What building costs for one point.
static double work_of_descent(const DescentParams *descent, const DataShape *shape,
                              const Device *device) {
    const size_t dim = descent->build_dim ? descent->build_dim : shape->dim;
    const double n = (double)shape->n, build_k = (double)descent->build_k;
    const double link = work_of_link(dim, device);
    const double sweeps = model.refine_pairs * (double)descent->refine_knn * build_k * build_k;
    if (descent->build_nprobe) {
        const double scanned = fmin(n, (double)descent->build_nprobe * sqrt(n));
        return work_of_pairs(model.probed_scan * scanned, dim) + link * sweeps;
    }
    return link * (model.leaf_pairs * (double)descent->n_trees +
                   model.join_pairs * build_k * build_k + sweeps);
}

Work work_of_graph(const void *params, const DataShape *shape, const Device *device) {
    const GraphParams *graph = params;
    return (Work){.build = (double)shape->n * work_of_descent(&graph->descent, shape, device),
                  .per_evaluation = model.graph_search * work_of_link(shape->dim, device),
                  .evaluations =
                      model.beam_pairs * (double)graph->beam_width * (double)graph->descent.degree};
}
