// What nndescent and cagra promise beyond being sound, on the CPU and in both OpenCL shapes.
#include "indices/index.h"
#include "tests/indices/inputs.h"
#include "tests/support/defaults.h"
#include "tests/support/oracle.h"
#include "tests/support/shipped_indices.h"
#include "tests/support/unit.h"

#include <unistd.h>

enum { JUDGED = 60 };

static const DeviceParams variants[] = {{.device = "cpu"},
                                        {.device = "opencl", .shape = SCAN_SHAPE_CPU},
                                        {.device = "opencl", .shape = SCAN_SHAPE_GPU}};
static Device devices[COUNT_OF(variants)];

#define FOR_DEVICES(device)                                                                        \
    for (const Device *(device) = devices; (device) < devices + COUNT_OF(devices); (device)++)
#define GIVEN(...) ((const Given[]){__VA_ARGS__, {0}})
#define DEFAULTS ((const Given[]){{0}})

typedef struct {
    const IndexType *type;
    const Device *device;
    const Input *input;
    Mode mode;
    const Given *given;
} Trial;

static const Matrix *queries_of(const Trial *trial) {
    return trial->mode == MODE_QUERY ? &trial->input->queries : &trial->input->base;
}

static Status try_answer(const Trial *trial, Neighbours *found) {
    const Input *input = trial->input;
    const DataShape shape = {input->base.rows, input->base.dim, input->queries.rows, input->k};
    void *params = params_with(&trial->type->params, &shape, trial->given);
    assert_ok(neighbours_create(queries_of(trial)->rows, input->k, found, &failure));
    Status status = index_check(trial->type, params, &shape, trial->mode, &failure);
    if (status == STATUS_OK)
        status = index_search_once(
            trial->type,
            &(IndexInput){.device = trial->device,
                          .base = vectors_of(&input->base),
                          .metric = METRIC_EUCLIDEAN},
            &(SearchRequest){trial->mode, *queries_of(trial), .params = params}, found, &failure);
    free(params);
    return status;
}

// How many of the found have fewer than k points nearer.
static size_t count_true(const Oracle *oracle, const float *query, const Neighbours *row) {
    size_t nearer[MAX_K] = {0}, count = 0;
    for (size_t id = 0; id < oracle->n; id++) {
        const long double distance = oracle_distance(oracle, query, id) * (1 + 1e-6L);
        for (size_t i = row->k; i-- > 0 && distance < row->distances[i];)
            nearer[i]++;
    }
    for (size_t i = 0; i < row->k; i++)
        count += nearer[i] < row->k;
    return count;
}

// Also asserts of every row that its ids are distinct, and that each distance is its id's.
static double recall_of(const Trial *trial) {
    const Matrix *base = &trial->input->base, *queries = queries_of(trial);
    const Oracle oracle = {base->values, base->rows, base->dim, ORACLE_EUCLIDEAN};
    Neighbours found;
    assert_ok(try_answer(trial, &found));
    size_t hits = 0, asked = 0;
    for (size_t query = 0; query < queries->rows; query++) {
        const Neighbours row = neighbours_slice(&found, query, 1);
        const float *vector = matrix_row(queries, query);
        assert_null(oracle_judge(&oracle, vector, row.ids, row.distances, row.k, false, NULL));
        if (query % divide_up(queries->rows, JUDGED) == 0) {
            hits += count_true(&oracle, vector, &row);
            asked += row.k;
        }
    }
    neighbours_destroy(&found);
    return (double)hits / (double)asked;
}

#define RECALL(type, device, input, mode, given)                                                   \
    recall_of(&(Trial){type, device, input, mode, given})

static void assert_refused(const Trial *trial, const char *words) {
    Neighbours found;
    assert_fails(try_answer(trial, &found), STATUS_UNSUPPORTED, words);
    neighbours_destroy(&found);
}

// Tight clusters, far apart; the queries are further points of them.
static Input islands(size_t count, size_t size, size_t k) {
    Input input = input_clustered(1, count * size, 24, JUDGED, k);
    const Matrix matrices[] = {input.base, input.queries};
    Random noise = random_stream(1, "noise", 0);
    for (size_t m = 0; m < COUNT_OF(matrices); m++) {
        for (size_t row = 0; row < matrices[m].rows; row++) {
            Random centre = random_stream(1, "island", row % count);
            for (size_t d = 0; d < input.base.dim; d++)
                matrix_row(&matrices[m], row)[d] =
                    (float)(random_uniform(&centre, -100, 100) + random_normal(&noise));
        }
    }
    return input;
}

