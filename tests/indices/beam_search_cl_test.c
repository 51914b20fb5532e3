// Beam search in the GPU shape, on one OpenCL device and on two. Each test builds its graph on the
// CPU and loads it where it is to be searched. The values are small integers, whose distances are
// exact in any order of summation, so a device has to give the CPU's very answers.
#include "indices/cagra/cagra.h"
#include "kernels/device_group.h"
#include "tests/support/defaults.h"
#include "tests/support/unit.h"

#include <unistd.h>

enum { POINTS = 1500, QUERIES = 100, FEW_QUERIES = 30, MANY_QUERIES = 4200, K = 5 };

static Device cpu, one, two;

typedef struct {
    Vectors base;
    Matrix queries;
    size_t degree;
    char path[32]; // of the graph
    Index on_cpu;
} Fixture;

typedef struct {
    Neighbours found;
    uint64_t evaluations;
} Searched;

static const ArchiveFormat format = {"beam test", 1};

static void *params_of(const Fixture *fixture, size_t beam) {
    const DataShape shape = {POINTS, fixture->base.dim, QUERIES, K};
    return PARAMS_WITH(&cagra_index.params, &shape, {"degree", (double)fixture->degree},
                       {"beam_width", (double)beam});
}

static Index build_on(const Fixture *fixture, const Device *device) {
    void *params = params_of(fixture, K);
    Index index;
    assert_ok(index_build(&cagra_index, params, &(IndexInput){.device = device, fixture->base},
                          &index, &failure));
    free(params);
    return index;
}

static Index load_on(const Fixture *fixture, const Device *device) {
    void *params = params_of(fixture, K);
    ArchiveReader reader = {0};
    Index index;
    assert_ok(archive_open(fixture->path, &format, &reader, &failure));
    assert_ok(index_load(&cagra_index, params, &(IndexInput){.device = device, fixture->base},
                         &reader, true, &index, &failure));
    archive_close(&reader);
    free(params);
    return index;
}

static Fixture fixture_create(ElementType element, size_t dim, size_t degree) {
    Fixture fixture = {.degree = degree, .path = "/tmp/anngrid-beam-XXXXXX"};
    Random random = random_stream(1, "values", dim);
    const int least = element == ELEMENT_UINT8 ? 100 : -40;
    assert_ok(vectors_create(POINTS, dim, element, &fixture.base, &failure));
    for (size_t i = 0; i < POINTS * dim; i++) {
        const int value = least + (int)random_below(&random, 80);
        if (element == ELEMENT_FLOAT32)
            ((float *)fixture.base.memory)[i] = (float)value;
        else if (element == ELEMENT_FLOAT16)
            ((uint16_t *)fixture.base.memory)[i] = half_from_float((float)value);
        else
            ((uint8_t *)fixture.base.memory)[i] = (uint8_t)value;
    }
    assert_ok(matrix_create(MANY_QUERIES, dim, &fixture.queries, &failure));
    for (size_t i = 0; i < MANY_QUERIES * dim; i++)
        fixture.queries.values[i] = (float)(least + (int)random_below(&random, 80));
    fixture.on_cpu = build_on(&fixture, &cpu);
    close(mkstemp(fixture.path));
    ArchiveWriter writer = {0};
    assert_ok(archive_begin(fixture.path, &format, &writer, &failure));
    assert_ok(index_save(&fixture.on_cpu, &writer, &failure));
    assert_ok(archive_commit(&writer, &failure));
    archive_discard(&writer);
    return fixture;
}

static void fixture_destroy(Fixture *fixture) {
    unlink(fixture->path);
    index_destroy(&fixture->on_cpu);
    vectors_destroy(&fixture->base);
    matrix_destroy(&fixture->queries);
}

// With no queries, each point is one.
static Searched search(const Fixture *fixture, const Index *index, size_t queries, size_t beam) {
    void *params = params_of(fixture, beam);
    const SearchRequest request = {queries ? MODE_QUERY : MODE_SELF,
                                   matrix_slice(&fixture->queries, 0, queries), .params = params};
    Searched searched = {0};
    assert_ok(neighbours_create(queries ? queries : POINTS, K, &searched.found, &failure));
    assert_ok(index_search(index, &request, &searched.found, &searched.evaluations, &failure));
    free(params);
    return searched;
}

