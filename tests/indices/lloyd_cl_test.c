// Lloyd's algorithm on OpenCL: its bounds, its ways to hold the rows, the accuracy of its sums, and
// several devices.
#include "clustering/lloyd.h"
#include "kernels/device_group.h"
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
    assert_memory_equal(first.centroids.values, second.centroids.values,
                        matrix_bytes(&first.centroids));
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

TEST(neither_bounds_nor_the_shape_change_anything_on_hard_inputs) {
    Device cpu_shape = open_device((DeviceParams){.device = "opencl", .shape = SCAN_SHAPE_CPU}),
           gpu_shape = open_device((DeviceParams){.device = "opencl", .shape = SCAN_SHAPE_GPU});
    for (const InputFamily *family = input_families; family->name; family++) {
        for (size_t number = 0; number < family->count; number++) {
            Input input = family->make(number);
            Matrix rows = widened(&input.base);
            const FitParams params = {.clusters = min_size(rows.rows, 20), .max_iters = 6};
            for (Metric metric = METRIC_EUCLIDEAN; metric <= METRIC_COSINE; metric++) {
                assert_bounds_change_nothing(&cpu_shape, &rows, metric, params);
                assert_same(run(&gpu_shape, &rows, metric, params),
                            run(&cpu_shape, &rows, metric, params), rows.rows);
            }
            matrix_destroy(&rows);
            input_destroy(&input);
        }
    }
    assert_true(cl_launch_count(cpu_shape.opencl, "assign_with_bounds") > 100);
    assert_true(cl_launch_count(gpu_shape.opencl, "lower_bounds") > 100);
    assert_true(cl_launch_count(gpu_shape.opencl, "settle_ties") > 100);
    device_close(&cpu_shape);
    device_close(&gpu_shape);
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

// Many clusters share each blob, so a tile has more candidates than one round takes. The smaller
// caps leave no room for bounds, and then none for the rows.
TEST(the_gpu_shape_gives_the_same_clusters_in_any_memory) {
    const FitParams params = {.clusters = 300, .max_iters = 6};
    const double caps_mb[] = {0, 4, 0.5};
    Matrix rows;
    Random random = random_stream(1, "rows", 0);
    assert_ok(matrix_create(2000, 52, &rows, &failure));
    for (size_t i = 0; i < rows.rows * rows.dim; i++)
        rows.values[i] = (float)(random_normal(&random) + 20 * (i / rows.dim % 7 == i % rows.dim));
    Device plain = open_device((DeviceParams){.device = "opencl", .shape = SCAN_SHAPE_CPU});
    for (size_t i = 0; i < COUNT_OF(caps_mb); i++) {
        Device device =
            open_device((DeviceParams){"opencl", SCAN_KERNEL_FUSED, SCAN_SHAPE_GPU, caps_mb[i]});
        assert_same(run(&device, &rows, METRIC_EUCLIDEAN, params),
                    run(&plain, &rows, METRIC_EUCLIDEAN, params), rows.rows);
        if (caps_mb[i] == 0)
            assert_in_range(cl_launch_count(device.opencl, "find_least_scores"), 1, 2);
        device_close(&device);
    }
    device_close(&plain);
    matrix_destroy(&rows);
}

TEST(clusters_that_keep_their_rows_are_not_summed_again) {
    Matrix rows = clustered_rows();
    Device device = open_device((DeviceParams){.device = "opencl"});
    Clustering clustering =
        run(&device, &rows, METRIC_EUCLIDEAN, (FitParams){.clusters = 12, .max_iters = 300});
    assert_true(clustering.converged);
    // Each launch sums one of two digits, and the last iteration changes no label.
    assert_in_range(cl_launch_count(device.opencl, "sum_segments"), clustering.iterations - 1,
                    2 * (clustering.iterations - 1));
    assert_int_equal(cl_launch_count(device.opencl, "group_items"), clustering.iterations - 1);
    clustering_destroy(&clustering);
    device_close(&device);
    matrix_destroy(&rows);
}

// Sums all the rows as one cluster.
static void sum_rows(const Device *device, const Matrix *rows, double *sums) {
    Frame frame;
    const Matrix centroid = matrix_slice(rows, 0, 1);
    const LloydSteps *steps = device->opencl ? &lloyd_cl_steps : &lloyd_cpu_steps;
    void *opened = NULL;
    ClusterTotals totals = {.sizes = (size_t[1]){0}};
    totals.sums = sums;
    const LloydPass pass = {&centroid, NULL, &totals, NULL, &(uint64_t){0}};
    assert_ok(frame_create(device, vectors_of(rows), METRIC_EUCLIDEAN, &frame, &failure));
    assert_ok(steps->open(&(PlacedRows){&frame, rows, NULL}, 1, BOUNDS_AUTO, &opened, &failure));
    assert_ok(steps->assign(opened, &pass, &failure));
    assert_int_equal(totals.sizes[0], rows->rows);
    steps->close(opened);
    frame_destroy(&frame);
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
        double found[DIM] = {0};
        sum_rows(&device, &rows, found);
        for (size_t d = 0; d < DIM; d++)
            assert_near(found[d] * 1024 / (double)sums[d], 1, 1e-12);
        device_close(&device);
    }
    matrix_destroy(&rows);
}