TEST(more_lists_or_axes_give_a_better_graph) {
    Input input = input_clustered(3, 3000, 20, 1, 10);
    FOR_DEVICES (device) {
#define SHORTCUT_RECALL(nprobe, dim)                                                               \
    RECALL(&nndescent_index, device, &input, MODE_EXTRACT,                                         \
           GIVEN({"degree", 10}, {"build_nprobe", nprobe}, {"build_dim", dim}))
        assert_true(SHORTCUT_RECALL(1, 0) < 0.8);
        assert_true(SHORTCUT_RECALL(1000, 0) == 1);
        assert_true(SHORTCUT_RECALL(1000, 6) < 0.8);
        assert_true(SHORTCUT_RECALL(1000, 20) == 1);
        assert_true(SHORTCUT_RECALL(0, 20) > 0.97);
    }
    assert_refused(&(Trial){&cagra_index, devices, &input, MODE_QUERY, GIVEN({"build_dim", 21})},
                   "more than the 20 dimensions");
    assert_refused(&(Trial){&cagra_index, devices, &input, MODE_QUERY,
                            GIVEN({"build_nprobe", 2}, {"build_k", MAX_K})},
                   "at most 1023");
    input_destroy(&input);
}

TEST(a_few_axes_serve_points_that_span_no_more) {
    Input input = input_clustered(4, 2000, 40, JUDGED, 10);
    for (size_t i = 0; i < input.base.rows * input.base.dim; i++)
        if (i % input.base.dim >= 5)
            input.base.values[i] = input.base.values[i - 5] / 2 + 7;
    FOR_DEVICES (device)
        assert_true(RECALL(&cagra_index, device, &input, MODE_EXTRACT,
                           GIVEN({"degree", 10}, {"build_dim", 5}, {"build_nprobe", 1000})) == 1);
    input_destroy(&input);
}

// A large batch is answered in another order than it was asked in, and a small one is not.
TEST(an_answer_does_not_depend_on_its_batch) {
    enum { FEW = 20 };
    const Input many = input_clustered(5, 2000, 12, 300, 5);
    const Input few = {many.base, matrix_slice(&many.queries, 0, FEW), many.k};
    const Given *narrow = GIVEN({"degree", 6}, {"build_nprobe", 2}, {"beam_width", 5});
    Neighbours all, first;
    assert_ok(try_answer(&(Trial){&cagra_index, devices, &many, MODE_QUERY, narrow}, &all));
    assert_ok(try_answer(&(Trial){&cagra_index, devices, &few, MODE_QUERY, narrow}, &first));
    assert_memory_equal(all.ids, first.ids, FEW * many.k * sizeof *all.ids);
    FOR_DEVICES (device)
        assert_true(RECALL(&cagra_index, device, &many, MODE_QUERY, DEFAULTS) > 0.99);
    neighbours_destroy(&all);
    neighbours_destroy(&first);
    input_destroy(&(Input){many.base, many.queries, many.k});
}

TEST(each_phase_improves_a_random_graph) {
    Input input = input_clustered(3, 3000, 8, 1, 10);
    FOR_DEVICES (device) {
#define GRAPH_RECALL(trees, rounds, sweeps)                                                        \
    RECALL(                                                                                        \
        &nndescent_index, device, &input, MODE_EXTRACT,                                            \
        GIVEN({"degree", 10}, {"n_trees", trees}, {"max_iters", rounds}, {"refine_knn", sweeps}))
        assert_true(GRAPH_RECALL(0, 0, 0) < 0.15);
        assert_true(GRAPH_RECALL(8, 0, 0) > 0.9);
        assert_true(GRAPH_RECALL(0, 20, 0) > 0.99);
        assert_true(GRAPH_RECALL(0, 0, 3) > 0.9);
    }
    input_destroy(&input);
}

TEST(a_large_delta_stops_after_one_round) {
    Input input = input_clustered(3, 2000, 8, 1, 10);
    const double stopped = RECALL(&nndescent_index, devices, &input, MODE_EXTRACT,
                                  GIVEN({"degree", 10}, {"n_trees", 0}, {"delta", 1}));
    assert_true(stopped == RECALL(&nndescent_index, devices, &input, MODE_EXTRACT,
                                  GIVEN({"degree", 10}, {"n_trees", 0}, {"max_iters", 1})));
    assert_true(stopped < 0.9);
    input_destroy(&input);
}

