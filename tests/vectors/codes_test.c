// Scalar codes under every index and metric. With the argument "opencl" it checks that device, and
// otherwise the CPU.
#include "indices/index.h"
#include "tests/indices/inputs.h"
#include "tests/support/defaults.h"
#include "tests/support/oracle.h"
#include "tests/support/shipped_indices.h"
#include "tests/support/unit.h"

enum { K = 10, QUERIES = 100 };

static Device device;

static bool on_opencl(void) {
    return device.opencl;
}

// Rows whose variance falls from one direction to the next, as in embeddings.
static void draw(Matrix *rows, size_t count, size_t dim, const char *purpose) {
    assert_ok(matrix_create(count, dim, rows, &failure));
    Random random = random_stream(1, purpose, 0);
    for (size_t i = 0; i < count * dim; i++)
        rows->values[i] = (float)(0.3 + random_normal(&random) * exp(-(double)(i % dim) / 10));
}

static Input embeddings(size_t n, size_t dim) {
    Input input = {.k = K};
    draw(&input.base, n, dim, "base");
    draw(&input.queries, QUERIES, dim, "queries");
    return input;
}

typedef struct {
    Index index;
    void *params;
    const Input *input;
} Built;

static Status try_build(const IndexType *type, const Input *input, Metric metric, StoreParams store,
                        Built *built) {
    const DataShape shape = {input->base.rows, input->base.dim, input->queries.rows, input->k};
    const double lists = fmin(8, (double)shape.n);
    *built = (Built){.input = input};
    built->params =
        PARAMS_WITH(&type->params, &shape, {"nlist", lists}, {"clusters", lists},
                    {"nprobe", fmax(1, lists - 1)}, {"related", lists - 1}, {"n_trees", 2},
                    {"max_iters", 3}, {"beam_width", fmax(128, (double)shape.k)});
    return index_build(type, built->params,
                       &(IndexInput){&device, vectors_of(&input->base), metric, .store = store},
                       &built->index, &failure);
}

static Built build(const IndexType *type, const Input *input, Metric metric, StoreParams store) {
    Built built;
    assert_ok(try_build(type, input, metric, store, &built));
    return built;
}

static void built_destroy(Built *built) {
    index_destroy(&built->index);
    free(built->params);
}

static Neighbours search(const Built *built, double rerank, size_t batch) {
    const Matrix *queries = &built->input->queries;
    Neighbours found;
    assert_ok(neighbours_create(queries->rows, built->input->k, &found, &failure));
    for (size_t first = 0; first < queries->rows; first += batch) {
        Neighbours part = neighbours_slice(&found, first, batch);
        const SearchRequest request = {MODE_QUERY, matrix_slice(queries, first, batch),
                                       built->params, rerank};
        assert_ok(index_search(&built->index, &request, &part, &(uint64_t){0}, &failure));
    }
    return found;
}

static void assert_same_ids_together_and_alone(const Built *built) {
    Neighbours together = search(built, 0, QUERIES), alone = search(built, 0, 1);
    assert_memory_equal(together.ids, alone.ids, sizeof(int32_t[QUERIES * K]));
    neighbours_destroy(&together);
    neighbours_destroy(&alone);
}

static Oracle oracle_of(const Built *built) {
    const Matrix *base = &built->input->base;
    return (Oracle){base->values, base->rows, base->dim,
                    oracle_metric(metric_names[built->index.input.metric])};
}

// With originals, every distance has to be exact too.
static double recall_of(const Built *built, double rerank) {
    const Input *input = built->input;
    const Oracle oracle = oracle_of(built);
    Neighbours found = search(built, rerank, input->queries.rows), truth;
    assert_ok(neighbours_create(found.rows, found.k, &truth, &failure));
    Device cpu = device;
    cpu.opencl = NULL;
    assert_ok(exact_search(
        &(IndexInput){&cpu, vectors_of(&input->base), .metric = built->index.input.metric},
        &input->queries, &truth, &failure));
    size_t hits = 0;
    for (size_t q = 0; q < found.rows; q++) {
        const float *query = matrix_row(&input->queries, q);
        const Neighbours row = neighbours_slice(&found, q, 1);
        const char *fault =
            oracle_judge(&oracle, query, row.ids, row.distances, row.k, false, NULL);
        if (fault && built->index.input.store.originals != ORIGINALS_NONE)
            fail_msg("%s, query %zu: %s", built->index.type->name, q, fault);
        const long double kth = oracle_distance(&oracle, query, truth.ids[(q + 1) * row.k - 1]);
        for (size_t i = 0; i < row.k && row.ids[i] != NO_NEIGHBOUR; i++)
            hits += oracle_distance(&oracle, query, row.ids[i]) <= kth;
    }
    const double recall = (double)hits / (double)(found.rows * found.k);
    neighbours_destroy(&found);
    neighbours_destroy(&truth);
    return recall;
}

