// The generators' statistics against their definitions.
#include "datasets/clusters.h"
#include "tests/support/defaults.h"
#include "tests/support/oracle.h"
#include "tests/support/unit.h"

#include <math.h>

enum { N = 20000, DIM = 32 };

static Matrix generate(const Generator *generator, void *params) {
    Matrix base;
    assert_ok(generate_base(generator, params, &base, &failure));
    free(params);
    return base;
}

#define GENERATE(generator, ...)                                                                   \
    generate(&(generator),                                                                         \
             PARAMS_WITH(&(generator).params, NULL, {"n", N}, {"dim", DIM}, __VA_ARGS__))

static double mean(const Matrix *data, size_t column) {
    double sum = 0;
    for (size_t row = 0; row < data->rows; row++)
        sum += matrix_row(data, row)[column];
    return sum / (double)data->rows;
}

static double covariance(const Matrix *data, size_t a, size_t b) {
    double sum = 0;
    for (size_t row = 0; row < data->rows; row++)
        sum += (double)matrix_row(data, row)[a] * matrix_row(data, row)[b];
    return sum / (double)data->rows - mean(data, a) * mean(data, b);
}

static double deviation(const Matrix *data, size_t column) {
    return sqrt(covariance(data, column, column));
}

TEST(a_gaussian_cluster_has_one_deviation_and_a_centre_in_range) {
    Matrix data = GENERATE(gaussian_generator, {"clusters", 1});
    double furthest = 0;
    for (size_t d = 0; d < DIM; d++) {
        assert_near(deviation(&data, d) / deviation(&data, 0), 1, 0.03);
        furthest = fmax(furthest, fabs(mean(&data, d)));
    }
    assert_near(deviation(&data, 0), 1.5, 1);
    assert_near(furthest, 6.8, 0.8);
    matrix_destroy(&data);
}

TEST(a_correlated_cluster_is_a_tenth_as_wide_on_half_its_axes) {
    Matrix data = GENERATE(correlated_generator, {"clusters", 1}, {"rho", 0});
    double widest = 0;
    for (size_t d = 0; d < DIM; d++)
        widest = fmax(widest, deviation(&data, d));
    size_t major = 0;
    for (size_t d = 0; d < DIM; d++) {
        const double share = deviation(&data, d) / widest;
        major += share > 0.5;
        assert_near(share / (share > 0.5 ? 1 : 0.1), 1, 0.04);
    }
    assert_int_equal(major, DIM / 2);
    assert_near(widest / (2 * sqrt(DIM) / 10), 0.65, 0.36);
    matrix_destroy(&data);
}

TEST(columns_one_to_four_of_each_group_follow_its_first) {
    Matrix data = GENERATE(correlated_generator, {"clusters", 1}, {"rho", 1});
    for (size_t d = 0; d < DIM; d++) {
        const size_t first = d / 8 * 8;
        const double correlation =
            covariance(&data, first, d) / deviation(&data, first) / deviation(&data, d);
        assert_near(fabs(correlation), d % 8 <= 4 ? 1 : 0, 0.03);
    }
    matrix_destroy(&data);
}

TEST(lowrank_keeps_lengths_in_its_first_columns_and_stretches_the_rest) {
    Matrix data = GENERATE(lowrank_generator, {"clusters", 1});
    double stretched = 0;
    for (size_t d = 0; d < 16; d++) {
        assert_near(deviation(&data, d), 0.3, 0.01);
        assert_near(covariance(&data, d, (d + 1) % 16), 0, 0.003);
        stretched += covariance(&data, 16 + d, 16 + d) / 16;
    }
    assert_near(stretched, 16 * 0.3 * 0.3, 0.4);

    // What the first columns leave unexplained of a later one is noise alone.
    double unexplained = covariance(&data, 20, 20);
    for (size_t d = 0; d < 16; d++)
        unexplained -= pow(covariance(&data, d, 20), 2) / covariance(&data, d, d);
    assert_near(unexplained / covariance(&data, 20, 20), 0, 0.05);
    matrix_destroy(&data);
}

static void assert_size_ratio(const ClusterSizes *sizes, double least, double most) {
    int32_t *labels = NULL;
    double counts[25] = {0}, smallest = N, largest = 0, neighbours_alike = 0;
    assert_ok(cluster_labels(&(GeneratorParams){.n = N, .seed = 42, .clusters = 25}, sizes, &labels,
                             &failure));
    for (size_t row = 0; row < N; row++) {
        counts[labels[row]]++;
        neighbours_alike += row > 0 && labels[row] == labels[row - 1];
    }
    for (size_t cluster = 0; cluster < 25; cluster++) {
        smallest = fmin(smallest, counts[cluster]);
        largest = fmax(largest, counts[cluster]);
    }
    assert_true(largest / smallest >= least && largest / smallest <= most);
    assert_near(neighbours_alike / N, 0.045, 0.015); // shuffled
    free(labels);
}

TEST(cluster_sizes_are_equal_or_follow_the_weights) {
    assert_size_ratio(NULL, 1, 1);
    assert_size_ratio(&(ClusterSizes){0.5, 2.5, 1.25}, 2.5, 5.5);
}

TEST(centres_keep_their_distance_or_are_refused) {
    Matrix centres;
    const GeneratorParams params = {.seed = 1, .clusters = 25};
    assert_ok(cluster_centres(&params, 2, 10, 3, &centres, &failure));
    for (size_t a = 0; a < 25; a++)
        for (size_t b = 0; b < a; b++)
            assert_true(oracle_distance(&(Oracle){centres.values, 25, 2, false},
                                        matrix_row(&centres, a), b) >= 3);
    matrix_destroy(&centres);
    assert_fails(cluster_centres(&params, 1, 10, 3, &centres, &failure), STATUS_BAD_INPUT,
                 "lower clusters or separation");
    matrix_destroy(&centres);
}

TEST(queries_are_distinct_rows_with_noise) {
    Matrix base, queries;
    assert_ok(matrix_create(N, 1, &base, &failure));
    for (size_t row = 0; row < N; row++)
        base.values[row] = (float)row;
    assert_ok(generate_queries(&(GeneratorParams){.n_queries = N / 2, .query_noise = 0.05}, &base,
                               &queries, &failure));
    for (size_t row = queries.rows; row-- > 0;) {
        assert_true(row == 0 || roundf(queries.values[row]) > roundf(queries.values[row - 1]));
        queries.values[row] -= roundf(queries.values[row]);
    }
    assert_near(deviation(&queries, 0), 0.05, 0.002);
    matrix_destroy(&base);
    matrix_destroy(&queries);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gaussian_cluster_has_one_deviation_and_a_centre_in_range),
        cmocka_unit_test(a_correlated_cluster_is_a_tenth_as_wide_on_half_its_axes),
        cmocka_unit_test(columns_one_to_four_of_each_group_follow_its_first),
        cmocka_unit_test(lowrank_keeps_lengths_in_its_first_columns_and_stretches_the_rest),
        cmocka_unit_test(cluster_sizes_are_equal_or_follow_the_weights),
        cmocka_unit_test(centres_keep_their_distance_or_are_refused),
        cmocka_unit_test(queries_are_distinct_rows_with_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