TEST(a_search_walks_the_graph_and_stops_when_told) {
    Input input = input_clustered(4, 2000, 16, JUDGED, 15);
    FOR_DEVICES (device) {
        assert_true(RECALL(&cagra_index, device, &input, MODE_QUERY, DEFAULTS) > 0.995);
        assert_true(RECALL(&nndescent_index, device, &input, MODE_SELF,
                           GIVEN({"degree", 8}, {"beam_width", 32})) > 0.98);
        assert_true(RECALL(&cagra_index, device, &input, MODE_QUERY,
                           GIVEN({"degree", 8}, {"n_trees", 0}, {"max_beam_iters", 1})) < 0.5);
    }
    input_destroy(&input);
}

// Without trees, only the landmarks lead to a cluster.
TEST(clusters_that_no_edge_joins_are_found) {
    Input input = islands(100, 30, 10), beyond = islands(100, 30, 45);
    FOR_DEVICES (device) {
        assert_true(RECALL(&cagra_index, device, &input, MODE_QUERY,
                           GIVEN({"degree", 12}, {"n_trees", 0})) > 0.99);
        assert_true(RECALL(&cagra_index, device, &beyond, MODE_QUERY, GIVEN({"degree", 12})) >
                    0.99);
    }
    input_destroy(&input);
    input_destroy(&beyond);
}

// Each point has more copies than a list has places.
TEST(copies_do_not_cut_the_graph) {
    enum { DISTINCT = 400, COPIES = 20 };
    Input input = input_clustered(5, (size_t)DISTINCT * COPIES, 16, JUDGED, 50);
    for (size_t row = DISTINCT; row < input.base.rows; row++)
        memcpy(matrix_row(&input.base, row), matrix_row(&input.base, row % DISTINCT),
               input.base.dim * sizeof(float));
    FOR_DEVICES (device)
        for (Mode mode = MODE_QUERY; mode <= MODE_SELF; mode++)
            assert_true(RECALL(&cagra_index, device, &input, mode, GIVEN({"degree", 8})) > 0.99);
    input_destroy(&input);
}

// Normal points, each from `least` to `most` times with a little noise. The queries are fresh ones.
static Input near_copies(size_t n, size_t dim, size_t least, size_t most, size_t k) {
    Input input = input_clustered(12, n, dim, JUDGED, k);
    Random random = random_stream(12, "near-copies", 0);
    for (size_t i = 0; i < input.queries.rows * input.queries.dim; i++)
        input.queries.values[i] = (float)random_normal(&random);
    for (size_t row = 0, first = 0, end = 0; row < n; row++) {
        if (row == end) {
            first = row;
            end = row + least + random_below(&random, most - least + 1);
        }
        for (size_t d = 0; d < input.base.dim; d++)
            matrix_row(&input.base, row)[d] =
                (float)(row == first
                            ? random_normal(&random)
                            : matrix_row(&input.base, first)[d] + 1e-3 * random_normal(&random));
    }
    return input;
}

// A list has room for two or three groups, and the beam for a few more.
TEST(near_copies_do_not_crowd_out_the_graph) {
    Input triples = near_copies(2400, 16, 3, 3, 6), mixed = near_copies(2400, 16, 1, 14, 10);
    const Given *narrow = GIVEN({"degree", 12}, {"beam_width", 32});
    FOR_DEVICES (device)
        assert_true(RECALL(&nndescent_index, device, &mixed, MODE_QUERY, narrow) > 0.98);
    assert_true(RECALL(&nndescent_index, devices, &triples, MODE_QUERY, narrow) > 0.98);
    for (Mode mode = MODE_QUERY; mode <= MODE_EXTRACT; mode++)
        assert_true(RECALL(&cagra_index, devices, &mixed, mode, narrow) > 0.98);
    input_destroy(&triples);
    input_destroy(&mixed);
}

// Near the centre, one group would be in every list.
TEST(one_large_group_of_near_copies_does_not_either) {
    Input input = near_copies(3100, 32, 1, 1, 10);
    for (size_t i = 0; i < 1100 * input.base.dim; i++)
        input.base.values[i] *= 1e-4F;
    assert_true(RECALL(&nndescent_index, devices, &input, MODE_EXTRACT, GIVEN({"degree", 10})) >
                0.96);
    input_destroy(&input);
}

