// Rows of every narrow element type give, on OpenCL, the same bits as their values in float32.
#include "base/float_bits.h"
#include "indices/proximity/graph_params.h"
#include "kernels/opencl/points.h"
#include "tests/support/shipped_indices.h"
#include "tests/support/unit.h"

// An odd dimension leaves rows at every alignment, and a tail after the loads of eight values.
enum { ROWS = 1500, DIM = 43, QUERIES = 70, K = 10, PADDING = 3, LISTS = 3, LISTED_ROWS = 1200 };

// The same values twice. The narrow rows have a stride, and the last of them ends the allocation.
typedef struct {
    Vectors narrow;
    Matrix floats, queries;
} Data;

// Bytes cover their whole range. A tenth of the halves are subnormal.
static float draw_value(ElementType element, Random *random, void *row, size_t d) {
    if (element == ELEMENT_UINT8)
        return ((uint8_t *)row)[d] = (uint8_t)random_below(random, 256);
    if (element == ELEMENT_INT8)
        return ((int8_t *)row)[d] = (int8_t)((int)random_below(random, 256) - 128);
    const double scale = random_below(random, 10) == 0 ? 1e-5 : 70;
    ((uint16_t *)row)[d] = half_from_float((float)(scale * random_normal(random)));
    return float_from_half(((uint16_t *)row)[d]);
}

static Data data_create(ElementType element, size_t padding) {
    const size_t stride = (DIM + padding) * element_bytes(element);
    char *memory = malloc(ROWS * stride - padding * element_bytes(element));
    Data data = {.narrow = {memory, ROWS, DIM, stride, element, .memory = memory}};
    assert_ok(matrix_create(ROWS, DIM, &data.floats, &failure));
    assert_ok(matrix_create(QUERIES, DIM, &data.queries, &failure));
    Random random = random_stream(element, "elements", 0);
    for (size_t i = 0; i < (size_t)ROWS * DIM; i++)
        data.floats.values[i] = draw_value(element, &random, memory + i / DIM * stride, i % DIM);
    for (size_t i = 0; i < (size_t)QUERIES * DIM; i++)
        data.queries.values[i] = (float)(data.floats.values[i] + 30 * random_normal(&random));
    return data;
}

static void data_destroy(Data *data) {
    vectors_destroy(&data->narrow);
    matrix_destroy(&data->floats);
    matrix_destroy(&data->queries);
}

// One thread, so that a graph's build takes the same course every time.
static Device open_opencl(double memory_mb) {
    Device device;
    assert_ok(device_open(&(DeviceParams){.device = "opencl", .device_memory_mb = memory_mb},
                          &(HostParams){.threads = 1}, &device, &failure));
    return device;
}

// Destroys both.
static void assert_same(Neighbours a, Neighbours b) {
    assert_int_not_equal(a.ids[a.rows * a.k - 1], NO_NEIGHBOUR);
    assert_memory_equal(a.ids, b.ids, a.rows * a.k * sizeof *a.ids);
    assert_memory_equal(a.distances, b.distances, a.rows * a.k * sizeof *a.distances);
    neighbours_destroy(&a);
    neighbours_destroy(&b);
}

// Scans every row; or with `in_lists`, stores the last rows in reverse, and scans one list of them.
static Neighbours scan(const ClSpace *space, Vectors base, const Matrix *queries, bool in_lists,
                       Footprint *footprint) {
    int32_t order[LISTED_ROWS], visited[QUERIES];
    for (size_t i = 0; i < LISTED_ROWS; i++)
        order[i] = (int32_t)(ROWS - 1 - i);
    for (size_t i = 0; i < QUERIES; i++)
        visited[i] = (int32_t)(i % LISTS);
    const Groups lists = {(uint32_t[]){0, 101, 700, LISTED_ROWS}, order, LISTS};
    ClPoints points;
    Neighbours found;
    assert_ok(cl_points_create(space, &base, in_lists ? order : NULL, in_lists ? LISTED_ROWS : ROWS,
                               &points, &failure));
    assert_ok(neighbours_create(QUERIES, K, &found, &failure));
    assert_ok(cl_points_search(&points, queries, in_lists ? &(Probes){&lists, visited, 1} : NULL,
                               &found, &failure));
    *footprint = cl_points_footprint(&points);
    cl_points_destroy(&points);
    return found;
}

