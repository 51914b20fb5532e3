// Each verifier passes a right answer, and fails it once one value is changed.
#include "clustering/quality/quality.h"
#include "harness/suites/graph/graph.h"
#include "harness/suites/kmeans/verify.h"
#include "tests/support/defaults.h"
#include "tests/support/unit.h"

#include <float.h>
#include <math.h>

static Device cpu;

static DeviceGraph device_graph_of(const Csr *graph) {
    return (DeviceGraph){&cpu, .network = {*graph, *graph}, .kmeans = graph_kmeans};
}

static void assert_each_change_is_wrong(const Algorithm *algorithm, const DeviceGraph *device_graph,
                                        const void *params) {
    GraphAnswer answer;
    assert_ok(algorithm_run(algorithm, device_graph, params, &answer, &failure));
    assert_ok(algorithm_verify(algorithm, device_graph, params, &answer, &failure));
    for (size_t i = 0; answer.reals && i < answer.count; i++) {
        const double right = answer.reals[i], finite = isfinite(right) ? right : 1;
        const double wrong[] = {finite * 0.999 - 1e-4, finite * 1.001 + 1e-4, NAN,
                                isfinite(right) ? INFINITY : 0};
        for (size_t j = 0; j < COUNT_OF(wrong); j++) {
            answer.reals[i] = wrong[j];
            assert_fails(algorithm_verify(algorithm, device_graph, params, &answer, &failure),
                         STATUS_WRONG, NULL);
        }
        answer.reals[i] = right;
    }
    for (size_t i = 0; answer.integers && i < answer.count; i++) {
        const int32_t right = answer.integers[i];
        const int32_t wrong[] = {right - 1, right > 0 ? 0 : 1, INT32_MIN, INT32_MAX};
        for (size_t j = 0; j < COUNT_OF(wrong); j++) {
            answer.integers[i] = wrong[j];
            assert_fails(algorithm_verify(algorithm, device_graph, params, &answer, &failure),
                         STATUS_WRONG, NULL);
        }
        answer.integers[i] = right;
    }
    answer_destroy(&answer);
}

TEST(no_changed_value_passes) {
    const Rmat rmat = rmat_of(6, 1);
    Csr graph;
    assert_ok(rmat_generator.generate(&(RmatParams){6, 1}, false, &graph, &failure));
    DeviceGraph device_graph = device_graph_of(&graph);
    device_graph.rmat = &rmat;
    const Algorithm *const exact[] = {
        &sssp_algorithm,     &bfs_algorithm,       &components_algorithm, &pagerank_algorithm,
        &pipeline_algorithm, &triangles_algorithm, &jaccard_algorithm,    &dynamic_algorithm};
    for (size_t i = 0; i < COUNT_OF(exact); i++) {
        for (size_t iterations = 0; iterations <= 3; iterations += 3) {
            void *params =
                PARAMS_WITH(exact[i]->params, &(DataShape){0}, {"iterations", (double)iterations});
            assert_each_change_is_wrong(exact[i], &device_graph, params);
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
    const DeviceGraph device_graph = device_graph_of(&graph);
    void *params = PARAMS_WITH(sssp_algorithm.params, &(DataShape){0}, {"source", 0});
    GraphAnswer answer = {.reals = (double[]){0, 1, 1}, .count = 3};
    assert_fails(algorithm_verify(&sssp_algorithm, &device_graph, params, &answer, &failure),
                 STATUS_WRONG, "no path so short");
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
    const DeviceGraph device_graph = device_graph_of(&graph);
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
        GraphAnswer answer = {.integers = (int32_t *)cases[i].labels, .count = 6};
        answer_set_stat(&answer, "modularity", cases[i].claimed);
        assert_fails(algorithm_verify(algorithm, &device_graph, params, &answer, &failure),
                     STATUS_WRONG, cases[i].fault);
        free(params);
    }
    csr_destroy(&graph);
}

// Another program claims no modularity, and gives only labels.
TEST(any_labels_are_not_communities) {
    Csr graph = dumbbell();
    const DeviceGraph device_graph = device_graph_of(&graph);
    const struct {
        int32_t labels[6];
        const char *fault;
    } cases[] = {{{0, 1, 2, 3, 4, 5}, "moving single vertices"},
                 {{0, 1, 0, 1, 0, 1}, "moving single vertices"},
                 {{0, 0, 0, 0, 0, 0}, "our Louvain"}};
    void *params = PARAMS_WITH(louvain_algorithm.params, &(DataShape){0}, {"seed", 1});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        GraphAnswer answer = {.integers = (int32_t *)cases[i].labels, .count = 6};
        assert_fails(algorithm_verify(&louvain_algorithm, &device_graph, params, &answer, &failure),
                     STATUS_WRONG, cases[i].fault);
    }
    free(params);
    csr_destroy(&graph);
}

