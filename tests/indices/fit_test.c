// What every variant of k-means promises, on both devices and under both metrics.
#include "tests/indices/fitted.h"
#include "tests/indices/inputs.h"

enum { VARIANTS = VARIANT_PQ + 1, MOST_CLUSTERS = 300 };

typedef struct {
    const Device *device;
    Metric metric;
    KmeansVariant variant;
} Setting;

static void for_each_setting(void (*check)(const Setting *)) {
    for (const char *const *name = (const char *const[]){"cpu", "opencl", NULL}; *name; name++) {
        Device device = open_device(*name, 0, 0);
        for (Metric metric = 0; metric < METRIC_IP; metric++)
            for (int variant = 0; variant < VARIANTS; variant++)
                check(&(Setting){&device, metric, variant});
        device_close(&device);
    }
}

static void assert_nearest(const Oracle *centroids, const float *row, size_t label) {
    const long double rounding = centroids->metric == ORACLE_COSINE ? 1e-9 : 0;
    const long double own = oracle_distance(centroids, row, label);
    for (size_t other = 0; other < centroids->n; other++)
        assert_true(own <= oracle_distance(centroids, row, other) * (1 + 1e-5) + rounding);
}

// Also checks that labels are the nearest centroids, which are finite, and unit under cosine.
static Clustering fit_soundly(const Setting *setting, const Matrix *rows, size_t clusters,
                              const Matrix *start, size_t expected_in_use) {
    const Clustering clustering =
        fit(setting->device, setting->metric, rows,
            FIT_PARAMS(rows, {"clusters", clusters}, {"variant", setting->variant}), start);
    assert_int_equal(clustering.centroids.rows, clusters);
    const Oracle centroids = oracle_of(&clustering.centroids, setting->metric);
    size_t sizes[MOST_CLUSTERS] = {0}, in_use = 0;
    for (size_t row = 0; row < rows->rows; row++) {
        assert_in_range(clustering.labels[row], 0, clusters - 1);
        assert_nearest(&centroids, matrix_row(rows, row), (size_t)clustering.labels[row]);
        in_use += sizes[clustering.labels[row]]++ == 0;
    }
    assert_int_equal(in_use, expected_in_use);
    for (size_t cluster = 0; cluster < clusters; cluster++) {
        const double squared_norm = space_squared_norm(&(Space){.dim = rows->dim},
                                                       matrix_row(&clustering.centroids, cluster));
        assert_true(isfinite(squared_norm));
        if (setting->metric == METRIC_COSINE)
            assert_near(squared_norm, 1, 1e-6);
    }
    return clustering;
}

// Returns the inertia.
static double assert_sound(const Setting *setting, const Matrix *rows, size_t clusters,
                           size_t expected_in_use) {
    Clustering clustering = fit_soundly(setting, rows, clusters, NULL, expected_in_use);
    const double inertia = inertia_of(&clustering, setting->metric, rows);
    clustering_destroy(&clustering);
    return inertia;
}

static void check_inertia(const Setting *setting) {
    enum { CLUSTERS = 40 };
    if (setting->variant == VARIANT_LLOYD)
        return;
    Input input = input_clustered(3, 5000, 19, 0, 0); // 19 is no multiple of the 16 subspaces
    const Setting lloyd = {setting->device, setting->metric, VARIANT_LLOYD};
    assert_true(assert_sound(setting, &input.base, CLUSTERS, CLUSTERS) <=
                1.05 * assert_sound(&lloyd, &input.base, CLUSTERS, CLUSTERS));
    input_destroy(&input);
}

TEST(each_variant_comes_close_to_lloyd) {
    for_each_setting(check_inertia);
}

static void check_blobs(const Setting *setting) {
    enum { BLOBS = 11 };
    Matrix rows = draw_blobs(1, 2500, 20, BLOBS);
    Clustering clustering = fit_soundly(setting, &rows, BLOBS, NULL, BLOBS);
    for (size_t row = BLOBS; row < rows.rows; row++)
        assert_int_equal(clustering.labels[row], clustering.labels[row % BLOBS]);
    assert_true(clustering.converged);
    assert_in_range(clustering.iterations, 1, 299);
    assert_true(clustering.evaluations >= rows.rows * BLOBS);
    clustering_destroy(&clustering);
    matrix_destroy(&rows);
}

