// Saving and loading every registered index, and what becomes of files that were changed.
#include "tests/library/support.h"
#include "tests/support/seal.h"

#include <signal.h>
#include <sys/resource.h>

#define SAVED "saved.index"
#define CHANGED "changed.index"

typedef struct {
    char *bytes;
    size_t size;
} File;

static File read_file(const char *path) {
    File file;
    assert_ok(file_read(path, 64 * MIB, &file.bytes, &file.size, &failure));
    return file;
}

static File save(const anngrid_index *index) {
    assert_done(anngrid_index_save(index, SAVED));
    return read_file(SAVED);
}

static void write_changed(const char *bytes, size_t size) {
    FILE *stream = fopen(CHANGED, "wbe");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    fclose(stream);
}

static void replace_text(File file, const char *old, const char *new) {
    char *place = memmem(file.bytes, file.size, old, strlen(old));
    assert_non_null(place);
    memcpy(place, new, strlen(new) + 1);
    seal(file.bytes, file.size);
    write_changed(file.bytes, file.size);
}

static void assert_no_load(const char *path, const char *words) {
    anngrid_index *index = NULL;
    assert_refused(anngrid_index_load(path, NULL, &index), ANNGRID_BAD_INPUT, words);
    assert_non_null(strstr(anngrid_error(), path));
    assert_null(index);
}

// A graph is a poor one, so that its answers show any change to it.
static anngrid_index *build_briefly(const IndexType *type, const Input *input, Metric metric,
                                    const char *extra) {
    const OptionText option = metric_option(metric);
    return build(type->name, input,
                 type->degree ? OPTIONS(option.text, extra, "n_trees=2", "max_iters=1", "rho=0.2",
                                        "max_beam_iters=2")
                              : OPTIONS(option.text, extra));
}

// Returns the index as it loads with this option, which has to save the same bytes again.
static anngrid_index *reload(const anngrid_index *index, const char *option) {
    const File first = save(index);
    anngrid_index *loaded = load(SAVED, OPTIONS(option));
    const File second = save(loaded);
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.bytes, second.bytes, first.size);
    free(first.bytes);
    free(second.bytes);
    return loaded;
}

static void check_round_trip(const anngrid_index *built, const Input *input, const char *option) {
    anngrid_index *loaded = reload(built, option);
    assert_true(same_answers(search(built, input, NULL), search(loaded, input, NULL)));
    anngrid_index_free(loaded);
}

// The first of each family, which includes a single row and rows that are all equal.
TEST(a_loaded_index_answers_as_before_on_every_kind_of_input) {
    for (const InputFamily *family = input_families; family->name; family++) {
        Input input = family->make(0);
        for (const IndexType *const *type = index_types; *type; type++) {
            for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
                anngrid_index *built = build_briefly(*type, &input, metric, "threads=1");
                check_round_trip(built, &input, "threads=1");
                anngrid_index_free(built);
            }
        }
        input_destroy(&input);
    }
}

// The devices round their distances differently.
static void check_crossing(const IndexType *type, const anngrid_index *built, const Input *input,
                           const char *device) {
    const char *const *thorough = type->degree ? OPTIONS("max_beam_iters=auto") : NULL;
    anngrid_index *loaded = reload(built, device);
    Neighbours before = search(built, input, thorough), after = search(loaded, input, thorough);
    assert_memory_equal(before.ids, after.ids, before.rows * before.k * sizeof *before.ids);
    neighbours_destroy(&before);
    neighbours_destroy(&after);
    anngrid_index_free(loaded);
}

TEST(a_file_from_one_device_loads_on_either) {
    Input input = input_clustered(1, 300, 6, 20, 5);
    memcpy(matrix_row(&input.base, 7), matrix_row(&input.base, 3), 6 * sizeof(float));
    for (const IndexType *const *type = index_types; *type; type++) {
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            anngrid_index *on_cpu = build_briefly(*type, &input, metric, "device=cpu"),
                          *on_opencl = build_briefly(*type, &input, metric, "device=opencl");
            check_round_trip(on_opencl, &input, "device=opencl");
            check_crossing(*type, on_opencl, &input, "device=cpu");
            check_crossing(*type, on_cpu, &input, "device=opencl");
            anngrid_index_free(on_cpu);
            anngrid_index_free(on_opencl);
        }
    }
    input_destroy(&input);
}

