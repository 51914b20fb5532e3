#include "indices/index.h"

#include <math.h>

// Besides its own dimensions, a distance costs as much as so many more.
enum { PAIR_OVERHEAD = 6, RANDOM_ACCESS_OVERHEAD = 64 };

double work_of_pairs(double pairs, size_t dim) {
    return pairs * ((double)dim + PAIR_OVERHEAD);
}

// Such distances wait for memory, and so gain less from a faster processor than exact search does.
// NEON's figure is a guess.
double work_of_random_access(size_t dim, const Device *device) {
    static const double on_cpu[ISA_COUNT] = {
        [ISA_PLAIN] = 2.5, [ISA_NEON] = 3.5, [ISA_AVX2] = 4.5, [ISA_AVX512] = 9};
    const double typical = 6, on_opencl = 7;
    const double factor = !device ? typical : device->opencl ? on_opencl : on_cpu[device->isa];
    return factor * ((double)dim + RANDOM_ACCESS_OVERHEAD);
}

double work_of_search(const Work *work, double queries) {
    return queries * (work->per_query + work->evaluations * work->per_evaluation);
}

// The queries that scan a vector in one call share the cost of reading it.
double work_batch_slowdown(const Work *work, size_t batch) {
    if (batch == 0 || work->scanned_share == 0)
        return 1;
    return 1 + WORK_PAIRS_PER_READ / fmax(1, (double)batch * work->scanned_share);
}

Work index_work(const IndexType *type, const void *params, const DataShape *shape,
                const Device *device) {
    if (type->work)
        return type->work(params, shape, device);
    return (Work){.per_evaluation = work_of_pairs(1, shape->dim),
                  .evaluations = (double)shape->n,
                  .scanned_share = 1};
}