TEST(separate_blobs_are_found) {
    for_each_setting(check_blobs);
}

// In the second fit, the last centroid starts opposite all rows.
static void check_start(const Setting *setting) {
    enum { BLOBS = 5, DIM = 20 };
    Matrix rows = draw_blobs(2, 1500, DIM, BLOBS), start;
    for (size_t i = 0; i < rows.rows * DIM; i++)
        rows.values[i] += 60;
    assert_ok(matrix_gather(&rows, (const int32_t[]){0, 1, 2, 3, 4}, BLOBS, &start, &failure));
    for (size_t i = 0; i < (size_t)BLOBS * DIM; i++)
        start.values[i] += (float)(i % 7);
    Clustering moved = fit_soundly(setting, &rows, BLOBS, &start, BLOBS);
    for (size_t row = 0; row < rows.rows; row++)
        assert_int_equal(moved.labels[row], row % BLOBS);
    const Setting lloyd = {setting->device, setting->metric, VARIANT_LLOYD};
    assert_true(inertia_of(&moved, setting->metric, &rows) <=
                1.01 * assert_sound(&lloyd, &rows, BLOBS, BLOBS));

    for (size_t d = 0; d < DIM; d++)
        matrix_row(&start, BLOBS - 1)[d] = -1000;
    Clustering reseeded = fit_soundly(setting, &rows, BLOBS, &start, BLOBS);
    clustering_destroy(&moved);
    clustering_destroy(&reseeded);
    matrix_destroy(&rows);
    matrix_destroy(&start);
}

TEST(given_centroids_keep_their_numbers_and_none_stays_empty) {
    for_each_setting(check_start);
}

static void check_counts(const Setting *setting) {
    Matrix rows = draw_blobs(4, MOST_CLUSTERS, 5, 3);
    assert_near(assert_sound(setting, &rows, rows.rows, rows.rows), 0, 1e-9);
    assert_sound(setting, &rows, 1, 1);
    const Matrix lone = matrix_slice(&rows, 0, 1), line = {rows.values, 200, 1};
    assert_near(assert_sound(setting, &lone, 1, 1), 0, 1e-9);
    assert_sound(setting, &line, 7, setting->metric == METRIC_COSINE ? 2 : 7);
    matrix_destroy(&rows);
}

TEST(one_cluster_one_a_row_one_row_and_one_dimension) {
    for_each_setting(check_counts);
}

static void check_copies(const Setting *setting) {
    enum { N = 5000, DIM = 3, RARE = 5 };
    Matrix rows = draw_blobs(5, N, DIM, RARE);
    for (size_t i = (size_t)RARE * DIM; i < (size_t)N * DIM; i++)
        rows.values[i] = 2.5F;
    // Samples are likely to miss the rare rows.
    assert_sound(setting, &rows, RARE + 1, RARE + 1);
    assert_near(assert_sound(setting, &rows, RARE + 4, RARE + 1), 0, 1e-6);
    const Matrix equal = matrix_slice(&rows, RARE, 50);
    assert_near(assert_sound(setting, &equal, 4, 1), 0, 1e-9);
    matrix_destroy(&rows);
}

TEST(clusters_are_empty_only_once_the_distinct_rows_run_out) {
    for_each_setting(check_copies);
}

static void check_zeros(const Setting *setting) {
    Matrix rows = draw_blobs(6, 200, 6, 4);
    memset(rows.values, 0, matrix_bytes(&rows) / 2);
    assert_sound(setting, &rows, 9, 9);
    const Matrix zeros = matrix_slice(&rows, 0, 100);
    assert_sound(setting, &zeros, 3, 1);
    matrix_destroy(&rows);
}

TEST(zero_vectors_are_served) {
    for_each_setting(check_zeros);
}