// Values at both ends of float32's range cancel, and leave their small neighbours intact.
TEST(sums_are_exact_over_the_whole_range_of_floats) {
    enum { ROWS = 5, DIM = 3 };
    float values[ROWS][DIM] = {{0x1.8p126F, 1, 0x1p-149F},
                               {0x1.000002p-70F, -0x1p40F, 0x1p-140F},
                               {-0x1.8p126F, 0x1p-30F, -0.0F},
                               {0x1p-72F, 0x1p40F, -0x1p-149F},
                               {0, -3, 0x1p-126F}};
    const double sums[DIM] = {0x1.400002p-70, 0x1p-30 - 2, 0x1p-126 + 0x1p-140};
    const Matrix rows = {.values = values[0], .rows = ROWS, .dim = DIM};
    Device device = open_device((DeviceParams){.device = "opencl"});
    double found[DIM] = {0};
    sum_rows(&device, &rows, found);
    assert_memory_equal(found, sums, sizeof sums);
    device_close(&device);
}

static Device open_unequal_pair(ScanShape shape, double ratio) {
    Device pair = open_device((DeviceParams){.device = "opencl:0,1", .shape = shape});
    for (size_t member = 0; member < 2; member++) {
        ClTuning tuning = *cl_tuning(pair.members[member].opencl);
        tuning.speed = member ? ratio : 1;
        cl_set_tuning(pair.members[member].opencl, &tuning);
    }
    return pair;
}

static Clustering fit(const Device *device, const Matrix *rows, Metric metric, FitParams params) {
    Frame frame;
    Clustering clustering;
    assert_ok(frame_create(device, vectors_of(rows), metric, &frame, &failure));
    assert_ok(kmeans_fit(&frame, rows, &params, NULL, &clustering, &failure));
    frame_destroy(&frame);
    return clustering;
}

// At the second ratio, the first device gets no rows.
TEST(two_devices_give_the_fit_of_one) {
    const FitParams fits[] = {
        {.clusters = 70, .max_iters = 8},
        {.clusters = 9, .seeding = SEEDING_PARALLEL, .max_iters = 3, .bounds = BOUNDS_NONE},
        {.clusters = 9, .variant = VARIANT_MINIBATCH, .max_iters = 3, .batch_size = 200}};
    Matrix rows = clustered_rows();
    Device one = open_device((DeviceParams){.device = "opencl:0"});
    Device pairs[] = {open_unequal_pair(SCAN_SHAPE_GPU, 3), open_unequal_pair(SCAN_SHAPE_CPU, 1e6)};
    for (Device *pair = pairs; pair < pairs + COUNT_OF(pairs); pair++) {
        for (size_t i = 0; i < COUNT_OF(fits); i++) {
            const Metric metric = i == 1 ? METRIC_COSINE : METRIC_EUCLIDEAN;
            assert_same(fit(pair, &rows, metric, fits[i]), fit(&one, &rows, metric, fits[i]),
                        rows.rows);
        }
        device_close(pair);
    }
    device_close(&one);
    matrix_destroy(&rows);
}

TEST(each_device_gets_its_share_once_and_then_only_centroids_and_sums_cross) {
    enum { CLUSTERS = 6, ITERATIONS = 4 };
    Matrix rows = clustered_rows();
    const size_t centroid_bytes = CLUSTERS * round_up(rows.dim, 8) * sizeof(float);
    size_t crossed[2];
    for (size_t i = 0; i < COUNT_OF(crossed); i++) {
        Device pair = open_unequal_pair(SCAN_SHAPE_GPU, 3);
        Clustering clustering = fit(&pair, &rows, METRIC_EUCLIDEAN,
                                    (FitParams){.clusters = CLUSTERS, .max_iters = i * ITERATIONS});
        crossed[i] = device_crossed_bytes(&pair);
        for (size_t member = 0; member < 2; member++) {
            const size_t share = matrix_bytes(&rows) / 4 * (member ? 3 : 1);
            assert_in_range(cl_traffic(pair.members[member].opencl).uploaded_bytes, share,
                            share + (ITERATIONS + 4) * centroid_bytes);
        }
        // Each device receives the centroids, and returns up to two digits of 64 bits.
        if (i > 0)
            assert_in_range((crossed[1] - crossed[0]) / clustering.iterations / 2, centroid_bytes,
                            6 * centroid_bytes);
        clustering_destroy(&clustering);
        device_close(&pair);
    }
    matrix_destroy(&rows);
}

int main(void) {
    setenv("POCL_DEVICES", "pthread pthread", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_skip_most_distances_after_every_kind_of_scan),
        cmocka_unit_test(neither_bounds_nor_the_shape_change_anything_on_hard_inputs),
        cmocka_unit_test(rows_that_stream_or_lie_in_parts_give_the_same_clusters),
        cmocka_unit_test(the_gpu_shape_gives_the_same_clusters_in_any_memory),
        cmocka_unit_test(clusters_that_keep_their_rows_are_not_summed_again),
        cmocka_unit_test(the_sum_of_ten_million_rows_far_from_the_origin_has_twelve_digits),
        cmocka_unit_test(sums_are_exact_over_the_whole_range_of_floats),
        cmocka_unit_test(two_devices_give_the_fit_of_one),
        cmocka_unit_test(each_device_gets_its_share_once_and_then_only_centroids_and_sums_cross),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
