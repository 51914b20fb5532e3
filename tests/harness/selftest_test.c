// The selftest's checks must fail on kernels that are broken.
#include "harness/selftest/checks.h"
#include "tests/support/unit.h"

static CpuKernels sound;

static void filter_that_loses_a_panel(const Tile *tile, const Block *block,
                                      Hits hits[TILE_QUERIES]) {
    sound.filter(tile, block, hits);
    hits[3].count -= hits[3].count > 0;
}

static double distance_that_skips_a_dimension(const float *a, const float *b, size_t dim) {
    return sound.distance(a, b, dim - 1);
}

static void pairs_that_see_one_dimension(const float *lanes, const Block *block, float *distances) {
    sound.pair_distances(
        lanes, &(Block){.panels = block->panels, .panel_count = block->panel_count, .dim = 1},
        distances);
}

static void assert_checks_give(const Device *device, Status expected) {
    const Case input = {.n = 100, .dim = 9, .queries = 60, .k = 5, .spread = 1};
    assert_int_equal(check_scan_of_all(device, METRIC_EUCLIDEAN, &input, &failure), expected);
    assert_int_equal(check_scan_of_lists(device, METRIC_EUCLIDEAN, &input, &failure), expected);
    assert_int_equal(check_kmeans_step(device, METRIC_EUCLIDEAN, &input, &failure), expected);
}

static Status graph_status(const Device *device) {
    const Case input = {.n = 300, .dim = 9, .queries = 20, .k = 5, .spread = 1};
    return check_graph(device, METRIC_EUCLIDEAN, &input, &failure);
}

TEST(broken_kernels_fail_every_check) {
    Device device;
    assert_ok(device_open(&(DeviceParams){.device = "cpu"}, &(HostParams){0}, &device, &failure));
    sound = device.cpu;
    assert_checks_give(&device, STATUS_OK);
    assert_ok(graph_status(&device));
    device.cpu.pair_distances = pairs_that_see_one_dimension;
    assert_fails(graph_status(&device), STATUS_WRONG, "recall");
    device.cpu.filter = filter_that_loses_a_panel;
    device.cpu.filter_int16 = NULL;
    assert_checks_give(&device, STATUS_WRONG);
    device.cpu = sound;
    device.cpu.distance = distance_that_skips_a_dimension;
    assert_checks_give(&device, STATUS_WRONG);
    assert_fails(graph_status(&device), STATUS_WRONG, "distance");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(broken_kernels_fail_every_check)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
