// The gap statistic finds planted clusters, and none where there are none.
#include "clustering/quality/gap.h"
#include "datasets/clusters.h"
#include "tests/support/defaults.h"
#include "tests/support/unit.h"

static Matrix gaussian(size_t n, size_t dim, size_t clusters, size_t seed) {
    void *params = PARAMS_WITH(&gaussian_generator.params, &(DataShape){0}, {"n", n}, {"dim", dim},
                               {"clusters", clusters}, {"seed", seed});
    Matrix rows;
    assert_ok(generate_base(&gaussian_generator, params, &rows, &failure));
    free(params);
    return rows;
}

// Destroys the rows.
static GapCurve curve_of(Matrix rows, Metric metric, size_t most_clusters, size_t threads) {
    Device device;
    GapCurve curve;
    assert_ok(device_open(&(DeviceParams){.device = "cpu"}, &(HostParams){.threads = threads},
                          &device, &failure));
    assert_ok(gap_choose(&device, &rows, metric, most_clusters, 42, &curve, &failure));
    for (size_t i = 0; i < curve.count; i++)
        assert_true(
            isfinite(curve.points[i].inertia + curve.points[i].gap + curve.points[i].error));
    device_close(&device);
    matrix_destroy(&rows);
    return curve;
}

static size_t chosen(Matrix rows, Metric metric, size_t most_clusters) {
    const GapCurve curve = curve_of(rows, metric, most_clusters, 1);
    free(curve.points);
    assert_false(curve.at_limit || curve.by_elbow);
    return curve.chosen;
}

TEST(it_finds_the_planted_clusters) {
    assert_int_equal(chosen(gaussian(20000, 32, 25, 1), METRIC_EUCLIDEAN, 0), 25);
    assert_int_equal(chosen(gaussian(1000, 200, 25, 2), METRIC_COSINE, 50), 25);
    assert_int_equal(chosen(gaussian(300, 32, 3, 3), METRIC_EUCLIDEAN, 0), 3);
    assert_int_equal(chosen(gaussian(500, 100, 8, 4), METRIC_EUCLIDEAN, 30), 8);
    assert_int_equal(chosen(gaussian(1500, 32, 60, 5), METRIC_EUCLIDEAN, 80), 60);
}

// Every dimension also gets `shared` times the first, which makes a slanted needle.
static Matrix uniform(size_t dim, float shared) {
    Matrix rows;
    Random random = random_stream(dim, "uniform", 0);
    assert_ok(matrix_create(600, dim, &rows, &failure));
    for (size_t i = 0; i < rows.rows * dim; i++)
        rows.values[i] = (float)random_uniform(&random, 0, 1) +
                         (i % dim ? shared * rows.values[i - i % dim] : 0);
    return rows;
}

TEST(data_without_clusters_has_one) {
    assert_int_equal(chosen(gaussian(600, 100, 1, 6), METRIC_EUCLIDEAN, 30), 1);
    assert_int_equal(chosen(uniform(2, 0), METRIC_EUCLIDEAN, 30), 1);
    assert_int_equal(chosen(uniform(40, 0), METRIC_EUCLIDEAN, 30), 1);
    assert_int_equal(chosen(uniform(10, 5), METRIC_EUCLIDEAN, 30), 1);
}

// Row i is the (i mod `distinct`)th axis, at a length that would overflow if it were squared.
static Matrix copies(size_t n, size_t distinct) {
    Matrix rows;
    assert_ok(matrix_create(n, 6, &rows, &failure));
    for (size_t i = 0; i < n * rows.dim; i++)
        rows.values[i] = i % rows.dim == i / rows.dim % distinct ? 1e30F : 0;
    return rows;
}

TEST(copies_of_a_few_rows_are_so_many_clusters) {
    assert_int_equal(chosen(copies(100, 4), METRIC_EUCLIDEAN, 0), 4);
    assert_int_equal(chosen(copies(100, 1), METRIC_EUCLIDEAN, 0), 1);
    assert_int_equal(chosen(copies(1, 1), METRIC_COSINE, 5), 1);
}

// Multiplies each value by `factor`, and rounds it down.
static Matrix rounded(Matrix rows, float factor) {
    for (size_t i = 0; i < rows.rows * rows.dim; i++)
        rows.values[i] = floorf(factor * rows.values[i]);
    return rows;
}

