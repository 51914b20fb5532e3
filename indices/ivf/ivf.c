// The inverted file (IVF). The build splits the points into `nlist` lists by k-means. A search
// compares each query with the lists' centroids, and then searches the members of the `nprobe`
// lists whose centroids are nearest. It misses the neighbours that lie in other lists, so more
// probes buy recall with time. The build is quick, and a large batch of queries shares the cost of
// reading each list, but a single query is usually slower than in a graph.
#include "indices/ivf/partition_cost.h"

typedef struct {
    PartitionParams training;
    size_t nprobe;
} IvfParams;

static double auto_nprobe(const void *params, const DataShape *shape) {
    (void)shape;
    return floor(sqrt(2 * (double)((const IvfParams *)params)->training.clusters));
}

static size_t sweep_nprobe(const void *params, const DataShape *shape, double values[MAX_SWEEP]) {
    const double nlist = (double)((const IvfParams *)params)->training.clusters;
    values[0] = floor(sqrt(nlist));
    values[1] = auto_nprobe(params, shape);
    values[2] = fmax(1, floor(nlist / 20));
    return 3;
}

static const Param entries[] = {
    PARTITION_PARAMS("nlist", "nl"),
    {PARAM(IvfParams, nprobe, PARAM_INTEGER, STAGE_SEARCH), .least = 1, .most = MAX_POINTS,
     .label = "np", .automatic = auto_nprobe, .automatic_help = "√(2·nlist)", .sweep = sweep_nprobe,
     .sweep_help = "√nlist, √(2·nlist), nlist/20",
     .help = "The number of lists that each query searches"},
};

static Status check(const void *params, const DataShape *shape, Error *error) {
    const IvfParams *ivf = params;
    TRY(partition_check(&ivf->training, "nlist", shape, error));
    if (ivf->nprobe > ivf->training.clusters)
        return FAIL(error, STATUS_UNSUPPORTED, "nprobe %zu is more than nlist %zu; lower it",
                    ivf->nprobe, ivf->training.clusters);
    return STATUS_OK;
}

static IndexMemory memory(const void *params, const MemoryRequest *request) {
    return partition_memory(params, ((const IvfParams *)params)->nprobe, request);
}

static Status search(const void *index, const SearchRequest *request, Neighbours *found,
                     uint64_t *evaluations, Error *error) {
    return partition_search(index, partition_nearest_lists,
                            ((const IvfParams *)request->params)->nprobe, request, found,
                            evaluations, error);
}

static Work work(const void *params, const DataShape *shape, const Device *device) {
    (void)device;
    return partition_work(params, ((const IvfParams *)params)->nprobe, shape);
}

// More lists shorten the search and lengthen the build. So do better centroids, but by little.
// Short vectors want long lists, since entering a list costs the same for any. A large batch scans
// short vectors faster than it could scan their codes and rerank.
static void suit_one_search(void *params, StoreParams *store, const DataShape *shape, bool self,
                            double recall) {
    (void)self, (void)recall;
    enum { LEAST_LISTS = 16, LEAST_LIST_SIZE = 64, LEAST_CODED_DIM = 96 };
    if (store->codes == CODES_AUTO && !codec_demands_scalar(store) && shape->dim < LEAST_CODED_DIM)
        store->codes = CODES_NONE;
    PartitionParams *training = params;
    const size_t lists =
        max_size(LEAST_LISTS, (size_t)(0.016 * sqrt(fmin((double)shape->dim, 400)) *
                                       pow((double)shape->queries, 2.0 / 3)));
    *training = partition_quick_params(min_size(lists, divide_up(shape->n, LEAST_LIST_SIZE)),
                                       shape->n, training->seed);
}

static TuningSpace space(const DataShape *shape, bool build_matters) {
    return partition_space("nlist", "nprobe", false, shape, build_matters);
}

const IndexType ivf_index = {
    .name = "ivf",
    .label = "IVF",
    .help = "Splits the points into lists by k-means. A query is compared with every point in the "
            "lists whose centroids are nearest to it.",
    .params = PARAM_TABLE(IvfParams, entries),
    .effort = "nprobe",
    .work = work,
    .tuning = {.space = space, .likely_effort = partition_likely_visits, .linear_misses = true},
    .suit_one_search = suit_one_search,
    .store = partition_store,
    .codes_by_default = true,
    .check = check,
    .memory = memory,
    .build = partition_build,
    .search = search,
    .point_order = partition_point_order,
    .save = partition_save,
    .load = partition_load,
    .footprint = partition_footprint,
    .destroy = partition_destroy,
};
