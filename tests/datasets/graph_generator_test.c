#include "datasets/graph/generator.h"
#include "datasets/graph/nearest.h"
#include "tests/support/unit.h"

#include <math.h>
#include <omp.h>

static void assert_same(const Csr *a, const Csr *b) {
    assert_int_equal(a->arcs, b->arcs);
    assert_memory_equal(a->offsets, b->offsets, (a->vertices + 1) * sizeof *a->offsets);
    assert_memory_equal(a->targets, b->targets, a->arcs * sizeof *a->targets);
    assert_memory_equal(a->weights, b->weights, a->arcs * sizeof *a->weights);
}

// At scale 1 an edge is its quadrant.
TEST(rmat_has_the_chances_of_its_quadrants) {
    enum { DRAWS = 200000 };
    const Rmat rmat = rmat_of(1, 3);
    double shares[4] = {0}, weight = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        const Arc arc = rmat_edge(&rmat, i);
        shares[2 * arc.from + arc.to] += 1.0 / DRAWS;
        weight += arc.weight / (double)DRAWS;
    }
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        assert_near(shares[i], ((const double[]){0.57, 0.19, 0.19, 0.05})[i], 0.004);
    assert_near(weight, 0.5, 0.004);
}

TEST(scrambling_is_a_permutation) {
    for (unsigned scale = 1; scale <= 12; scale++) {
        bool taken[1 << 12] = {false};
        for (uint32_t vertex = 0; vertex < 1U << scale; vertex++) {
            const uint32_t to = rmat_scramble(vertex, scale);
            assert_false(to >> scale || taken[to]);
            taken[to] = true;
        }
    }
}

TEST(threads_change_no_graph) {
    Csr graphs[2];
    for (size_t i = 0; i < 2; i++) {
        omp_set_num_threads(1 + 2 * (int)i);
        assert_ok(rmat_generator.generate(&(RmatParams){13, 5}, false, &graphs[i], &failure));
    }
    assert_same(&graphs[0], &graphs[1]);
    csr_destroy(&graphs[0]);
    csr_destroy(&graphs[1]);
}

TEST(roads_are_short_and_of_mean_degree_two_and_a_half) {
    enum { SIDE = 100 };
    Csr graph;
    assert_ok(
        road_generator.generate(&(RoadParams){(size_t)SIDE * SIDE, 1}, false, &graph, &failure));
    assert_near((double)graph.arcs / (double)graph.vertices, 2.5, 0.01);
    for (int from = 0; from < SIDE * SIDE; from++) {
        assert_true(csr_degree(&graph, (size_t)from) > 0);
        for (size_t arc = graph.offsets[from]; arc < graph.offsets[from + 1]; arc++) {
            const int to = (int)graph.targets[arc];
            const int steps = abs(from % SIDE - to % SIDE) + abs(from / SIDE - to / SIDE);
            assert_in_range(steps, 1, 2);
            assert_near(graph.weights[arc], steps, 1.2);
        }
    }
    csr_destroy(&graph);
}

TEST(neighbours_are_joined_if_either_lists_the_other) {
    const Neighbours lists = {.rows = 3,
                              .k = 2,
                              .ids = (int32_t[]){1, -1, 0, -1, 1, 0},
                              .distances = (float[]){1, INFINITY, 1, INFINITY, 2, 3}};
    Csr graph;
    assert_ok(nearest_graph(&lists, false, &graph, &failure));
    assert_same(&graph,
                &(Csr){3, 6, false, (uint64_t[]){0, 2, 4, 6}, (uint32_t[]){1, 2, 0, 2, 0, 1},
                       (float[]){1, 3, 1, 2, 3, 2}, .loops = NULL});
    csr_destroy(&graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rmat_has_the_chances_of_its_quadrants),
        cmocka_unit_test(scrambling_is_a_permutation),
        cmocka_unit_test(threads_change_no_graph),
        cmocka_unit_test(roads_are_short_and_of_mean_degree_two_and_a_half),
        cmocka_unit_test(neighbours_are_joined_if_either_lists_the_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
