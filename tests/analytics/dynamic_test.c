// A dynamic graph against a matrix of its edges, on each device.
#include "analytics/dynamic/graph.h"

#include "base/csr_build.h"
#include "harness/support/text.h"
#include "tests/support/unit.h"

#include <string.h>

enum { VERTICES = 150, MOST_UPDATES = 4000, BATCHES = 120 };

typedef struct {
    Device device;
    Csr empty;
    DeviceGraph device_graph;
    DynamicGraph graph;
    bool edges[VERTICES][VERTICES];
    uint32_t ends[2 * MOST_UPDATES];
} Subject;

static const DeviceParams devices[] = {{.device = "cpu"},
                                       {.device = "opencl", .shape = SCAN_SHAPE_GPU},
                                       {.device = "opencl", .shape = SCAN_SHAPE_CPU}};

static Subject *subject_open(const DeviceParams *device, bool directed) {
    Subject *subject = must_allocate(1, sizeof *subject);
    assert_ok(device_open(device, &(HostParams){.threads = 3}, &subject->device, &failure));
    assert_ok(csr_from_arcs((ArcSource){VERTICES, .directed = directed}, &(Arc){0}, 0,
                            &subject->empty, &failure));
    subject->device_graph =
        (DeviceGraph){&subject->device, .network = {subject->empty, subject->empty}};
    assert_ok(device_graph_open(&subject->device_graph, (GraphNeeds){0}, &failure));
    assert_ok(dynamic_open(&subject->device_graph, &subject->graph, &failure));
    return subject;
}

static void subject_close(Subject *subject) {
    dynamic_close(&subject->graph);
    device_graph_close(&subject->device_graph);
    csr_destroy(&subject->empty);
    device_close(&subject->device);
    free(subject);
}

// Sources are among the first `hubs`, so that few of them make long rows and many repeats.
static void update(Subject *subject, Random random, size_t count, size_t hubs, bool inserting) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t from = subject->ends[2 * i] = (uint32_t)random_below(&random, hubs);
        const uint32_t to = subject->ends[2 * i + 1] = (uint32_t)random_below(&random, VERTICES);
        subject->edges[from][to] = inserting && from != to;
        if (!subject->empty.directed)
            subject->edges[to][from] = subject->edges[from][to];
    }
    assert_ok(
        dynamic_update(&subject->graph, &(VertexPairs){subject->ends, count}, inserting, &failure));
}

static void assert_snapshot_has_the_edges(const Subject *subject) {
    Csr snapshot;
    assert_ok(dynamic_snapshot(&subject->graph, &snapshot, &failure));
    size_t arc = 0;
    for (size_t from = 0; from < VERTICES; from++) {
        for (size_t to = 0; to < VERTICES; to++)
            if (subject->edges[from][to])
                assert_true(arc < snapshot.arcs && snapshot.targets[arc++] == to);
        assert_int_equal(snapshot.offsets[from + 1], arc);
    }
    csr_destroy(&snapshot);
}

TEST(any_sequence_of_updates_leaves_the_right_edges) {
    for (size_t trial = 0; trial < 2 * COUNT_OF(devices); trial++) {
        Subject *subject = subject_open(&devices[trial / 2], trial % 2);
        for (size_t batch = 0; batch < BATCHES; batch++) {
            Random random = random_stream(trial, "updates", batch);
            const size_t count = MOST_UPDATES >> random_below(&random, 13);
            const size_t hubs = VERTICES >> random_below(&random, 7);
            const bool inserting = random_below(&random, BATCHES) > batch;
            update(subject, random, count, hubs, inserting);
            assert_snapshot_has_the_edges(subject);
        }
        subject_close(subject);
    }
}

TEST(memory_is_reused_and_given_back) {
    Subject *subject = subject_open(devices, false);
    const Slots *slots = &subject->graph.slots;
    update(subject, random_stream(0, "kept", 0), MOST_UPDATES, VERTICES, true);
    const size_t full = slots->capacity;
    for (size_t batch = 0; batch < 4 * (size_t)BATCHES; batch++)
        update(subject, random_stream(0, "passing", batch / 2), 300, 3, batch % 2 == 0);
    assert_in_range(slots->capacity, 1, full + full / 2);
    update(subject, random_stream(0, "kept", 0), MOST_UPDATES - 100, VERTICES, false);
    assert_in_range(slots->capacity, 1, full / 10);
    subject_close(subject);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_sequence_of_updates_leaves_the_right_edges),
        cmocka_unit_test(memory_is_reused_and_given_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
