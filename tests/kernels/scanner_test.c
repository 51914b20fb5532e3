// The CPU's scan stays exact where its estimates are at their worst.
#include "base/memory.h"
#include "indices/proximity/link.h"
#include "kernels/cpu/scanner.h"
#include "tests/indices/inputs.h"
#include "tests/support/oracle.h"
#include "tests/support/unit.h"
#include "vectors/store.h"

enum { LISTS = 5 };

// Searches all points, and then all lists, which are the rows dealt out in turn.
static void assert_exact(const Device *device, Metric metric, const Input *input) {
    const Matrix *base = &input->base, *queries = &input->queries;
    const Oracle oracle = {base->values, base->rows, base->dim,
                           oracle_metric(metric_names[metric])};
    int32_t *numbers;
    assert_ok(ALLOCATE(numbers, base->rows + queries->rows * LISTS, &failure));
    for (size_t i = 0; i < base->rows + queries->rows * LISTS; i++)
        numbers[i] = (int32_t)(i % LISTS);
    Groups lists;
    Frame frame;
    VectorStore set;
    Neighbours found;
    assert_ok(groups_create(LISTS, base->rows, &lists, &failure));
    groups_fill(&lists, numbers, base->rows);
    assert_ok(frame_create(device, vectors_of(base), metric, &frame, &failure));
    assert_ok(vector_store_create(&frame, &(StoreSource){.base = vectors_of(base)}, lists.members,
                                  &set, &failure));
    assert_ok(neighbours_create(queries->rows, input->k, &found, &failure));
    const Probes every_list = {&lists, numbers, LISTS};
    for (size_t probed = 0; probed < 2; probed++) {
        assert_ok(vector_store_scan(&set, queries, probed ? &every_list : NULL, &found, &failure));
        for (size_t query = 0; query < queries->rows; query++) {
            const Neighbours row = neighbours_slice(&found, query, 1);
            const char *fault = oracle_judge(&oracle, matrix_row(queries, query), row.ids,
                                             row.distances, row.k, true, NULL);
            assert_string_equal(fault ? fault : "", "");
        }
    }
    neighbours_destroy(&found);
    vector_store_destroy(&set);
    frame_destroy(&frame);
    groups_destroy(&lists);
    free(numbers);
}

// Three clusters, each of which is `width` times as wide as they are apart.
static Input narrow_clusters(uint64_t seed, double width, size_t dim, size_t k) {
    Input input = input_clustered(seed, 900, dim, 7, k);
    const Matrix matrices[] = {input.base, input.queries};
    Random noise = random_stream(seed, "noise", 0);
    for (size_t m = 0; m < COUNT_OF(matrices); m++) {
        for (size_t row = 0; row < matrices[m].rows; row++) {
            Random centre = random_stream(seed, "cluster", random_below(&noise, 3));
            for (size_t d = 0; d < dim; d++)
                matrix_row(&matrices[m], row)[d] =
                    (float)(random_normal(&centre) + width * random_normal(&noise));
        }
    }
    return input;
}

// The widths pass through those at which codes, and then floats, stop telling the points apart.
TEST(clusters_of_any_width_are_searched_exactly) {
    static const size_t dims[] = {8, 13, 40}, ks[] = {1, 10, 50, 200};
    for (Isa isa = ISA_PLAIN; isa < ISA_COUNT; isa++) {
        if (!isa_supported(isa))
            continue;
        Device device;
        assert_ok(device_open(&(DeviceParams){.device = "cpu"}, &(HostParams){.isa = isa}, &device,
                              &failure));
        for (size_t number = 0; number < 12; number++) {
            Input input = narrow_clusters(number, pow(0.5, (double)number + 1),
                                          dims[number % COUNT_OF(dims)], ks[number % COUNT_OF(ks)]);
            for (Metric metric = 0; metric < METRIC_COUNT; metric++)
                assert_exact(&device, metric, &input);
            input_destroy(&input);
        }
        device_close(&device);
    }
}

