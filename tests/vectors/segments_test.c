// A store on three OpenCL devices gives the answers of a store on one, however it is divided.
// With the argument "gpu" the kernels have that shape.
#include "indices/index.h"
#include "tests/indices/inputs.h"
#include "tests/support/defaults.h"
#include "tests/support/unit.h"
#include "vectors/segments.h"

enum { DEVICES = 3, ROWS = 600, DIM = 12, QUERIES = 30, K = 7 };

static Device one, three;
static ScanShape kernel_shape;

static void open_devices(const char *name, double memory_mb, Device *device) {
    assert_ok(
        device_open(&(DeviceParams){name, .shape = kernel_shape, .device_memory_mb = memory_mb},
                    &(HostParams){0}, device, &failure));
}

static void set_speeds(const Device *device, const double speeds[DEVICES]) {
    for (size_t i = 0; i < DEVICES; i++) {
        ClTuning tuning = *cl_tuning(device->members[i].opencl);
        tuning.speed = speeds[i];
        cl_set_tuning(device->members[i].opencl, &tuning);
    }
}

#define SET_SPEEDS(device, ...) set_speeds(device, (const double[DEVICES]){__VA_ARGS__})

static Neighbours search(const char *name, IndexInput given, const Input *input,
                         Footprint *footprint) {
    const IndexType *type = index_type_named(name);
    const DataShape shape = {input->base.rows, input->base.dim, input->queries.rows, input->k};
    const double lists = (double)min_size(shape.n, 8);
    void *params = PARAMS_WITH(&type->params, &shape, {"nlist", lists}, {"clusters", lists},
                               {"nprobe", 2}, {"related", 1}, {"max_iters", 3});
    given.base = vectors_of(&input->base);
    Index index;
    Neighbours found;
    assert_ok(neighbours_create(shape.queries, shape.k, &found, &failure));
    assert_ok(index_build(type, params, &given, &index, &failure));
    assert_ok(index_search(&index, &(SearchRequest){MODE_QUERY, input->queries, .params = params},
                           &found, &(uint64_t){0}, &failure));
    *footprint = index_footprint(&index);
    index_destroy(&index);
    free(params);
    return found;
}

// Returns the index's footprint on `given.device`.
static Footprint compare_type(const char *name, IndexInput given, const Input *input) {
    Footprint footprint;
    Neighbours found = search(name, given, input, &footprint);
    given.device = &one;
    Neighbours expected = search(name, given, input, &(Footprint){0});
    assert_memory_equal(found.ids, expected.ids, found.rows * found.k * sizeof(int32_t));
    assert_memory_equal(found.distances, expected.distances, found.rows * found.k * sizeof(float));
    neighbours_destroy(&found);
    neighbours_destroy(&expected);
    return footprint;
}

static void compare(IndexInput given, const Input *input) {
    compare_type("exhaustive", given, input);
    compare_type("ivf", given, input);
    compare_type("kmeans", given, input);
}

static void compare_every_metric(const Input *input) {
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        compare((IndexInput){&three, .metric = metric}, input);
}

static void multiply(const Matrix *matrix, float factor, bool rounded) {
    for (float *value = matrix->values; value < matrix->values + matrix->rows * DIM; value++)
        *value = rounded ? roundf(*value * factor) : *value * factor;
}

TEST(answers_equal_one_devices_with_ties_copies_and_codes) {
    SET_SPEEDS(&three, 1, 3, 2);
    Input input = input_clustered(1, ROWS, DIM, QUERIES, K);
    compare_every_metric(&input);
    compare((IndexInput){&three, .store.codes = CODES_FP16}, &input);
    multiply(&input.base, 0.5F, true);
    multiply(&input.queries, 0.5F, true);
    compare_every_metric(&input);
    for (size_t row = 40; row < ROWS; row += 2)
        memcpy(matrix_row(&input.base, row), matrix_row(&input.base, row % 40), sizeof(float[DIM]));
    compare_every_metric(&input);
    input_destroy(&input);
}

// The devices rank by a scaled query, so they tell apart products that are all reported as 0.
TEST(distances_that_are_reported_as_equal_keep_their_order) {
    SET_SPEEDS(&three, 1, 1, 1);
    Input input = input_clustered(2, ROWS, DIM, QUERIES, K);
    multiply(&input.base, 1e-18F, false);
    multiply(&input.queries, 1e-33F, false);
    compare_type("exhaustive", (IndexInput){&three, .metric = METRIC_IP}, &input);
    input_destroy(&input);
}

TEST(a_segment_too_far_for_float32_spoils_no_answer) {
    SET_SPEEDS(&three, 1, 1, 1);
    Input input = input_clustered(3, ROWS, DIM, QUERIES, K);
    for (size_t i = (size_t)ROWS / 2 * DIM; i < (size_t)ROWS * DIM; i++)
        input.base.values[i] = 2e38F + 1e35F * input.base.values[i];
    compare_type("exhaustive", (IndexInput){.device = &three}, &input);
    input_destroy(&input);
}

