// Lloyd's algorithm on OpenCL: its bounds, its ways to hold the rows, and the accuracy of its sums.
#include "clustering/lloyd.h"
#include "tests/indices/inputs.h"
#include "tests/support/unit.h"

static Device open_device(DeviceParams params) {
    Device device;
    assert_ok(device_open(&params, &(HostParams){0}, &device, &failure));
    return device;
}

static Clustering run(const Device *device, const Matrix *rows, Metric metric, FitParams params) {
    const size_t left = device->opencl ? cl_memory_left(device->opencl) : 0;
    Frame frame;
    Random random = random_stream(params.seed, "test", 0);
    Clustering clustering = {.labels = calloc(rows->rows, sizeof(int32_t))};
    assert_ok(frame_create(device, vectors_of(rows), metric, &frame, &failure));
    assert_ok(matrix_sample(rows, params.clusters, &random, &clustering.centroids, &failure));
    assert_ok(lloyd_run(&frame, rows, &params, &random, &clustering, &failure));
    frame_destroy(&frame);
    assert_int_equal(device->opencl ? cl_memory_left(device->opencl) : 0, left);
    return clustering;
}

// Destroys both. Returns the first's evaluations as a share of the second's.
static double assert_same(Clustering first, Clustering second, size_t rows) {
    assert_int_equal(first.iterations, second.iterations);
    assert_memory_equal(first.labels, second.labels, rows * sizeof(int32_t));
    for (size_t i = 0; i < first.centroids.rows * first.centroids.dim; i++)
        assert_near(first.centroids.values[i], second.centroids.values[i],
                    FLT_EPSILON * fabsf(second.centroids.values[i]));
    const double share = (double)first.evaluations / (double)second.evaluations;
    clustering_destroy(&first);
    clustering_destroy(&second);
    return share;
}

static double assert_bounds_change_nothing(const Device *device, const Matrix *rows, Metric metric,
                                           FitParams params) {
    const Clustering bounded = run(device, rows, metric, params);
    params.bounds = BOUNDS_NONE;
    return assert_same(bounded, run(device, rows, metric, params), rows->rows);
}

// The same rows, repeated along more dimensions, so that they get bounds.
static Matrix widened(const Matrix *rows) {
    Matrix wide;
    assert_ok(matrix_create(rows->rows, round_up(65, rows->dim), &wide, &failure));
    for (size_t row = 0; row < wide.rows; row++)
        for (size_t d = 0; d < wide.dim; d++)
            matrix_row(&wide, row)[d] = matrix_row(rows, row)[d % rows->dim];
    return wide;
}

static Matrix clustered_rows(void) {
    Input input = input_clustered(3, 3000, 7, 1, 1);
    const Matrix rows = widened(&input.base);
    input_destroy(&input);
    return rows;
}

TEST(bounds_skip_most_distances_after_every_kind_of_scan) {
    const DeviceParams kinds[] = {{"opencl", SCAN_KERNEL_FUSED, SCAN_SHAPE_CPU, 0},
                                  {"opencl", SCAN_KERNEL_FUSED, SCAN_SHAPE_GPU, 0},
                                  {"opencl", SCAN_KERNEL_CLBLAST, SCAN_SHAPE_CPU, 0}};
    Matrix rows = clustered_rows();
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Device device = open_device(kinds[i]);
        for (Metric metric = METRIC_EUCLIDEAN; metric <= METRIC_COSINE; metric++)
            assert_true(assert_bounds_change_nothing(&device, &rows, metric,
                                                     (FitParams){.clusters = 70, .max_iters = 20}) <
                        0.25);
        device_close(&device);
    }
    matrix_destroy(&rows);
}

TEST(bounds_change_nothing_on_hard_inputs) {
    Device device = open_device((DeviceParams){.device = "opencl"});
    for (const InputFamily *family = input_families; family->name; family++) {
        for (size_t number = 0; number < family->count; number++) {
            Input input = family->make(number);
            Matrix rows = widened(&input.base);
            const FitParams params = {.clusters = min_size(rows.rows, 20), .max_iters = 6};
            assert_bounds_change_nothing(&device, &rows, METRIC_EUCLIDEAN, params);
            assert_bounds_change_nothing(&device, &rows, METRIC_COSINE, params);
            matrix_destroy(&rows);
            input_destroy(&input);
        }
    }
    assert_true(cl_launch_count(device.opencl, "assign_with_bounds") > 100);
    device_close(&device);
}