TEST(every_codec_finds_the_neighbours_with_their_exact_distances) {
    static const struct {
        StoreParams store;
        double least_recall;
    } cases[] = {
        {{.codes = CODES_INT8}, 0.98},
        {{CODES_INT8, .code_dim = 40, .originals = ORIGINALS_MAPPED}, 0.98},
        {{.codes = CODES_INT4}, 0.98},
        {{.codes = CODES_BINARY}, 0.8},
    };
    Input input = embeddings(on_opencl() ? 500 : 1200, 70);
    for (const IndexType *const *type = index_types; *type; type++) {
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            for (size_t i = 0; i < (on_opencl() ? 2 : COUNT_OF(cases)); i++) {
                Built built = build(*type, &input, metric, cases[i].store);
                const double recall = recall_of(&built, 0);
                if (recall < cases[i].least_recall)
                    fail_msg("%s, metric %d, case %zu: recall %g", (*type)->name, metric, i,
                             recall);
                built_destroy(&built);
            }
        }
    }
    input_destroy(&input);
}

TEST(more_bits_and_more_reranking_find_more) {
    Input input = embeddings(1500, 64);
    double below = 0;
    for (Codes codes = CODES_BINARY; codes >= CODES_INT8; codes--) {
        Built built =
            build(&exhaustive_index, &input, METRIC_EUCLIDEAN, (StoreParams){.codes = codes});
        const double few = recall_of(&built, 1), many = recall_of(&built, 8);
        assert_true(below < few && few < many);
        below = few;
        built_destroy(&built);
    }
    assert_true(below > 0.97);
    input_destroy(&input);
}

TEST(without_originals_the_distances_are_close_and_the_index_is_small) {
    Input input = embeddings(1000, 128);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        Built built = build(&exhaustive_index, &input, metric,
                            (StoreParams){CODES_INT8, .originals = ORIGINALS_NONE});
        const Oracle oracle = oracle_of(&built);
        Neighbours found = search(&built, 0, QUERIES);
        for (size_t i = 0; i < found.rows * K; i++) {
            const double exact =
                (double)oracle_distance(&oracle, matrix_row(&input.queries, i / K), found.ids[i]);
            assert_near(found.distances[i], exact, 0.03 * fabs(exact));
            assert_true(i % K == 0 || found.distances[i - 1] <= found.distances[i]);
        }
        assert_true(on_opencl() ||
                    index_footprint(&built.index).host < 0.28 * (double)matrix_bytes(&input.base));
        neighbours_destroy(&found);
        built_destroy(&built);
    }
    input_destroy(&input);
}

TEST(mapped_originals_are_counted_apart) {
    Input input = embeddings(600, 32);
    for (const IndexType *const *type = index_types; *type; type++) {
        Built held = build(*type, &input, METRIC_EUCLIDEAN, (StoreParams){.codes = CODES_INT8});
        Built mapped = build(*type, &input, METRIC_EUCLIDEAN,
                             (StoreParams){CODES_INT8, .originals = ORIGINALS_MAPPED});
        assert_int_equal(index_mapped_bytes(&held.index), 0);
        assert_int_equal(index_mapped_bytes(&mapped.index), matrix_bytes(&input.base));
        assert_int_equal(index_footprint(&held.index).host - index_footprint(&mapped.index).host,
                         matrix_bytes(&input.base));
        built_destroy(&held);
        built_destroy(&mapped);
    }
    input_destroy(&input);
}

TEST(an_answer_does_not_depend_on_the_size_of_its_call) {
    Input input = embeddings(1500, 70);
    for (const IndexType *const *type = index_types; *type; type++) {
        Built built =
            build(*type, &input, METRIC_COSINE, (StoreParams){CODES_INT4, .code_dim = 48});
        assert_same_ids_together_and_alone(&built);
        built_destroy(&built);
    }
    input_destroy(&input);
}

