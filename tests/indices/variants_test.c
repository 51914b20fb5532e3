// What sets mini-batch, hierarchical and product-quantised k-means apart.
#include "clustering/variants/minibatch.h"
#include "clustering/variants/pq_codes.h"
#include "tests/indices/fitted.h"

static void feed(const Device *device, Metric metric, const Matrix *batch, Matrix *centroids,
                 double *weights, int32_t *labels) {
    Frame frame;
    assert_ok(frame_create(device, vectors_of(centroids), metric, &frame, &failure));
    assert_ok(minibatch_update(&frame, batch, centroids, weights, labels, &failure));
    frame_destroy(&frame);
}

static void check_update(const char *name) {
    Device device = open_device(name, 0, 0);
    Matrix line = {(float[]){0, 100, 500}, 3, 1};
    double weights[] = {6, 0, 7};
    int32_t labels[4];
    feed(&device, METRIC_EUCLIDEAN, &(Matrix){(float[]){90, 3, 5, 120}, 4, 1}, &line, weights,
         labels);
    assert_memory_equal(labels, ((int32_t[]){1, 0, 0, 1}), sizeof labels);
    assert_memory_equal(line.values, ((float[]){1, 105, 500}), matrix_bytes(&line));
    assert_memory_equal(weights, ((double[]){8, 2, 7}), sizeof weights);
    feed(&device, METRIC_EUCLIDEAN, &(Matrix){line.values, 0, 1}, &line, weights, labels);
    assert_memory_equal(weights, ((double[]){8, 2, 7}), sizeof weights);

    Matrix circle = {(float[]){1, 0}, 1, 2};
    double weight = 4;
    feed(&device, METRIC_COSINE, &(Matrix){(float[]){0, 1, 0, 20, 0, 300}, 3, 2}, &circle, &weight,
         labels);
    assert_near(circle.values[0], 0.8, 1e-7);
    assert_near(circle.values[1], 0.6, 1e-7);
    assert_near(weight, 7, 0);
    device_close(&device);
}

TEST(a_batch_moves_centroids_by_its_share_of_their_weight) {
    check_update("cpu");
    check_update("opencl");
}

TEST(an_iteration_of_minibatch_is_one_batch) {
    enum { N = 1000, CLUSTERS = 4, BATCH = 50, ITERATIONS = 200 };
    const Device device = open_device("cpu", 0, 0);
    Matrix rows = draw_blobs(1, N, 3, CLUSTERS);
    FitParams params = FIT_PARAMS(&rows, {"clusters", CLUSTERS}, {"variant", VARIANT_MINIBATCH},
                                  {"batch_size", BATCH}, {"max_iters", 0}, {"tolerance", 0});
    Clustering seeded = fit(&device, METRIC_EUCLIDEAN, &rows, params, NULL);
    params.max_iters = ITERATIONS;
    Clustering fed = fit(&device, METRIC_EUCLIDEAN, &rows, params, NULL);
    assert_int_equal(fed.iterations, ITERATIONS);
    assert_false(fed.converged);
    assert_int_equal(fed.evaluations - seeded.evaluations, ITERATIONS * BATCH * CLUSTERS);
    assert_near(inertia_of(&fed, METRIC_EUCLIDEAN, &rows) / N, 3, 0.2);
    clustering_destroy(&seeded);
    clustering_destroy(&fed);
    matrix_destroy(&rows);
}

// The first bit of a row's number shows in one wide dimension, and the second in eight narrower
// ones that outweigh it together.
TEST(a_split_may_see_only_the_dimensions_of_highest_variance) {
    enum { N = 400, DIM = 9, WIDE = 5 };
    const Device device = open_device("cpu", 0, 0);
    static float values[N * DIM];
    const Matrix rows = {values, N, DIM};
    for (size_t row = 0; row < N; row++)
        for (size_t d = 0; d < DIM; d++)
            matrix_row(&rows, row)[d] = (float)(d == WIDE ? 3 * (row & 1) : 2 * (row >> 1 & 1));
    for (size_t split_dims = 0; split_dims <= 1; split_dims++) {
        const FitParams params = FIT_PARAMS(&rows, {"variant", VARIANT_HIERARCHICAL},
                                            {"clusters", 2}, {"split_dims", split_dims});
        Clustering halves = fit(&device, METRIC_EUCLIDEAN, &rows, params, NULL);
        for (size_t row = 0; row < N; row++)
            assert_int_equal(halves.labels[row] != halves.labels[0],
                             split_dims ? row & 1 : row >> 1 & 1);
        clustering_destroy(&halves);
    }
}

