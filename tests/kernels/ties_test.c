// Ties cost a scan no more exact distances than distinct rows do, and still go by id.
#include "indices/index.h"
#include "tests/indices/inputs.h"
#include "tests/support/defaults.h"
#include "tests/support/oracle.h"
#include "tests/support/shipped_indices.h"
#include "tests/support/unit.h"

enum { ROWS = 2000, DIM = 128, QUERIES = 200, K = 5, JUDGED = 8 };

static CpuKernels uncounted;
static size_t measured; // by one thread

static double counted_distance(const float *a, const float *b, size_t dim) {
    measured++;
    return uncounted.distance(a, b, dim);
}

static double counted_scaled_distance(const float *a, double a_scale, const float *b,
                                      double b_scale, size_t dim) {
    measured++;
    return uncounted.scaled_distance(a, a_scale, b, b_scale, dim);
}

static double counted_product(const float *a, const float *b, size_t dim) {
    measured++;
    return uncounted.product(a, b, dim);
}

typedef enum { HALF_ZERO, MOSTLY_EQUAL, ONE_HOT, TWO_HOT, ZERO_AMONG_UNITS, KIND_COUNT } Kind;

static void make_ties(Kind kind, bool is_query, Random *random, float *row) {
    if (kind == HALF_ZERO && random_below(random, 2))
        memset(row, 0, DIM * sizeof *row);
    const bool equal = kind == MOSTLY_EQUAL && random_below(random, 10);
    for (size_t d = 0; equal && d < DIM; d++)
        row[d] = sinf((float)d);
    if (kind == ONE_HOT || kind == TWO_HOT) {
        memset(row, 0, DIM * sizeof *row);
        // A query has few rows of its own kind, and ties with most others.
        row[random_below(random, is_query ? DIM : DIM / 2)] = 1;
        row[random_below(random, is_query ? DIM : DIM / 2)] += kind == TWO_HOT;
    }
    const float length = (float)sqrt(uncounted.product(row, row, DIM));
    for (size_t d = 0; kind == ZERO_AMONG_UNITS && d < DIM; d++)
        row[d] = is_query ? 0 : row[d] / length;
}

static Input tied_input(Kind kind) {
    Input input = input_clustered(1, ROWS, DIM, QUERIES, K);
    Random random = random_stream(1, "ties", 0);
    for (size_t row = 0; row < ROWS; row++)
        make_ties(kind, false, &random, matrix_row(&input.base, row));
    for (size_t row = 0; row < QUERIES; row++)
        make_ties(kind, true, &random, matrix_row(&input.queries, row));
    return input;
}

// No point was left out that ties with the last and has an earlier id.
static void assert_ties_by_id(const Oracle *oracle, const float *query, const Neighbours *row) {
    const long double last = oracle_distance(oracle, query, row->ids[K - 1]);
    for (int32_t id = 0; id < row->ids[K - 1]; id++) {
        bool found = false;
        for (size_t i = 0; i < K; i++)
            found |= row->ids[i] == id;
        assert_true(found || oracle_distance(oracle, query, id) != last);
    }
}

// Builds and searches; IVF visits every list.
static void assert_exact(const IndexType *type, const IndexInput *given, const Matrix *queries) {
    const DataShape shape = {ROWS, DIM, QUERIES, K};
    const Given every_list[] = {{"nlist", 40}, {"nprobe", 40}, {0}};
    void *params = params_with(&type->params, &shape, every_list + (type->exhaustive ? 2 : 0));
    const Oracle oracle = {given->base.values, ROWS, DIM,
                           oracle_metric(metric_names[given->metric])};
    Neighbours found;
    assert_ok(neighbours_create(QUERIES, K, &found, &failure));
    assert_ok(index_search_once(
        type, given, &(SearchRequest){MODE_QUERY, *queries, .params = params}, &found, &failure));
    for (size_t query = 0; query < QUERIES; query += QUERIES / JUDGED) {
        const Neighbours row = neighbours_slice(&found, query, 1);
        const char *fault = oracle_judge(&oracle, matrix_row(queries, query), row.ids,
                                         row.distances, K, true, NULL);
        assert_string_equal(fault ? fault : "", "");
        assert_ties_by_id(&oracle, matrix_row(queries, query), &row);
    }
    neighbours_destroy(&found);
    free(params);
}

TEST(ties_are_not_measured_one_by_one) {
    // A shortlist of 32 fills a few times. A build labels each row in a few iterations.
    enum { MOST_A_QUERY = 120, MOST_A_ROW = 20 };
    Device device;
    assert_ok(device_open(&(DeviceParams){.device = "cpu"}, &(HostParams){.threads = 1}, &device,
                          &failure));
    uncounted = device.cpu;
    device.cpu.distance = counted_distance;
    device.cpu.scaled_distance = counted_scaled_distance;
    device.cpu.product = counted_product;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        Input input = tied_input(kind);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            const IndexInput given = {
                .device = &device, .base = vectors_of(&input.base), .metric = metric};
            measured = 0;
            assert_exact(&exhaustive_index, &given, &input.queries);
            assert_in_range(measured, 0, MOST_A_QUERY * QUERIES);
            measured = 0;
            assert_exact(&ivf_index, &given, &input.queries);
            assert_in_range(measured, 0, 2 * MOST_A_QUERY * QUERIES + MOST_A_ROW * ROWS);
        }
        input_destroy(&input);
    }
    device_close(&device);
}

// Under cosine, OpenCL's float32 parts distances that are equal.
TEST(ties_go_by_id_on_opencl) {
    for (ScanShape shape = SCAN_SHAPE_GPU; shape <= SCAN_SHAPE_CPU; shape++) {
        Device device;
        assert_ok(device_open(&(DeviceParams){.device = "opencl", .shape = shape}, &(HostParams){0},
                              &device, &failure));
        for (Kind kind = 0; kind < ZERO_AMONG_UNITS; kind++) {
            Input input = tied_input(kind);
            assert_exact(&exhaustive_index,
                         &(IndexInput){.device = &device,
                                       .base = vectors_of(&input.base),
                                       .metric = METRIC_IP},
                         &input.queries);
            assert_exact(&ivf_index,
                         &(IndexInput){.device = &device,
                                       .base = vectors_of(&input.base),
                                       .metric = METRIC_EUCLIDEAN},
                         &input.queries);
            input_destroy(&input);
        }
        device_close(&device);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ties_are_not_measured_one_by_one),
                                       cmocka_unit_test(ties_go_by_id_on_opencl)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
