// The OpenCL device, and its scans at sizes that need several tasks, launches and pieces.
#include "kernels/opencl/internal.h"
#include "tests/indices/inputs.h"
#include "tests/support/oracle.h"
#include "tests/support/unit.h"
#include "vectors/store.h"

#include <signal.h>

enum { JUDGED_QUERIES = 12 };

static Device open_opencl(ScanKernel kernel, ScanShape shape, double memory_mb) {
    Device device;
    assert_ok(device_open(&(DeviceParams){"opencl", kernel, shape, memory_mb}, &(HostParams){0},
                          &device, &failure));
    return device;
}

// Searches all points, or with `in_lists`, three long lists that hold them all.
static Footprint assert_exact(const Device *device, size_t n, size_t dim, size_t queries,
                              bool in_lists) {
    Input input = input_clustered(1, n, dim, queries, 15);
    Groups lists;
    int32_t *labels = calloc(n + 3 * queries, sizeof *labels), *visited = labels + n;
    for (size_t i = 0; i < n + 3 * queries; i++)
        labels[i] = (int32_t)(i % 3);
    assert_ok(groups_create(3, n, &lists, &failure));
    groups_fill(&lists, labels, n);

    Frame frame;
    VectorStore set;
    Neighbours found;
    assert_ok(frame_create(device, vectors_of(&input.base), METRIC_EUCLIDEAN, &frame, &failure));
    assert_ok(vector_store_create(&frame, &(StoreSource){.base = vectors_of(&input.base)},
                                  in_lists ? lists.members : NULL, &set, &failure));
    assert_ok(neighbours_create(queries, input.k, &found, &failure));
    assert_ok(vector_store_scan(&set, &input.queries,
                                in_lists ? &(Probes){&lists, visited, 3} : NULL, &found, &failure));
    for (size_t i = 0; i < JUDGED_QUERIES; i++) {
        const size_t query = i * (queries - 1) / (JUDGED_QUERIES - 1);
        const Neighbours row = neighbours_slice(&found, query, 1);
        assert_null(oracle_judge(&(Oracle){input.base.values, n, dim, false},
                                 matrix_row(&input.queries, query), row.ids, row.distances, row.k,
                                 true, NULL));
    }
    const Footprint footprint = vector_store_footprint(&set);
    neighbours_destroy(&found);
    vector_store_destroy(&set);
    frame_destroy(&frame);
    groups_destroy(&lists);
    free(labels);
    input_destroy(&input);
    return footprint;
}

static void assert_large_scans(ScanShape shape, const char *kernel) {
    Device device = open_opencl(SCAN_KERNEL_FUSED, shape, 0);
    const size_t free_before = cl_memory_left(device.opencl);
    const Footprint footprint = assert_exact(&device, 150000, 32, 1200, false);
    assert_true(cl_launch_count(device.opencl, kernel) > 1);
    assert_int_equal(footprint.host, 0);
    assert_int_equal(footprint.device, sizeof(float) * 150000 * 33);
    assert_exact(&device, 60000, 128, 100, true);
    assert_int_equal(cl_memory_left(device.opencl), free_before);
    device_close(&device);
}

TEST(the_gpu_shape_is_exact_at_a_realistic_size) {
    assert_large_scans(SCAN_SHAPE_GPU, "scan_gpu");
}

TEST(the_cpu_shape_is_exact_at_a_realistic_size) {
    assert_large_scans(SCAN_SHAPE_CPU, "scan_cpu");
}

TEST(clblast_is_exact_at_a_realistic_size) {
    Device device = open_opencl(SCAN_KERNEL_CLBLAST, SCAN_SHAPE_AUTO, 0);
    assert_exact(&device, 20000, 300, 500, false);
    assert_true(cl_launch_count(device.opencl, "scan_products") > 1);
    device_close(&device);
}

TEST(data_larger_than_the_cap_streams_through) {
    for (ScanShape shape = SCAN_SHAPE_GPU; shape <= SCAN_SHAPE_CPU; shape++) {
        Device device = open_opencl(SCAN_KERNEL_FUSED, shape, 0.5);
        const Footprint footprint = assert_exact(&device, 20000, 32, 900, shape == SCAN_SHAPE_CPU);
        assert_true(footprint.device <= MIB / 2 && footprint.host >= sizeof(float) * 20000 * 32);
        device_close(&device);
    }
}

TEST(data_larger_than_one_allocation_lies_in_pieces) {
    Device device = open_opencl(SCAN_KERNEL_FUSED, SCAN_SHAPE_AUTO, 0);
    ((ClDeviceInfo *)cl_info(device.opencl))->largest_allocation = MIB / 2;
    assert_int_equal(assert_exact(&device, 20000, 32, 900, false).host, 0);
    assert_int_equal(assert_exact(&device, 20000, 32, 900, true).host, 0);
    device_close(&device);
}