// Returns how many distances `index` evaluated for each one that `reference` did.
static double assert_same_answers(const Fixture *fixture, const Index *index,
                                  const Index *reference, size_t queries, size_t beam) {
    Searched got = search(fixture, index, queries, beam);
    Searched wanted = search(fixture, reference, queries, beam);
    assert_memory_equal(got.found.ids, wanted.found.ids, got.found.rows * K * sizeof(int32_t));
    neighbours_destroy(&got.found);
    neighbours_destroy(&wanted.found);
    return (double)got.evaluations / (double)wanted.evaluations;
}

// Rows of 48 values are read in chunks, and rows of 21 are not. A list of 40 edges takes two tiles.
TEST(every_type_of_row_gives_the_cpus_answers) {
    for (ElementType element = 0; element < ELEMENT_COUNT; element++) {
        for (size_t dim = 21; dim <= 48; dim += 27) {
            Fixture fixture = fixture_create(element, dim, dim == 21 ? 40 : 8);
            Index index = load_on(&fixture, &one);
            assert_same_answers(&fixture, &index, &fixture.on_cpu, QUERIES, K);
            const double evaluated =
                assert_same_answers(&fixture, &index, &fixture.on_cpu, QUERIES, 40);
            assert_true(evaluated > 0.9 && evaluated < 1.1);
            index_destroy(&index);
            fixture_destroy(&fixture);
        }
    }
}

// The beam is wider than the group, and a row has more chunks than a team reads at once.
TEST(the_tuning_changes_the_launches_but_no_answer) {
    Fixture fixture = fixture_create(ELEMENT_FLOAT32, 148, 8);
    Index index = load_on(&fixture, &one);
    assert_same_answers(&fixture, &index, &fixture.on_cpu, QUERIES, 100);
    const ClTuning usual = *cl_tuning(one.opencl);
    ClTuning tuning = usual;
    tuning.beam_group = usual.beam_group == 32 ? 64 : 32;
    tuning.launch_work = 1;
    cl_set_tuning(one.opencl, &tuning);
    const double compile_ms = cl_compile_ms(one.opencl);
    const size_t units = cl_info(one.opencl)->compute_units, queries = 33 + 8 * units;
    size_t launches = cl_launch_count(one.opencl, "beam_search");
    assert_same_answers(&fixture, &index, &fixture.on_cpu, queries, 100);
    launches = cl_launch_count(one.opencl, "beam_search") - launches;
    assert_true(cl_compile_ms(one.opencl) > compile_ms);
    assert_in_range(launches, 2, divide_up(queries, 4 * units));
    cl_set_tuning(one.opencl, &usual);
    index_destroy(&index);
    fixture_destroy(&fixture);
}

TEST(a_warm_batch_is_one_upload_and_one_download) {
    Fixture fixture = fixture_create(ELEMENT_FLOAT32, 8, 8);
    Index index = load_on(&fixture, &one);
    const size_t calls[][2] = {{1, 1}, {QUERIES, 1}, {MANY_QUERIES, 2}}; // queries, most batches
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        assert_same_answers(&fixture, &index, &fixture.on_cpu, calls[i][0], K);
        const ClTraffic before = cl_traffic(one.opencl);
        assert_same_answers(&fixture, &index, &fixture.on_cpu, calls[i][0], K);
        const ClTraffic after = cl_traffic(one.opencl);
        assert_int_equal(after.allocations, before.allocations);
        assert_in_range(after.uploads - before.uploads, 1, calls[i][1]);
        assert_int_equal(after.downloads - before.downloads, after.uploads - before.uploads);
    }
    index_destroy(&index);
    fixture_destroy(&fixture);
}

// Counts the true neighbours that a call of a few queries finds, which are all distinct.
static size_t count_hits(const Fixture *fixture, const Index *index, size_t beam,
                         uint64_t *evaluations) {
    Searched searched = search(fixture, index, FEW_QUERIES, beam);
    const int32_t *ids = searched.found.ids;
    const Matrix queries = matrix_slice(&fixture->queries, 0, FEW_QUERIES);
    Neighbours truth;
    assert_ok(neighbours_create(FEW_QUERIES, K, &truth, &failure));
    assert_ok(exact_search(&fixture->on_cpu.input, &queries, &truth, &failure));
    size_t hits = 0;
    for (size_t i = 0; i < (size_t)FEW_QUERIES * K; i++) {
        assert_true(i % K == 0 || ids[i] != ids[i - 1]);
        for (size_t j = 0; j < K; j++)
            hits += ids[i] == truth.ids[i / K * K + j];
    }
    *evaluations += searched.evaluations;
    neighbours_destroy(&truth);
    neighbours_destroy(&searched.found);
    return hits;
}

