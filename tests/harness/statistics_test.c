#include "harness/compare/statistics.h"
#include "tests/support/unit.h"

#include <math.h>

// From the usual printed table.
TEST(quantiles_are_students) {
    static const struct {
        double chance;
        size_t degrees;
        double quantile;
    } known[] = {{0.025, 1, 12.706}, {0.025, 2, 4.303}, {0.05, 3, 2.353},
                 {0.005, 8, 3.355},  {0.001, 9, 4.297}, {0.0005, 15, 4.073}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        assert_near(student_quantile(known[i].chance, known[i].degrees), known[i].quantile, 1e-3);
}

// The ends count as their neighbours: 2, 2, 3, 4, 4.
TEST(scatter_ignores_a_wild_end) {
    const Scatter scatter = trimmed_scatter((const double[]){1, 2, 3, 4, 1000}, 5);
    assert_int_equal(scatter.kept, 3);
    assert_near(scatter.variance, 2, 1e-12);
}

TEST(spread_is_the_deviation_within_groups) {
    enum { COUNT = 400 };
    double values[COUNT];
    for (size_t i = 0; i < COUNT / 2; i++) {
        values[COUNT / 2 + i] = student_quantile(0.5 - ((double)i + 0.5) / COUNT, 300);
        values[COUNT / 2 - 1 - i] = -values[COUNT / 2 + i];
    }
    assert_near(pairwise_spread(values, COUNT), 1, 0.03);
    for (size_t i = COUNT / 2; i < COUNT; i++)
        values[i] += 1000;
    assert_true(pairwise_spread(values, COUNT) < 1.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_are_students),
        cmocka_unit_test(scatter_ignores_a_wild_end),
        cmocka_unit_test(spread_is_the_deviation_within_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
