// The counting sort on OpenCL, in both shapes, against the host's.
#include "base/groups.h"
#include "base/random.h"
#include "kernels/opencl/group.h"
#include "tests/support/unit.h"

static void assert_groups_as_the_host(ClDevice *device, ScanShape shape, size_t items,
                                      size_t count) {
    Random random = random_stream(1, "labels", 0);
    int32_t *labels = calloc(items, sizeof *labels), *found = calloc(items, sizeof *found);
    uint64_t *keys = calloc(items, sizeof *keys);
    for (size_t i = 0; i < items; i++) {
        labels[i] = (int32_t)random_below(&random, count);
        keys[i] = random_next(&random) << 32 | (uint32_t)labels[i];
    }
    Groups expected;
    assert_ok(groups_create(count, items, &expected, &failure));
    groups_fill(&expected, labels, items);

    ClGroups groups;
    ClBuffer on_device, members;
    assert_ok(cl_groups_create(device, shape, count, &groups, &failure));
    assert_ok(cl_buffer_from(device, keys, items * sizeof *keys, &on_device, &failure));
    assert_ok(cl_buffer_create(device, items * sizeof *found, &members, &failure));
    assert_ok(cl_groups_fill(&groups, &on_device, items, &members, &failure));
    assert_ok(cl_read(&members, found, members.bytes, &failure));
    assert_memory_equal(groups.starts, expected.starts, (count + 1) * sizeof *groups.starts);
    assert_memory_equal(found, expected.members, members.bytes);

    cl_buffer_destroy(&members);
    cl_buffer_destroy(&on_device);
    cl_groups_destroy(&groups);
    groups_destroy(&expected);
    free(keys);
    free(found);
    free(labels);
}

TEST(items_keep_their_order_within_a_group) {
    const size_t sizes[][2] = {{1, 1}, {129, 1}, {127, 5000}, {20011, 3}, {20011, 700}};
    ClDevice *device = NULL;
    assert_ok(cl_open(CL_BEST_DEVICE, 0, &device, &failure));
    for (ScanShape shape = SCAN_SHAPE_GPU; shape <= SCAN_SHAPE_CPU; shape++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            assert_groups_as_the_host(device, shape, sizes[i][0], sizes[i][1]);
    cl_close(device);
}

TEST(a_large_gpu_gets_several_work_groups_for_each_unit) {
    enum { UNITS = 132 };
    ClDevice *device = NULL;
    ClGroups groups;
    assert_ok(cl_open(CL_BEST_DEVICE, 0, &device, &failure));
    ((ClDeviceInfo *)cl_info(device))->compute_units = UNITS;
    assert_ok(cl_groups_create(device, SCAN_SHAPE_GPU, 1000, &groups, &failure));
    assert_true(groups.chunks >= (size_t)4 * UNITS);
    cl_groups_destroy(&groups);
    assert_groups_as_the_host(device, SCAN_SHAPE_GPU, 150001, 1000);
    cl_close(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_keep_their_order_within_a_group),
        cmocka_unit_test(a_large_gpu_gets_several_work_groups_for_each_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