// Repeats the first `distinct` rows over all the others.
static Matrix repeated(Matrix rows, size_t distinct) {
    for (size_t i = distinct * rows.dim; i < rows.rows * rows.dim; i++)
        rows.values[i] = rows.values[i - distinct * rows.dim];
    return rows;
}

TEST(rounding_and_copies_make_no_clusters) {
    for (size_t dim = 1; dim <= 3; dim++) {
        assert_int_equal(chosen(rounded(uniform(dim, 0), 5), METRIC_EUCLIDEAN, 0), 1);
        assert_int_equal(chosen(rounded(uniform(dim, 0), 2), METRIC_EUCLIDEAN, 0), 1);
    }
    assert_int_equal(chosen(rounded(uniform(20, 0), 2), METRIC_EUCLIDEAN, 40), 1);
    assert_int_equal(chosen(rounded(uniform(5, 0), 1.25F), METRIC_EUCLIDEAN, 0), 1);
    assert_int_equal(chosen(rounded(uniform(3, 0), 5), METRIC_COSINE, 0), 1);
    assert_int_equal(chosen(repeated(uniform(8, 0), 50), METRIC_EUCLIDEAN, 0), 1);
    assert_int_equal(chosen(uniform(3, 0), METRIC_COSINE, 30), 1);
}

TEST(rounding_and_copies_hide_no_clusters) {
    assert_int_equal(chosen(rounded(gaussian(600, 4, 3, 3), 0.5F), METRIC_EUCLIDEAN, 30), 3);
    assert_int_equal(chosen(repeated(gaussian(600, 32, 4, 3), 100), METRIC_EUCLIDEAN, 30), 4);
    Matrix corners = rounded(uniform(2, 0), 2);
    assert_int_equal(chosen(rounded(corners, 10), METRIC_EUCLIDEAN, 0), 4);
}

TEST(the_usual_limit_rises_while_the_data_shows_more_clusters) {
    Matrix rows = repeated(rounded(gaussian(120, 32, 1, 9), 100), 30); // the limit starts at 24
    for (size_t row = 0; row < rows.rows; row++)
        matrix_row(&rows, row)[row % rows.dim] += 10;
    assert_int_equal(chosen(rows, METRIC_EUCLIDEAN, 0), 30);
}

TEST(the_curve_says_when_the_limit_was_too_low) {
    const GapCurve curve = curve_of(gaussian(500, 32, 25, 7), METRIC_EUCLIDEAN, 10, 1);
    assert_true(curve.at_limit);
    assert_int_equal(curve.chosen, 10);
    assert_int_equal(curve.count, 10);
    assert_int_equal(curve.sampled, 500);
    free(curve.points);
}

TEST(the_elbow_is_the_inertia_of_a_row_in_all_its_dimensions) {
    const GapCurve plain = curve_of(copies(100, 4), METRIC_EUCLIDEAN, 5, 1),
                   spherical = curve_of(copies(100, 4), METRIC_COSINE, 5, 1);
    assert_near(plain.points[0].inertia / 1e60, 0.75, 1e-6);
    assert_near(spherical.points[0].inertia, 1, 1e-12); // the centroid is 60° from each axis
    assert_near(spherical.points[3].inertia, 0, 1e-12);
    free(plain.points);
    free(spherical.points);
}

TEST(the_thread_count_changes_nothing) {
    const GapCurve one = curve_of(gaussian(400, 70, 5, 8), METRIC_EUCLIDEAN, 12, 1),
                   three = curve_of(gaussian(400, 70, 5, 8), METRIC_EUCLIDEAN, 12, 3);
    assert_memory_equal(one.points, three.points, one.count * sizeof *one.points);
    free(one.points);
    free(three.points);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_planted_clusters),
        cmocka_unit_test(data_without_clusters_has_one),
        cmocka_unit_test(copies_of_a_few_rows_are_so_many_clusters),
        cmocka_unit_test(rounding_and_copies_make_no_clusters),
        cmocka_unit_test(rounding_and_copies_hide_no_clusters),
        cmocka_unit_test(the_usual_limit_rises_while_the_data_shows_more_clusters),
        cmocka_unit_test(the_curve_says_when_the_limit_was_too_low),
        cmocka_unit_test(the_elbow_is_the_inertia_of_a_row_in_all_its_dimensions),
        cmocka_unit_test(the_thread_count_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