// Ties, copies, zeros, offsets, outliers and extreme scales.
TEST(hard_inputs_get_sound_answers_or_a_refusal) {
    static const char *const types[] = {"exhaustive", "ivf", "cagra"};
    size_t turn = 0, refusals = 0;
    for (const InputFamily *family = input_families; family->name; family++) {
        for (size_t number = 0; number < family->count; number++) {
            Input input = family->make(number);
            for (Metric metric = 0; metric < METRIC_COUNT; metric++, turn++) {
                const StoreParams store = {CODES_INT8 + turn / 9 % 3, .originals = turn / 27 % 3};
                Built built;
                const Status status = try_build(index_type_named(types[(turn + turn / 3) % 3]),
                                                &input, metric, store, &built);
                if (status == STATUS_OK)
                    recall_of(&built, 0);
                else
                    assert_int_equal(status, STATUS_UNSUPPORTED);
                refusals += status != STATUS_OK;
                built_destroy(&built);
            }
            input_destroy(&input);
        }
    }
    assert_in_range(refusals, 1, turn / 4);
}

// The fit sees hardly any of the crowd, and the codes cannot tell its members apart.
TEST(queries_in_a_rare_tight_cluster_still_find_their_neighbours) {
    enum { ROWS = 12000, CROWD = 300, DIM = 64 };
    Input input = embeddings(ROWS, DIM);
    for (size_t d = 0; d < DIM; d++) {
        for (size_t row = 0; row < CROWD; row++)
            matrix_row(&input.base, row * 40)[d] = 1 + 1e-3F * matrix_row(&input.base, row * 40)[d];
        for (size_t q = 0; q < QUERIES; q++)
            matrix_row(&input.queries, q)[d] = 1 + 1e-3F * matrix_row(&input.queries, q)[d];
    }
    static const char *const types[] = {"ivf", "cagra"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Built built = build(index_type_named(types[i]), &input, METRIC_EUCLIDEAN,
                            (StoreParams){.codes = CODES_AUTO});
        assert_true(built.index.input.coding || !coding_is_fast_on(&device));
        assert_true(recall_of(&built, 0) > 0.97);
        built_destroy(&built);
    }
    input_destroy(&input);
}

TEST(ties_that_fill_a_pool_leave_room_for_a_nearer_point) {
    Input input = embeddings(700, 16);
    input.queries.rows = 1;
    for (size_t i = 0; i < input.base.rows * 16; i++)
        input.base.values[i] = input.queries.values[i % 16] + (i / 16 == 650 ? 0 : 1);
    Built built = build(&exhaustive_index, &input, METRIC_EUCLIDEAN,
                        (StoreParams){CODES_INT8, .originals = ORIGINALS_NONE});
    Neighbours found = search(&built, 0, 1);
    assert_int_equal(found.ids[0], 650);
    assert_int_not_equal(found.ids[K - 1], NO_NEIGHBOUR);
    neighbours_destroy(&found);
    built_destroy(&built);
    input_destroy(&input);
}

static const Quantiser *choice_for(const char *type, const Input *input, Built *built) {
    *built =
        build(index_type_named(type), input, METRIC_EUCLIDEAN, (StoreParams){.codes = CODES_AUTO});
    return built->index.input.coding ? &built->index.input.coding->quantiser : NULL;
}

TEST(auto_projects_where_it_can_and_leaves_alone_what_codes_would_spoil) {
    Input input = embeddings(10000, 256);
    Built built;
    const Quantiser *quantiser = choice_for("ivf", &input, &built);
    assert_true(!coding_is_fast_on(&device) || (quantiser && code_dim(quantiser->shape) < 128));
    assert_true(recall_of(&built, 0) > 0.99);
    built_destroy(&built);
    assert_null(choice_for("exhaustive", &input, &built));
    built_destroy(&built);

    for (size_t i = 0; i < input.base.rows * input.base.dim; i++) // two clusters, far apart
        input.base.values[i] += i / input.base.dim % 2 ? 1e4F : 0;
    assert_null(choice_for("ivf", &input, &built));
    built_destroy(&built);
    input_destroy(&input);
}

TEST(a_graph_with_codes_reads_out_the_same_neighbours) {
    Input input = embeddings(400, 20);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        Neighbours found[2];
        for (size_t coded = 0; coded < 2; coded++) {
            const StoreParams store = {coded ? CODES_INT8 : CODES_NONE,
                                       .originals = coded ? ORIGINALS_MAPPED : ORIGINALS_MEMORY};
            Built built = build(index_type_named("cagra"), &input, metric, store);
            assert_ok(neighbours_create(input.base.rows, K, &found[coded], &failure));
            assert_ok(index_search(&built.index,
                                   &(SearchRequest){MODE_EXTRACT, .params = built.params},
                                   &found[coded], &(uint64_t){0}, &failure));
            built_destroy(&built);
        }
        assert_memory_equal(found[0].ids, found[1].ids, input.base.rows * K * sizeof(int32_t));
        neighbours_destroy(&found[0]);
        neighbours_destroy(&found[1]);
    }
    input_destroy(&input);
}