// Uniform points and few edges make the recall low, so that a loss would show.
TEST(the_groups_of_a_query_share_its_work_and_lose_no_recall) {
    enum { BEAM = 128, GROUPS = 8, CALLS = 12 };
    Fixture fixture = fixture_create(ELEMENT_FLOAT32, 48, 6), call = fixture;
    Index index = load_on(&fixture, &one);
    size_t shared_hits = 0, lone_hits = 0;
    uint64_t shared_evaluations = 0, lone_evaluations = 0;
    for (size_t i = 0; i < CALLS; i++) {
        call.queries = matrix_slice(&fixture.queries, i * FEW_QUERIES, FEW_QUERIES);
        shared_hits += count_hits(&call, &index, BEAM, &shared_evaluations);
        lone_hits += count_hits(&call, &fixture.on_cpu, BEAM, &lone_evaluations);
    }
    assert_in_range(shared_evaluations, 2 * lone_evaluations, GROUPS * lone_evaluations);
    assert_in_range(lone_hits, 1, shared_hits);
    index_destroy(&index);
    fixture_destroy(&fixture);
}

// Half of 50 queries would count as few, though the call does not.
TEST(two_devices_share_the_queries_and_answer_as_one) {
    Fixture fixture = fixture_create(ELEMENT_FLOAT32, 48, 6);
    Index single = load_on(&fixture, &one), copied = load_on(&fixture, &two);
    assert_int_equal(index_footprint(&copied).device, 2 * index_footprint(&single).device);
    const size_t calls[] = {1, FEW_QUERIES, 50, 0};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_same_answers(&fixture, &copied, &single, calls[i], calls[i] ? 64 : K);

    ClTuning tuning = *cl_tuning(two.opencl);
    tuning.speed = 3 * cl_tuning(two.members[1].opencl)->speed;
    cl_set_tuning(two.opencl, &tuning);
    const ClTraffic before[] = {cl_traffic(two.opencl), cl_traffic(two.members[1].opencl)};
    assert_same_answers(&fixture, &copied, &single, QUERIES, 64);
    for (size_t member = 0; member < 2; member++) {
        const size_t bytes =
            cl_traffic(two.members[member].opencl).uploaded_bytes - before[member].uploaded_bytes;
        const size_t share = member == 0 ? QUERIES * 3 / 4 : QUERIES / 4;
        assert_in_range(bytes / (fixture.base.dim * sizeof(float)), share - 1, share + 1);
    }
    index_destroy(&single);
    index_destroy(&copied);
    fixture_destroy(&fixture);
}

TEST(a_graph_is_built_on_the_first_device_and_searched_on_both) {
    Fixture fixture = fixture_create(ELEMENT_FLOAT32, 8, 8);
    ClDevice *second = two.members[1].opencl;
    const size_t downloads = cl_traffic(second).downloads;
    Index index = build_on(&fixture, &two);
    assert_int_equal(cl_traffic(second).downloads, downloads);
    assert_same_answers(&fixture, &index, &fixture.on_cpu, QUERIES, 400);
    assert_int_equal(cl_traffic(second).downloads, downloads + 1);
    index_destroy(&index);
    fixture_destroy(&fixture);
}

static void open_device(const char *name, Device *device) {
    assert_ok(device_open(&(DeviceParams){.device = name, .shape = SCAN_SHAPE_GPU},
                          &(HostParams){0}, device, &failure));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_of_row_gives_the_cpus_answers),
        cmocka_unit_test(the_tuning_changes_the_launches_but_no_answer),
        cmocka_unit_test(a_warm_batch_is_one_upload_and_one_download),
        cmocka_unit_test(the_groups_of_a_query_share_its_work_and_lose_no_recall),
        cmocka_unit_test(two_devices_share_the_queries_and_answer_as_one),
        cmocka_unit_test(a_graph_is_built_on_the_first_device_and_searched_on_both),
    };
    setenv("POCL_DEVICES", "pthread pthread", true);
    open_device("cpu", &cpu);
    open_device("opencl:0", &one);
    open_device("opencl:0,1", &two);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    device_close(&cpu);
    device_close(&one);
    device_close(&two);
    return failures;
}