TEST(the_cap_is_enforced) {
    Device device = open_opencl(SCAN_KERNEL_AUTO, SCAN_SHAPE_AUTO, 1);
    ClBuffer first, second;
    assert_ok(cl_buffer_create(device.opencl, 600 * KIB, &first, &failure));
    assert_fails(cl_buffer_create(device.opencl, 600 * KIB, &second, &failure), STATUS_UNSUPPORTED,
                 "raise device_memory_mb");
    cl_buffer_destroy(&first);
    assert_int_equal(cl_memory_left(device.opencl), MIB);
    device_close(&device);
}

TEST(a_launch_with_the_wrong_argument_count_is_refused) {
    Device device = open_opencl(SCAN_KERNEL_AUTO, SCAN_SHAPE_AUTO, 0);
    const ClProgram program = {.files = (const char *const[]){"peak.cl", NULL},
                               "-D Lanes=float -D PEAK_CHAINS=1"};
    assert_fails(CL_LAUNCH(device.opencl, &program, "stream", 1, &failure, cl_buffer(NULL)),
                 STATUS_FAILED, "takes 2 arguments, and was given 1");
    device_close(&device);
}

TEST(a_gpu_is_the_best_device) {
    const ClDeviceInfo devices[] = {
        {.compute_units = 128},
        {.is_gpu = true, .compute_units = 8},
        {.is_gpu = true, .compute_units = 40},
        {.is_gpu = true, .shares_host_memory = true, .compute_units = 96}};
    assert_int_equal(cl_best_device(devices, COUNT_OF(devices)), 2);
}

TEST(the_kernel_auto_takes_clblast_from_the_tuned_dimension_on) {
    const size_t cases[][3] = {{0, 784, SCAN_KERNEL_FUSED},
                               {256, 255, SCAN_KERNEL_FUSED},
                               {256, 256, SCAN_KERNEL_CLBLAST}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ScanKernel kernel = SCAN_KERNEL_AUTO;
        ScanShape shape = SCAN_SHAPE_AUTO;
        cl_choose_scan(true, cases[i][0], cases[i][1], &kernel, &shape);
        assert_true(kernel == cases[i][2] && shape == SCAN_SHAPE_GPU);
    }
}

// The event stands for a launch that is still running, so a wait for it would never end.
TEST(sizing_a_launch_does_not_wait_for_a_small_one) {
    Device device = open_opencl(SCAN_KERNEL_AUTO, SCAN_SHAPE_AUTO, 0);
    const size_t amount = cl_launch_work(device.opencl, "any");
    const ClLaunch small = {.kernel = "any", .work = amount / 4};
    cl_event running = clCreateUserEvent(device.opencl->context, NULL);
    *cl_launch_timer(device.opencl, &small) = running;
    assert_int_equal(cl_launch_work(device.opencl, "any"), amount);
    assert_null(cl_launch_timer(device.opencl, &small));
    clSetUserEventStatus(running, CL_COMPLETE);
    assert_non_null(cl_launch_timer(device.opencl, &small));
    device_close(&device);
}

static void on_signal(int number) {
    (void)number;
}

// Has to be first: PoCL takes the handlers only as it starts.
TEST(opening_a_device_leaves_signal_handlers_alone) {
    signal(SIGUSR1, on_signal);
    Device device = open_opencl(SCAN_KERNEL_AUTO, SCAN_SHAPE_AUTO, 0);
    assert_true(signal(SIGUSR1, SIG_DFL) == on_signal);
    device_close(&device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opening_a_device_leaves_signal_handlers_alone),
        cmocka_unit_test(the_gpu_shape_is_exact_at_a_realistic_size),
        cmocka_unit_test(the_cpu_shape_is_exact_at_a_realistic_size),
        cmocka_unit_test(clblast_is_exact_at_a_realistic_size),
        cmocka_unit_test(data_larger_than_the_cap_streams_through),
        cmocka_unit_test(data_larger_than_one_allocation_lies_in_pieces),
        cmocka_unit_test(the_cap_is_enforced),
        cmocka_unit_test(a_launch_with_the_wrong_argument_count_is_refused),
        cmocka_unit_test(a_gpu_is_the_best_device),
        cmocka_unit_test(sizing_a_launch_does_not_wait_for_a_small_one),
        cmocka_unit_test(the_kernel_auto_takes_clblast_from_the_tuned_dimension_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
