// Pruning, reverse edges and landmarks against their definitions, on the CPU and in both OpenCL
// shapes.
#include "indices/cagra/prune.h"
#include "indices/proximity/reverse.h"
#include "indices/proximity/traversal.h"
#include "tests/support/unit.h"

enum { NODES = 90, MOST_WIDTH = 70 };

typedef void EdgeCheck(const VectorStore *nodes, const Edges *lists);

static size_t rank_in(const int32_t *list, size_t width, int32_t node) {
    size_t rank = 0;
    while (rank < width && list[rank] != node)
        rank++;
    return rank;
}

static Edges random_lists(size_t width) {
    Edges lists;
    assert_ok(edges_create(NODES, width, &lists, &failure));
    for (size_t node = 0; node < NODES; node++) {
        int32_t others[NODES - 1];
        for (size_t i = 0; i < NODES - 1; i++)
            others[i] = (int32_t)((node + 1 + i) % NODES);
        Random random = random_stream(width, "list", node);
        random_shuffle(&random, others, NODES - 1);
        memcpy(edges_of(&lists, node), others, width * sizeof *others);
    }
    return lists;
}

// Neither step looks at a vector.
static void check_everywhere(EdgeCheck *check) {
    static const DeviceParams variants[] = {{.device = "cpu"},
                                            {.device = "opencl", .shape = SCAN_SHAPE_CPU},
                                            {.device = "opencl", .shape = SCAN_SHAPE_GPU}};
    static const size_t widths[] = {1, 2, 7, 32, 33, MOST_WIDTH};
    for (size_t v = 0; v < COUNT_OF(variants); v++) {
        Device device;
        Frame frame;
        assert_ok(device_open(&variants[v], &(HostParams){0}, &device, &failure));
        assert_ok(frame_create(&device, vectors_of(&(Matrix){&(float){0}, 1, 1}), METRIC_EUCLIDEAN,
                               &frame, &failure));
        for (size_t w = 0; w < COUNT_OF(widths); w++) {
            Edges lists = random_lists(widths[w]);
            assert_ok(edges_move_to(device.opencl, &lists, &failure));
            assert_ok(edges_download(&lists, &failure));
            check(&(VectorStore){.frame = &frame, .count = NODES}, &lists);
            edges_destroy(&lists);
        }
        frame_destroy(&frame);
        device_close(&device);
    }
}

static size_t detours_of(const Edges *lists, size_t node, size_t rank) {
    const int32_t *list = edges_of(lists, node);
    size_t detours = 0;
    for (size_t via = 0; via < rank; via++)
        detours += rank_in(edges_of(lists, list[via]), lists->width, list[rank]) < rank;
    return detours;
}

static void check_pruning(const VectorStore *nodes, const Edges *lists) {
    Edges pruned;
    assert_ok(prune_detours(nodes, lists, divide_up(lists->width, 2), &pruned, &failure));
    assert_ok(edges_download(&pruned, &failure));
    for (size_t node = 0; node < NODES; node++) {
        size_t detours[MOST_WIDTH], place = 0;
        for (size_t rank = 0; rank < lists->width; rank++)
            detours[rank] = detours_of(lists, node, rank);
        for (size_t count = 0; place < pruned.width; count++)
            for (size_t rank = 0; rank < lists->width && place < pruned.width; rank++)
                if (detours[rank] == count)
                    assert_int_equal(edges_of(&pruned, node)[place++], edges_of(lists, node)[rank]);
    }
    edges_destroy(&pruned);
}

TEST(pruning_keeps_the_edges_with_the_fewest_detours) {
    check_everywhere(check_pruning);
}

// Among reverse edges of one rank, those from lower nodes are better.
static void check_merged_node(const Edges *lists, const Edges *merged, size_t node) {
    const int32_t *own = edges_of(lists, node), *edges = edges_of(merged, node);
    const size_t width = merged->width;
    assert_memory_equal(edges, own, divide_up(width, 2) * sizeof *own);
    for (size_t other = 0; other < NODES; other++) {
        const size_t rank = rank_in(edges_of(lists, other), lists->width, (int32_t)node);
        size_t better = 0, copies = 0;
        for (size_t rival = 0; rival < NODES; rival++) {
            const size_t rival_rank = rank_in(edges_of(lists, rival), lists->width, (int32_t)node);
            better += rival_rank < rank || (rival_rank == rank && rival < other);
        }
        for (size_t i = 0; i < width; i++)
            copies += edges[i] == (int32_t)other;
        const bool forward = rank_in(own, lists->width, (int32_t)other) < lists->width;
        const bool reverse = rank < lists->width;
        if (other == node)
            assert_true(copies <= width - lists->width);
        else if (reverse && better < width / 2)
            assert_int_equal(copies, 1);
        else
            assert_true(copies <= forward);
    }
}

static void check_reverse(const VectorStore *nodes, const Edges *lists) {
    for (size_t width = lists->width; width <= 2 * lists->width; width += lists->width) {
        Edges merged;
        assert_ok(reverse_merge(nodes, lists, width, &merged, &failure));
        assert_ok(edges_download(&merged, &failure));
        for (size_t node = 0; node < NODES; node += 7)
            check_merged_node(lists, &merged, node);
        edges_destroy(&merged);
    }
}

TEST(the_best_reverse_edges_take_up_to_half_the_places) {
    check_everywhere(check_reverse);
}

// Node 0 points into two rings, and no edge leaves either.
TEST(a_stray_point_hides_no_island) {
    int32_t targets[] = {1, 4, 2, 3, 3, 1, 1, 2, 5, 6, 6, 7, 7, 4, 4, 5};
    static Landmarks landmarks;
    assert_ok(
        traversal_find_landmarks(&(Edges){targets, .nodes = 8, .width = 2}, &landmarks, &failure));
    assert_int_equal(landmarks.count, 2);
    assert_in_range(landmarks.nodes[0], 4, 7);
    assert_in_range(landmarks.nodes[1], 1, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pruning_keeps_the_edges_with_the_fewest_detours),
        cmocka_unit_test(the_best_reverse_edges_take_up_to_half_the_places),
        cmocka_unit_test(a_stray_point_hides_no_island),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
