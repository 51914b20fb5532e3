// What exhaustive search and IVF promise on a card, counted on a device that is made to look like
// one. The answers are compared with those of the CPU shape, which shares no scan kernel with it.
#include "indices/index.h"
#include "tests/indices/inputs.h"
#include "tests/support/defaults.h"
#include "tests/support/shipped_indices.h"
#include "tests/support/unit.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { UNITS = 132, DIM = 8, K = 10 };

// What the launches of the product kernel have been like.
static struct {
    size_t count, fewest_groups, queue_changes;
    cl_command_queue queue;
} scans;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
__typeof__(clEnqueueNDRangeKernel) __real_clEnqueueNDRangeKernel;

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *items, const size_t *group,
                                     cl_uint waits, const cl_event *awaited, cl_event *event) {
    char name[64] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (strcmp(name, "scan_gpu") == 0) {
        scans.fewest_groups =
            min_size(scans.count ? scans.fewest_groups : SIZE_MAX, *items / *group);
        scans.queue_changes += scans.count++ > 0 && queue != scans.queue;
        scans.queue = queue;
    }
    return __real_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group, waits,
                                         awaited, event);
}
// NOLINTEND(bugprone-reserved-identifier)

static Device card, processor;

static int open_devices(void **state) {
    (void)state;
    assert_ok(device_open(&(DeviceParams){"opencl", .shape = SCAN_SHAPE_GPU}, &(HostParams){0},
                          &card, &failure));
    assert_ok(device_open(&(DeviceParams){"opencl", .shape = SCAN_SHAPE_CPU}, &(HostParams){0},
                          &processor, &failure));
    ((ClDeviceInfo *)cl_info(card.opencl))->compute_units = UNITS;
    ClTuning tuning = *cl_tuning(card.opencl);
    tuning.staged_writes = true;
    cl_set_tuning(card.opencl, &tuning);
    return 0;
}

static int close_devices(void **state) {
    (void)state;
    device_close(&card);
    device_close(&processor);
    return 0;
}

typedef struct {
    Neighbours found;
    uint64_t evaluations;
    ClTraffic before, after; // the second of two searches
} Searched;

static Searched search_twice(const Device *device, const IndexType *type, Metric metric,
                             const Input *input) {
    const DataShape shape = {input->base.rows, DIM, input->queries.rows, K};
    void *params =
        PARAMS_WITH(&type->params, &shape, {"nlist", 9}, {"nprobe", 4}, {"max_iters", 0});
    Index index;
    Searched searched = {0};
    assert_ok(index_build(type, params,
                          &(IndexInput){.device = device, vectors_of(&input->base), metric}, &index,
                          &failure));
    assert_ok(neighbours_create(input->queries.rows, K, &searched.found, &failure));
    for (size_t turn = 0; turn < 2; turn++) {
        searched.before = cl_traffic(device->opencl);
        searched.evaluations = scans.count = scans.queue_changes = 0;
        assert_ok(index_search(&index,
                               &(SearchRequest){MODE_QUERY, input->queries, .params = params},
                               &searched.found, &searched.evaluations, &failure));
    }
    searched.after = cl_traffic(device->opencl);
    index_destroy(&index);
    free(params);
    return searched;
}

// Returns the traffic of a warm search on the card.
static ClTraffic assert_same_answers(const IndexType *type, Metric metric, size_t n,
                                     size_t queries) {
    Input input = input_clustered(3, n, DIM, queries, K);
    Searched expected = search_twice(&processor, type, metric, &input);
    Searched got = search_twice(&card, type, metric, &input);
    assert_memory_equal(got.found.ids, expected.found.ids, queries * K * sizeof(int32_t));
    assert_int_equal(got.evaluations, expected.evaluations);
    neighbours_destroy(&expected.found);
    neighbours_destroy(&got.found);
    input_destroy(&input);
    return (ClTraffic){.allocations = got.after.allocations - got.before.allocations,
                       .uploads = got.after.uploads - got.before.uploads,
                       .downloads = got.after.downloads - got.before.downloads};
}

