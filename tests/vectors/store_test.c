// Every index gives the same answer from narrow rows as from their float32 copy, in less memory.
// With the argument "opencl" it checks that device, and otherwise the CPU.
#include "clustering/lloyd.h"
#include "indices/index.h"
#include "indices/ivf/partition.h"
#include "indices/ivf/partition_cost.h"
#include "tests/indices/inputs.h"
#include "tests/support/defaults.h"
#include "tests/support/oracle.h"
#include "tests/support/shipped_indices.h"
#include "tests/support/unit.h"

#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROWS = 400, QUERIES = 20, K = 5, ROW_PADDING = 6 };

static const char *device_name = "cpu";

typedef struct {
    Neighbours found;
    Footprint footprint;
} Outcome;

static Outcome search(const IndexType *type, const IndexInput *input, Mode mode,
                      const Matrix *queries) {
    const size_t rows = mode == MODE_QUERY ? queries->rows : input->base.rows;
    const DataShape shape = {input->base.rows, input->base.dim, rows, K};
    void *params = PARAMS_WITH(&type->params, &shape, {"degree", 8}, {"max_iters", 3});
    Index index;
    Outcome outcome;
    assert_ok(neighbours_create(rows, K, &outcome.found, &failure));
    assert_ok(index_build(type, params, input, &index, &failure));
    assert_ok(index_search(&index, &(SearchRequest){mode, *queries, .params = params},
                           &outcome.found, &(uint64_t){0}, &failure));
    outcome.footprint = index_footprint(&index);
    index_destroy(&index);
    free(params);
    return outcome;
}

static size_t total_bytes(Footprint footprint) {
    return footprint.host + footprint.device;
}

// Rounds the matrix to values of the type, makes every third row a copy if asked, and returns the
// same values in that type, with a gap between the rows.
static Vectors narrow(Matrix *matrix, ElementType element, bool with_copies) {
    Vectors vectors;
    assert_ok(vectors_create(matrix->rows, matrix->dim + ROW_PADDING, element, &vectors, &failure));
    vectors.dim = matrix->dim;
    for (size_t row = 0; row < matrix->rows; row++) {
        void *values = (void *)vectors_address(&vectors, row);
        const size_t from = with_copies && row % 3 == 2 ? row % 7 : row;
        for (size_t d = 0; d < matrix->dim; d++) {
            const float value = matrix_row(matrix, from)[d], byte = 127 * sinf(value);
            if (element == ELEMENT_FLOAT32)
                ((float *)values)[d] = value;
            else if (element == ELEMENT_FLOAT16)
                ((uint16_t *)values)[d] = half_from_float(value);
            else if (element == ELEMENT_UINT8)
                ((uint8_t *)values)[d] = (uint8_t)(byte + 128);
            else
                ((int8_t *)values)[d] = (int8_t)byte;
        }
    }
    const Vectors floats = vectors_of(matrix);
    vectors_fill(&floats, &vectors, NULL);
    return vectors;
}

static void compare_with_float32(const Device *device, ElementType element, Metric metric,
                                 size_t dim) {
    Input input = input_clustered(dim, ROWS, dim, QUERIES, K);
    const bool with_copies = (element + metric) % 2;
    Vectors base = narrow(&input.base, element, with_copies);
    for (const IndexType *const *type = index_types; *type; type++) {
        const Mode mode = (type - index_types + element) % 2 ? MODE_SELF : MODE_QUERY;
        IndexInput given = {.device = device, .base = vectors_of(&input.base), .metric = metric};
        Outcome wide = search(*type, &given, mode, &input.queries);
        given.base = base;
        Outcome own = search(*type, &given, mode, &input.queries);
        assert_memory_equal(own.found.ids, wide.found.ids, wide.found.rows * K * sizeof(int32_t));
        assert_memory_equal(own.found.distances, wide.found.distances,
                            wide.found.rows * K * sizeof(float));
        const size_t saved = matrix_bytes(&input.base) - vectors_bytes(&base);
        assert_true(total_bytes(own.footprint) + (with_copies ? saved / 2 : saved) <=
                    total_bytes(wide.footprint));
        neighbours_destroy(&wide.found);
        neighbours_destroy(&own.found);
    }
    vectors_destroy(&base);
    input_destroy(&input);
}