TEST(rows_that_stream_or_lie_in_parts_give_the_same_clusters) {
    const FitParams params = {.clusters = 70, .max_iters = 10};
    Matrix rows = clustered_rows();
    Device whole = open_device((DeviceParams){.device = "opencl"}),
           split = open_device((DeviceParams){.device = "opencl"}),
           capped = open_device((DeviceParams){.device = "opencl", .device_memory_mb = 0.5});
    ((ClDeviceInfo *)cl_info(split.opencl))->largest_allocation = MIB / 2;
    for (Metric metric = METRIC_EUCLIDEAN; metric <= METRIC_COSINE; metric++) {
        const double in_parts = assert_same(run(&split, &rows, metric, params),
                                            run(&whole, &rows, metric, params), rows.rows);
        const double streamed = assert_same(run(&capped, &rows, metric, params),
                                            run(&whole, &rows, metric, params), rows.rows);
        assert_true(in_parts < 1.5 && streamed > 2);
    }
    assert_int_equal(cl_launch_count(split.opencl, "centre_rows"), 2 * 4); // each part came once
    device_close(&whole);
    device_close(&split);
    device_close(&capped);
    matrix_destroy(&rows);
}

TEST(clusters_that_keep_their_rows_are_not_summed_again) {
    Matrix rows = clustered_rows();
    Device device = open_device((DeviceParams){.device = "opencl"});
    Clustering clustering =
        run(&device, &rows, METRIC_EUCLIDEAN, (FitParams){.clusters = 12, .max_iters = 300});
    assert_true(clustering.converged);
    assert_int_equal(cl_launch_count(device.opencl, "sum_segments"), clustering.iterations - 1);
    clustering_destroy(&clustering);
    device_close(&device);
    matrix_destroy(&rows);
}

// A float32 sum of these would have one or two.
TEST(the_sum_of_ten_million_rows_far_from_the_origin_has_twelve_digits) {
    enum { ROWS = 10000000, DIM = 2 };
    Matrix rows;
    assert_ok(matrix_create(ROWS, DIM, &rows, &failure));
    Random random = random_stream(1, "rows", 0);
    int64_t sums[DIM] = {0}; // exact, in 1024ths
    for (size_t i = 0; i < rows.rows * DIM; i++) {
        const int64_t value = 10000000 + (int64_t)(random_next(&random) % 2001);
        rows.values[i] = (float)value / 1024;
        sums[i % DIM] += value;
    }
    for (const char *const *name = (const char *const[]){"cpu", "opencl", NULL}; *name; name++) {
        Device device = open_device((DeviceParams){.device = *name});
        Frame frame;
        VectorStore set;
        const Matrix centroid = matrix_slice(&rows, 0, 1);
        const LloydSteps *steps = device.opencl ? &lloyd_cl_steps : &lloyd_cpu_steps;
        void *opened = NULL;
        ClusterTotals totals = {(double[DIM]){0}, (size_t[1]){0}};
        const LloydPass pass = {&centroid, &set, NULL, &totals, NULL, &(uint64_t){0}};
        assert_ok(frame_create(&device, vectors_of(&rows), METRIC_EUCLIDEAN, &frame, &failure));
        assert_ok(vector_store_of_matrix(&frame, &centroid, &set, &failure));
        assert_ok(steps->open(&frame, &rows, 1, BOUNDS_AUTO, &opened, &failure));
        assert_ok(steps->assign(opened, &pass, &failure));
        assert_int_equal(totals.sizes[0], ROWS);
        for (size_t d = 0; d < DIM; d++)
            assert_near(totals.sums[d] * 1024 / (double)sums[d], 1, 1e-12);
        steps->close(opened);
        vector_store_destroy(&set);
        frame_destroy(&frame);
        device_close(&device);
    }
    matrix_destroy(&rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_skip_most_distances_after_every_kind_of_scan),
        cmocka_unit_test(bounds_change_nothing_on_hard_inputs),
        cmocka_unit_test(rows_that_stream_or_lie_in_parts_give_the_same_clusters),
        cmocka_unit_test(clusters_that_keep_their_rows_are_not_summed_again),
        cmocka_unit_test(the_sum_of_ten_million_rows_far_from_the_origin_has_twelve_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