TEST(vectors_must_be_eigenvectors) {
    Csr graph = dumbbell();
    const DeviceGraph device_graph = device_graph_of(&graph);
    void *params = PARAMS_WITH(spectral_algorithm.params, &(DataShape){0}, {"clusters", 2});
    GraphAnswer answer;
    assert_ok(
        algorithm_run_verified(&spectral_algorithm, &device_graph, params, &answer, &failure));
    SWAP(answer.vectors[0], answer.vectors[5]);
    assert_fails(algorithm_verify(&spectral_algorithm, &device_graph, params, &answer, &failure),
                 STATUS_WRONG, "residual");
    answer_destroy(&answer);
    free(params);
    csr_destroy(&graph);
}

// Each vertex is joined to the next, within runs of `length` that may close into rings.
static Csr chains(size_t count, size_t length, bool closed, float weight) {
    Arc *arcs = calloc(count * length, sizeof *arcs);
    size_t made = 0;
    for (uint32_t from = 0; from < count * length; from++)
        if ((from + 1) % length > 0 || closed)
            arcs[made++] = (Arc){from, from / length * length + (from + 1) % length, weight};
    Csr graph;
    assert_ok(
        csr_from_arcs((ArcSource){count * length, .weighted = true}, arcs, made, &graph, &failure));
    free(arcs);
    return graph;
}

static Status verify_two_clusters(const Csr *graph, GraphAnswer answer) {
    const DeviceGraph device_graph = device_graph_of(graph);
    void *params = PARAMS_WITH(spectral_algorithm.params, &(DataShape){0}, {"clusters", 2});
    answer.count = graph->vertices;
    const Status status =
        algorithm_verify(&spectral_algorithm, &device_graph, params, &answer, &failure);
    free(params);
    return status;
}

enum { RING = 3000 };

// Labels that change `changes` times round the ring.
static GraphAnswer arcs_of_ring(size_t changes) {
    static int32_t labels[RING];
    for (size_t vertex = 0; vertex < RING; vertex++)
        labels[vertex] = (int32_t)(vertex * changes / RING % 2);
    return (GraphAnswer){.integers = labels};
}

// A ring's eigenvectors are waves. This one mixes a `share` of the second with the first.
static GraphAnswer with_waves(GraphAnswer answer, double share) {
    static float vector[RING];
    for (size_t vertex = 0; vertex < RING; vertex++) {
        const double angle = 2 * M_PI * ((double)vertex + 0.5) / RING;
        vector[vertex] =
            (float)((sqrt(1 - share) * sin(angle) + sqrt(share) * sin(2 * angle)) / sqrt(RING));
    }
    answer.vectors = vector;
    answer.vector_count = 1;
    return answer;
}

TEST(a_small_residual_does_not_pass_a_wrong_cut) {
    Csr ring = chains(1, RING, true, 1);
    assert_ok(verify_two_clusters(&ring, with_waves(arcs_of_ring(2), 0)));
    assert_fails(verify_two_clusters(&ring, with_waves(arcs_of_ring(2), 0.5)), STATUS_WRONG,
                 "residual");
    assert_fails(verify_two_clusters(&ring, with_waves(arcs_of_ring(4), 1)), STATUS_WRONG,
                 "missed a lower eigenvector");
    assert_fails(verify_two_clusters(&ring, with_waves(arcs_of_ring(4), 0)), STATUS_WRONG,
                 "do not follow");
    const GraphAnswer one_astray = with_waves(arcs_of_ring(2), 0);
    one_astray.integers[RING / 4] = 1;
    assert_fails(verify_two_clusters(&ring, one_astray), STATUS_WRONG, "vertex 750");
    csr_destroy(&ring);
}

TEST(another_programs_labels_must_be_a_good_cut) {
    Csr ring = chains(1, RING, true, 1), two = chains(2, RING / 2, false, 1);
    const GraphAnswer with_gaps = arcs_of_ring(2);
    for (size_t vertex = 0; vertex < RING; vertex++)
        with_gaps.integers[vertex] *= RING - 1;
    assert_ok(verify_two_clusters(&ring, with_gaps));
    assert_fails(verify_two_clusters(&ring, arcs_of_ring(4)), STATUS_WRONG, "do not follow");
    assert_fails(verify_two_clusters(&ring, arcs_of_ring(1)), STATUS_WRONG, "asked for 2");
    assert_ok(verify_two_clusters(&two, arcs_of_ring(2)));
    assert_fails(verify_two_clusters(&two, arcs_of_ring(4)), STATUS_WRONG, "kept whole");
    csr_destroy(&ring);
    csr_destroy(&two);
}

// Rank leaks slowly round a long path, so one iteration changes little while much is left to move.
TEST(ranks_are_near_the_true_ones_at_any_damping) {
    Csr graph = chains(1, 200, false, 1);
    const DeviceGraph device_graph = device_graph_of(&graph);
    const ParamTable *table = pagerank_algorithm.params;
    void *usual = PARAMS_WITH(table, &(DataShape){0}, {"damping", 0.999});
    void *exact = PARAMS_WITH(table, &(DataShape){0}, {"damping", 0.999}, {"tolerance", 1e-12});
    GraphAnswer found, right;
    assert_ok(algorithm_run_verified(&pagerank_algorithm, &device_graph, usual, &found, &failure));
    assert_ok(algorithm_run_verified(&pagerank_algorithm, &device_graph, exact, &right, &failure));
    double apart = 0;
    for (size_t vertex = 0; vertex < found.count; vertex++) {
        apart += fabs(found.reals[vertex] - right.reals[vertex]);
        right.reals[vertex] *= 1 + 5e-4 * cos(M_PI * (double)vertex / 199);
    }
    assert_near(apart, 0, 7e-6);
    assert_fails(algorithm_verify(&pagerank_algorithm, &device_graph, usual, &right, &failure),
                 STATUS_WRONG, "residual");
    answer_destroy(&found);
    answer_destroy(&right);
    free(usual);
    free(exact);
    csr_destroy(&graph);
}

