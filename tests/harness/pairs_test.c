// The gate's test of paired times, on made-up samples.
#include "harness/gate/pairs.h"

#include "base/random.h"
#include "tests/support/unit.h"

#include <math.h>

#define THRESHOLD 0.1

// Adds pairs of one ratio until they settle, and returns how many that took.
static size_t settle(double baseline, double candidate, size_t tests, Judgement expected) {
    PairedTimes pairs = {.shortest = 0.1};
    PairedTest test = {0};
    while (!test.settled && pairs.count < 100) {
        pairs_add(&pairs, baseline, candidate);
        test = pairs_judge(&pairs, THRESHOLD, tests);
    }
    assert_int_equal(test.judgement, expected);
    const size_t count = pairs.count;
    pairs_destroy(&pairs);
    return count;
}

TEST(a_change_counts_only_past_the_threshold) {
    assert_int_equal(settle(100, 100, 25, SAME), 6);
    assert_int_equal(settle(100, 109, 25, SAME), 6);
    assert_int_equal(settle(109, 100, 25, SAME), 6);
    assert_int_equal(settle(100, 111, 25, WORSE), 12);
    assert_int_equal(settle(111, 100, 25, BETTER), 12);
}

TEST(a_larger_table_asks_for_more_evidence) {
    assert_int_equal(settle(100, 200, 1, WORSE), 7);
    assert_int_equal(settle(100, 200, 1000, WORSE), 18);
    assert_int_equal(settle(100, 100, 1000, SAME), 6);
}

TEST(times_too_short_to_measure_are_equal) {
    settle(0, 0.09, 1, SAME);
    settle(0, 0.2, 1, WORSE);
}

// One sample in five is stalled for up to 20 times its length.
static double noisy(Random *random, double ms) {
    const double stall = random_below(random, 5) == 0 ? random_uniform(random, 1, 20) : 1;
    return ms * stall * exp(0.2 * random_normal(random));
}

// The share of 400 series in which any of 150 looks gives this judgement.
static double ever(Judgement judgement, double ratio, double threshold, size_t tests) {
    enum { SERIES = 400, LOOKS = 150 };
    size_t count = 0;
    for (size_t series = 0; series < SERIES; series++) {
        Random random = random_stream(1, "series", series);
        PairedTimes pairs = {0};
        bool seen = false;
        while (!seen && pairs.count < LOOKS) {
            const double baseline = noisy(&random, 10);
            pairs_add(&pairs, baseline, noisy(&random, 10 * ratio));
            seen = pairs_judge(&pairs, threshold, tests).judgement == judgement;
        }
        count += seen;
        pairs_destroy(&pairs);
    }
    return (double)count / SERIES;
}

// Without a threshold, significance alone holds false alarms back.
TEST(looking_after_every_pair_keeps_the_risks) {
    assert_true(ever(WORSE, 1, 0, 1) <= 0.025);
    assert_true(ever(BETTER, 1, 0, 1) <= 0.025);
    assert_true(ever(SAME, 1.2, THRESHOLD, 1) <= 0.05);
}

TEST(stalls_delay_a_verdict_but_do_not_prevent_it) {
    assert_true(ever(WORSE, 1.5, THRESHOLD, 25) >= 0.95);
    assert_true(ever(SAME, 1, THRESHOLD, 25) >= 0.8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_counts_only_past_the_threshold),
        cmocka_unit_test(a_larger_table_asks_for_more_evidence),
        cmocka_unit_test(times_too_short_to_measure_are_equal),
        cmocka_unit_test(looking_after_every_pair_keeps_the_risks),
        cmocka_unit_test(stalls_delay_a_verdict_but_do_not_prevent_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