TEST(any_branching_gives_exactly_the_clusters_asked_for) {
    enum { CLUSTERS = 43 };
    const Device device = open_device("cpu", 0, 0);
    Matrix rows = draw_blobs(2, 3000, 4, 1);
    for (size_t branching = 2; branching <= 32; branching *= 4) {
        const FitParams params = FIT_PARAMS(&rows, {"variant", VARIANT_HIERARCHICAL},
                                            {"clusters", CLUSTERS}, {"branching", branching});
        Clustering clustering = fit(&device, METRIC_EUCLIDEAN, &rows, params, NULL);
        size_t sizes[CLUSTERS] = {0};
        for (size_t row = 0; row < rows.rows; row++)
            sizes[clustering.labels[row]]++;
        for (size_t cluster = 0; cluster < CLUSTERS; cluster++)
            assert_in_range(sizes[cluster], 5, 200);
        clustering_destroy(&clustering);
    }
    matrix_destroy(&rows);
}

// The squared error of a decoded value.
static double coding_error(const Matrix *rows, size_t subspaces) {
    enum { MOST_DIM = 8 };
    const Device device = open_device("cpu", 0, 0);
    Frame frame;
    PqCodes codes;
    Random random = random_stream(1, "test", 0);
    assert_ok(frame_create(&device, vectors_of(rows), METRIC_EUCLIDEAN, &frame, &failure));
    const FitParams params = {.subspaces = subspaces, .codewords = MOST_CODEWORDS};
    assert_ok(pq_codes_create(&frame, rows, &params, &random, &codes, &(uint64_t){0}, &failure));
    double sums[MOST_DIM], squared_error = 0;
    float decoded[MOST_DIM];
    for (int32_t row = 0; (size_t)row < rows->rows; row++) {
        pq_codes_average(&codes, &row, 1, sums, decoded);
        squared_error += device.cpu.distance(decoded, matrix_row(rows, row), rows->dim);
    }
    pq_codes_destroy(&codes);
    frame_destroy(&frame);
    return squared_error / (double)(rows->rows * rows->dim);
}

// Eight bits for seven normal values cannot leave less than 2^(-16/7) of their variance.
TEST(more_subspaces_code_more_finely) {
    Matrix rows = draw_blobs(3, 6000, 7, 1);
    assert_near(coding_error(&rows, 1), 0.26, 0.05);
    assert_true(coding_error(&rows, 3) < 0.05);
    assert_true(coding_error(&rows, 7) < 0.002);
    const Matrix few = matrix_slice(&rows, 0, MOST_CODEWORDS);
    assert_near(coding_error(&few, 2), 0, 0);
    matrix_destroy(&rows);
}

// The rows take 4.9 MB, and their codes with labels and distances 0.23 MB.
TEST(codes_stay_on_a_device_or_stream_through_it) {
    enum { ITERATIONS = 3 };
    Matrix rows = draw_blobs(4, 20000, 64, 3);
    const FitParams params =
        FIT_PARAMS(&rows, {"variant", VARIANT_PQ}, {"clusters", 8}, {"subspaces", 4},
                   {"max_iters", ITERATIONS}, {"tolerance", 0}, {"seeding", SEEDING_RANDOM});
    Device roomy = open_device("opencl", 0, 0.6), cramped = open_device("opencl", 0, 0.25);
    Clustering resident = fit(&roomy, METRIC_EUCLIDEAN, &rows, params, NULL),
               streamed = fit(&cramped, METRIC_EUCLIDEAN, &rows, params, NULL);
    assert_int_equal(cl_launch_count(roomy.opencl, "look_up_codes"), ITERATIONS);
    assert_int_equal(cl_launch_count(cramped.opencl, "look_up_codes"), 2 * ITERATIONS);
    const double inertia = inertia_of(&resident, METRIC_EUCLIDEAN, &rows);
    assert_near(inertia_of(&streamed, METRIC_EUCLIDEAN, &rows), inertia, 1e-3 * inertia);
    clustering_destroy(&resident);
    clustering_destroy(&streamed);
    device_close(&roomy);
    device_close(&cramped);
    matrix_destroy(&rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_moves_centroids_by_its_share_of_their_weight),
        cmocka_unit_test(an_iteration_of_minibatch_is_one_batch),
        cmocka_unit_test(a_split_may_see_only_the_dimensions_of_highest_variance),
        cmocka_unit_test(any_branching_gives_exactly_the_clusters_asked_for),
        cmocka_unit_test(more_subspaces_code_more_finely),
        cmocka_unit_test(codes_stay_on_a_device_or_stream_through_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
