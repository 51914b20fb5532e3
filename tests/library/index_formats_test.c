// Index files of every format still load, and answer as they did when they were saved. Their
// searches are narrow, so the answers depend on the stored structure. Never change these files.
#include "tests/library/support.h"

enum { K = 4, QUERIES = 3 };

static const struct {
    const char *name;
    int32_t ids[QUERIES * K];
} fixtures[] = {
    {"index-format-1/exhaustive-cosine", {3, 46, 59, 22, 66, 10, 30, 14, 35, 2, 34, 51}},
    {"index-format-1/ivf-euclidean", {3, 22, 31, 54, 66, 30, 57, 16, 35, 38, 65, 17}},
    {"index-format-1/ivf-ip", {20, 26, 58, 59, 56, 13, 62, 28, 45, 6, 9, -1}},
    {"index-format-1/kmeans-cosine", {3, 46, 59, 22, 66, 10, 30, 44, 35, 2, 34, 51}},
    {"index-format-1/nndescent-cosine", {3, 46, 54, -1, 66, 10, 30, -1, 35, 2, 38, -1}},
    {"index-format-1/cagra-euclidean", {3, 22, 46, -1, 66, 30, 57, -1, 51, 19, 61, -1}},
    {"index-format-1/cagra-ip", {20, 26, 58, -1, 10, 64, 66, -1, 45, 6, 9, -1}},
    {"index-format-2/cagra-upper-layer", {103, 101, 100, 102, 143, 142, 140, 141, 62, 63, 60, 61}},
    {"index-format-3/ivf-fp16-codes", {33, 41, 10, 55, 30, 3, 56, 34, 25, 66, 27, 21}},
    {"index-format-3/cagra-uint8", {68, 46, 35, 42, 22, 17, 61, 12, 22, 50, 2, 8}},
    {"index-format-3/exhaustive-int8-cosine", {41, 33, 26, 55, 30, 52, 3, 56, 28, 22, 66, 39}},
    {"index-format-3/kmeans-float32", {33, 41, 23, 10, 30, 52, 7, 15, 37, 25, 66, 27}},
    {"index-format-4/ivf-int8-ip-no-originals", {5, 62, 61, 35, 30, 24, 16, 33, 29, 59, 23, 44}},
    {"index-format-4/cagra-int8-no-originals", {27, 10, 54, 61, 25, 12, 24, 63, 49, 55, 2, 56}},
    {"index-format-4/exhaustive-binary-mapped", {27, 10, 54, 5, 3, 14, 47, 48, 55, 23, 26, 39}},
    {"index-format-4/kmeans-int4-projected", {54, 45, 67, 37, 25, 12, 24, 63, 49, 55, 28, 42}},
    {"index-format-4/nndescent-cosine", {5, 54, 61, 27, 24, 17, 9, 63, 2, 49, 55, 23}},
};

TEST(each_file_answers_as_it_did) {
    const Input input = {.queries = {(float[]){3.2F, 4.7F, -6.1F, 0.4F, 0.3F, -5.9F}, QUERIES, 2},
                         .k = K};
    for (size_t i = 0; i < COUNT_OF(fixtures); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s.index", FIXTURES, fixtures[i].name);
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