TEST(an_upper_layer_is_saved_and_loaded) {
    static const ArchiveFormat format = {"graph test", 1};
    Input input = near_copies(1200, 16, 1, 14, 10);
    const DataShape shape = {input.base.rows, input.base.dim, input.queries.rows, input.k};
    void *params = params_with(&cagra_index.params, &shape, GIVEN({"degree", 12}));
    char path[] = "/tmp/anngrid-graph-XXXXXX";
    close(mkstemp(path));
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const IndexInput given = {
            .device = devices, .base = vectors_of(&input.base), .metric = metric};
        Index indices[2] = {0};
        ArchiveWriter writer = {0};
        ArchiveReader reader = {0};
        assert_ok(index_build(&cagra_index, params, &given, &indices[0], &failure));
        assert_ok(archive_begin(path, &format, &writer, &failure));
        assert_ok(index_save(&indices[0], &writer, &failure));
        assert_ok(archive_commit(&writer, &failure));
        archive_discard(&writer);
        assert_ok(archive_open(path, &format, &reader, &failure));
        assert_ok(index_load(&cagra_index, params, &given, &reader, true, &indices[1], &failure));
        assert_ok(archive_check_end(&reader, &failure));
        archive_close(&reader);
        Neighbours found[2];
        uint64_t evaluations[2] = {0};
        for (size_t i = 0; i < 2; i++) {
            assert_ok(neighbours_create(JUDGED, input.k, &found[i], &failure));
            assert_ok(index_search(&indices[i],
                                   &(SearchRequest){MODE_QUERY, input.queries, .params = params},
                                   &found[i], &evaluations[i], &failure));
            index_destroy(&indices[i]);
        }
        assert_memory_equal(found[0].ids, found[1].ids, JUDGED * input.k * sizeof(int32_t));
        assert_int_equal(evaluations[0], evaluations[1]);
        neighbours_destroy(&found[0]);
        neighbours_destroy(&found[1]);
    }
    unlink(path);
    free(params);
    input_destroy(&input);
}

// Squares of these leave float32's range. Most rows are zero, or else of another magnitude.
TEST(magnitudes_do_not_blind_a_graph) {
    static const float factors[][2] = {{1e-30F, 0}, {1e25F, 0}, {1, 1e25F}};
    for (size_t f = 0; f < COUNT_OF(factors); f++) {
        Input input = input_clustered(11, 3000, 8, JUDGED, 10);
        for (size_t i = 0; i < input.base.rows * 8; i++)
            input.base.values[i] *= factors[f][i / 8 % 5 > 1];
        for (size_t i = 0; i < input.queries.rows * 8; i++)
            input.queries.values[i] *= factors[f][0];
        FOR_DEVICES (device)
            assert_true(RECALL(&cagra_index, device, &input, MODE_QUERY, GIVEN({"degree", 12})) >
                        0.98);
        input_destroy(&input);
    }
}

// The search meets more nodes than its table of seen nodes has slots.
TEST(a_full_table_costs_no_neighbour) {
    Input input = input_clustered(6, 6000, 6, 3, 1000);
    for (size_t i = 0; i < input.base.rows * input.base.dim; i++)
        input.base.values[i] = fmodf(input.base.values[i], 1); // no clusters are left
    FOR_DEVICES (device)
        assert_true(RECALL(&cagra_index, device, &input, MODE_QUERY,
                           GIVEN({"degree", 12}, {"beam_width", 4096}, {"n_entry_points", 1})) ==
                    1);
    input_destroy(&input);
}

TEST(the_cpu_gives_one_answer_on_any_number_of_threads) {
    Input input = input_clustered(7, 5000, 24, 1, 10);
    Neighbours found[2];
    for (size_t i = 0; i < 2; i++) {
        host_apply(&(HostParams){.threads = i ? 1 : 5});
        assert_ok(try_answer(
            &(Trial){&cagra_index, devices, &input, MODE_SELF,
                     GIVEN({"degree", 5}, {"n_trees", 2}, {"refine_knn", 1}, {"beam_width", 10})},
            &found[i]));
    }
    host_apply(&(HostParams){.threads = devices[0].threads});
    assert_memory_equal(found[0].ids, found[1].ids, input.base.rows * input.k * sizeof(int32_t));
    neighbours_destroy(&found[0]);
    neighbours_destroy(&found[1]);
    input_destroy(&input);
}

