// What a cluster model does in a program's memory, which the command never asks of it.
#include "tests/library/support.h"

#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

enum { N = 500, FITTED = 200, DIM = 6, K = 4 };

#define PATH "model_test.model"

static Input input;

static anngrid_vectors rows_from(size_t first, size_t count) {
    return (anngrid_vectors){matrix_row(&input.base, first), count, DIM};
}

static anngrid_model *fit_first_rows(void) {
    Matrix passing;
    assert_ok(matrix_copy(&(Matrix){input.base.values, FITTED, DIM}, &passing, &failure));
    anngrid_model *model = NULL;
    assert_done(anngrid_model_fit(public_vectors(&passing), OPTIONS("clusters=5"), &model));
    memset(passing.values, 0, matrix_bytes(&passing));
    matrix_destroy(&passing);
    return model;
}

// With every cluster taken in, the ranking is that of the kNN graph.
static void assert_holds_every_row(const anngrid_model *model) {
    static int32_t expected[N][K];
    assert_done(anngrid_knn_graph("exhaustive", rows_from(0, N), K, NULL, expected[0], NULL));
    for (size_t item = 0; item < N; item++) {
        int32_t ids[K];
        assert_done(anngrid_model_rank(model, item, SIZE_MAX, K, ids, NULL));
        assert_memory_equal(ids, expected[item], sizeof ids);
    }
    static int32_t items[N], nearest[N][K];
    for (int32_t item = 0; item < N; item++)
        items[item] = item;
    assert_done(anngrid_model_nearest(model, items, N, K, NULL, nearest[0], NULL));
    assert_memory_equal(nearest, expected, sizeof nearest);
    int32_t labels[N];
    assert_done(anngrid_model_predict(model, rows_from(0, N), NULL, labels, NULL));
    assert_memory_equal(labels, anngrid_model_stats(model)->labels, sizeof labels);
}

TEST(items_come_one_at_a_time_between_saves_and_refits) {
    anngrid_model *model = fit_first_rows();
    for (size_t row = FITTED; row < N; row++) {
        assert_done(anngrid_model_add(model, rows_from(row, 1), NULL));
        if (row % 100 == 10) {
            assert_done(anngrid_model_save(model, PATH));
            anngrid_model_free(model);
            assert_done(anngrid_model_load(PATH, &model));
        }
        if (row == 250 || row == 350)
            assert_done(anngrid_model_refit(model, NULL));
    }
    assert_int_equal(anngrid_model_stats(model)->added, N - 351);
    assert_holds_every_row(model);
    assert_done(anngrid_model_refit(model, OPTIONS("max_iters=2")));
    assert_holds_every_row(model);
    anngrid_model_free(model);
}

TEST(answers_keep_to_the_room_that_they_have) {
    anngrid_model *model = fit_first_rows();
    const anngrid_stats *stats = anngrid_model_stats(model);
    int32_t ids[6] = {[2] = 777};
    float distances[6];
    size_t count = 0;
    assert_done(anngrid_model_related(model, 9, 0, 0, NULL, &count));
    assert_int_equal(count, stats->sizes[stats->labels[9]] - 1);
    assert_done(anngrid_model_related(model, 9, 4, 2, ids, &count));
    assert_int_equal(count, FITTED - 1);
    assert_int_equal(ids[2], 777);
    assert_done(anngrid_model_similar(model, 0, 6, ids, distances));
    assert_true(ids[3] > 0 && ids[4] == -1 && ids[5] == -1 && isinf(distances[4]));
    anngrid_model_free(model);
}

TEST(a_refused_call_changes_nothing) {
    anngrid_model *model = fit_first_rows(), *none = model;
    const anngrid_stats before = *anngrid_model_stats(model);
    const anngrid_vectors row = rows_from(0, 1), narrow = {input.base.values, 1, DIM - 1};
    const anngrid_status bad = ANNGRID_BAD_INPUT;
    assert_refused(anngrid_model_add(model, narrow, NULL), bad, "5 dimensions");
    assert_refused(anngrid_model_add(model, row, OPTIONS("refit_threshold=1", "seed=1")), bad,
                   "\"seed\" is not an option");
    assert_refused(anngrid_model_refit(model, OPTIONS("metric=cosine")), bad, "\"metric\"");
    assert_refused(anngrid_model_refit(model, OPTIONS("variant=pq", "subspaces=7")),
                   ANNGRID_UNSUPPORTED, "6 dimensions");
    assert_refused(anngrid_model_rank(model, FITTED, 0, 1, (int32_t[1]){0}, NULL), bad, "0 to 199");
    assert_refused(
        anngrid_model_nearest(model, (int32_t[]){0, -1}, 2, 1, NULL, (int32_t[2]){0}, NULL), bad,
        "0 to 199");
    assert_refused(anngrid_model_similar(model, 0, 0, (int32_t[1]){0}, NULL), bad, "k takes");
    assert_refused(anngrid_model_predict(model, row, NULL, NULL, NULL), bad, "labels is NULL");
    assert_refused(anngrid_model_load("no such model", &none), bad, "no such model");
    assert_null(none);
    assert_done(anngrid_model_add(model, rows_from(0, 0), NULL));
    const anngrid_stats *after = anngrid_model_stats(model);
    assert_int_equal(after->items, before.items);
    assert_int_equal(after->refit_threshold, before.refit_threshold);
    assert_string_equal(after->options[0], "variant=lloyd");
    anngrid_model_free(model);
}

