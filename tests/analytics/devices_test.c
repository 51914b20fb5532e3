// Graph algorithms on several OpenCL devices and in both shapes: equal answers, and what crosses.
#include "analytics/bfs/bfs.h"
#include "analytics/pagerank/pagerank.h"
#include "analytics/sssp/sssp.h"
#include "base/csr_build.h"
#include "datasets/graph/generator.h"
#include "harness/support/text.h"
#include "tests/support/unit.h"

enum { MEMBERS = 3, ITERATIONS = 5 };

static Device cpu, one, three;

static const ClDevice *failing_device;
static size_t reads_until_failure;

// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(cl_read_at) __real_cl_read_at, __wrap_cl_read_at;

Status __wrap_cl_read_at(const ClBuffer *buffer, size_t offset, void *to, size_t bytes,
                         Error *error) {
    if (failing_device && buffer->device == failing_device && reads_until_failure-- == 0)
        return FAIL(error, STATUS_FAILED, "the device is lost");
    return __real_cl_read_at(buffer, offset, to, bytes, error);
}
// NOLINTEND(bugprone-reserved-identifier)

static void set_speeds(const double speeds[MEMBERS]) {
    for (size_t i = 0; i < MEMBERS; i++) {
        ClTuning tuning = *cl_tuning(three.members[i].opencl);
        tuning.speed = speeds[i];
        cl_set_tuning(three.members[i].opencl, &tuning);
    }
}

static Network network_of(Csr out) {
    Network network = {.out = out};
    assert_ok(csr_reverse(&out, &network.in, &failure));
    return network;
}

static Network rmat(size_t scale, bool directed) {
    Csr out;
    assert_ok(rmat_generator.generate(&(RmatParams){scale, 1}, directed, &out, &failure));
    return network_of(out);
}

static Network roads(size_t vertices) {
    Csr out;
    assert_ok(road_generator.generate(&(RoadParams){vertices, 1}, false, &out, &failure));
    return network_of(out);
}

static void network_destroy(Network *network) {
    csr_destroy(&network->out);
    csr_destroy(&network->in);
}

static Status try_run(const Algorithm *algorithm, const void *params, const Device *device,
                      Network network, GraphAnswer *answer) {
    DeviceGraph graph = {device, .network = network};
    *answer = (GraphAnswer){0};
    Status status = device_graph_open(&graph, algorithm->needs, &failure);
    if (status == STATUS_OK)
        status = algorithm_run(algorithm, &graph, params, answer, &failure);
    device_graph_close(&graph);
    return status;
}

// The answer on `device` is right, and has the values, rounds and work of that on `reference`.
static void assert_same(const Algorithm *algorithm, const void *params, Network network,
                        const Device *reference, const Device *device) {
    GraphAnswer expected, found;
    assert_ok(try_run(algorithm, params, reference, network, &expected));
    assert_ok(try_run(algorithm, params, device, network, &found));
    if (expected.reals)
        assert_memory_equal(found.reals, expected.reals, found.count * sizeof(double));
    else
        assert_memory_equal(found.integers, expected.integers, found.count * sizeof(int32_t));
    assert_int_equal(found.rounds, expected.rounds);
    assert_int_equal(found.work, expected.work);
    if (reference != &cpu)
        assert_ok(algorithm_verify(algorithm, &(DeviceGraph){&cpu, .network = network}, params,
                                   &found, &failure));
    answer_destroy(&expected);
    answer_destroy(&found);
}

// The members differ in shape too. A slow member, and most on the smallest graph, get no vertices.
TEST(answers_equal_one_devices_at_any_speeds) {
    static const double speeds[][MEMBERS] = {{1, 1, 1}, {1, 7, 2}, {1, 1e-9, 1}};
    Network networks[] = {rmat(10, false), rmat(9, true), roads(700), roads(5)};
    Csr *looped = &networks[1].out;
    looped->loops = must_allocate(looped->vertices, sizeof(float));
    looped->loops[3] = looped->loops[looped->vertices - 1] = 2;
    for (size_t i = 0; i < COUNT_OF(networks); i++) {
        const size_t last = networks[i].out.vertices - 1;
        for (size_t choice = 0; choice < COUNT_OF(speeds); choice++) {
            set_speeds(speeds[choice]);
            for (BfsVariant variant = 0; variant <= BFS_BOTTOM_UP; variant++)
                assert_same(&bfs_algorithm, &(BfsParams){variant, choice * last / 2}, networks[i],
                            &one, &three);
            for (size_t options = 0; options < 4; options++) {
                const PagerankParams params = {options % 2, USUAL_DAMPING, 1e-3, 0, options / 2};
                assert_same(&pagerank_algorithm, &params, networks[i], &one, &three);
            }
        }
        network_destroy(&networks[i]);
    }
}