// Near-copies give a graph an upper layer. The caller's rows are spoilt if the index needs none.
TEST(codes_are_saved_and_load_on_either_device) {
    static const char *const originals[] = {"originals=memory", "originals=mapped",
                                            "originals=none"};
    size_t turn = 0;
    for (const IndexType *const *type = index_types; *type; type++, turn++) {
        for (Metric metric = 0; metric < METRIC_COUNT; metric++, turn++) {
            Input input = input_clustered(1, 600, 6, 20, 5);
            for (size_t i = 0; i < input.base.rows * 6; i++)
                input.base.values[i] =
                    input.base.values[i / 24 * 24 + i % 6] * (1 + 1e-3F * (float)(i / 6 % 4 % 3));
            const OptionText option = metric_option(metric);
            anngrid_index *built = build((*type)->name, &input,
                                         OPTIONS(option.text, "codes=int8", originals[turn % 3]));
            if (turn % 3 == 2)
                memset(input.base.values, 0xff, matrix_bytes(&input.base));
            check_round_trip(built, &input, "device=cpu");
            anngrid_index *loaded = reload(built, "device=opencl");
            Neighbours before = search(built, &input, NULL), after = search(loaded, &input, NULL);
            for (size_t i = 0; i < before.rows * before.k; i += before.k)
                assert_near(after.distances[i], before.distances[i],
                            0.1 * fabsf(before.distances[i]) + 1e-3);
            neighbours_destroy(&before);
            neighbours_destroy(&after);
            anngrid_index_free(built);
            anngrid_index_free(loaded);
            input_destroy(&input);
        }
    }
}

TEST(loading_does_not_build_again) {
    Input input = input_clustered(2, 2000, 16, 50, 100);
    for (const IndexType *const *type = index_types; *type; type++) {
        if (!param_find(&(*type)->params, "seed"))
            continue;
        anngrid_index *built = build_briefly(*type, &input, METRIC_EUCLIDEAN, "seed=42"),
                      *other = build_briefly(*type, &input, METRIC_EUCLIDEAN, "seed=43");
        const File file = save(built);
        replace_text(file, "seed=42", "seed=43");
        anngrid_index *loaded = load(CHANGED, NULL);
        const char *const *narrow = *type == &ivf_index ? OPTIONS("nprobe=1") : NULL;
        assert_true(same_answers(search(loaded, &input, narrow), search(built, &input, narrow)));
        assert_false(same_answers(search(loaded, &input, narrow), search(other, &input, narrow)));
        free(file.bytes);
        anngrid_index_free(built);
        anngrid_index_free(other);
        anngrid_index_free(loaded);
    }
    input_destroy(&input);
}

TEST(a_load_may_change_how_to_search_and_not_what_was_built) {
    Input input = input_clustered(3, 400, 8, 30, 10);
    anngrid_index *built = build("ivf", &input, OPTIONS("nlist=50", "nprobe=1")), *none = NULL;
    assert_done(anngrid_index_save(built, SAVED));
    anngrid_index *wider = load(SAVED, OPTIONS("nprobe=3"));
    assert_true(
        same_answers(search(wider, &input, NULL), search(built, &input, OPTIONS("nprobe=3"))));
    assert_false(same_answers(search(wider, &input, NULL), search(built, &input, NULL)));
    assert_refused(anngrid_index_load(SAVED, OPTIONS("metric=ip"), &none), ANNGRID_BAD_INPUT,
                   "\"metric\" is not an option");
    assert_refused(anngrid_index_load(SAVED, OPTIONS("nprobe=51"), &none), ANNGRID_UNSUPPORTED,
                   "more than nlist 50");
    anngrid_index_free(built);
    anngrid_index_free(wider);
    input_destroy(&input);
}

static File small_file(const IndexType *type, Metric metric) {
    Input input = input_clustered(4, 70, 2, 1, 1);
    memcpy(matrix_row(&input.base, 1), input.base.values, 2 * sizeof(float));
    const OptionText option = metric_option(metric);
    anngrid_index *index =
        build(type->name, &input,
              type->degree ? OPTIONS(option.text, "degree=2", "n_trees=1") : OPTIONS(option.text));
    const File file = save(index);
    anngrid_index_free(index);
    input_destroy(&input);
    return file;
}

TEST(any_changed_byte_and_any_cut_is_noticed) {
    const File file = small_file(&ivf_index, METRIC_EUCLIDEAN);
    for (size_t place = 0; place < file.size; place++) {
        write_changed(file.bytes, place);
        assert_no_load(CHANGED, place ? "cut off" : "empty");
        file.bytes[place] ^= 1;
        write_changed(file.bytes, file.size);
        assert_no_load(CHANGED, "damaged");
        file.bytes[place] ^= 1;
    }
    free(file.bytes);
}

