// The build of a graph on OpenCL: its trees, what crosses the bus, and what may not change a graph.
#include "indices/cagra/cagra.h"
#include "indices/proximity/build/descent.h"
#include "indices/proximity/build/tree_cl.h"
#include "tests/indices/inputs.h"
#include "tests/support/defaults.h"
#include "tests/support/unit.h"

typedef struct {
    Device device;
    Frame frame;
    Vectors rows;
    VectorStore nodes;
} Fixture;

static void open_device(ScanShape shape, Device *device) {
    assert_ok(device_open(&(DeviceParams){.device = "opencl", .shape = shape}, &(HostParams){0},
                          device, &failure));
}

// Uploaded rows of small integers. Every type holds them, their scores are exact, and many are
// tied.
static void open_fixture(ScanShape shape, size_t n, size_t dim, ElementType element,
                         Fixture *fixture) {
    open_device(shape, &fixture->device);
    assert_ok(vectors_create(n, dim, element, &fixture->rows, &failure));
    Random random = random_stream(1, "rows", 0);
    for (size_t i = 0; i < n * dim; i++) {
        const size_t value = random_below(&random, 8);
        if (element == ELEMENT_UINT8)
            ((uint8_t *)fixture->rows.memory)[i] = (uint8_t)value;
        else
            ((float *)fixture->rows.memory)[i] = (float)value;
    }
    int32_t *ids = malloc(n * sizeof *ids);
    for (size_t i = 0; i < n; i++)
        ids[i] = (int32_t)i;
    const StoreSource source = {.base = vectors_borrow(&fixture->rows)};
    assert_ok(
        frame_create(&fixture->device, source.base, METRIC_EUCLIDEAN, &fixture->frame, &failure));
    assert_ok(
        vector_store_for_scoring(&fixture->frame, &source, ids, n, &fixture->nodes, &failure));
    assert_ok(vector_store_upload(&fixture->nodes, &failure));
}

static void close_fixture(Fixture *fixture) {
    vector_store_destroy(&fixture->nodes);
    frame_destroy(&fixture->frame);
    vectors_destroy(&fixture->rows);
    device_close(&fixture->device);
}

// The first levels have several slices to a part.
TEST(the_device_grows_the_trees_of_the_host) {
    enum { NODES = 3333, TREES = 2 };
    Fixture fixture;
    ClTree tree;
    Forest expected, found;
    open_fixture(SCAN_SHAPE_GPU, NODES, 37, ELEMENT_FLOAT32, &fixture);
    assert_ok(cl_tree_create(&fixture.nodes, &tree, &failure));
    assert_ok(forest_create(TREES, NODES, &expected, &failure));
    assert_ok(forest_create(TREES, NODES, &found, &failure));
    for (size_t number = 0; number < TREES; number++) {
        const Random random = random_stream(1, "tree", number);
        assert_ok(forest_grow(&expected, number, &fixture.nodes, random, &failure));
        assert_ok(cl_tree_grow(&tree, random, &failure));
        assert_ok(cl_tree_read(&tree, &found, number, &failure));
    }
    assert_memory_equal(expected.orders, found.orders, forest_order_bytes(&expected));
    assert_memory_equal(expected.splits, found.splits, forest_split_bytes(&expected));
    forest_destroy(&expected);
    forest_destroy(&found);
    cl_tree_destroy(&tree);
    close_fixture(&fixture);
}

enum { LIST_NODES = 700, UNITS = 132 };

// One round from a random start leaves the lists far from final, and overfills the proposals.
static Edges unfinished_lists(Fixture *fixture, size_t build_k) {
    const DescentParams params = {.build_k = build_k, .max_iters = 1, .rho = 1};
    Edges lists;
    Forest forest = {0};
    assert_ok(descent_run(&fixture->nodes, &params, &lists, &forest, &failure));
    assert_ok(edges_download(&lists, &failure));
    cl_buffer_destroy(&lists.resident);
    forest_destroy(&forest);
    return lists;
}

