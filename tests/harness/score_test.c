// Scoring, on one-dimensional points whose right answers can be read off.
#include "datasets/reference.h"
#include "harness/suites/ann/score.h"
#include "tests/support/unit.h"

#include <math.h>

static Vectors rows_of(const float *values, size_t rows, size_t dim) {
    return vectors_of(&(Matrix){(float *)values, rows, dim});
}

// The query is 0.
static Status score_one(const float *points, size_t n, const int32_t *truth, const int32_t *ids,
                        const float *distances, size_t k, Score *score) {
    const Neighbours found = {(int32_t *)ids, (float *)distances, 1, k};
    const Answer answer = {
        METRIC_EUCLIDEAN, rows_of(points, n, 1), rows_of((float[]){0}, 1, 1), truth, k,
        .found = &found};
    return score_answer(&answer, score, &failure);
}

static Status score_three(const int32_t *ids, const float *distances, Score *score) {
    return score_one((const float[]){1, 2, 3, 4}, 4, (const int32_t[]){0, 1, 2}, ids, distances, 3,
                     score);
}

TEST(either_of_two_tied_points_is_right) {
    Score score;
    assert_ok(score_one((const float[]){-1, 1}, 2, (const int32_t[]){0}, (const int32_t[]){1},
                        (const float[]){1}, 1, &score));
    assert_true(score.recall == 1 && score.recall_ids == 0 && score.dist_ratio == 1);
}

TEST(the_allowance_for_rounding_is_relative) {
    Score score;
    assert_ok(score_one((const float[]){1e-20F, 2e-20F}, 2, (const int32_t[]){0},
                        (const int32_t[]){1}, (const float[]){2e-20F}, 1, &score));
    assert_true(score.recall == 0);
    assert_int_equal(score.clear_misses, 1);
    assert_ok(score_one((const float[]){1e7F, 1e7F + 1}, 2, (const int32_t[]){0},
                        (const int32_t[]){1}, (const float[]){1e7F + 1}, 1, &score));
    assert_true(score.recall == 0 && score.clear_misses == 0);
}

// The truth is the first of two points, and the answer the second.
static double recall_of_second(Metric metric, Matrix points, const float *query) {
    const Neighbours found = {(int32_t[]){1}, NULL, 1, 1};
    const Answer answer = {
        metric, vectors_of(&points), rows_of(query, 1, points.dim), (const int32_t[]){0},
        1,      .found = &found};
    Score score;
    assert_ok(score_answer(&answer, &score, &failure));
    return score.recall;
}

TEST(at_many_dimensions_a_tie_counts_and_a_near_miss_does_not) {
    enum { DIM = 16384 };
    static float points[2][DIM], query[DIM];
    const Matrix base = {points[0], 2, DIM};
    Random random = random_stream(1, "ties", 0);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        for (size_t trial = 0; trial < 8; trial++) {
            // The same values in reverse are as far from this query, but their sums round apart.
            for (size_t d = 0; d < DIM; d++) {
                points[0][d] = points[1][DIM - 1 - d] = (float)random_uniform(&random, 0, 1);
                query[d] = 1.1F;
            }
            assert_true(recall_of_second(metric, base, query) == 1);
        }
        points[0][0] = 0;
        points[1][DIM - 1] = -0.001F;
        assert_true(recall_of_second(metric, base, query) == 0);
    }
}

TEST(a_real_miss_is_no_rounding_even_at_the_most_dimensions) {
    static const float one[MAX_DIM] = {1}, two[MAX_DIM] = {2};
    assert_true(2 * reference_measure(METRIC_EUCLIDEAN, one, two, MAX_DIM).rounding < 1e-4);
    assert_true(2 * reference_measure(METRIC_IP, one, two, MAX_DIM).rounding < 1e-4);
}

// The query is (1, 1), and the truth the first of two points.
static Status score_second_product(const float points[4], float distance, Score *score) {
    const Neighbours found = {(int32_t[]){1}, &distance, 1, 1};
    const Answer answer = {.metric = METRIC_IP,
                           .base = rows_of(points, 2, 2),
                           .queries = rows_of((float[]){1, 1}, 1, 2),
                           .truth = (const int32_t[]){0},
                           .truth_k = 1,
                           .found = &found};
    return score_answer(&answer, score, &failure);
}

TEST(a_product_rounds_by_the_size_of_its_terms) {
    static const struct {
        float points[4], distance;
        double recall;
        size_t clear_misses;
    } cases[] = {
        {{3, 0, 0, 3}, -3, 1, 0},                 // a tie
        {{3, 0, 0, 2.9999F}, -2.9999F, 0, 1},     // a near miss
        {{-3, 0, 0, -3.0001F}, 3.0001F, 0, 1},    // on the other side of 0
        {{2e-20F, 0, 0, 1e-20F}, -1e-20F, 0, 1},  // no fixed amount
        {{1e7F, 1 - 1e7F, 1e7F, -1e7F}, 0, 0, 0}, // float32 cannot tell these apart
        {{1e5F, 1 - 1e5F, 1e5F, -1e5F}, 0, 0, 1}, // but these
        {{1, 0, 1e9F, -1e9F}, 0, 0, 1},           // a long vector is not right for every query
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Score score;
        assert_ok(score_second_product(cases[i].points, cases[i].distance, &score));
        assert_true(score.recall == cases[i].recall && isnan(score.dist_ratio) &&
                    !score.beat_truth);
        assert_int_equal(score.clear_misses, cases[i].clear_misses);
    }
    assert_fails(score_second_product(cases[0].points, 3, &(Score){0}), STATUS_WRONG, "is at -3");
}

