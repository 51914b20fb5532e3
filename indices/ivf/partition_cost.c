#include "indices/ivf/partition_cost.h"

// What each costs, counted in the pairs of points that exact search compares in that time.
#define ASSIGNED_PAIR 1.7 // a point and a centroid, during k-means
#define SCANNED_PAIR 1.5  // a query and a member of a list
#define LIST_VISIT 100.0  // choosing a list and entering it

// The lists range from √n divided by this to √n times this.
enum { LIST_SPREAD = 8 };

// More iterations of k-means gain little recall.
enum { ENOUGH_ITERATIONS = 10, FEW_ITERATIONS = 2 };

Work partition_work(const PartitionParams *params, size_t visited, const DataShape *shape) {
    const double n = (double)shape->n, lists = (double)params->clusters;
    const double assigned = (double)params->max_iters * (double)params->train_size + n;
    return (Work){.build = work_of_pairs(ASSIGNED_PAIR * assigned * lists, shape->dim),
                  .per_query = work_of_pairs(LIST_VISIT * (double)visited, shape->dim),
                  .per_evaluation = work_of_pairs(SCANNED_PAIR, shape->dim),
                  .evaluations = lists + n * (double)visited / lists,
                  .scanned_share = (double)visited / lists};
}

TuningSpace partition_space(const char *lists, const char *effort, bool effort_from_zero,
                            const DataShape *shape, bool build_matters) {
    const double least = fmax(1, round(sqrt((double)shape->n) / LIST_SPREAD));
    const double most = fmin((double)shape->n, least * LIST_SPREAD * LIST_SPREAD);
    return (TuningSpace){{
        {.param = lists, .from = least, .to = most, .times = 2},
        {.param = "max_iters",
         .listed_count = build_matters ? 2 : 1,
         .listed = {ENOUGH_ITERATIONS, FEW_ITERATIONS}},
        {effort, 1, most, TUNING_EFFORT_RATIO, .listed_count = effort_from_zero, .listed = {0}},
    }};
}

// Each further nine takes four times the lists.
double partition_likely_visits(double nines, size_t k) {
    (void)k;
    return pow(4, nines);
}