static void open_device(Isa isa, Device *device) {
    assert_ok(device_open(&(DeviceParams){.device = device_name}, &(HostParams){.isa = isa}, device,
                          &failure));
}

// Each type and metric is another OpenCL program, so that device takes a third of the pairs.
TEST(narrow_rows_give_the_answers_of_their_float32_copy) {
    const size_t dims[] = {3, 21, 32}; // less than a register, and with and without a remainder
    const Isa isas[] = {ISA_AUTO, ISA_PLAIN};
    for (size_t i = 0; i < COUNT_OF(isas); i++) {
        Device device;
        open_device(isas[i], &device);
        for (ElementType element = 0; element < ELEMENT_COUNT; element++)
            for (Metric metric = 0; metric < METRIC_COUNT; metric++)
                if (!device.opencl || (i == 0 && element == metric + 1))
                    compare_with_float32(&device, element, metric, dims[(element + metric) % 3]);
        device_close(&device);
    }
}

// Copies the rows, side by side, so that they end where an unreadable page begins.
static Vectors before_guard_page(const Vectors *rows) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = round_up(vectors_bytes(rows), page);
    char *memory =
        mmap(NULL, bytes + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    assert_int_equal(mprotect(memory + bytes, page, PROT_NONE), 0);
    const Vectors guarded = {.values = memory + bytes - vectors_bytes(rows),
                             .rows = rows->rows,
                             .dim = rows->dim,
                             .stride = rows->dim * element_bytes(rows->element),
                             .element = rows->element,
                             .memory = memory,
                             .mapped_bytes = bytes + page};
    vectors_fill(&guarded, rows, NULL);
    return guarded;
}

static void search_guarded_rows(const Device *device, ElementType element, size_t dim) {
    Input input = input_clustered(dim, ROWS, dim, QUERIES, K);
    Vectors rows = narrow(&input.base, element, false), guarded = before_guard_page(&rows);
    const IndexInput given = {.device = device, .base = guarded, .metric = dim % METRIC_COUNT};
    for (const IndexType *const *type = index_types; *type; type++) {
        Outcome outcome = search(*type, &given, MODE_SELF, &input.queries);
        neighbours_destroy(&outcome.found);
    }
    vectors_destroy(&guarded);
    vectors_destroy(&rows);
    input_destroy(&input);
}

// A mapped file may end with its last row, and reading any further would crash.
TEST(nothing_is_read_past_the_last_row) {
    const size_t dims[] = {3, 13, 17}; // which also choose one metric each
    Device device;
    open_device(ISA_AUTO, &device);
    for (ElementType element = 0; element < ELEMENT_COUNT && !device.opencl; element++)
        for (size_t i = 0; i < COUNT_OF(dims); i++)
            search_guarded_rows(&device, element, dims[i]);
    device_close(&device);
}

// The caller's thread number is then higher than any that the index has scratch memory for.
TEST(an_index_can_be_built_inside_the_callers_parallel_region) {
    enum { DIM = 21, CALLERS = 4 };
    Device device;
    assert_ok(device_open(&(DeviceParams){.device = "cpu"}, &(HostParams){0}, &device, &failure));
    Input input = input_clustered(1, ROWS, DIM, QUERIES, K);
    Vectors bytes = narrow(&input.base, ELEMENT_UINT8, false);
    const IndexInput given = {.device = &device, .base = bytes, .metric = METRIC_IP};
    Outcome outside = search(&nndescent_index, &given, MODE_QUERY, &input.queries), inside = {0};
#pragma omp parallel num_threads(CALLERS)
    if (omp_get_thread_num() == omp_get_num_threads() - 1) {
        omp_set_num_threads(1);
        inside = search(&nndescent_index, &given, MODE_QUERY, &input.queries);
    }
    assert_memory_equal(inside.found.ids, outside.found.ids, sizeof(int32_t) * QUERIES * K);
    neighbours_destroy(&inside.found);
    neighbours_destroy(&outside.found);
    vectors_destroy(&bytes);
    input_destroy(&input);
    device_close(&device);
}

