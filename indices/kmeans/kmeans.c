// Cluster lookup. The build splits the points into clusters by k-means, as IVF's does. A search
// finds each query's nearest cluster, and searches the members of that cluster and of the
// `related` clusters whose centroids are nearest to its centroid. Unlike in IVF, the candidates
// depend on the query only through its cluster, which costs recall for the same number of clusters
// visited.
#include "indices/ivf/partition_cost.h"

#include <string.h>

typedef struct {
    PartitionParams training;
    size_t related;
} KmeansParams;

static size_t sweep_related(const void *params, const DataShape *shape, double values[MAX_SWEEP]) {
    (void)shape;
    size_t count = 0;
    for (size_t related = 0;
         related <= 32 && related < ((const KmeansParams *)params)->training.clusters;
         related += max_size(related, 1))
        values[count++] = (double)related;
    return count;
}

static const Param entries[] = {
    PARTITION_PARAMS("clusters", "c"),
    {PARAM(KmeansParams, related, PARAM_INTEGER, STAGE_SEARCH), .most = MAX_POINTS, .label = "r",
     .sweep = sweep_related, .sweep_help = "0, 1, 2, 4, 8, 16, 32",
     .help = "How many more clusters a query searches, taking those nearest to its own cluster"},
};

static Status check(const void *params, const DataShape *shape, Error *error) {
    const KmeansParams *kmeans = params;
    TRY(partition_check(&kmeans->training, "clusters", shape, error));
    if (kmeans->related >= kmeans->training.clusters)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "related %zu is more than the %zu other clusters; lower it", kmeans->related,
                    kmeans->training.clusters - 1);
    return STATUS_OK;
}

// A cluster's own centroid can tie with others, and so be anywhere in its ranking, or missing.
static void put_first(int32_t cluster, int32_t *ranking, size_t width) {
    size_t place = 0;
    while (place + 1 < width && ranking[place] != cluster)
        place++;
    memmove(ranking + 1, ranking, place * sizeof *ranking);
    ranking[0] = cluster;
}

// Ranks the relatives of only those clusters that some query of the batch fell into.
static Status choose_relatives(const Partition *partition, const Groups *queries_of,
                               Neighbours *chosen, uint64_t *evaluations, Error *error) {
    int32_t *used = NULL;
    Matrix centroids = {0};
    Neighbours rankings = {0};
    Status status;
    TRY_OR_DONE(ALLOCATE(used, queries_of->count, error));
    size_t count = 0;
    for (size_t cluster = 0; cluster < queries_of->count; cluster++)
        if (group_size(queries_of, cluster) > 0)
            used[count++] = (int32_t)cluster;
    TRY_OR_DONE(matrix_gather(&partition->centroid_rows, used, count, &centroids, error));
    TRY_OR_DONE(neighbours_create(count, chosen->k, &rankings, error));
    TRY_OR_DONE(partition_nearest_lists(partition, &centroids, &rankings, evaluations, error));
    for (size_t i = 0; i < count; i++) {
        int32_t *ranking = rankings.ids + i * chosen->k;
        put_first(used[i], ranking, chosen->k);
        for (size_t j = 0; j < group_size(queries_of, used[i]); j++)
            memcpy(chosen->ids + group_members(queries_of, used[i])[j] * chosen->k, ranking,
                   chosen->k * sizeof *ranking);
    }
done:
    free(used);
    matrix_destroy(&centroids);
    neighbours_destroy(&rankings);
    return status;
}

static Status choose_clusters(const Partition *partition, const Matrix *queries, Neighbours *chosen,
                              uint64_t *evaluations, Error *error) {
    Neighbours nearest = {chosen->ids, chosen->distances, queries->rows, 1};
    TRY(partition_nearest_lists(partition, queries, &nearest, evaluations, error));
    if (chosen->k == 1)
        return STATUS_OK;
    Groups queries_of;
    Status status = groups_create(partition->lists.count, queries->rows, &queries_of, error);
    if (status == STATUS_OK) {
        groups_fill(&queries_of, nearest.ids, queries->rows);
        status = choose_relatives(partition, &queries_of, chosen, evaluations, error);
    }
    groups_destroy(&queries_of);
    return status;
}

static IndexMemory memory(const void *params, const MemoryRequest *request) {
    return partition_memory(params, 1 + ((const KmeansParams *)params)->related, request);
}

static Status search(const void *index, const SearchRequest *request, Neighbours *found,
                     uint64_t *evaluations, Error *error) {
    return partition_search(index, choose_clusters,
                            1 + ((const KmeansParams *)request->params)->related, request, found,
                            evaluations, error);
}

static Work work(const void *params, const DataShape *shape, const Device *device) {
    (void)device;
    return partition_work(params, 1 + ((const KmeansParams *)params)->related, shape);
}

static TuningSpace space(const DataShape *shape, bool build_matters) {
    return partition_space("clusters", "related", true, shape, build_matters);
}

static double likely_related(double nines, size_t k) {
    return partition_likely_visits(nines, k) - 1;
}

const IndexType kmeans_index = {
    .name = "kmeans",
    .label = "KMeans",
    .help = "Splits the points into clusters as ivf does. A query is compared with every point in "
            "its nearest cluster, and in the clusters nearest to that cluster.",
    .params = PARAM_TABLE(KmeansParams, entries),
    .effort = "related",
    .work = work,
    .tuning = {.priority = TUNE_ON_REQUEST, // of the same lists, ivf chooses better ones to visit
               .space = space,
               .likely_effort = likely_related,
               .linear_misses = true},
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