TEST(a_segment_may_be_empty_or_smaller_than_k) {
    const size_t sizes[] = {2, 20};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Input input = input_clustered(4, sizes[i], DIM, QUERIES, sizes[i]);
        SET_SPEEDS(&three, 1, 1, 1);
        compare((IndexInput){.device = &three}, &input);
        SET_SPEEDS(&three, 1, 1000, 1);
        compare((IndexInput){.device = &three}, &input);
        SET_SPEEDS(&three, 1000, 1, 1);
        compare((IndexInput){.device = &three}, &input);
        input_destroy(&input);
    }
}

TEST(many_answers_are_merged_in_steps) {
    SET_SPEEDS(&three, 1, 1, 1);
    Input input = input_clustered(5, 16, 2, 4200, MAX_K);
    compare_type("ivf", (IndexInput){.device = &three}, &input);
    input_destroy(&input);
}

TEST(each_device_has_its_share_of_every_list) {
    const double speeds[DEVICES] = {1, 3, 2};
    set_speeds(&three, speeds);
    Input input = input_clustered(6, ROWS, DIM, 1, 1);
    int32_t order[ROWS];
    for (int32_t place = 0; place < ROWS; place++)
        order[place] = ROWS - 1 - place;
    Frame frame;
    VectorStore store, small;
    assert_ok(frame_create(&three, vectors_of(&input.base), METRIC_EUCLIDEAN, &frame, &failure));
    assert_ok(vector_store_create(&frame, &(StoreSource){.base = vectors_of(&input.base)}, order,
                                  &store, &failure));
    for (size_t i = 0; i < DEVICES; i++) {
        assert_near(segment_points(&store, i)->count, ROWS * speeds[i] / 6, 1);
        assert_ptr_equal(segment_points(&store, i)->space->device, three.members[i].opencl);
        for (size_t place = 0; place <= ROWS; place++)
            assert_near(segment_points_before(&store, i, place), (double)place * speeds[i] / 6, 2);
    }
    assert_ok(vector_store_of_matrix(&frame, &input.base, &small, &failure));
    assert_int_equal(small.opencl.count, ROWS);
    vector_store_destroy(&small);
    vector_store_destroy(&store);
    frame_destroy(&frame);
    input_destroy(&input);
}

// The fast device would have to stream a share by its speed alone.
TEST(data_larger_than_any_device_streams_only_once_all_are_full) {
    enum { WIDE = 64, LARGE = 1050, TOO_LARGE = 4000 };
    const double memory_mb = 0.25;
    Device capped;
    open_devices("opencl:0,1,2", memory_mb, &capped);
    SET_SPEEDS(&capped, 1, 10, 1);
    Input input = input_clustered(7, LARGE, WIDE, QUERIES, K);
    assert_true((double)matrix_bytes(&input.base) > memory_mb * MIB);
    const Footprint resident = compare_type("exhaustive", (IndexInput){.device = &capped}, &input);
    assert_int_equal(resident.host, 0);
    assert_true(resident.device >= matrix_bytes(&input.base));
    input_destroy(&input);

    input = input_clustered(7, TOO_LARGE, WIDE, QUERIES, K);
    assert_true(compare_type("exhaustive", (IndexInput){.device = &capped}, &input).host > 0);
    compare_type("ivf", (IndexInput){&capped, .store.codes = CODES_FP16}, &input);
    input_destroy(&input);
    for (size_t i = 0; i < DEVICES; i++)
        assert_int_equal(cl_memory_left(capped.members[i].opencl), memory_mb * MIB);
    device_close(&capped);
}

int main(int count, char **words) {
    kernel_shape = count > 1 && strcmp(words[1], "gpu") == 0 ? SCAN_SHAPE_GPU : SCAN_SHAPE_CPU;
    setenv("POCL_DEVICES", "pthread pthread pthread", true);
    open_devices("opencl:0", 0, &one);
    open_devices("opencl:0,1,2", 0, &three);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_equal_one_devices_with_ties_copies_and_codes),
        cmocka_unit_test(distances_that_are_reported_as_equal_keep_their_order),
        cmocka_unit_test(a_segment_too_far_for_float32_spoils_no_answer),
        cmocka_unit_test(a_segment_may_be_empty_or_smaller_than_k),
        cmocka_unit_test(many_answers_are_merged_in_steps),
        cmocka_unit_test(each_device_has_its_share_of_every_list),
        cmocka_unit_test(data_larger_than_any_device_streams_only_once_all_are_full),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    device_close(&one);
    device_close(&three);
    return failed;
}
