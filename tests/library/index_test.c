// Building and searching through anngrid.h, and what it refuses.
#include "tests/library/support.h"
#include "tests/support/oracle.h"

#include <math.h>
#include <omp.h>

enum { N = 400, DIM = 8, QUERIES = 30, K = 10 };

static Input input;

// Destroys `found`.
static void assert_judged(Neighbours found, const Matrix *queries, Metric metric, bool exact) {
    const Oracle oracle = {input.base.values, N, DIM, oracle_metric(metric_names[metric])};
    for (size_t query = 0; query < found.rows; query++) {
        const Neighbours row = neighbours_slice(&found, query, 1);
        assert_int_not_equal(row.ids[0], NO_NEIGHBOUR);
        assert_null(oracle_judge(&oracle, matrix_row(queries, query), row.ids, row.distances, row.k,
                                 exact, NULL));
    }
    neighbours_destroy(&found);
}

TEST(every_type_answers_under_every_metric) {
    for (const IndexType *const *type = index_types; *type; type++) {
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            const OptionText option = metric_option(metric);
            anngrid_index *index = build((*type)->name, &input, OPTIONS(option.text));
            assert_int_equal(anngrid_index_rows(index), N);
            assert_int_equal(anngrid_index_dim(index), DIM);
            assert_judged(search(index, &input, NULL), &input.queries, metric, (*type)->exhaustive);
            anngrid_index_free(index);
        }
    }
}

TEST(an_index_has_its_own_vectors_unless_it_borrows_them) {
    float values[] = {0, 10, 20};
    const anngrid_vectors base = {values, 3, 1}, query = {(const float[]){9}, 1, 1};
    anngrid_index *copying = NULL, *borrowing = NULL;
    assert_done(anngrid_index_build("exhaustive", base, NULL, &copying));
    assert_done(anngrid_index_build("exhaustive", base, OPTIONS("vectors=borrow"), &borrowing));
    values[2] = 9;
    int32_t id = -1;
    assert_done(anngrid_index_search(copying, query, 1, NULL, &id, NULL));
    assert_int_equal(id, 1);
    assert_done(anngrid_index_search(borrowing, query, 1, NULL, &id, NULL));
    assert_int_equal(id, 2);
    anngrid_index_free(copying);
    anngrid_index_free(borrowing);
}

TEST(options_of_a_search_prevail_for_that_call_alone) {
    anngrid_index *narrow = build("ivf", &input, OPTIONS("nlist=50", "nprobe=1")),
                  *usual = build("ivf", &input, OPTIONS("nlist=50"));
    assert_judged(search(narrow, &input, OPTIONS("nprobe=50", "threads=3")), &input.queries,
                  METRIC_EUCLIDEAN, true);
    assert_true(
        same_answers(search(narrow, &input, NULL), search(usual, &input, OPTIONS("nprobe=1"))));
    assert_false(same_answers(search(narrow, &input, NULL), search(usual, &input, NULL)));
    assert_true(
        same_answers(search(narrow, &input, OPTIONS("nprobe=auto")), search(usual, &input, NULL)));
    anngrid_index_free(narrow);
    anngrid_index_free(usual);
}

TEST(a_default_follows_k_and_a_given_value_does_not) {
    const Input wide = {input.base, input.queries, 300};
    anngrid_index *usual = build("cagra", &input, NULL),
                  *fixed = build("cagra", &input, OPTIONS("beam_width=32"));
    assert_judged(search(usual, &wide, NULL), &input.queries, METRIC_EUCLIDEAN, true);
    int32_t ids[300];
    assert_refused(anngrid_index_search(fixed, (anngrid_vectors){input.queries.values, 1, DIM}, 300,
                                        NULL, ids, NULL),
                   ANNGRID_UNSUPPORTED, "beam_width 32 is less than k 300");
    anngrid_index_free(usual);
    anngrid_index_free(fixed);
}

TEST(a_knn_graph_leaves_each_row_out_unless_told_otherwise) {
    const anngrid_vectors base = public_vectors(&input.base);
    const char *const *fixed = OPTIONS("effort=fixed"); // or so few points get exact search
    for (const IndexType *const *type = index_types; *type; type++) {
        Neighbours with, without;
        assert_ok(neighbours_create(N, K + 1, &with, &failure));
        assert_ok(neighbours_create(N, K, &without, &failure));
        const char *name = (*type)->name;
        int32_t ids[N * K];
        assert_done(anngrid_knn_graph(name, base, K + 1, OPTIONS("self=include", "effort=fixed"),
                                      with.ids, with.distances));
        assert_done(anngrid_knn_graph(name, base, K, fixed, without.ids, without.distances));
        assert_done(anngrid_knn_graph(name, base, K, fixed, ids, NULL));
        assert_memory_equal(ids, without.ids, sizeof ids);
        for (size_t row = 0; row < N; row++) {
            const Neighbours own = neighbours_slice(&with, row, 1);
            assert_int_equal(own.ids[0], row);
            assert_memory_equal(own.ids + 1, without.ids + row * K, K * sizeof(int32_t));
            assert_memory_equal(own.distances + 1, without.distances + row * K, K * sizeof(float));
        }
        assert_judged(with, &input.base, METRIC_EUCLIDEAN, (*type)->exhaustive);
        neighbours_destroy(&without);
    }
}

