// Each verifier passes a right answer, and fails it once one value is changed.
#include "harness/suites/graph/graph.h"
#include "indices/kmeans/quality/quality.h"
#include "tests/support/defaults.h"
#include "tests/support/unit.h"

#include <math.h>

static Device cpu;

static Site site_of(const Csr *graph) {
    return (Site){&cpu, .network = {*graph, *graph}, .kmeans = graph_kmeans};
}

static void assert_each_change_is_wrong(const Algorithm *algorithm, const Site *site,
                                        const void *params) {
    GraphAnswer answer;
    assert_ok(algorithm_run(algorithm, site, params, &answer, &failure));
    assert_ok(algorithm_verify(algorithm, site, params, &answer, &failure));
    for (size_t i = 0; answer.reals && i < answer.count; i++) {
        const double right = answer.reals[i], finite = isfinite(right) ? right : 1;
        const double wrong[] = {finite * 0.999 - 1e-4, finite * 1.001 + 1e-4, NAN,
                                isfinite(right) ? INFINITY : 0};
        for (size_t j = 0; j < COUNT_OF(wrong); j++) {
            answer.reals[i] = wrong[j];
            assert_fails(algorithm_verify(algorithm, site, params, &answer, &failure), STATUS_WRONG,
                         NULL);
        }
        answer.reals[i] = right;
    }
    for (size_t i = 0; answer.wholes && i < answer.count; i++) {
        const int32_t right = answer.wholes[i];
        const int32_t wrong[] = {right - 1, right > 0 ? 0 : 1, INT32_MIN, INT32_MAX};
        for (size_t j = 0; j < COUNT_OF(wrong); j++) {
            answer.wholes[i] = wrong[j];
            assert_fails(algorithm_verify(algorithm, site, params, &answer, &failure), STATUS_WRONG,
                         NULL);
        }
        answer.wholes[i] = right;
    }
    answer_destroy(&answer);
}

TEST(no_changed_value_passes) {
    const Rmat recipe = rmat_of(6, 1);
    Csr graph;
    assert_ok(rmat_generator.generate(&(RmatParams){6, 1}, false, &graph, &failure));
    Site site = site_of(&graph);
    site.recipe = &recipe;
    const Algorithm *const exact[] = {
        &sssp_algorithm,     &bfs_algorithm,       &components_algorithm, &pagerank_algorithm,
        &pipeline_algorithm, &triangles_algorithm, &jaccard_algorithm,    &dynamic_algorithm};
    for (size_t i = 0; i < COUNT_OF(exact); i++) {
        for (size_t iterations = 0; iterations <= 3; iterations += 3) {
            void *params =
                PARAMS_WITH(exact[i]->params, &(DataShape){0}, {"iterations", (double)iterations});
            assert_each_change_is_wrong(exact[i], &site, params);
            free(params);
        }
    }
    csr_destroy(&graph);
}

// Each of the two has the other as a tight parent, and no arc can shorten either.
TEST(a_cycle_of_zero_weight_cannot_vouch_for_itself) {
    Csr graph;
    assert_ok(csr_from_arcs((ArcSource){.vertices = 3, .weighted = true},
                            (const Arc[]){{0, 1, 5}, {1, 2, 0}}, 2, &graph, &failure));
    const Site site = site_of(&graph);
    void *params = PARAMS_WITH(sssp_algorithm.params, &(DataShape){0}, {"source", 0});
    GraphAnswer answer = {.reals = (double[]){0, 1, 1}, .count = 3};
    assert_fails(algorithm_verify(&sssp_algorithm, &site, params, &answer, &failure), STATUS_WRONG,
                 "no path so short");
    free(params);
    csr_destroy(&graph);
}

// Two triangles, joined by an edge.
static Csr dumbbell(void) {
    const Arc edges[] = {{0, 1, 1}, {1, 2, 1}, {0, 2, 1}, {2, 3, 1},
                         {3, 4, 1}, {4, 5, 1}, {3, 5, 1}};
    Csr graph;
    assert_ok(csr_from_arcs((ArcSource){.vertices = 6}, edges, COUNT_OF(edges), &graph, &failure));
    return graph;
}