TEST(a_graph_without_originals_keeps_only_the_edges_that_it_searches) {
    enum { ROWS = 400 };
    Input input = embeddings(ROWS, 20);
    const IndexType *type = index_type_named("cagra");
    Built mapped = build(type, &input, METRIC_EUCLIDEAN,
                         (StoreParams){CODES_INT8, .originals = ORIGINALS_MAPPED});
    Built bare = build(type, &input, METRIC_EUCLIDEAN,
                       (StoreParams){CODES_INT8, .originals = ORIGINALS_NONE});
    assert_int_equal(index_footprint(&mapped.index).host - index_footprint(&bare.index).host,
                     ROWS * type->degree(bare.params) * sizeof(int32_t));
    assert_true(recall_of(&bare, 0) > 0.95);
    Neighbours found;
    assert_ok(neighbours_create(ROWS, K, &found, &failure));
    assert_int_equal(index_search(&bare.index,
                                  &(SearchRequest){MODE_EXTRACT, .params = bare.params}, &found,
                                  &(uint64_t){0}, &failure),
                     STATUS_UNSUPPORTED);
    neighbours_destroy(&found);
    built_destroy(&mapped);
    built_destroy(&bare);
    input_destroy(&input);
}

// Half of the queries vary along the axes that the projection drops, so their first pools fail.
TEST(queries_unlike_the_base_find_their_neighbours_in_calls_of_any_size) {
    enum { DIM = 64, KEPT = 24 };
    Input input = embeddings(4000, DIM);
    Random random = random_stream(1, "unlike", 0);
    for (size_t q = 0; q < QUERIES; q += 2)
        for (size_t d = KEPT; d < DIM; d++)
            matrix_row(&input.queries, q)[d] += 1.5F * (float)random_normal(&random);
    static const char *const types[] = {"exhaustive", "ivf"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Built built = build(index_type_named(types[i]), &input, METRIC_EUCLIDEAN,
                            (StoreParams){CODES_INT8, .code_dim = KEPT});
        const double first_pool = recall_of(&built, built.index.input.coding->quantiser.expansion);
        assert_true(first_pool < 0.95);
        assert_true(recall_of(&built, 0) > (built.index.type->exhaustive ? 0.99 : first_pool));
        assert_same_ids_together_and_alone(&built);
        built_destroy(&built);
    }
    input_destroy(&input);
}

int main(int count, char **words) {
    const char *device_name = count > 1 ? words[1] : "cpu";
    if (device_open(&(DeviceParams){.device = device_name}, &(HostParams){0}, &device, &failure) !=
        STATUS_OK)
        return 1;
    const struct CMUnitTest any[] = {
        cmocka_unit_test(every_codec_finds_the_neighbours_with_their_exact_distances),
        cmocka_unit_test(without_originals_the_distances_are_close_and_the_index_is_small),
        cmocka_unit_test(more_bits_and_more_reranking_find_more),
        cmocka_unit_test(a_graph_with_codes_reads_out_the_same_neighbours),
        cmocka_unit_test(mapped_originals_are_counted_apart),
        cmocka_unit_test(an_answer_does_not_depend_on_the_size_of_its_call),
        cmocka_unit_test(hard_inputs_get_sound_answers_or_a_refusal),
        cmocka_unit_test(queries_in_a_rare_tight_cluster_still_find_their_neighbours),
        cmocka_unit_test(queries_unlike_the_base_find_their_neighbours_in_calls_of_any_size),
        cmocka_unit_test(a_graph_without_originals_keeps_only_the_edges_that_it_searches),
        cmocka_unit_test(ties_that_fill_a_pool_leave_room_for_a_nearer_point),
        cmocka_unit_test(auto_projects_where_it_can_and_leaves_alone_what_codes_would_spoil),
    };
    enum { OPENCL_TESTS = 4 };
    const int failed = _cmocka_run_group_tests(
        "codes", any, on_opencl() ? OPENCL_TESTS : COUNT_OF(any), NULL, NULL);
    device_close(&device);
    return failed;
}
