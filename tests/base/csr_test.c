// csr_build() and csr_reverse() against an adjacency matrix, on seeded random edges.
#include "base/csr_build.h"
#include "base/random.h"
#include "tests/support/unit.h"

#include <math.h>
#include <omp.h>

enum { TRIALS = 120, MOST_VERTICES = 400, MOST_EDGES = 150000 };

// The merged weight from each vertex to each, or infinity. Sums of eighths are exact in float64.
static double merged[MOST_VERTICES][MOST_VERTICES];
static Arc arcs[MOST_EDGES];

static Status emit_in_parts(const void *context, ArcSink *sink, Error *error) {
    const size_t *count = context, parts = 3;
    for (size_t part = 0; part < parts; part++) {
        const size_t first = part_start(part, parts, *count);
        TRY(arcs_add(sink, arcs + first, part_start(part + 1, parts, *count) - first, error));
    }
    return STATUS_OK;
}

// Low vertices are hubs, so that rows are both short and long. Returns the number of self-loops.
static size_t draw_edges(Random *random, const ArcSource *source, size_t count) {
    for (size_t from = 0; from < source->vertices; from++)
        for (size_t to = 0; to < source->vertices; to++)
            merged[from][to] = INFINITY;
    size_t loops = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t from = random_below(random, 1 + random_below(random, source->vertices));
        const size_t to = random_below(random, source->vertices);
        arcs[i] = (Arc){(uint32_t)from, (uint32_t)to, (float)random_below(random, count) / 8};
        loops += from == to;
        const double weight = source->weighted ? arcs[i].weight : 1, before = merged[from][to];
        const bool adds = source->weighted && source->repeats == REPEATS_ADDED && isfinite(before);
        merged[from][to] = adds ? before + weight : fmin(before, weight);
        if (!source->directed)
            merged[to][from] = merged[from][to];
    }
    return loops;
}

static void assert_loop(const Csr *csr, size_t vertex, double weight) {
    assert_int_equal(csr_has_loop(csr, vertex), isfinite(weight));
    if (isfinite(weight))
        assert_near(csr_loop_strength(csr, vertex), weight * (csr->directed ? 1 : 2),
                    1e-4 * weight);
}

static void assert_matches(const Csr *csr, const ArcSource *source, bool reversed) {
    assert_int_equal(csr->vertices, source->vertices);
    assert_int_equal(csr->weights != NULL, source->weighted);
    assert_int_equal(csr->offsets[0], 0);
    size_t arc = 0;
    for (size_t from = 0; from < csr->vertices; from++) {
        for (size_t to = 0; to < csr->vertices; to++) {
            const double weight = reversed ? merged[to][from] : merged[from][to];
            if (from == to)
                assert_loop(csr, from, source->keeps_loops && !reversed ? weight : INFINITY);
            if (from == to || isinf(weight))
                continue;
            assert_true(arc < csr->arcs && csr->targets[arc] == to);
            assert_true(csr_weight(csr, arc++) == (float)weight);
        }
        assert_int_equal(csr->offsets[from + 1], arc);
    }
    assert_int_equal(csr->arcs, arc);
}

TEST(a_graph_and_its_reverse_match_the_matrix) {
    for (size_t trial = 0; trial < TRIALS; trial++) {
        Random random = random_stream(1, "csr", trial);
        omp_set_num_threads(1 + (int)random_below(&random, 5));
        const size_t vertices = 1 + random_below(&random, trial % 5 ? MOST_VERTICES : 4);
        const size_t count =
            random_below(&random, MOST_EDGES >> (trial % 3 ? random_below(&random, 17) : 0));
        const ArcSource source = {vertices,  trial & 1,
                                  trial & 2, emit_in_parts,
                                  &count,    trial & 4 ? REPEATS_ADDED : REPEATS_LEAST,
                                  trial & 8};
        const size_t loops = draw_edges(&random, &source, count);
        Csr csr, reversed;
        DroppedEdges dropped;
        assert_ok(csr_build(&source, &csr, &dropped, &failure));
        assert_matches(&csr, &source, false);
        assert_int_equal(dropped.loops, loops);
        assert_int_equal(dropped.repeats, count - loops - csr_edges(&csr));
        assert_ok(csr_reverse(&csr, &reversed, &failure));
        assert_matches(&reversed, &source, true);
        csr_destroy(&csr);
        csr_destroy(&reversed);
    }
}

TEST(a_graph_of_several_batches_is_reversed) {
    const ArcSource source = {.vertices = MOST_VERTICES, .weighted = true};
    Random random = random_stream(1, "batches", 0);
    draw_edges(&random, &source, MOST_EDGES);
    Csr csr, reversed;
    assert_ok(csr_from_arcs(source, arcs, MOST_EDGES, &csr, &failure));
    assert_true(csr.arcs > ARC_BATCH);
    assert_ok(csr_reverse(&csr, &reversed, &failure));
    assert_matches(&reversed, &source, true);
    csr_destroy(&csr);
    csr_destroy(&reversed);
}

// Gives one edge, and then that in `context`.
static Status emit_changing(const void *context, ArcSink *sink, Error *error) {
    TRY(arcs_add(sink, arcs, 1, error));
    arcs[0] = *(const Arc *)context;
    return STATUS_OK;
}

TEST(a_source_that_changes_is_refused) {
    const Arc changes[] = {{2, 0, 1}, {0, 2, 1}, {1, 1, 1}, {0, 3, 1}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        arcs[0] = (Arc){0, 1, 1};
        Csr csr;
        const ArcSource source = {3, true, true, .emit = emit_changing, &changes[i]};
        assert_fails(csr_build(&source, &csr, NULL, &failure), STATUS_BAD_INPUT, "changed");
        csr_destroy(&csr);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_and_its_reverse_match_the_matrix),
        cmocka_unit_test(a_graph_of_several_batches_is_reversed),
        cmocka_unit_test(a_source_that_changes_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