TEST(each_device_holds_only_its_share_of_the_arcs) {
    static const double speeds[MEMBERS] = {1, 5, 2};
    set_speeds(speeds);
    Network network = rmat(13, true);
    DeviceGraph graph = {&three, .network = network};
    assert_ok(device_graph_open(&graph, pagerank_algorithm.needs, &failure));
    size_t arcs = 0;
    for (size_t i = 0; i < MEMBERS; i++) {
        const ClCsr *own = &graph.members[i].in;
        assert_near((double)own->arcs / (double)network.in.arcs, speeds[i] / 8, 0.03);
        assert_int_equal(graph.members[i].buffers.bytes.device,
                         4 * own->arcs + 16 * (own->vertices + 1));
        arcs += own->arcs;
    }
    assert_int_equal(arcs, network.in.arcs);
    device_graph_close(&graph);
    network_destroy(&network);
}

// The second run finds its buffers in the devices' pools.
static ClTraffic traffic_of(const Algorithm *algorithm, const void *params, const Device *device,
                            Network network, size_t *rounds) {
    DeviceGraph graph = {device, .network = network};
    assert_ok(device_graph_open(&graph, algorithm->needs, &failure));
    ClTraffic sum = {0};
    for (size_t run = 0; run < 2; run++) {
        const ClTraffic before = sum;
        GraphAnswer answer;
        assert_ok(algorithm_run(algorithm, &graph, params, &answer, &failure));
        *rounds = answer.rounds;
        answer_destroy(&answer);
        sum = (ClTraffic){0};
        for (size_t i = 0; i < device_count(device); i++) {
            const ClTraffic total = cl_traffic(device_member(device, i)->opencl);
            sum.allocations += total.allocations;
            sum.downloads += total.downloads;
            sum.uploaded_bytes += total.uploaded_bytes;
            sum.downloaded_bytes += total.downloaded_bytes;
        }
        if (run == 0)
            continue;
        assert_int_equal(sum.allocations, before.allocations);
        sum.downloads -= before.downloads;
        sum.uploaded_bytes -= before.uploaded_bytes;
        sum.downloaded_bytes -= before.downloaded_bytes;
    }
    device_graph_close(&graph);
    return sum;
}

TEST(only_ranks_and_frontiers_cross) {
    set_speeds((const double[]){1, 2, 3});
    Network network = rmat(12, false);
    const size_t n = network.out.vertices, totals = 16, updates = ITERATIONS + 1;
    const PagerankParams ranks = {.damping = USUAL_DAMPING, .iterations = ITERATIONS};
    size_t rounds = 0;
    ClTraffic traffic = traffic_of(&pagerank_algorithm, &ranks, &one, network, &rounds);
    assert_int_equal(traffic.uploaded_bytes, 0);
    assert_int_equal(traffic.downloaded_bytes, 8 * n + updates * totals);
    traffic = traffic_of(&pagerank_algorithm, &ranks, &three, network, &rounds);
    assert_int_equal(traffic.uploaded_bytes, 8 * n * (MEMBERS - 1) * ITERATIONS);
    assert_int_equal(traffic.downloaded_bytes, 8 * n + updates * (8 * n + MEMBERS * totals));

    // A level moves at most a bitmap from each device, and in a bottom-up step one in all.
    const size_t sizes = 200 * (size_t)MEMBERS;
    traffic = traffic_of(&bfs_algorithm, &(BfsParams){BFS_TOP_DOWN, 0}, &three, network, &rounds);
    assert_in_range(traffic.downloaded_bytes - 4 * n, n / 8, rounds * (MEMBERS * n / 8 + sizes));
    traffic = traffic_of(&bfs_algorithm, &(BfsParams){BFS_BOTTOM_UP, 0}, &three, network, &rounds);
    assert_in_range(traffic.uploaded_bytes, n / 8, rounds * ((MEMBERS - 1) * n / 8 + sizes));
    network_destroy(&network);
}

TEST(the_host_waits_for_few_of_many_small_rounds) {
    Network network = roads(30000);
    size_t rounds = 0;
    ClTraffic traffic = traffic_of(&bfs_algorithm, &(BfsParams){0}, &one, network, &rounds);
    assert_in_range(traffic.downloads, 1, rounds / 8);
    assert_same(&bfs_algorithm, &(BfsParams){0}, network, &cpu, &one);
    traffic = traffic_of(&sssp_algorithm, &(SsspParams){.variant = SSSP_BELLMAN_FORD}, &one,
                         network, &rounds);
    assert_in_range(traffic.downloads, 1, rounds / 8);
    network_destroy(&network);
}

enum { PATH = 41, LEAVES = 5000 };

static Arc broom_edge(const void *context, size_t number) {
    (void)context;
    return (Arc){(uint32_t)min_size(number, PATH), (uint32_t)number + 1, 1};
}

// A path ends in a hub, whose round is too large for the batch that it falls into.
TEST(a_batch_stops_at_a_frontier_that_outgrows_it) {
    Csr out;
    assert_ok(csr_from_function((ArcSource){.vertices = PATH + LEAVES + 1}, broom_edge,
                                PATH + LEAVES, &out, &failure));
    Network network = network_of(out);
    for (size_t source = 0; source < 3; source++) {
        assert_same(&bfs_algorithm, &(BfsParams){BFS_TOP_DOWN, source}, network, &cpu, &one);
        assert_same(&bfs_algorithm, &(BfsParams){0, source}, network, &three, &one);
        assert_same(&sssp_algorithm, &(SsspParams){SSSP_BELLMAN_FORD, 0, source}, network, &one,
                    &three.members[1]);
    }
    network_destroy(&network);
}