static size_t count_empty(const Neighbours *found) {
    size_t empty = 0;
    for (size_t i = 0; i < found->rows * found->k; i++)
        empty += found->ids[i] == NO_NEIGHBOUR;
    return empty;
}

static void assert_fills_every_place(const char *type, const char *const *options, Metric metric) {
    anngrid_index *index = build(type, &input, options);
    for (size_t k = N / 8; k <= N; k *= 8) {
        const Neighbours found = search(index, &(Input){input.base, input.queries, k}, NULL);
        assert_int_equal(count_empty(&found), 0);
        assert_judged(found, &input.queries, metric, k == N);
    }
    anngrid_index_free(index);
}

TEST(default_search_parameters_leave_no_place_empty) {
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const OptionText option = metric_option(metric);
        for (const IndexType *const *type = index_types; *type; type++)
            assert_fills_every_place((*type)->name, OPTIONS(option.text), metric);
        assert_fills_every_place("ivf", OPTIONS(option.text, "nlist=400"), metric);
        assert_fills_every_place("cagra", OPTIONS(option.text, "degree=1"), metric);
    }
    assert_fills_every_place("kmeans", OPTIONS("device=opencl"), METRIC_EUCLIDEAN);
}

TEST(a_given_search_parameter_may_leave_places_empty) {
    const Input all = {input.base, input.queries, N};
    anngrid_index *index = build("ivf", &input, OPTIONS("nprobe=1"));
    Neighbours told = search(index, &all, NULL),
               usual = search(index, &all, OPTIONS("nprobe=auto"));
    assert_true(count_empty(&told) > 0 && count_empty(&usual) == 0);
    neighbours_destroy(&told);
    neighbours_destroy(&usual);
    anngrid_index_free(index);
}

// Of each row's one nearest other row.
static double graph_recall(const char *type, anngrid_vectors base, const char *const *options,
                           const int32_t *truth) {
    int32_t *ids = test_malloc(base.rows * sizeof *ids);
    assert_done(anngrid_knn_graph(type, base, 1, options, ids, NULL));
    size_t hits = 0;
    for (size_t row = 0; row < base.rows; row++)
        hits += ids[row] == truth[row];
    test_free(ids);
    return (double)hits / (double)base.rows;
}

TEST(a_knn_graph_delivers_its_recall) {
    enum { ROWS = 8000, COLUMNS = 6 };
    static float values[ROWS * COLUMNS];
    static int32_t truth[ROWS];
    Random random = random_stream(1, "points", 0);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = (float)random_normal(&random);
    const anngrid_vectors base = {values, ROWS, COLUMNS};
    assert_done(anngrid_knn_graph("exhaustive", base, 1, NULL, truth, NULL));
    const double fixed =
                     graph_recall("kmeans", base, OPTIONS("max_iters=2", "effort=fixed"), truth),
                 low = graph_recall("kmeans", base, OPTIONS("max_iters=2", "recall=0.8"), truth),
                 usual = graph_recall("kmeans", base, OPTIONS("max_iters=2"), truth);
    assert_true(fixed < 0.8 && low >= 0.8 && low < 0.95 && usual >= 0.95 && usual < 1);
    assert_refused(
        anngrid_knn_graph("ivf", base, 1, OPTIONS("recall=0.9", "nprobe=2"), truth, NULL),
        ANNGRID_BAD_INPUT, "one or the other");
}

static void assert_no_build(const char *type, anngrid_vectors base, const char *const *options,
                            anngrid_status status, const char *words) {
    anngrid_index *index = (anngrid_index *)&input;
    assert_refused(anngrid_index_build(type, base, options, &index), status, words);
    assert_null(index);
}

TEST(bad_options_are_named) {
    static const char *const cases[][2] = {
        {"nlists=4", "\"nlists\" is not an option of this call; choose from metric, nlist"},
        {"nlist", "write name=value"},
        {"nlist=", "nlist takes an integer from 1 to 2147483647, not \"\""},
        {"nlist=4x", "not \"4x\""},
        {"nlist=2.5", "not 2.5"},
        {"nlist=nan", "not nan"},
        {"nlist=0", "not 0"},
        {"metric=manhattan", "euclidean, cosine or ip"},
        {"device=gpu", "opencl:all or auto"},
    };
    const anngrid_vectors base = public_vectors(&input.base);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_no_build("ivf", base, OPTIONS(cases[i][0]), ANNGRID_BAD_INPUT, cases[i][1]);
    assert_no_build("ivf", base, OPTIONS("nlist=401"), ANNGRID_UNSUPPORTED, "the 400 points");
    assert_no_build("ivf", base, OPTIONS("device=opencl:99"), ANNGRID_UNSUPPORTED, "opencl:99");
    assert_no_build("hnsw", base, NULL, ANNGRID_BAD_INPUT, "choose from exhaustive, ivf");
    assert_no_build(NULL, base, NULL, ANNGRID_BAD_INPUT, "type is NULL");
}