TEST(auto_sends_a_handful_of_queries_to_the_cpu) {
    Device device = devices[1];
    device.threads = 1;
    for (size_t queries = 2; queries <= 20; queries *= 10) {
        Input input = input_clustered(8, 300, 8, queries, 5);
        for (int automatic = 0; automatic < 2; automatic++) {
            device.params.device = automatic ? "auto" : "opencl";
            const size_t before = cl_launch_count(device.opencl, "beam_search");
            assert_true(RECALL(&cagra_index, &device, &input, MODE_QUERY, DEFAULTS) == 1);
            assert_int_equal(cl_launch_count(device.opencl, "beam_search") - before,
                             automatic && queries == 2 ? 0 : 1);
        }
        input_destroy(&input);
    }
}

// Queries are split to fit the device. A graph cannot be, and is refused instead.
TEST(a_memory_cap_never_gives_a_wrong_answer) {
    Device device;
    assert_ok(device_open(&(DeviceParams){.device = "opencl", .device_memory_mb = 0.25},
                          &(HostParams){0}, &device, &failure));
    Input fits = input_clustered(9, 200, 8, 5000, 10), large = input_clustered(9, 2000, 8, 1, 10);
    assert_true(RECALL(&cagra_index, &device, &fits, MODE_QUERY, GIVEN({"degree", 16})) > 0.99);
    assert_true(cl_launch_count(device.opencl, "beam_search") > 2);
    assert_refused(&(Trial){&cagra_index, &device, &large, MODE_QUERY, DEFAULTS},
                   "device_memory_mb");
    input_destroy(&fits);
    input_destroy(&large);
    device_close(&device);
}

TEST(what_cannot_be_served_is_refused_and_not_clamped) {
    Input input = input_clustered(10, 50, 4, 1, 10);
#define REFUSED(type, mode, words, ...)                                                            \
    assert_refused(&(Trial){type, devices, &input, mode, GIVEN(__VA_ARGS__)}, words)
    REFUSED(&cagra_index, MODE_QUERY, "beam_width 9 is less than k 10", {"beam_width", 9});
    REFUSED(&cagra_index, MODE_QUERY, "degree 50 is more than the 49", {"degree", 50});
    REFUSED(&cagra_index, MODE_QUERY, "build_k 50 is more than the 49", {"build_k", 50});
    REFUSED(&cagra_index, MODE_QUERY, "build_k 8 is less than degree", {"build_k", 8});
    REFUSED(&cagra_index, MODE_QUERY, "n_entry_points 65 is more", {"beam_width", 64},
            {"n_entry_points", 65});
    REFUSED(&nndescent_index, MODE_EXTRACT, "raise degree", {"degree", 8});
    REFUSED(&ivf_index, MODE_EXTRACT, "no graph", {"nlist", 2});
    input_destroy(&input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_phase_improves_a_random_graph),
        cmocka_unit_test(more_lists_or_axes_give_a_better_graph),
        cmocka_unit_test(a_few_axes_serve_points_that_span_no_more),
        cmocka_unit_test(an_answer_does_not_depend_on_its_batch),
        cmocka_unit_test(a_large_delta_stops_after_one_round),
        cmocka_unit_test(a_search_walks_the_graph_and_stops_when_told),
        cmocka_unit_test(clusters_that_no_edge_joins_are_found),
        cmocka_unit_test(copies_do_not_cut_the_graph),
        cmocka_unit_test(near_copies_do_not_crowd_out_the_graph),
        cmocka_unit_test(one_large_group_of_near_copies_does_not_either),
        cmocka_unit_test(an_upper_layer_is_saved_and_loaded),
        cmocka_unit_test(magnitudes_do_not_blind_a_graph),
        cmocka_unit_test(a_full_table_costs_no_neighbour),
        cmocka_unit_test(the_cpu_gives_one_answer_on_any_number_of_threads),
        cmocka_unit_test(auto_sends_a_handful_of_queries_to_the_cpu),
        cmocka_unit_test(a_memory_cap_never_gives_a_wrong_answer),
        cmocka_unit_test(what_cannot_be_served_is_refused_and_not_clamped),
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        assert_ok(device_open(&variants[i], &(HostParams){0}, &devices[i], &failure));
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        device_close(&devices[i]);
    return failures;
}