static void *defaults_of(const Algorithm *algorithm) {
    const ParamTable *table = algorithm->params;
    void *params = must_allocate(1, max_size(table->struct_size, 1));
    for (const Param *param = table->params; param < table->params + table->count; param++)
        param_store(param, param_default(param, params, &(DataShape){0}), params);
    return params;
}

TEST(louvain_does_not_depend_on_the_shape) {
    Network network = rmat(9, false);
    void *params = defaults_of(&louvain_algorithm);
    assert_same(&louvain_algorithm, params, network, &one, &three.members[1]);
    free(params);
    network_destroy(&network);
}

enum { LEFT = 1030, RIGHT = 1040 };

// A complete bipartite graph, with a ring through its smaller side.
static Arc ringed_edge(const void *context, size_t number) {
    (void)context;
    const uint32_t left = number % LEFT, right = (uint32_t)(number / LEFT);
    return (Arc){left, right < RIGHT ? LEFT + right : (left + 7) % LEFT, 1};
}

TEST(triangles_are_found_from_rows_that_outgrow_a_table) {
    Csr out;
    assert_ok(csr_from_function((ArcSource){.vertices = LEFT + RIGHT}, ringed_edge,
                                (size_t)LEFT * (RIGHT + 1), &out, &failure));
    for (size_t i = 0; i < 2; i++)
        assert_same(&triangles_algorithm, NULL, (Network){out, out}, &cpu, &three.members[i]);
    csr_destroy(&out);
}

TEST(a_lost_device_fails_the_run_and_leaves_nothing_behind) {
    set_speeds((const double[]){1, 1, 1});
    Network network = rmat(8, false);
    failing_device = three.members[2].opencl;
    const size_t free_bytes = cl_memory_left(one.opencl);
    for (size_t i = 0; i < 2; i++) {
        const Algorithm *algorithm = i == 0 ? &bfs_algorithm : &pagerank_algorithm;
        void *params = defaults_of(algorithm);
        size_t reads = 0;
        for (Status status = STATUS_FAILED; status != STATUS_OK; reads++) {
            GraphAnswer answer;
            reads_until_failure = reads;
            status = try_run(algorithm, params, &three, network, &answer);
            answer_destroy(&answer);
            if (status != STATUS_OK)
                assert_fails(status, STATUS_FAILED, "device 3 of 3");
            for (size_t member = 0; member < MEMBERS; member++)
                assert_int_equal(cl_memory_left(three.members[member].opencl), free_bytes);
        }
        assert_in_range(reads, 8, 100);
        free(params);
    }
    failing_device = NULL;
    network_destroy(&network);
}

TEST(the_other_algorithms_refuse_several_devices) {
    Network network = roads(50);
    for (const Algorithm *const *algorithm = algorithms; *algorithm; algorithm++) {
        if (*algorithm == &bfs_algorithm || *algorithm == &pagerank_algorithm)
            continue;
        GraphAnswer answer;
        void *params = defaults_of(*algorithm);
        assert_fails(try_run(*algorithm, params, &three, network, &answer), STATUS_UNSUPPORTED,
                     *algorithm == &leiden_algorithm ? "leiden" : "several devices");
        answer_destroy(&answer);
        free(params);
    }
    network_destroy(&network);
}

static int open_devices(void **state) {
    (void)state;
    setenv("POCL_DEVICES", "pthread pthread pthread", true);
    const HostParams host = {.threads = 2};
    assert_ok(device_open(&(DeviceParams){.device = "cpu"}, &host, &cpu, &failure));
    assert_ok(device_open(&(DeviceParams){.device = "opencl:0"}, &host, &one, &failure));
    assert_ok(device_open(&(DeviceParams){.device = "opencl:0,1,2"}, &host, &three, &failure));
    three.members[1].params.shape = SCAN_SHAPE_GPU;
    return 0;
}

static int close_devices(void **state) {
    (void)state;
    device_close(&one);
    device_close(&three);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_equal_one_devices_at_any_speeds),
        cmocka_unit_test(each_device_holds_only_its_share_of_the_arcs),
        cmocka_unit_test(only_ranks_and_frontiers_cross),
        cmocka_unit_test(the_host_waits_for_few_of_many_small_rounds),
        cmocka_unit_test(a_batch_stops_at_a_frontier_that_outgrows_it),
        cmocka_unit_test(louvain_does_not_depend_on_the_shape),
        cmocka_unit_test(triangles_are_found_from_rows_that_outgrow_a_table),
        cmocka_unit_test(a_lost_device_fails_the_run_and_leaves_nothing_behind),
        cmocka_unit_test(the_other_algorithms_refuse_several_devices),
    };
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