// The oracle has the rounded rows. In every mode the queries are as they were given.
static void check_codes(const IndexType *type, const IndexInput *given, const Oracle *oracle,
                        Mode mode, const Matrix *queries) {
    Outcome coded = search(type, given, mode, queries);
    for (size_t query = 0; query < queries->rows; query += queries->rows / QUERIES) {
        const Neighbours row = neighbours_slice(&coded.found, query, 1);
        const char *fault = oracle_judge(oracle, matrix_row(queries, query), row.ids, row.distances,
                                         K, type->exhaustive, NULL);
        assert_string_equal(fault ? fault : "", "");
    }
    IndexInput plain = *given;
    plain.store.codes = CODES_NONE;
    Outcome wide = search(type, &plain, mode, queries);
    assert_true(total_bytes(coded.footprint) + vectors_bytes(&given->base) / 2 <=
                total_bytes(wide.footprint) + ROWS);
    neighbours_destroy(&coded.found);
    neighbours_destroy(&wide.found);
}

TEST(fp16_codes_halve_the_vectors_and_give_exact_distances_to_the_rounded_rows) {
    enum { DIM = 21 };
    Device device;
    open_device(ISA_AUTO, &device);
    Input input = input_clustered(1, ROWS, DIM, QUERIES, K);
    Matrix rounded;
    assert_ok(matrix_copy(&input.base, &rounded, &failure));
    Vectors halves = narrow(&rounded, ELEMENT_FLOAT16, false);
    for (Metric metric = 0; metric < (device.opencl ? 1 : METRIC_COUNT); metric++) {
        const IndexInput given = {&device, vectors_of(&input.base), metric,
                                  .store.codes = CODES_FP16};
        const Oracle oracle = {rounded.values, ROWS, DIM, oracle_metric(metric_names[metric])};
        for (const IndexType *const *type = index_types; *type; type++) {
            check_codes(*type, &given, &oracle, MODE_QUERY, &input.queries);
            check_codes(*type, &given, &oracle, MODE_SELF, &input.base);
            if ((*type)->degree)
                check_codes(*type, &given, &oracle, MODE_EXTRACT, &input.base);
        }
    }
    vectors_destroy(&halves);
    matrix_destroy(&rounded);
    input_destroy(&input);
    device_close(&device);
}

TEST(a_base_of_several_blocks_gets_each_points_answer_in_its_own_row) {
    enum { POINTS = 270 };
    assert_true(sizeof(float) * POINTS * MAX_DIM > QUERY_BLOCK_BYTES);
    Device device;
    assert_ok(device_open(&(DeviceParams){.device = "cpu"}, &(HostParams){0}, &device, &failure));
    Vectors base;
    assert_ok(vectors_create(POINTS, MAX_DIM, ELEMENT_UINT8, &base, &failure));
    memset(base.memory, 0, vectors_bytes(&base));
    for (size_t row = 0; row < POINTS; row++) { // nine clusters, whose rows take turns
        ((uint8_t *)vectors_address(&base, row))[row % 9] = 200;
        ((uint8_t *)vectors_address(&base, row))[MAX_DIM - 1] = (uint8_t)(row / 9);
    }
    Outcome outcome =
        search(index_type_named("ivf"), &(IndexInput){.device = &device, .base = base}, MODE_SELF,
               &(Matrix){0});
    for (size_t row = 0; row < POINTS; row++)
        assert_int_equal(outcome.found.ids[row * K], row);
    neighbours_destroy(&outcome.found);
    vectors_destroy(&base);
    device_close(&device);
}