TEST(the_ratio_is_of_squared_distances) {
    Score score;
    assert_ok(score_three((const int32_t[]){0, 1, 3}, (const float[]){1, 2, 4}, &score));
    assert_near(score.recall, 2.0 / 3, 1e-15);
    assert_near(score.dist_ratio, 21.0 / 14, 1e-15);
}

TEST(a_repeated_id_counts_once) {
    Score score;
    assert_ok(score_three((const int32_t[]){0, 0, 0}, (const float[]){1, 1, 1}, &score));
    assert_near(score.recall, 1.0 / 3, 1e-15);
    assert_int_equal(score.repeated, 2);
}

TEST(a_missing_neighbour_is_a_miss_and_leaves_the_ratio) {
    Score score;
    assert_ok(score_three((const int32_t[]){0, 1, -1}, (const float[]){1, 2, INFINITY}, &score));
    assert_near(score.recall, 2.0 / 3, 1e-15);
    assert_true(score.missing == 1 && score.left_out_of_ratio == 1 && isnan(score.dist_ratio));
}

TEST(a_true_sum_of_zero_leaves_the_ratio) {
    Score score;
    assert_ok(score_one((const float[]){0}, 1, (const int32_t[]){0}, (const int32_t[]){0},
                        (const float[]){0}, 1, &score));
    assert_true(score.recall == 1 && score.left_out_of_ratio == 1 && isnan(score.dist_ratio));
}

TEST(bad_ids_distances_and_order_are_wrong) {
    Score score;
    assert_fails(score_three((const int32_t[]){0, 1, 4}, (const float[]){1, 2, 3}, &score),
                 STATUS_WRONG, "the id 4");
    assert_fails(score_three((const int32_t[]){0, -2, 2}, (const float[]){1, 2, 3}, &score),
                 STATUS_WRONG, "the id -2");
    assert_fails(score_three((const int32_t[]){0, 1, 2}, (const float[]){1, 2, 3.0001F}, &score),
                 STATUS_WRONG, "for id 2");
    assert_fails(score_three((const int32_t[]){0, 1, 2}, (const float[]){1, NAN, 3}, &score),
                 STATUS_WRONG, "for id 1");
    assert_fails(score_three((const int32_t[]){1, 0, 2}, (const float[]){2, 1, 3}, &score),
                 STATUS_WRONG, "nearest first");
}

// The query is 0. In fp16 the first two points are both 1, and the third is 1 + 2⁻¹⁰.
static Status score_under_fp16(int32_t id, float distance, Score *score) {
    const Answer answer = {.base = rows_of((float[]){1.0001F, 1.0002F, 1.001F}, 3, 1),
                           .queries = rows_of((float[]){0}, 1, 1),
                           .truth = (const int32_t[]){0},
                           .truth_k = 1,
                           .found = &(Neighbours){&id, &distance, 1, 1},
                           .store.codes = CODES_FP16};
    return score_answer(&answer, score, &failure);
}

TEST(with_codes_distances_are_of_the_rounded_rows_and_recall_of_the_true_ones) {
    Score score;
    assert_ok(score_under_fp16(0, 1, &score));
    assert_true(score.recall == 1 && score.dist_ratio == 1);
    assert_fails(score_under_fp16(0, 1.0001F, &score), STATUS_WRONG, "which is at 1");
    assert_ok(score_under_fp16(1, 1, &score));
    assert_true(score.recall == 0 && score.dist_ratio > 1 && score.clear_misses == 0);
    assert_ok(score_under_fp16(2, 1 + 0x1p-10F, &score));
    assert_int_equal(score.clear_misses, 1);
}

// 80 hits in 100 trials has the Wilson interval 0.7112 to 0.8666.
TEST(the_interval_is_wilsons_at_k_of_one) {
    float queries[100] = {0}, distances[100];
    int32_t truth[100] = {0}, ids[100];
    for (size_t i = 0; i < 100; i++) {
        ids[i] = i >= 80;
        distances[i] = (float)(1 + ids[i]);
    }
    const Neighbours found = {ids, distances, 100, 1};
    Score score;
    assert_ok(score_answer(&(Answer){METRIC_EUCLIDEAN, rows_of((float[]){1, 2}, 2, 1),
                                     rows_of(queries, 100, 1), truth, 1, .found = &found},
                           &score, &failure));
    assert_near(score.recall_low, 0.7112, 1e-4);
    assert_near(score.recall_high, 0.8666, 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_of_two_tied_points_is_right),
        cmocka_unit_test(the_allowance_for_rounding_is_relative),
        cmocka_unit_test(at_many_dimensions_a_tie_counts_and_a_near_miss_does_not),
        cmocka_unit_test(a_real_miss_is_no_rounding_even_at_the_most_dimensions),
        cmocka_unit_test(a_product_rounds_by_the_size_of_its_terms),
        cmocka_unit_test(the_ratio_is_of_squared_distances),
        cmocka_unit_test(a_repeated_id_counts_once),
        cmocka_unit_test(a_missing_neighbour_is_a_miss_and_leaves_the_ratio),
        cmocka_unit_test(a_true_sum_of_zero_leaves_the_ratio),
        cmocka_unit_test(bad_ids_distances_and_order_are_wrong),
        cmocka_unit_test(with_codes_distances_are_of_the_rounded_rows_and_recall_of_the_true_ones),
        cmocka_unit_test(the_interval_is_wilsons_at_k_of_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