TEST(bad_vectors_are_named) {
    float values[3000] = {0};
    assert_no_build("ivf", (anngrid_vectors){NULL, 3, 2}, NULL, ANNGRID_BAD_INPUT, "NULL");
    assert_no_build("ivf", (anngrid_vectors){values, 0, 2}, NULL, ANNGRID_BAD_INPUT, "no vectors");
    assert_no_build("ivf", (anngrid_vectors){values, 1, MAX_DIM + 1}, NULL, ANNGRID_BAD_INPUT,
                    "65,536");
    assert_no_build("ivf", (anngrid_vectors){values, SIZE_MAX, 1}, NULL, ANNGRID_BAD_INPUT,
                    "2,147,483,647");
    values[2999] = INFINITY;
    assert_no_build("ivf", (anngrid_vectors){values, 300, 10}, NULL, ANNGRID_BAD_INPUT,
                    "row 299, column 9 (counting from 0) is infinity");
    values[1503] = NAN;
    assert_no_build("ivf", (anngrid_vectors){values, 300, 10}, NULL, ANNGRID_BAD_INPUT,
                    "row 150, column 3 (counting from 0) is NaN");
}

TEST(bad_questions_are_refused) {
    anngrid_index *index = build("ivf", &input, NULL);
    const anngrid_vectors base = public_vectors(&input.base), query = {base.values, 1, DIM};
    int32_t id = 7;
    assert_refused(
        anngrid_index_search(index, (anngrid_vectors){base.values, 1, 3}, 1, NULL, &id, NULL),
        ANNGRID_BAD_INPUT, "3 dimensions, where 8 are expected");
    assert_refused(anngrid_index_search(index, query, 0, NULL, &id, NULL), ANNGRID_BAD_INPUT,
                   "from 1 to 1024, not 0");
    assert_refused(anngrid_index_search(index, query, N + 1, NULL, &id, NULL), ANNGRID_UNSUPPORTED,
                   "more than the 400 points");
    assert_refused(anngrid_index_search(index, query, 1, OPTIONS("nlist=2"), &id, NULL),
                   ANNGRID_BAD_INPUT, "choose from nprobe, rerank, threads");
    assert_refused(anngrid_index_search(index, query, 1, NULL, NULL, NULL), ANNGRID_BAD_INPUT,
                   "ids is NULL");
    assert_refused(anngrid_index_search(NULL, query, 1, NULL, &id, NULL), ANNGRID_BAD_INPUT,
                   "index is NULL");
    assert_refused(anngrid_knn_graph("ivf", base, N, NULL, &id, NULL), ANNGRID_UNSUPPORTED,
                   "k 400 is more than the 399 other points");
    assert_refused(anngrid_knn_graph("ivf", base, SIZE_MAX, NULL, &id, NULL), ANNGRID_BAD_INPUT,
                   "from 1 to 1024");
    assert_done(anngrid_index_search(index, (anngrid_vectors){NULL, 0, DIM}, 1, NULL, NULL, NULL));
    assert_int_equal(id, 7);
    anngrid_index_free(index);
}

TEST(the_thread_count_and_the_environment_stay_the_callers) {
    omp_set_num_threads(3);
    unsetenv("POCL_MAX_PTHREAD_COUNT");
    anngrid_index_free(build("ivf", &input, OPTIONS("threads=5")));
    assert_int_equal(omp_get_max_threads(), 3);
    assert_null(getenv("POCL_MAX_PTHREAD_COUNT"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_thread_count_and_the_environment_stay_the_callers),
        cmocka_unit_test(every_type_answers_under_every_metric),
        cmocka_unit_test(an_index_has_its_own_vectors_unless_it_borrows_them),
        cmocka_unit_test(options_of_a_search_prevail_for_that_call_alone),
        cmocka_unit_test(a_default_follows_k_and_a_given_value_does_not),
        cmocka_unit_test(a_knn_graph_leaves_each_row_out_unless_told_otherwise),
        cmocka_unit_test(default_search_parameters_leave_no_place_empty),
        cmocka_unit_test(a_given_search_parameter_may_leave_places_empty),
        cmocka_unit_test(a_knn_graph_delivers_its_recall),
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(bad_vectors_are_named),
        cmocka_unit_test(bad_questions_are_refused),
    };
    input = input_clustered(3, N, DIM, QUERIES, K);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    input_destroy(&input);
    return failures;
}