static void assert_scans_agree(const Device *device, const Data *data, Metric metric,
                               ScanKernel kernel, ScanShape shape) {
    const bool capped = device->params.device_memory_mb > 0;
    const size_t row_bytes = DIM * element_bytes(data->narrow.element);
    Space host;
    ClSpace space;
    assert_ok(space_create(vectors_of(&data->floats), metric, &host, &failure));
    assert_ok(cl_space_create(device->opencl, kernel, shape, &host, &space, &failure));
    for (int in_lists = 0; in_lists <= (kernel == SCAN_KERNEL_FUSED); in_lists++) {
        const size_t count = in_lists ? LISTED_ROWS : ROWS;
        Footprint narrow, wide;
        assert_same(scan(&space, data->narrow, &data->queries, in_lists, &narrow),
                    scan(&space, vectors_of(&data->floats), &data->queries, in_lists, &wide));
        assert_int_equal(narrow.host,
                         capped ? count * (row_bytes + in_lists * sizeof(int32_t)) : 0);
        if (!capped)
            assert_int_equal(wide.device - narrow.device,
                             count * (DIM * sizeof(float) - row_bytes));
    }
    cl_space_destroy(&space);
    space_destroy(&host);
}

// Under the cap even the bytes stream through the device.
TEST(every_scan_gives_the_bits_of_float32_in_less_memory) {
    Device devices[] = {open_opencl(0), open_opencl(0.125)};
    for (ElementType element = ELEMENT_FLOAT16; element < ELEMENT_COUNT; element++) {
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            Data data = data_create(element, (element + metric) % 2 ? PADDING : 0);
            for (const Device *device = devices; device < devices + COUNT_OF(devices); device++) {
                assert_scans_agree(device, &data, metric, SCAN_KERNEL_FUSED, SCAN_SHAPE_GPU);
                assert_scans_agree(device, &data, metric, SCAN_KERNEL_FUSED, SCAN_SHAPE_CPU);
                assert_scans_agree(device, &data, metric, SCAN_KERNEL_CLBLAST, SCAN_SHAPE_CPU);
            }
            data_destroy(&data);
        }
    }
    device_close(&devices[0]);
    device_close(&devices[1]);
}

static Neighbours search_graph(const Device *device, Vectors base, Metric metric, Mode mode,
                               const Matrix *queries) {
    const GraphParams params = {
        .descent = {.degree = 12, .build_k = 16, .n_trees = 2, .max_iters = 2, .rho = 0.5},
        .beam_width = 16,
        .max_beam_iters = 16,
        .n_entry_points = 4};
    Neighbours found;
    assert_ok(neighbours_create(mode == MODE_QUERY ? QUERIES : ROWS, K, &found, &failure));
    assert_ok(index_search_once(
        &cagra_index, &(IndexInput){.device = device, .base = base, .metric = metric},
        &(SearchRequest){mode, *queries, .params = &params}, &found, &failure));
    return found;
}

// Each pairing compiles its own programs, so every type meets one metric in each shape.
TEST(graphs_give_the_bits_of_float32) {
    Device device = open_opencl(0);
    for (ElementType element = ELEMENT_FLOAT16; element < ELEMENT_COUNT; element++) {
        Data data = data_create(element, PADDING);
        for (ScanShape shape = SCAN_SHAPE_GPU; shape <= SCAN_SHAPE_CPU; shape++) {
            device.params.shape = shape;
            const Metric metric = (element + shape) % METRIC_COUNT;
            for (Mode mode = MODE_QUERY; mode <= MODE_SELF; mode++)
                assert_same(
                    search_graph(&device, data.narrow, metric, mode, &data.queries),
                    search_graph(&device, vectors_of(&data.floats), metric, mode, &data.queries));
        }
        data_destroy(&data);
    }
    device_close(&device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scan_gives_the_bits_of_float32_in_less_memory),
        cmocka_unit_test(graphs_give_the_bits_of_float32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
