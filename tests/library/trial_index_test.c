// The library builds, saves and loads an index that it knows only from the registry.
#include "tests/library/support.h"

#include <unistd.h>

#define PATH "trial.index"

TEST(a_trial_index_answers_the_same_once_it_is_saved_and_loaded) {
    Input input = input_clustered(1, 600, 8, 40, 5);
    anngrid_index *built = build("chunks", &input, OPTIONS("chunk_rows=20"));
    assert_done(anngrid_index_save(built, PATH));
    anngrid_index *loaded = load(PATH, NULL), *exact = build("exhaustive", &input, NULL);
    const char *const *narrow = OPTIONS("open_chunks=3"), *const *all = OPTIONS("open_chunks=30");
    assert_true(same_answers(search(built, &input, narrow), search(loaded, &input, narrow)));
    assert_false(same_answers(search(loaded, &input, narrow), search(exact, &input, NULL)));
    assert_true(same_answers(search(loaded, &input, all), search(exact, &input, NULL)));
    anngrid_index_free(built);
    anngrid_index_free(loaded);
    anngrid_index_free(exact);
    input_destroy(&input);
    unlink(PATH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trial_index_answers_the_same_once_it_is_saved_and_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