// Under ip, IVF chooses its lists with queries that have one more dimension.
TEST(a_warm_batch_allocates_nothing_and_crosses_once_each_way) {
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        for (size_t lists = 0; lists < 2; lists++) {
            const ClTraffic traffic =
                assert_same_answers(lists ? &ivf_index : &exhaustive_index, metric, 3000, 100);
            assert_int_equal(traffic.allocations, 0);
            assert_int_equal(traffic.uploads, lists && metric == METRIC_IP ? 2 : 1);
            assert_int_equal(traffic.downloads, 1);
        }
    }
}

TEST(a_single_query_fills_the_device) {
    assert_same_answers(&exhaustive_index, METRIC_EUCLIDEAN, 40000, 1);
    assert_int_equal(scans.count, 1);
    assert_true(scans.fewest_groups >= 2 * (size_t)UNITS);
}

TEST(many_queries_take_turns_on_two_streams) {
    for (size_t lists = 0; lists < 2; lists++) {
        const ClTraffic traffic = assert_same_answers(lists ? &ivf_index : &exhaustive_index,
                                                      METRIC_EUCLIDEAN, 100, 33000);
        assert_int_equal(scans.queue_changes, 2);
        assert_int_equal(traffic.allocations, 0);
        assert_int_equal(traffic.uploads, 3);
        assert_int_equal(traffic.downloads, 3);
    }
}

TEST(short_launches_give_the_same_answers_and_grow) {
    const ClTuning usual = *cl_tuning(card.opencl);
    ClTuning cautious = usual;
    cautious.launch_work = 1;
    for (size_t lists = 0; lists < 2; lists++) {
        cl_set_tuning(card.opencl, &cautious);
        assert_same_answers(lists ? &ivf_index : &exhaustive_index, METRIC_EUCLIDEAN, 20000, 330);
        assert_true(cl_launch_work(card.opencl, "scan_gpu") > cautious.launch_work);
    }
    cl_set_tuning(card.opencl, &usual);
}

TEST(an_upload_in_parts_may_be_longer_than_the_pinned_memory) {
    const size_t count = 5 * MIB + 3, cut = MIB + 1;
    uint32_t *sent = calloc(2 * count, sizeof *sent), *back = sent + count;
    for (size_t i = 0; i < count; i++)
        sent[i] = (uint32_t)i;
    const ClBytes parts[] = {
        {sent, cut * sizeof *sent}, {0}, {sent + cut, (count - cut) * sizeof *sent}};
    ClBuffer buffer;
    assert_ok(cl_buffer_create(card.opencl, (count + 1) * sizeof *sent, &buffer, &failure));
    assert_ok(cl_write_parts(&buffer, sizeof *sent, parts, COUNT_OF(parts), &failure));
    assert_ok(cl_read_at(&buffer, sizeof *sent, back, count * sizeof *back, &failure));
    assert_memory_equal(back, sent, count * sizeof *sent);
    cl_buffer_destroy(&buffer);
    free(sent);
}

TEST(the_pinned_memory_grows_without_losing_an_upload_under_way) {
    Device fresh;
    assert_ok(device_open(&(DeviceParams){.device = "opencl"}, &(HostParams){0}, &fresh, &failure));
    cl_set_tuning(fresh.opencl, cl_tuning(card.opencl));
    const size_t count = MIB;
    uint32_t *sent = calloc(2 * count, sizeof *sent), *back = sent + count;
    for (size_t i = 0; i < count; i++)
        sent[i] = (uint32_t)i + 1;
    ClBuffer buffer;
    assert_ok(cl_buffer_create(fresh.opencl, count * sizeof *sent, &buffer, &failure));
    for (size_t first = 0, length = 1; first < count; first += length, length *= 3)
        assert_ok(cl_write(&buffer, first * sizeof *sent, sent + first,
                           min_size(length, count - first) * sizeof *sent, &failure));
    assert_ok(cl_read(&buffer, back, count * sizeof *back, &failure));
    assert_memory_equal(back, sent, count * sizeof *sent);
    cl_buffer_destroy(&buffer);
    device_close(&fresh);
    free(sent);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_batch_allocates_nothing_and_crosses_once_each_way),
        cmocka_unit_test(a_single_query_fills_the_device),
        cmocka_unit_test(many_queries_take_turns_on_two_streams),
        cmocka_unit_test(short_launches_give_the_same_answers_and_grow),
        cmocka_unit_test(an_upload_in_parts_may_be_longer_than_the_pinned_memory),
        cmocka_unit_test(the_pinned_memory_grows_without_losing_an_upload_under_way),
    };
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
