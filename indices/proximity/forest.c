#include "indices/proximity/forest.h"

#include "base/float_bits.h"
#include "base/scratch.h"

enum { CHUNK = 64, LEAST_TASK_NODES = 2048 };

// A split that threads share is cut into so many slices. Its median nearly always lies within
// BRACKET places of the median of a sample.
enum { SLICES = 64, MEDIAN_SAMPLE = 1024, BRACKET = 64 };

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

static Projected median_of(const TreeBuild *build, size_t first, size_t end, size_t rank,
                           Random *random) {
    memcpy(build->spare + first, build->projected + first, (end - first) * sizeof(Projected));
    return select_rank(build->spare + first, end - first, rank, random);
}

// Moves the nodes below the median to `left` and on, and the others to `right` and on. Both keep
// their order, so every pass reads the vectors forwards.
static void distribute(const TreeBuild *build, size_t first, size_t end, Projected median,
                       size_t left, size_t right) {
    for (size_t i = first; i < end; i++) {
        const bool goes_left = build->projected[i] < median;
        build->order[goes_left ? left : right] = (int32_t)(uint32_t)build->projected[i];
        left += goes_left;
        right += !goes_left;
    }
}

// The nodes of one slice of a shared split, and how many lie below and within a bracket.
typedef struct {
    size_t first, end, below, within;
} Slice;

// Copies those within it to the slice's start in `spare`.
static void sift(const TreeBuild *build, Projected low, Projected high, Slice slices[SLICES]) {
#pragma omp taskloop
    for (size_t number = 0; number < SLICES; number++) {
        Slice slice = {slices[number].first, slices[number].end, 0, 0};
        for (size_t i = slice.first; i < slice.end; i++) {
            const Projected value = build->spare[slice.first + slice.within] = build->projected[i];
            slice.below += value < low;
            slice.within += (value >= low) & (value <= high);
        }
        slices[number] = slice;
    }
}

// Floyd and Rivest's selection: only the few values near the median of a sample are searched.
static Projected shared_median(const TreeBuild *build, Slice slices[SLICES], size_t rank,
                               Random *random) {
    const size_t first = slices[0].first, end = slices[SLICES - 1].end;
    Projected *spare = build->spare + first, bracket[2];
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < MEDIAN_SAMPLE; i++)
            spare[i] = build->projected[first + part_start(i, MEDIAN_SAMPLE, end - first)];
        bracket[side] = select_rank(spare, MEDIAN_SAMPLE,
                                    MEDIAN_SAMPLE / 2 - BRACKET + side * 2 * BRACKET, random);
    }
    sift(build, bracket[0], bracket[1], slices);
    size_t below = 0, within = 0;
    for (const Slice *slice = slices; slice < slices + SLICES; within += slice++->within) {
        memmove(spare + within, build->spare + slice->first, slice->within * sizeof *spare);
        below += slice->below;
    }
    return rank >= below && rank < below + within ? select_rank(spare, within, rank - below, random)
                                                  : median_of(build, first, end, rank, random);
}

// The same split as split_alone(), while there are fewer splits than threads.
static Projected split_shared(const TreeBuild *build, const Split *split, size_t first,
                              size_t middle, size_t end, Random *random) {
    Slice slices[SLICES];
#pragma omp taskloop shared(slices)
    for (size_t i = 0; i < SLICES; i++) {
        slices[i] = (Slice){first + part_start(i, SLICES, end - first),
                            .end = first + part_start(i + 1, SLICES, end - first)};
        project(build, split, slices[i].first, slices[i].end);
    }
    const Projected median = shared_median(build, slices, middle - first, random);
    sift(build, median, median, slices);
#pragma omp taskloop shared(slices)
    for (size_t i = 0; i < SLICES; i++) {
        size_t lefts = 0;
        for (size_t before = 0; before < i; before++)
            lefts += slices[before].below;
        distribute(build, slices[i].first, slices[i].end, median, first + lefts,
                   middle + slices[i].first - first - lefts);
    }
    return median;
}

static Projected split_alone(const TreeBuild *build, const Split *split, size_t first,
                             size_t middle, size_t end, Random *random) {
    project(build, split, first, end);
    const Projected median = median_of(build, first, end, middle - first, random);
    distribute(build, first, end, median, first, middle);
    return median;
}

// `number` is the split's, and `parts` how many there are at its level.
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

    const bool shared = parts < (size_t)omp_get_num_threads() && count >= LEAST_TASK_NODES;
    split->threshold = projection_of(
        (shared ? split_shared : split_alone)(build, split, first, middle, end, &random));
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