// Every step is rounded correctly, and the last distance is 0.2% too long.
TEST(rounding_may_not_add_up_along_a_path) {
    enum { LENGTH = 200000 };
    Csr graph = chains(1, LENGTH, false, 0.1F);
    const DeviceGraph device_graph = device_graph_of(&graph);
    void *params = PARAMS_WITH(sssp_algorithm.params, &(DataShape){0}, {"source", 0});
    static double distances[LENGTH];
    GraphAnswer answer = {.reals = distances, .count = LENGTH, .epsilon = FLT_EPSILON};
    for (size_t vertex = 1; vertex < LENGTH; vertex++)
        distances[vertex] = (float)distances[vertex - 1] + 0.1F;
    assert_fails(algorithm_verify(&sssp_algorithm, &device_graph, params, &answer, &failure),
                 STATUS_WRONG, "too long for float32");
    for (size_t vertex = 1; vertex < LENGTH; vertex++)
        distances[vertex] = (double)vertex * 0.1F;
    assert_ok(algorithm_verify(&sssp_algorithm, &device_graph, params, &answer, &failure));
    free(params);
    csr_destroy(&graph);
}

// A fan: vertex 0 is joined to each vertex of a path.
static Arc edge_of_fan(const void *context, size_t number) {
    (void)context;
    const uint32_t vertex = (uint32_t)(number / 2 + 1);
    return (Arc){vertex, number % 2 ? vertex + 1 : 0, 1};
}

// The hub has so many neighbours that only every other edge is looked up.
TEST(a_similarity_outside_the_sample_is_checked_too) {
    enum { SPOKES = 15000 };
    Csr graph;
    assert_ok(csr_from_function((ArcSource){.vertices = SPOKES + 1}, edge_of_fan, 2 * SPOKES - 1,
                                &graph, &failure));
    const DeviceGraph device_graph = device_graph_of(&graph);
    for (int closed = 0; closed <= 1; closed++) {
        void *params =
            PARAMS_WITH(jaccard_algorithm.params, &(DataShape){0}, {"neighbourhood", closed});
        GraphAnswer answer;
        assert_ok(
            algorithm_run_verified(&jaccard_algorithm, &device_graph, params, &answer, &failure));
        answer.reals[SPOKES + 11] = 0;
        assert_fails(algorithm_verify(&jaccard_algorithm, &device_graph, params, &answer, &failure),
                     STATUS_WRONG, "triangles");
        answer_destroy(&answer);
        free(params);
    }
    csr_destroy(&graph);
}

TEST(k_means_is_checked_in_every_row_and_far_from_the_origin) {
    enum { ROWS = 60000, FAR = 10000 };
    static float values[ROWS];
    static int32_t labels[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        labels[row] = (int32_t)(row % 2);
        values[row] = (float)(FAR + 2 * labels[row]);
    }
    float centroids[] = {FAR, FAR + 2};
    const LabelledRows fit = {&(Matrix){values, ROWS, 1}, &(Matrix){centroids, 2, 1}, labels,
                              METRIC_EUCLIDEAN};
    assert_ok(verify_labels(&cpu, &fit, &failure));
    assert_ok(verify_means(&fit, &failure));
    for (size_t row = 0; row < ROWS; row += ROWS / 10) {
        labels[row] = 1;
        assert_fails(verify_labels(&cpu, &fit, &failure), STATUS_WRONG, "is nearer");
        labels[row] = 0;
    }
    centroids[0] += 0.5F;
    assert_fails(verify_means(&fit, &failure), STATUS_WRONG, "from its rows' mean");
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
        cmocka_unit_test(any_labels_are_not_communities),
        cmocka_unit_test(vectors_must_be_eigenvectors),
        cmocka_unit_test(a_small_residual_does_not_pass_a_wrong_cut),
        cmocka_unit_test(another_programs_labels_must_be_a_good_cut),
        cmocka_unit_test(ranks_are_near_the_true_ones_at_any_damping),
        cmocka_unit_test(rounding_may_not_add_up_along_a_path),
        cmocka_unit_test(a_similarity_outside_the_sample_is_checked_too),
        cmocka_unit_test(k_means_is_checked_in_every_row_and_far_from_the_origin),
        cmocka_unit_test(the_hit_rate_matches_the_largest_overlaps_first),
        cmocka_unit_test(a_long_trace_keeps_the_mean_of_its_rounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