TEST(communities_must_be_what_was_claimed_and_asked_for) {
    Csr graph = dumbbell();
    const Site site = site_of(&graph);
    const struct {
        const Algorithm *algorithm;
        int32_t labels[6];
        double claimed;
        const char *fault;
    } cases[] = {
        {&louvain_algorithm, {0, 0, 0, 1, 1, 6}, NAN, "out of range"},
        {&louvain_algorithm, {0, 0, 0, 1, 1, 1}, 5.0 / 14 + 1e-3, "modularity"},
        {&louvain_algorithm, {0, 0, 0, 0, 0, 1}, NAN, "max_size"},
        {&leiden_algorithm, {0, 0, 1, 1, 0, 0}, NAN, "connected pieces"},
        {&spectral_algorithm, {0, 0, 1, 1, 2, 2}, NAN, "asked for 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Algorithm *algorithm = cases[i].algorithm;
        void *params =
            PARAMS_WITH(algorithm->params, &(DataShape){0}, {"max_size", 4}, {"clusters", 2});
        GraphAnswer answer = {.wholes = (int32_t *)cases[i].labels, .count = 6};
        answer_note(&answer, "modularity", cases[i].claimed);
        assert_fails(algorithm_verify(algorithm, &site, params, &answer, &failure), STATUS_WRONG,
                     cases[i].fault);
        free(params);
    }
    csr_destroy(&graph);
}

TEST(vectors_must_be_eigenvectors) {
    Csr graph = dumbbell();
    const Site site = site_of(&graph);
    void *params = PARAMS_WITH(spectral_algorithm.params, &(DataShape){0}, {"clusters", 2});
    GraphAnswer answer;
    assert_ok(algorithm_run_verified(&spectral_algorithm, &site, params, &answer, &failure));
    for (size_t i = 0; i < answer.vector_count; i++)
        SWAP(answer.vectors[i * answer.count], answer.vectors[i * answer.count + 2]);
    assert_fails(algorithm_verify(&spectral_algorithm, &site, params, &answer, &failure),
                 STATUS_WRONG, "residual");
    answer_destroy(&answer);
    free(params);
    csr_destroy(&graph);
}

// The overlaps are 3, 2, 2 and 1. The first takes the labels that the next two would need.
TEST(the_hit_rate_matches_the_largest_overlaps_first) {
    Agreement agreement;
    assert_ok(quality_agreement((const int32_t[]){7, 7, 7, 7, 7, -2, -2, 0},
                                (const int32_t[]){1, 1, 1, 9, 9, 1, 1, INT32_MIN}, 8, &agreement,
                                &failure));
    assert_near(agreement.hit_rate, 0.5, 0);
}

TEST(a_long_trace_keeps_the_mean_of_its_rounds) {
    GraphAnswer answer = {0};
    for (size_t round = 1; round <= 1001; round++)
        answer_add_round(&answer, 2 * round);
    assert_in_range(trace_points(&answer.trace), TRACE_POINTS / 2, TRACE_POINTS);
    for (size_t point = 0; point < trace_points(&answer.trace); point++) {
        double round, frontier;
        trace_point(&answer.trace, point, &round, &frontier);
        assert_near(frontier, 2 * round, 0);
    }
}

int main(void) {
    if (device_open(&(DeviceParams){.device = "cpu"}, &(HostParams){0}, &cpu, &failure))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_changed_value_passes),
        cmocka_unit_test(a_cycle_of_zero_weight_cannot_vouch_for_itself),
        cmocka_unit_test(communities_must_be_what_was_claimed_and_asked_for),
        cmocka_unit_test(vectors_must_be_eigenvectors),
        cmocka_unit_test(the_hit_rate_matches_the_largest_overlaps_first),
        cmocka_unit_test(a_long_trace_keeps_the_mean_of_its_rounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