TEST(an_edit_takes_no_standard_descriptor) {
    anngrid_model *model = fit_first_rows();
    assert_done(anngrid_model_save(model, PATH));
    anngrid_model_free(model);
    const int input_copy = dup(STDIN_FILENO);
    close(STDIN_FILENO);
    assert_done(anngrid_model_edit(PATH, &model));
    assert_int_equal(fcntl(STDIN_FILENO, F_GETFD), -1);
    assert_done(anngrid_model_save(model, PATH));
    assert_int_equal(fcntl(STDIN_FILENO, F_GETFD), -1);
    anngrid_model_free(model);
    if (input_copy >= 0) {
        dup2(input_copy, STDIN_FILENO);
        close(input_copy);
    }
}

static bool is_locked(void) {
    const int descriptor = open(PATH, O_RDONLY | O_CLOEXEC);
    const bool locked = flock(descriptor, LOCK_EX | LOCK_NB) != 0;
    close(descriptor);
    return locked;
}

TEST(an_edit_keeps_its_lock_through_every_save) {
    anngrid_model *model = fit_first_rows();
    assert_done(anngrid_model_save(model, PATH));
    assert_false(is_locked());
    anngrid_model_free(model);
    assert_done(anngrid_model_edit(PATH, &model));
    for (size_t round = 0; round < 2; round++) {
        assert_true(is_locked());
        assert_done(anngrid_model_save(model, PATH));
        assert_done(anngrid_model_save(model, PATH ".copy"));
    }
    assert_true(is_locked());
    anngrid_model_free(model);
    assert_false(is_locked());
}

// The linker sends every allocation here. The one that brings the countdown to 0 fails.
static int countdown;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void *__real_memory_zeroed(size_t count, size_t size, Error *error);
void *__real_memory_aligned(size_t count, size_t size, Error *error);

static bool fails(void) {
    return countdown > 0 && --countdown == 0;
}

void *__wrap_memory_zeroed(size_t count, size_t size, Error *error) {
    return fails() ? NULL : __real_memory_zeroed(count, size, error);
}

void *__wrap_memory_aligned(size_t count, size_t size, Error *error) {
    return fails() ? NULL : __real_memory_aligned(count, size, error);
}
// NOLINTEND(bugprone-reserved-identifier)

TEST(an_addition_that_runs_out_of_memory_leaves_the_labels_where_they_were) {
    anngrid_status status = ANNGRID_FAILED;
    for (int failing = 1; status == ANNGRID_FAILED; failing++) {
        anngrid_model *model = fit_first_rows();
        const int32_t *labels = anngrid_model_stats(model)->labels;
        int32_t before[FITTED];
        memcpy(before, labels, sizeof before);
        countdown = failing;
        status = anngrid_model_add(model, rows_from(FITTED, 9), NULL);
        assert_int_equal(status, countdown > 0 ? ANNGRID_OK : ANNGRID_FAILED);
        countdown = 0;
        if (status == ANNGRID_FAILED) {
            assert_memory_equal(labels, before, sizeof before);
            assert_int_equal(anngrid_model_stats(model)->items, FITTED);
        }
        anngrid_model_free(model);
    }
}

int main(void) {
    input = input_clustered(3, N, DIM, 1, K);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_addition_that_runs_out_of_memory_leaves_the_labels_where_they_were),
        cmocka_unit_test(items_come_one_at_a_time_between_saves_and_refits),
        cmocka_unit_test(answers_keep_to_the_room_that_they_have),
        cmocka_unit_test(a_refused_call_changes_nothing),
        cmocka_unit_test(an_edit_takes_no_standard_descriptor),
        cmocka_unit_test(an_edit_keeps_its_lock_through_every_save),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    input_destroy(&input);
    remove(PATH);
    remove(PATH ".copy");
    return failed;
}
