// What ivf and kmeans promise beyond being sound: which lists a query visits.
#include "indices/ivf/partition.h"
#include "tests/indices/inputs.h"
#include "tests/support/defaults.h"
#include "tests/support/oracle.h"
#include "tests/support/shipped_indices.h"
#include "tests/support/unit.h"

enum { N = 3000, DIM = 12, QUERIES = 40, K = 10, LISTS = 23, VISITED = 3 };

typedef struct {
    Device device;
    Input input;
    const IndexType *type;
    void *params;
    Partition *partition;
    Oracle points, centroids;
    Neighbours found;
    uint64_t evaluations;
} Built;

static void build(Built *built, const IndexType *type, const char *device, size_t threads,
                  Metric metric) {
    *built = (Built){.input = input_clustered(7, N, DIM, QUERIES, K), .type = type};
    built->params =
        PARAMS_WITH(&type->params, &((DataShape){.n = N, .dim = DIM, .queries = QUERIES}),
                    {"nlist", LISTS}, {"clusters", LISTS}, {"nprobe", VISITED},
                    {"related", VISITED - 1}, {"max_iters", 500}, {"train_per_list", 256});
    void *index = NULL;
    assert_ok(device_open(&(DeviceParams){.device = device}, &(HostParams){.threads = threads},
                          &built->device, &failure));
    assert_ok(type->build(built->params,
                          &(IndexInput){.device = &built->device,
                                        .base = vectors_of(&built->input.base),
                                        .metric = metric},
                          &index, &failure));
    built->partition = index;
    const OracleMetric judged = oracle_metric(metric_names[metric]);
    const Matrix *centroids =
        metric == METRIC_IP ? &built->partition->summaries : &built->partition->centroid_rows;
    built->points = (Oracle){built->input.base.values, N, DIM, judged};
    built->centroids = (Oracle){centroids->values, LISTS, centroids->dim, judged};
    assert_ok(neighbours_create(QUERIES, K, &built->found, &failure));
    assert_ok(type->search(
        index, &(SearchRequest){MODE_QUERY, built->input.queries, .params = built->params},
        &built->found, &built->evaluations, &failure));
}

static void destroy(Built *built) {
    built->type->destroy(built->partition);
    neighbours_destroy(&built->found);
    input_destroy(&built->input);
    free(built->params);
    device_close(&built->device);
}

static long double length_of(const float *vector) {
    return oracle_distance(&(Oracle){(const float[DIM]){0}, 1, DIM, ORACLE_EUCLIDEAN}, vector, 0);
}

// The list whose centroid has exactly `rank` others nearer to `query`.
static size_t list_of_rank(const Built *built, const float *query, size_t rank) {
    float vector[DIM + 1] = {[DIM] = (float)length_of(query)}; // as a summary needs it
    memcpy(vector, query, DIM * sizeof *query);
    for (size_t list = 0;; list++) {
        size_t nearer = 0;
        for (size_t other = 0; other < LISTS; other++)
            nearer += oracle_distance(&built->centroids, vector, other) <
                      oracle_distance(&built->centroids, vector, list);
        if (nearer == rank)
            return list;
    }
}

// Checks one query against these lists, and returns their members' count.
static size_t assert_visited(const Built *built, size_t query, const size_t lists[VISITED]) {
    bool allowed[N] = {0};
    size_t count = 0;
    for (size_t rank = 0; rank < VISITED; rank++) {
        const size_t list = lists[rank];
        for (size_t i = 0; i < group_size(&built->partition->lists, list); i++, count++)
            allowed[group_members(&built->partition->lists, list)[i]] = true;
    }
    const Neighbours row = neighbours_slice(&built->found, query, 1);
    assert_null(oracle_judge(&built->points, matrix_row(&built->input.queries, query), row.ids,
                             row.distances, K, true, allowed));
    return count;
}

static void for_each_device_and_metric(const IndexType *type, void (*check)(const Built *)) {
    for (const char *const *device = (const char *const[]){"cpu", "opencl", NULL}; *device;
         device++) {
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            Built built;
            build(&built, type, *device, 0, metric);
            check(&built);
            destroy(&built);
        }
    }
}

static void check_ivf(const Built *built) {
    size_t evaluations = 0;
    for (size_t query = 0; query < QUERIES; query++) {
        size_t lists[VISITED];
        for (size_t rank = 0; rank < VISITED; rank++)
            lists[rank] = list_of_rank(built, matrix_row(&built->input.queries, query), rank);
        evaluations += LISTS + assert_visited(built, query, lists);
    }
    assert_int_equal(built->evaluations, evaluations);
}

TEST(ivf_visits_the_lists_nearest_to_the_query) {
    for_each_device_and_metric(&ivf_index, check_ivf);
}

static void check_kmeans(const Built *built) {
    for (size_t query = 0; query < QUERIES; query++) {
        size_t lists[VISITED] = {list_of_rank(built, matrix_row(&built->input.queries, query), 0)};
        for (size_t count = 1, rank = 0; count < VISITED; rank++) {
            lists[count] =
                list_of_rank(built, matrix_row(&built->partition->centroid_rows, lists[0]), rank);
            count += lists[count] != lists[0];
        }
        assert_visited(built, query, lists);
    }
}

TEST(kmeans_visits_the_clusters_nearest_to_the_querys_own) {
    for_each_device_and_metric(&kmeans_index, check_kmeans);
}

static void check_converged(const Built *built) {
    const Groups *lists = &built->partition->lists;
    for (size_t list = 0; list < LISTS; list++) {
        long double sums[DIM] = {0};
        for (size_t i = 0; i < group_size(lists, list); i++) {
            const float *member = matrix_row(&built->input.base, group_members(lists, list)[i]);
            if (built->points.metric != ORACLE_IP)
                assert_int_equal(list_of_rank(built, member, 0), list);
            for (size_t d = 0; d < DIM; d++)
                sums[d] +=
                    member[d] / (built->points.metric == ORACLE_COSINE ? length_of(member) : 1);
        }
        for (size_t d = 0; d < DIM; d++)
            assert_near(sums[d] / group_size(lists, list),
                        matrix_row(&built->partition->centroid_rows, list)[d], 1e-5);
    }
    if (built->device.opencl)
        assert_true(cl_launch_count(built->device.opencl, "sum_segments") > 1);
}

TEST(training_ends_with_each_centroid_at_the_mean_of_its_nearest_points) {
    for_each_device_and_metric(&ivf_index, check_converged);
}

TEST(the_thread_count_changes_nothing) {
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        Built one, five;
        build(&one, &ivf_index, "cpu", 1, metric);
        build(&five, &ivf_index, "cpu", 5, metric);
        assert_memory_equal(one.centroids.points, five.centroids.points,
                            sizeof(float) * LISTS * DIM);
        assert_memory_equal(one.found.ids, five.found.ids, sizeof(int32_t) * QUERIES * K);
        assert_memory_equal(one.found.distances, five.found.distances, sizeof(float) * QUERIES * K);
        destroy(&one);
        destroy(&five);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ivf_visits_the_lists_nearest_to_the_query),
        cmocka_unit_test(kmeans_visits_the_clusters_nearest_to_the_querys_own),
        cmocka_unit_test(training_ends_with_each_centroid_at_the_mean_of_its_nearest_points),
        cmocka_unit_test(the_thread_count_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