TEST(a_bound_has_k_finite_scores_within_it) {
    for (Isa isa = ISA_PLAIN; isa < ISA_COUNT; isa++) {
        const CpuKernels kernels = cpu_kernels(isa_best(isa));
        float scores[] = {3, NAN, 1, INFINITY, 2, 2, 900, NAN};
        assert_near(kernels.kth_bound(scores, COUNT_OF(scores), 4), 3 + 4, 4);
        assert_true(kernels.kth_bound(scores, COUNT_OF(scores), 5) == 900);
        assert_true(kernels.kth_bound(scores, COUNT_OF(scores), 6) == INFINITY);
        scores[1] = -INFINITY; // of a point whose products may overflow
        assert_true(kernels.kth_bound(scores, COUNT_OF(scores), 1) == INFINITY);
    }
}

TEST(candidates_are_sorted_however_close_or_far) {
    enum { MOST = 70000 }; // nprobe has no limit of its own
    static const size_t counts[] = {0, 1, 2, 17, 40, 41, 128, 129, MOST};
    static const double spreads[] = {0, 1e-12, 1e-3, 1, 1e300};
    Sorter sorter = {0};
    const CpuKernels kernels = cpu_kernels(isa_best(ISA_AUTO));
    assert_ok(sorter_create(&kernels, MOST + 1, &sorter, &failure));
    Random random = random_stream(1, "candidates", 0);
    for (size_t number = 0; number < COUNT_OF(counts) * COUNT_OF(spreads); number++) {
        const size_t count = counts[number % COUNT_OF(counts)];
        for (size_t i = 0; i < count; i++)
            sorter.unsorted[i] =
                (Candidate){1 + spreads[number / COUNT_OF(counts)] * random_normal(&random),
                            (uint32_t)(count - 1 - i)};
        const Candidate *sorted = sorter_sort(&sorter, count, count + 1);
        for (size_t i = 0; i < count; i++) {
            assert_true(candidate_before(sorted[i], sorted[i + 1]));
            assert_true(sorted[i].distance == sorter.unsorted[count - 1 - sorted[i].id].distance);
        }
        assert_int_equal((int32_t)sorted[count].id, NO_NEIGHBOUR);
    }
    sorter_destroy(&sorter);
}

// Nodes come again and again, with other flags, and many share a distance.
TEST(links_enter_a_list_together_as_they_would_one_by_one) {
    enum { NODES = 300, MOST_WIDTH = 72, MOST_ADDED = 40 };
    const CpuKernels kernels = cpu_kernels(isa_best(ISA_AUTO));
    Random random = random_stream(1, "links", 0);
    for (size_t width = 1; width <= MOST_WIDTH; width++) {
        _Alignas(CACHE_LINE) Link together[MOST_WIDTH], singly[MOST_WIDTH];
        for (size_t i = 0; i < MOST_WIDTH; i++)
            together[i] = singly[i] = NO_LINK;
        for (size_t call = 0; call < 20; call++) {
            int32_t nodes[MOST_ADDED];
            Link added[MOST_ADDED];
            const size_t count = random_below(&random, MOST_ADDED);
            random_sample(&random, NODES, count, nodes);
            size_t first = width;
            for (size_t i = 0; i < count; i++) {
                const Link link = link_create((float)(nodes[i] % 37), nodes[i]);
                added[i] = link | call % 4;
                first = min_size(first, links_insert(singly, width, link, call % 4));
            }
            const size_t place = links_insert_all(&kernels, together, width, true, added, count);
            assert_int_equal(min_size(place, width), first);
            assert_memory_equal(together, singly, width * sizeof(Link));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clusters_of_any_width_are_searched_exactly),
        cmocka_unit_test(a_bound_has_k_finite_scores_within_it),
        cmocka_unit_test(links_enter_a_list_together_as_they_would_one_by_one),
        cmocka_unit_test(candidates_are_sorted_however_close_or_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
