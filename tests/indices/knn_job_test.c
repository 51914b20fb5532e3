// The recall that a job promises under codes, which is judged against the true vectors.
#include "base/random.h"
#include "indices/recall/knn_job.h"
#include "tests/support/defaults.h"
#include "tests/support/shipped_indices.h"
#include "tests/support/unit.h"

enum { ROWS = 12000, DIM = 4, K = 5 };

// Around 0, fp16 moves a point by far less than the distance to its neighbours. Around 1500 it
// rounds to whole numbers, and the neighbours are lost.
#define FINE 0.0
#define COARSE 1500.0

typedef struct {
    int method;
    bool claims_exact;
    bool is_the_truth; // in its ids and its distances
} JobResult;

static JobResult run_job(const IndexType *type, const Given *given, double centre, double recall) {
    Device device;
    assert_ok(device_open(&(DeviceParams){.device = "cpu"}, &(HostParams){0}, &device, &failure));
    Matrix base;
    assert_ok(matrix_create(ROWS, DIM, &base, &failure));
    Random random = random_stream(1, "points", 0);
    for (size_t i = 0; i < base.rows * base.dim; i++)
        base.values[i] = (float)(centre + random_normal(&random));
    const DataShape shape = {ROWS, DIM, ROWS, K};
    void *params = params_with(&type->params, &shape, given);
    const KnnJob job = {
        .type = type,
        .params = params,
        .input = {&device, vectors_of(&base), METRIC_EUCLIDEAN, .store.codes = CODES_FP16},
        .shape = shape,
        .target.recall = recall};
    Neighbours found, truth;
    assert_ok(neighbours_create(ROWS, K, &found, &failure));
    assert_ok(neighbours_create(ROWS, K, &truth, &failure));
    assert_ok(exact_search(&job.input, NULL, &truth, &failure));
    KnnOutcome outcome;
    assert_ok(knn_job_check(&job, &failure));
    assert_ok(knn_job_run(&job, &found, &outcome, &failure));
    if (outcome.sample.rows)
        assert_int_equal(outcome.sample.store.codes, CODES_FP16);
    size_t same = 0;
    for (size_t i = 0; i < found.rows * found.k; i++)
        same += found.ids[i] == truth.ids[i] && found.distances[i] == truth.distances[i];
    const JobResult result = {outcome.method, knn_job_is_exact(&job), same == found.rows * found.k};
    recall_sample_destroy(&outcome.sample);
    neighbours_destroy(&found);
    neighbours_destroy(&truth);
    free(params);
    matrix_destroy(&base);
    device_close(&device);
    return result;
}

static void assert_job(const IndexType *type, const Given *given, double centre, double recall,
                       int method) {
    const JobResult result = run_job(type, given, centre, recall);
    assert_int_equal(result.method, method);
    assert_false(result.claims_exact);
    assert_int_equal(result.is_the_truth, method == KNN_EXACT);
}

TEST(exhaustive_search_of_codes_is_not_exact_and_gives_way_only_to_a_recall_that_it_misses) {
    const Given none[] = {{0}};
    assert_job(&exhaustive_index, none, COARSE, 0, KNN_AS_TOLD);
    assert_job(&exhaustive_index, none, FINE, 0.95, KNN_CHECKED);
    assert_job(&exhaustive_index, none, COARSE, 0.95, KNN_EXACT);
}

TEST(an_index_whose_codes_lose_the_recall_gives_way_to_the_true_vectors) {
    const Given quick_build[] = {{"max_iters", 2}, {0}};
    assert_job(&ivf_index, quick_build, FINE, 0.9, KNN_CALIBRATED);
    assert_job(&ivf_index, quick_build, COARSE, 0.9, KNN_EXACT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            exhaustive_search_of_codes_is_not_exact_and_gives_way_only_to_a_recall_that_it_misses),
        cmocka_unit_test(an_index_whose_codes_lose_the_recall_gives_way_to_the_true_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
