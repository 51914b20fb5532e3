// The tuner's bound on recall, and its way through sweeps and builds whose answers are known.
#include "base/random.h"
#include "harness/suites/ann/query_subset.h"
#include "harness/tune/bound.h"
#include "harness/tune/explore.h"
#include "tests/support/unit.h"

#include <math.h>

enum { K = 10, REPEATS = 400 };

// A query misses everything with the chance `lost`, and otherwise each neighbour with `missed`.
static double bound_of_sample(Random *random, size_t queries, double lost, double missed,
                              double risk) {
    double hits[K + 1] = {0};
    for (size_t query = 0; query < queries; query++) {
        const size_t chances = random_uniform(random, 0, 1) < lost ? 0 : K;
        size_t found = 0;
        for (size_t i = 0; i < chances; i++)
            found += random_uniform(random, 0, 1) >= missed;
        hits[found]++;
    }
    return recall_bound(hits, K, risk);
}

// The first case defeats a normal interval: over a third of its samples have no lost query.
TEST(the_bound_keeps_its_risk_however_misses_are_spread) {
    const double cases[][2] = {{0.005, 0.001}, {0, 0.05}, {0.05, 0}, {0.2, 0.3}}, risk = 0.05;
    Random random = random_stream(1, "bound", 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const double truth = (1 - cases[i][0]) * (1 - cases[i][1]);
        double too_high = 0;
        for (size_t repeat = 0; repeat < REPEATS; repeat++)
            too_high += bound_of_sample(&random, 200, cases[i][0], cases[i][1], risk) > truth;
        assert_true(too_high <= risk * REPEATS);
    }
}

TEST(the_bound_is_close_on_many_queries) {
    Random random = random_stream(2, "bound", 0);
    assert_near(bound_of_sample(&random, 5000, 0, 0.05, confirmation_risk(0)), 0.946, 0.004);
    assert_near(bound_of_sample(&random, 5000, 0, 0.01, confirmation_risk(0)), 0.988, 0.002);
    assert_true(recall_bound((double[]){0, 0}, 1, 0.01) == 0);
    assert_true(recall_bound((double[]){1e6, 0}, 1, 0.01) == 0);
}

// No valid test takes under 104: a method that loses 5% of queries is perfect on 103 once in 197.
TEST(a_perfect_sample_confirms_only_when_it_is_large_enough) {
    const double least = least_confirming_queries(0.95);
    assert_int_equal(least, 142);
    assert_true(recall_bound((double[]){0, least}, 1, confirmation_risk(0)) >= 0.95);
    assert_true(recall_bound((double[]){0, least - 1}, 1, confirmation_risk(0)) < 0.95);
    assert_true(isinf(least_confirming_queries(1)));
}

TEST(all_confirmations_together_risk_one_percent) {
    double sum = 0;
    for (size_t attempt = 0; attempt < 40; attempt++)
        sum += confirmation_risk(attempt);
    assert_true(sum <= 0.01 && sum > 0.0099);
}

typedef struct {
    size_t lowest_enough, judged, highest;
} Judge;

static LevelVerdict judge(void *context, size_t level) {
    Judge *seen = context;
    seen->judged++;
    seen->highest = max_size(seen->highest, level);
    return level >= seen->lowest_enough ? LEVEL_ENOUGH : LEVEL_SHORT;
}

TEST(a_sweep_gives_its_lowest_good_level_from_any_start) {
    for (size_t count = 1; count <= 40; count++) {
        for (size_t answer = 0; answer <= count; answer++) {
            for (size_t start = 0; start <= count; start++) {
                Judge seen = {.lowest_enough = answer};
                size_t level = start;
                assert_true(explore_sweep(count, judge, &seen, &level));
                assert_int_equal(level, answer);
                assert_in_range(seen.judged, 1, start == answer ? 2 : 13);
                assert_in_range(seen.highest, 0, min_size(count - 1, max_size(start, answer + 4)));
            }
        }
    }
}

enum { SIDE = 5, FAMILIES = 2 };

// Two families of five builds. A negative cost is a build that is too costly, and an infinite one
// misses the goal otherwise.
typedef struct {
    double costs[FAMILIES][SIDE];
    double likely_costs[FAMILIES];
    double build_ms[FAMILIES][SIDE]; // as forecast, and as taken
    double budget_ms;                // or 0 for none
    bool external;
} Scenario;

// Explores the builds, and spells the order: a to e, and A to E.
static void assert_order(Scenario scenario, const char *expected) {
    Sweep sweeps[FAMILIES * SIDE];
    Build builds[FAMILIES * SIDE], *members[FAMILIES * SIDE];
    int places[FAMILIES * SIDE];
    for (int i = 0; i < FAMILIES * SIDE; i++) {
        places[i] = i % SIDE - SIDE / 2;
        sweeps[i] = (Sweep){.build = &builds[i], .cost_ms = INFINITY};
        builds[i] = (Build){.sweeps = &sweeps[i],
                            .count = 1,
                            .place = &places[i],
                            .likely_ms = scenario.build_ms[i / SIDE][i % SIDE],
                            .budget_share = 1};
        members[i] = &builds[i];
    }
    Family families[] = {
        {members, SIDE, 1, scenario.likely_costs[0], .external = scenario.external},
        {members + SIDE, SIDE, 1, scenario.likely_costs[1], .external = scenario.external}};
    const Candidates candidates = {families, builds, .family_count = FAMILIES,
                                   .build_count = COUNT_OF(builds)};
    char order[FAMILIES * SIDE + 1] = {0}, *next = order;
    double leading = INFINITY, spare_ms = scenario.budget_ms > 0 ? scenario.budget_ms : INFINITY;
    for (Build *build; (build = explore_first_build(
                            &candidates, spare_ms - explore_waiting_ms(&candidates, spare_ms))) ||
                       (build = explore_next_build(&candidates, &(Goal){0}, leading, spare_ms));) {
        const ptrdiff_t i = build - builds;
        const double cost = scenario.costs[i / SIDE][i % SIDE];
        *next++ = "abcdeABCDE"[i];
        build->tried = true;
        build->too_costly = cost < 0;
        sweeps[i].cost_ms = sweeps[i].ms_per_query = cost < 0 ? INFINITY : cost;
        leading = fmin(leading, sweeps[i].cost_ms);
        spare_ms -= build->likely_ms;
    }
    assert_string_equal(order, expected);
}

