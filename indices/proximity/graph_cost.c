#include "indices/proximity/graph_cost.h"

// The distances that a build evaluates for each point: for each tree, and for each of the build_k²
// pairs of its neighbours, in the rounds and in one refining sweep.
#define PAIRS_PER_TREE 85.0
#define JOINED_PAIRS 1.4
#define REFINED_PAIRS 0.7

// A build by build_nprobe costs this many pairs of exact search for each pair in its lists.
#define PROBED_PAIR 8.0

// A search evaluates this share of the beam_width × degree edges of its beam, and each distance
// costs it so many times what it costs a build.
#define EVALUATED_SHARE 0.7
#define SEARCH_SLOWDOWN 2.2

enum { LEAST_TUNED_DEGREE = 6, MOST_TUNED_DEGREE = 96 };

static double build_work_per_point(const DescentParams *descent, const DataShape *shape,
                                   const Device *device) {
    const size_t dim = descent->build_dim ? descent->build_dim : shape->dim;
    const double n = (double)shape->n, build_k = (double)descent->build_k;
    const double distance = work_of_random_access(dim, device);
    const double refined = REFINED_PAIRS * (double)descent->refine_knn * build_k * build_k;
    if (descent->build_nprobe) {
        const double scanned = fmin(n, (double)descent->build_nprobe * sqrt(n));
        return work_of_pairs(PROBED_PAIR * scanned, dim) + distance * refined;
    }
    return distance *
           (PAIRS_PER_TREE * (double)descent->n_trees + JOINED_PAIRS * build_k * build_k + refined);
}

Work graph_work(const void *params, const DataShape *shape, const Device *device) {
    const GraphParams *graph = params;
    return (Work){.build = (double)shape->n * build_work_per_point(&graph->descent, shape, device),
                  .per_evaluation = SEARCH_SLOWDOWN * work_of_random_access(shape->dim, device),
                  .evaluations =
                      EVALUATED_SHARE * (double)graph->beam_width * (double)graph->descent.degree};
}

TuningRange graph_degree_range(const DataShape *shape) {
    return (TuningRange){"degree", graph_fitting_degree(LEAST_TUNED_DEGREE, shape),
                         MOST_TUNED_DEGREE, .times = 2};
}

TuningRange graph_beam_range(const DataShape *shape) {
    return (TuningRange){"beam_width", (double)shape->k, MOST_BEAM, .times = TUNING_EFFORT_RATIO};
}

// Each further nine takes three times the places beyond k.
double graph_likely_beam(double nines, size_t k) {
    return (double)k + 5 * pow(3, nines);
}