static void assert_same_lists(const Edges *expected, Edges found) {
    assert_memory_equal(expected->targets, found.targets, edges_bytes(expected));
    edges_destroy(&found);
}

// The larger pools take several tiles, and the longer rows are aligned.
TEST(lists_depend_on_neither_the_shape_nor_the_type) {
    static const size_t dims[] = {7, 36}, build_ks[] = {70, 9};
    for (size_t i = 0; i < COUNT_OF(dims); i++) {
        Fixture fixture;
        open_fixture(SCAN_SHAPE_CPU, LIST_NODES, dims[i], ELEMENT_FLOAT32, &fixture);
        Edges expected = unfinished_lists(&fixture, build_ks[i]);
        close_fixture(&fixture);
        for (int bytes = 0; bytes < 2; bytes++) {
            open_fixture(SCAN_SHAPE_GPU, LIST_NODES, dims[i],
                         bytes ? ELEMENT_UINT8 : ELEMENT_FLOAT32, &fixture);
            assert_same_lists(&expected, unfinished_lists(&fixture, build_ks[i]));
            close_fixture(&fixture);
        }
        edges_destroy(&expected);
    }
}

TEST(the_shortest_launches_fill_a_large_device_and_change_no_list) {
    Fixture fixture;
    open_fixture(SCAN_SHAPE_GPU, LIST_NODES, 8, ELEMENT_FLOAT32, &fixture);
    ClDevice *device = fixture.device.opencl;
    ((ClDeviceInfo *)cl_info(device))->compute_units = UNITS;
    Edges expected = unfinished_lists(&fixture, 9);
    assert_int_equal(cl_launch_count(device, "join_pools"), 1);

    ClTuning tuning = *cl_tuning(device);
    tuning.launch_work = 1;
    tuning.group = 2;
    cl_set_tuning(device, &tuning);
    assert_same_lists(&expected, unfinished_lists(&fixture, 9));
    assert_in_range(cl_launch_count(device, "join_pools") - 1, 2, divide_up(LIST_NODES, UNITS));
    edges_destroy(&expected);
    close_fixture(&fixture);
}

// Besides the rows going up and the two graphs coming down, only a few numbers a node cross: ids,
// orders, the entry trees, and the edges that the traversal follows.
TEST(a_build_uploads_its_rows_once_and_downloads_its_edges_once) {
    enum { NODES = 500, DIM = 24, DEGREE = 20, OTHER_NUMBERS = 16 };
    Device device;
    open_device(SCAN_SHAPE_GPU, &device);
    Input input = input_clustered(1, NODES, DIM, 1, 1);
    const DataShape shape = {NODES, DIM, 1, 1};
    void *params = PARAMS_WITH(&cagra_index.params, &shape, {"degree", DEGREE}, {"n_trees", 20});
    const IndexInput given = {&device, vectors_of(&input.base), .metric = METRIC_EUCLIDEAN};
    Index index = {0};
    assert_ok(index_build(&cagra_index, params, &given, &index, &failure));
    const ClTraffic traffic = cl_traffic(device.opencl);
    const size_t word_each = NODES * sizeof(int32_t);
    assert_in_range(traffic.uploaded_bytes / word_each, DIM, DIM + OTHER_NUMBERS);
    assert_in_range(traffic.downloaded_bytes / word_each, 2 * DEGREE, 2 * DEGREE + OTHER_NUMBERS);
    index_destroy(&index);
    free(params);
    input_destroy(&input);
    device_close(&device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_grows_the_trees_of_the_host),
        cmocka_unit_test(lists_depend_on_neither_the_shape_nor_the_type),
        cmocka_unit_test(the_shortest_launches_fill_a_large_device_and_change_no_list),
        cmocka_unit_test(a_build_uploads_its_rows_once_and_downloads_its_edges_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