TEST(builds_are_tried_downhill_and_a_hopeless_family_once) {
    assert_order((Scenario){.costs = {{9, 8, 7, 6, 5}, {1, 1, 20, 1, 1}}}, "cCbde");
    assert_order((Scenario){.costs = {{7, 6, 7, 8, 9}, {9, 9, 8, 4, 5}}}, "cCbaBDE");
}

TEST(past_a_costly_build_none_is_tried_and_past_a_weak_one_all_may_be) {
    assert_order(
        (Scenario){.costs = {{5, -1, -1, 1, 1}, {INFINITY, INFINITY, INFINITY, INFINITY, 6}}},
        "cCbaBDAE");
    assert_order((Scenario){.costs = {{-1, -1, -1, 1, 2}, {9, 9, 9, 9, 9}}, .external = true},
                 "cCbde");
}

TEST(every_family_is_ranked_before_any_is_refined_and_the_likeliest_first) {
    assert_order((Scenario){.costs = {{9, 9, 9, 9, 9}, {3, 2, 1, 2, 3}}, .likely_costs = {2, 1}},
                 "CcBD");
    assert_order((Scenario){.costs = {{9, 9, 8, 9, 9}, {1, -1, -1, -1, -1}}}, "cCBA");
}

TEST(a_budget_goes_to_builds_that_can_finish_in_it) {
    Scenario tight = {.costs = {{1, 1, 1, 1, 1}, {9, 9, 8, 9, 9}},
                      .likely_costs = {1, 2},
                      .build_ms = {{30, 60, 120, 240, 480}, {4, 4, 4, 4, 4}},
                      .budget_ms = 70};
    assert_order(tight, "bC");
    tight.budget_ms = 62; // b would fit, but leave no time for the other family
    assert_order(tight, "aC");
    tight.budget_ms = 25; // the forecast for the likelier family may be wrong, so it comes last
    assert_order(tight, "Ca");
    tight.budget_ms = 13;
    assert_order(tight, "CBD");
}

TEST(only_a_split_in_batches_gives_the_time_of_a_query) {
    const QuerySplits single = splits_create(8000, 1, 0), at_once = splits_create(8000, 0, 0);
    assert_int_equal(single.ranges[single.first].padded, 32);
    assert_true(splits_least_ms(&single, single.first, 2) == 2);
    assert_int_equal(at_once.ranges[at_once.first].padded, 500);
    assert_true(splits_least_ms(&at_once, at_once.first, 16) == 1);
    assert_int_equal(splits_create(8000, 300, 0).ranges[SPLIT_SMALL].padded, 600);
    assert_int_equal(splits_create(500, 300, 0).ranges[SPLIT_SEARCH].padded, 300);
}

TEST(the_repeats_that_fill_a_batch_are_near_their_queries_and_all_differ) {
    const Matrix queries = {(float[]){0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6}, 6, 2};
    Answer answer = {.queries = vectors_of(&queries), .truth = (const int32_t[6]){0}, .truth_k = 1};
    QuerySubset subset = {0};
    assert_ok(query_subset_take((QueryRange){0, 2, 6}, &answer, &subset, &failure));
    for (size_t row = 2; row < 6; row++) {
        const float value = matrix_row(&subset.queries, row)[1];
        assert_true(value < matrix_row(&subset.queries, row - 2)[1]);
        assert_near(value, vectors_row(&answer.queries, row % 2, NULL)[1], 1e-5);
    }
    query_subset_destroy(&subset);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_repeats_that_fill_a_batch_are_near_their_queries_and_all_differ),
        cmocka_unit_test(the_bound_keeps_its_risk_however_misses_are_spread),
        cmocka_unit_test(the_bound_is_close_on_many_queries),
        cmocka_unit_test(a_perfect_sample_confirms_only_when_it_is_large_enough),
        cmocka_unit_test(all_confirmations_together_risk_one_percent),
        cmocka_unit_test(a_sweep_gives_its_lowest_good_level_from_any_start),
        cmocka_unit_test(builds_are_tried_downhill_and_a_hopeless_family_once),
        cmocka_unit_test(past_a_costly_build_none_is_tried_and_past_a_weak_one_all_may_be),
        cmocka_unit_test(every_family_is_ranked_before_any_is_refined_and_the_likeliest_first),
        cmocka_unit_test(a_budget_goes_to_builds_that_can_finish_in_it),
        cmocka_unit_test(only_a_split_in_batches_gives_the_time_of_a_query),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