TEST(other_files_are_told_apart) {
    assert_no_load("absent.index", "No such file");
    assert_no_load(".", "not a plain file");
    write_changed("1,2\n3,4\n", 8);
    assert_no_load(CHANGED, "not an anngrid index file");
    static const char *const cases[][3] = {
        {"index", "model", "of the kind \"model\", not \"index\""},
        {"\4", "\5", "index format 5, which is newer than the 4"},
        {"codes=auto", "codes=fp16", "not of the type that its codes say"},
        {"codes=auto", "codes=int8", "not those of its settings"},
        {"ivf", "hnsw", "unknown index type \"hnsw\""},
        {"seed=42", "device=opencl", "\"device\" is not an option"},
        {"nlist=8", "nlist=9", "an array has the wrong length"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const File file = small_file(&ivf_index, METRIC_EUCLIDEAN);
        replace_text(file, cases[i][0], cases[i][1]);
        assert_no_load(CHANGED, cases[i][2]);
        free(file.bytes);
    }
}

// Returns whether it was accepted, in which case it has to answer with distinct rows.
static bool try_sealed(File file) {
    enum { K = 8 };
    seal(file.bytes, file.size);
    write_changed(file.bytes, file.size);
    anngrid_index *index = NULL;
    if (anngrid_index_load(CHANGED, OPTIONS("threads=1"), &index) != ANNGRID_OK) {
        assert_non_null(strstr(anngrid_error(), CHANGED));
        return false;
    }
    int32_t ids[K];
    const char *const *wide =
        memmem(file.bytes, file.size, "beam_width", 10) ? OPTIONS("beam_width=8") : NULL;
    assert_done(anngrid_index_search(index, (anngrid_vectors){(const float[]){1, 2}, 1, 2}, K, wide,
                                     ids, NULL));
    for (size_t i = 0; i < K && ids[i] != NO_NEIGHBOUR; i++) {
        assert_in_range(ids[i], 0, anngrid_index_rows(index) - 1);
        assert_true(i == 0 || ids[i] != ids[i - 1]);
    }
    anngrid_index_free(index);
    return true;
}

static void try_each_word(File file) {
    static const int32_t values[] = {1, 70, -1};
    int32_t *words = (int32_t *)file.bytes;
    size_t accepted[COUNT_OF(values)] = {0};
    for (size_t place = 0; place < (file.size - TRAILER_BYTES) / sizeof *words; place++) {
        const int32_t sound = words[place];
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            words[place] = values[i];
            accepted[i] += try_sealed(file);
        }
        words[place] = sound;
    }
    assert_true(accepted[0] > accepted[2]); // a small id or value may pass, -1 or NaN never
    free(file.bytes);
}

TEST(a_checksum_that_holds_is_not_trusted) {
    for (const IndexType *const *type = index_types; *type; type++)
        try_each_word(small_file(*type, *type == &kmeans_index ? METRIC_IP : METRIC_EUCLIDEAN));
    try_each_word(read_file(FIXTURES "/index-format-4/cagra-int8-no-originals.index"));
    try_each_word(read_file(FIXTURES "/index-format-4/ivf-int8-ip-no-originals.index"));
    try_each_word(read_file(FIXTURES "/index-format-4/kmeans-int4-projected.index"));
}

TEST(a_save_that_fails_leaves_the_old_file) {
    const File old = small_file(&ivf_index, METRIC_EUCLIDEAN);
    Input input = input_clustered(5, 5000, 8, 1, 1);
    anngrid_index *index = build("exhaustive", &input, NULL);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 * KIB, limit.rlim_max});
    const anngrid_status status = anngrid_index_save(index, SAVED);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_refused(status, ANNGRID_FAILED, "File too large");
    assert_refused(anngrid_index_save(index, "absent/a.index"), ANNGRID_BAD_INPUT, "cannot write");
    const File now = read_file(SAVED);
    assert_int_equal(now.size, old.size);
    assert_memory_equal(now.bytes, old.bytes, old.size);
    assert_false(file_exists(SAVED ".0.part"));
    free(old.bytes);
    free(now.bytes);
    anngrid_index_free(index);
    input_destroy(&input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_index_answers_as_before_on_every_kind_of_input),
        cmocka_unit_test(a_file_from_one_device_loads_on_either),
        cmocka_unit_test(codes_are_saved_and_load_on_either_device),
        cmocka_unit_test(loading_does_not_build_again),
        cmocka_unit_test(a_load_may_change_how_to_search_and_not_what_was_built),
        cmocka_unit_test(any_changed_byte_and_any_cut_is_noticed),
        cmocka_unit_test(other_files_are_told_apart),
        cmocka_unit_test(a_checksum_that_holds_is_not_trusted),
        cmocka_unit_test(a_save_that_fails_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