static void check_magnitudes(const Setting *setting) {
    enum { BLOBS = 4 };
    for (int sign = -1; sign <= 1; sign += 2) {
        Matrix rows = draw_blobs(7, 400, 9, BLOBS);
        for (size_t i = 0; i < rows.rows * rows.dim; i++)
            rows.values[i] = ldexpf(rows.values[i], sign * 90);
        assert_sound(setting, &rows, BLOBS, BLOBS);
        const Matrix start = matrix_slice(&rows, 0, BLOBS);
        Clustering clustering = fit_soundly(setting, &rows, BLOBS, &start, BLOBS);
        for (size_t row = 0; row < rows.rows; row++)
            assert_int_equal(clustering.labels[row], row % BLOBS);
        clustering_destroy(&clustering);
        matrix_destroy(&rows);
    }
}

TEST(squares_may_leave_the_range_of_floats) {
    for_each_setting(check_magnitudes);
}

TEST(the_thread_count_changes_nothing_and_the_seed_does) {
    Input input = input_clustered(8, 4500, 10, 0, 0);
    for (int run = 0; run < 2 * VARIANTS; run++) {
        Clustering fits[3];
        for (size_t i = 0; i < COUNT_OF(fits); i++) {
            const Device device = open_device("cpu", i == 1 ? 3 : 1, 0);
            fits[i] = fit(&device, run % 2, &input.base,
                          FIT_PARAMS(&input.base, {"clusters", 20}, {"variant", (int)(run / 2)},
                                     {"seed", i == 2}),
                          NULL);
        }
        const size_t bytes = matrix_bytes(&fits[0].centroids);
        assert_memory_equal(fits[0].centroids.values, fits[1].centroids.values, bytes);
        assert_memory_equal(fits[0].labels, fits[1].labels, input.base.rows * sizeof(int32_t));
        assert_memory_not_equal(fits[0].centroids.values, fits[2].centroids.values, bytes);
        for (size_t i = 0; i < COUNT_OF(fits); i++)
            clustering_destroy(&fits[i]);
    }
    input_destroy(&input);
}

static void assert_refused(Metric metric, const Matrix *rows, FitParams params, const Matrix *start,
                           const char *words) {
    const Device device = open_device("cpu", 0, 0);
    Clustering clustering;
    assert_fails(try_fit(&device, metric, rows, params, start, &clustering),
                 start ? STATUS_BAD_INPUT : STATUS_UNSUPPORTED, words);
    clustering_destroy(&clustering);
}

TEST(what_cannot_be_fitted_is_refused) {
    Matrix rows = draw_blobs(9, 10, 4, 2);
    assert_refused(METRIC_IP, &rows, FIT_PARAMS(&rows, {"clusters", 2}), NULL, "euclidean or cos");
    assert_refused(METRIC_COSINE, &rows, FIT_PARAMS(&rows, {"clusters", 11}), NULL,
                   "clusters 11 is more than the 10 points");
    assert_refused(METRIC_COSINE, &rows,
                   FIT_PARAMS(&rows, {"variant", VARIANT_PQ}, {"subspaces", 5}), NULL,
                   "subspaces 5 is more than the 4 dimensions");
    assert_refused(METRIC_COSINE, &rows,
                   FIT_PARAMS(&rows, {"variant", VARIANT_HIERARCHICAL}, {"split_dims", 5}), NULL,
                   "split_dims 5 is more");
    assert_refused(METRIC_COSINE, &rows, FIT_PARAMS(&rows, {"clusters", 2}),
                   &(Matrix){rows.values, 2, 3}, "from 2 centroids in 3");
    matrix_destroy(&rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_comes_close_to_lloyd),
        cmocka_unit_test(separate_blobs_are_found),
        cmocka_unit_test(given_centroids_keep_their_numbers_and_none_stays_empty),
        cmocka_unit_test(one_cluster_one_a_row_one_row_and_one_dimension),
        cmocka_unit_test(clusters_are_empty_only_once_the_distinct_rows_run_out),
        cmocka_unit_test(zero_vectors_are_served),
        cmocka_unit_test(squares_may_leave_the_range_of_floats),
        cmocka_unit_test(the_thread_count_changes_nothing_and_the_seed_does),
        cmocka_unit_test(what_cannot_be_fitted_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
