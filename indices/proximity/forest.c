#include "indices/proximity/forest.h"

#include "base/float_bits.h"
#include "base/scratch.h"

enum { CHUNK = 64, LEAST_TASK_NODES = 2048 };

// A projection in the high half and its node in the low half, so that integer order is the order of
// the projections.
typedef uint64_t Projected;

typedef struct {
    const VectorStore *nodes;
    uint64_t seed;
    size_t leaves;
    Split *splits;
    int32_t *order;
    Projected *projected, *spare; // in step with `order`
    Scratch scorers;              // two per thread, for the ends of a split
} TreeBuild;

Status forest_create(size_t trees, size_t nodes, Forest *forest, Error *error) {
    *forest = (Forest){.trees = trees, .leaves = forest_leaves(nodes), .nodes = nodes};
    TRY(ALLOCATE(forest->splits, trees * forest->leaves, error));
    return ALLOCATE(forest->orders, trees * nodes, error);
}

void forest_destroy(Forest *forest) {
    free(forest->splits);
    free(forest->orders);
    *forest = (Forest){0};
}

void forest_renumber(Forest *forest, const int32_t *new_numbers) {
#pragma omp parallel for
    for (size_t i = 0; i < forest->trees * forest->nodes; i++)
        forest->orders[i] = new_numbers[forest->orders[i]];
    for (size_t i = 0; i < forest->trees * forest->leaves; i++)
        for (size_t end = 0; end < 2; end++)
            forest->splits[i].ends[end] = new_numbers[forest->splits[i].ends[end]];
}

Random forest_draw_ends(uint64_t seed, size_t number, size_t count, Split *split) {
    Random random = random_stream(seed, "split", number);
    const size_t one = random_below(&random, count);
    size_t other = random_below(&random, count - 1) + one + 1;
    other -= other >= count ? count : 0;
    *split = (Split){.ends = {(int32_t)one, (int32_t)other}};
    return random;
}

static Projected projected_create(float projection, int32_t node) {
    return (Projected)float_ordered(projection) << 32 | (uint32_t)node;
}

static float projection_of(Projected projected) {
    return float_from_ordered((uint32_t)(projected >> 32));
}

// Quickselect among distinct values, with no branch that depends on them in the inner loop.
static Projected select_rank(Projected *values, size_t count, size_t rank, Random *random) {
    for (;;) {
        const size_t chosen = random_below(random, count);
        const Projected pivot = values[chosen];
        values[chosen] = values[--count];
        size_t below = 0;
        for (size_t i = 0; i < count; i++) {
            const Projected value = values[i];
            values[i] = values[below];
            values[below] = value;
            below += value < pivot;
        }
        if (rank == below)
            return pivot;
        if (rank < below) {
            count = below;
        } else {
            values += below;
            count -= below;
            rank -= below + 1;
        }
    }
}

static void project(const TreeBuild *build, const Split *split, size_t first, size_t end) {
    Arena arena = scratch_arena(&build->scorers);
    Scorer ends[2];
    for (size_t i = 0; i < 2; i++) {
        ends[i] = scorer_in(&arena, build->nodes);
        scorer_set_query_place(&ends[i], split->ends[i]);
    }
    for (size_t at = first; at < end; at += CHUNK) {
        const size_t count = min_size(CHUNK, end - at);
        float distances[2][CHUNK + PAIR_ROWS];
        for (size_t i = 0; i < 2; i++)
            scorer_score(&ends[i], build->order + at, count, distances[i]);
        for (size_t i = 0; i < count; i++)
            build->projected[at + i] =
                projected_create(distances[0][i] - distances[1][i], build->order[at + i]);
    }
}

// `number` is the split's, and `parts` how many there are at its level. Both halves keep their
// order, so every pass reads the vectors forwards.
static void split_part(const TreeBuild *build, size_t number, size_t parts) {
    if (parts == build->leaves)
        return;
    const size_t part = number - parts, total = build->nodes->count;
    const size_t first = part_start(part, parts, total), end = part_start(part + 1, parts, total);
    const size_t middle = part_start(2 * part + 1, 2 * parts, total), count = end - first;
    Split *split = &build->splits[number];
    Random random = forest_draw_ends(build->seed, number, count, split);
    for (size_t i = 0; i < 2; i++)
        split->ends[i] = build->order[first + (size_t)split->ends[i]];

    if (parts < (size_t)omp_get_num_threads()) { // fewer splits than threads
#pragma omp taskloop
        for (size_t at = first; at < end; at += LEAST_TASK_NODES)
            project(build, split, at, min_size(end, at + LEAST_TASK_NODES));
    } else {
        project(build, split, first, end);
    }
    memcpy(build->spare + first, build->projected + first, count * sizeof(Projected));
    const Projected median = select_rank(build->spare + first, count, middle - first, &random);
    split->threshold = projection_of(median);
    for (size_t i = first, left = first, right = middle; i < end; i++) {
        const bool goes_left = build->projected[i] < median;
        build->order[goes_left ? left : right] = (int32_t)(uint32_t)build->projected[i];
        left += goes_left;
        right += !goes_left;
    }
    if (count >= LEAST_TASK_NODES) {
#pragma omp task
        split_part(build, 2 * number, 2 * parts);
    } else {
        split_part(build, 2 * number, 2 * parts);
    }
    split_part(build, 2 * number + 1, 2 * parts);
}

Status forest_grow(Forest *forest, size_t tree, const VectorStore *nodes, Random random,
                   Error *error) {
    TreeBuild build = {.nodes = nodes,
                       .seed = random_next(&random),
                       .leaves = forest->leaves,
                       .splits = forest->splits + tree * forest->leaves,
                       .order = forest_order(forest, tree)};
    Arena measured = {0};
    for (size_t i = 0; i < 2; i++)
        scorer_in(&measured, nodes);
    Status status;
    TRY_OR_DONE(scratch_create(&measured, &build.scorers, error));
    TRY_OR_DONE(ALLOCATE_ALIGNED(build.projected, 2 * nodes->count, error));
    build.spare = build.projected + nodes->count;
    for (size_t node = 0; node < nodes->count; node++)
        build.order[node] = (int32_t)node;
#pragma omp parallel
#pragma omp single
    split_part(&build, 1, 1);
done:
    free(build.scorers.bytes);
    free(build.projected);
    return status;
}
