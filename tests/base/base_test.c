#include "base/atomic_file.h"
#include "base/cgroup.h"
#include "base/groups.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "base/neighbours.h"
#include "base/process.h"
#include "base/radix.h"
#include "base/random.h"
#include "tests/support/unit.h"

#include <math.h>
#include <unistd.h>

static void write_text(const char *path, const char *text) {
    assert_ok(file_write(path, text, strlen(text), &failure));
}

TEST(normals_have_the_right_moments_and_tails) {
    enum { DRAWS = 400000 };
    Random random = random_stream(1, "test", 0);
    double sum = 0, squares = 0, beyond_two = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        const double value = random_normal(&random);
        sum += value;
        squares += value * value;
        beyond_two += fabs(value) > 2;
    }
    assert_near(sum / DRAWS, 0, 0.006);
    assert_near(squares / DRAWS, 1, 0.008);
    assert_near(beyond_two / DRAWS, 0.0455, 0.0015);
}

TEST(groups_keep_their_members_in_order) {
    Groups groups;
    assert_ok(groups_create(4, 5, &groups, &failure));
    groups_fill(&groups, (const int32_t[]){3, 0, 3, 1, 0}, 5);
    assert_memory_equal(groups.starts, ((const uint32_t[]){0, 2, 3, 3, 5}), 5 * sizeof(uint32_t));
    assert_memory_equal(groups.members, ((const int32_t[]){1, 4, 3, 0, 2}), 5 * sizeof(int32_t));
    groups_destroy(&groups);
}

TEST(dropping_self_takes_the_last_place_when_duplicates_crowd_it_out) {
    Neighbours found = {(int32_t[]){0, 1, 0, 1, 0, 1}, (float[]){1, 2, 3, 4, 5, 6}, 3, 2};
    neighbours_drop_self(&found, NULL);
    assert_int_equal(found.k, 1);
    assert_memory_equal(found.ids, ((const int32_t[]){1, 0, 0}), 3 * sizeof(int32_t));
    assert_memory_equal(found.distances, ((const float[]){2, 3, 5}), 3 * sizeof(float));
}

TEST(a_size_that_overflows_is_a_failure) {
    Matrix matrix;
    assert_fails(matrix_create(SIZE_MAX / 8, 16, &matrix, &failure), STATUS_FAILED,
                 "out of memory");
}

// Writes a file of a mock system, and the folders above it.
static void write_below(const char *root, const char *name, const char *text) {
    const Path path = path_join(root, name);
    char folder[PATH_MAX];
    path_folder(path.text, folder);
    assert_ok(folder_create(folder, &failure));
    write_text(path.text, text);
}

TEST(the_lowest_limit_of_a_cgroup_and_its_ancestors_counts) {
    write_below("v2", "proc/self/cgroup", "0::/job/step\n");
    write_below("v2", "sys/fs/cgroup/job/memory.max", "1000\n");
    write_below("v2", "sys/fs/cgroup/job/step/memory.max", "max\n");
    write_below("v2", "sys/fs/cgroup/job/cpu.max", "150000 100000\n");
    write_below("v2", "sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    assert_int_equal(cgroup_memory_bytes("v2"), 1000);
    assert_int_equal(cgroup_cpus("v2"), 2);
    write_below("v2", "proc/self/cgroup", "0::/other\n");
    assert_int_equal(cgroup_memory_bytes("v2"), SIZE_MAX);
    assert_int_equal(cgroup_cpus("v2"), SIZE_MAX);
}

TEST(a_container_of_version_1_has_its_limits_at_the_mount) {
    write_below("v1", "sys/fs/cgroup/memory/memory.limit_in_bytes", "2000\n");
    write_below("v1", "sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    write_below("v1", "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n");
    const char *const listings[] = {"5:cpuset:/a\n4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n",
                                    "4:memory:/docker/a\n3:cpuacct,cpu:/docker/a\n",
                                    "4:memory:/\n2:cpuacct:/\n1:cpu:/\n0::/\n"};
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        write_below("v1", "proc/self/cgroup", listings[i]);
        assert_int_equal(cgroup_memory_bytes("v1"), 2000);
        assert_int_equal(cgroup_cpus("v1"), 3);
    }
    write_below("v1", "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(cgroup_cpus("v1"), SIZE_MAX);
}

TEST(a_discarded_draft_leaves_the_old_file) {
    write_text("kept.txt", "old");
    AtomicFile draft;
    assert_ok(atomic_file_open("kept.txt", &draft, &failure));
    fputs("new", draft.stream);
    atomic_file_discard(&draft);
    char text[8];
    assert_true(file_find_line("kept.txt", "", text, sizeof text));
    assert_string_equal(text, "old");
    assert_false(file_exists(draft.temporary));
}

TEST(a_child_gets_its_input_and_its_ending_is_told) {
    const ProcessSpec spec = {.program = "sh",
                              .arguments = (const char *const[]){"sh", "-c", "cat; exit 3", NULL},
                              .input = "one\ntwo\n",
                              .shared = -1};
    Process process;
    char *line = NULL;
    assert_ok(process_start(&spec, &process, &failure));
    assert_int_equal(process_read_line(&process, -1, &line), PROCESS_LINE);
    assert_string_equal(line, "one");
    assert_int_equal(process_read_line(&process, -1, &line), PROCESS_LINE);
    assert_string_equal(line, "two");
    assert_int_equal(process_read_line(&process, -1, &line), PROCESS_ENDED);
    assert_fails(process_finish(&process, &failure), STATUS_FAILED, "exited with status 3");
}

// A word's low half is its first place, so a stable sort by the high half leaves all ascending.
TEST(threads_sort_words_stably) {
    enum { MOST = 70001 };
    static uint64_t words[MOST], spare[MOST];
    Random random = random_stream(1, "words", 0);
    for (size_t count = 0; count <= MOST; count = count * 15 + 1) {
        for (unsigned bits = 1; bits <= 31; bits += 6) {
            uint64_t sum = 0;
            for (size_t i = 0; i < count; i++)
                sum += words[i] = (uint64_t)random_below(&random, (size_t)1 << bits) << 32 | i;
            assert_ok(radix_sort_parallel(words, spare, count, 32, 32 + bits, &failure));
            for (size_t i = 0; i < count; i++) {
                assert_true(i == 0 || words[i - 1] < words[i]);
                sum -= words[i];
            }
            assert_int_equal(sum, 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normals_have_the_right_moments_and_tails),
        cmocka_unit_test(threads_sort_words_stably),
        cmocka_unit_test(groups_keep_their_members_in_order),
        cmocka_unit_test(dropping_self_takes_the_last_place_when_duplicates_crowd_it_out),
        cmocka_unit_test(a_size_that_overflows_is_a_failure),
        cmocka_unit_test(the_lowest_limit_of_a_cgroup_and_its_ancestors_counts),
        cmocka_unit_test(a_container_of_version_1_has_its_limits_at_the_mount),
        cmocka_unit_test(a_discarded_draft_leaves_the_old_file),
        cmocka_unit_test(a_child_gets_its_input_and_its_ending_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
