// Index files of format 1 still load, and answer as they did when they were saved. Their searches
// are narrow, so the answers depend on the stored structure. Never change these files.
#include "tests/library/support.h"

enum { K = 4, QUERIES = 3 };

static const struct {
    const char *name;
    int32_t ids[QUERIES * K];
} fixtures[] = {
    {"exhaustive-cosine", {0}},
};

TEST(each_file_answers_as_it_did) {
    const Input input = {.queries = {(float[]){3.2F, 4.7F, -6.1F, 0.4F, 0.3F, -5.9F}, QUERIES, 2},
                         .k = K};
    for (size_t i = 0; i < COUNT_OF(fixtures); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/index-format-1/%s.index", FIXTURES, fixtures[i].name);
        anngrid_index *index = load(path, NULL);
        Neighbours found = search(index, &input, NULL);
        assert_memory_equal(found.ids, fixtures[i].ids, sizeof fixtures[i].ids);
        neighbours_destroy(&found);
        anngrid_index_free(index);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_file_answers_as_it_did)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