// As in an .fvecs file, where each row follows its length.
TEST(the_memory_estimate_counts_the_copies_of_float32_rows_that_have_gaps) {
    enum { POINTS = 4000, DIM = 1000 };
    const size_t copy = sizeof(float) * POINTS * DIM;
    const PartitionParams lists = {.clusters = 64, .train_size = POINTS};
    const MemoryRequest dense = {{DIM, .threads = 1}, POINTS, K, POINTS, .self = true};
    MemoryRequest gapped = dense;
    gapped.row_gaps = true;
    assert_int_equal(exhaustive_index.memory(NULL, &gapped).search,
                     exhaustive_index.memory(NULL, &dense).search + copy +
                         NEIGHBOUR_BYTES * POINTS * K);
    assert_true(partition_memory(&lists, 1, &gapped).build >=
                copy + training_memory(&dense.setup, POINTS, lists.clusters));
}

TEST(every_half_is_read_by_its_definition_and_is_the_nearest_to_its_surroundings) {
    enum { INFINITE = 0x7c00, SIGN = 0x8000 };
    for (unsigned half = 0; half < INFINITE; half++) {
        const int exponent = (int)(half >> 10), fraction = (int)(half & 0x3ff);
        const float value = exponent ? ldexpf((float)(1024 + fraction), exponent - 25)
                                     : ldexpf((float)fraction, -24);
        assert_true(float_from_half((uint16_t)half) == value);
        assert_true(float_from_half((uint16_t)(half | SIGN)) == -value);
        assert_int_equal(half_from_float(-value), half | SIGN);
        if (half + 1 == INFINITE)
            break;
        const float midway = (value + float_from_half((uint16_t)(half + 1))) / 2;
        assert_int_equal(half_from_float(nextafterf(midway, 0)), half);
        assert_int_equal(half_from_float(midway), half + half % 2);
        assert_int_equal(half_from_float(nextafterf(midway, INFINITY)), half + 1);
    }
}

static Status encode_pair(float first, float second, Metric metric) {
    const Vectors rows = vectors_of(&(Matrix){(float[]){first, second}, 2, 1});
    Vectors codes;
    const Status status = codec_encode(CODES_FP16, &rows, metric, &codes, &failure);
    vectors_destroy(&codes);
    return status;
}

TEST(values_that_fp16_cannot_hold_are_refused) {
    assert_ok(encode_pair(65504, 1e-9F, METRIC_EUCLIDEAN));
    assert_ok(encode_pair(0, 1, METRIC_COSINE));
    assert_fails(encode_pair(1, -7e4F, METRIC_EUCLIDEAN), STATUS_UNSUPPORTED, "scale them down");
    assert_fails(encode_pair(1e-6F, 1e-7F, METRIC_IP), STATUS_UNSUPPORTED, "scale the vectors up");
    assert_fails(encode_pair(1, 1e-9F, METRIC_COSINE), STATUS_UNSUPPORTED, "scale the vectors up");
}

int main(int argc, char **argv) {
    device_name = argc > 1 ? argv[1] : device_name;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrow_rows_give_the_answers_of_their_float32_copy),
        cmocka_unit_test(nothing_is_read_past_the_last_row),
        cmocka_unit_test(an_index_can_be_built_inside_the_callers_parallel_region),
        cmocka_unit_test(fp16_codes_halve_the_vectors_and_give_exact_distances_to_the_rounded_rows),
        cmocka_unit_test(the_memory_estimate_counts_the_copies_of_float32_rows_that_have_gaps),
        cmocka_unit_test(
            every_half_is_read_by_its_definition_and_is_the_nearest_to_its_surroundings),
        cmocka_unit_test(a_base_of_several_blocks_gets_each_points_answer_in_its_own_row),
        cmocka_unit_test(values_that_fp16_cannot_hold_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
