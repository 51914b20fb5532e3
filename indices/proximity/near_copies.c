#include "indices/proximity/near_copies.h"

#include "base/scratch.h"

#include <stdatomic.h>

enum { MOST_INSPECTED = 32 }; // of a node's nearest

// A larger component counts as a cluster and not as a group, unless it fills the lists of nodes
// that are far outside it.
enum { MOST_GROUP_NODES = 1024 };

// An upper layer pays once near-copies displace other neighbours from one list entry in
// ENTRIES_PER_DISPLACED, or once scoring a landmark for each component would cost more than a
// search of that layer. A tiny upper layer is never needed.
enum { ENTRIES_PER_DISPLACED = 6, MOST_COMPONENTS = 2048, LEAST_REPRESENTATIVES = 64 };

// A share of less than 1 / RARE is negligible.
enum { RARE = 64 };

// After j neighbours, a jump is a growth in distance by a factor of JUMP_ODDS^(1/j), and of at
// least LEAST_JUMP. Even random points on a line show one only once in JUMP_ODDS times.
#define JUMP_ODDS 32.0F
#define LEAST_JUMP 1.2F

// Ratios between the squared radii of two nodes. A node's radius is the distance to its last close
// neighbour.
#define MOST_ALIKE_RATIO 4.0F
#define LEAST_FAR_RATIO 64.0F

// A node's close neighbours are those before the last jump, or else all that were inspected.
typedef struct {
    float squared_radius;
    uint32_t close;
    _Atomic uint32_t parent; // in a disjoint-set forest, where a root is its set's least node
    bool is_copy;            // another node represents it

    // Of the component, at its root.
    uint32_t size;
    _Atomic size_t leaving, entering_from_afar; // edges to close neighbours
} NodeInfo;

static size_t inspected(const Edges *nearest) {
    return clamp_size(nearest->width, 1, MOST_INSPECTED);
}

static Status find_close_neighbours(const VectorStore *nodes, const Edges *nearest, NodeInfo *infos,
                                    Error *error) {
    const size_t width = inspected(nearest);
    float squared_jumps[MOST_INSPECTED];
    for (size_t j = 1; j < width; j++)
        squared_jumps[j] = powf(fmaxf(LEAST_JUMP, powf(JUMP_ODDS, 1 / (float)j)), 2);
    Arena measured = {0};
    scorer_in(&measured, nodes);
    Scratch scratch;
    TRY(scratch_create(&measured, &scratch, error));
#pragma omp parallel for
    for (size_t node = 0; node < nodes->count; node++) {
        Arena arena = scratch_arena(&scratch);
        Scorer scorer = scorer_in(&arena, nodes);
        float squares[MOST_INSPECTED + PAIR_ROWS];
        scorer_set_query_place(&scorer, node);
        scorer_score(&scorer, edges_of(nearest, node), width, squares);
        size_t close = width;
        for (size_t j = 1; j < width; j++)
            close = squares[j] > squared_jumps[j] * squares[j - 1] ? j : close;
        infos[node] = (NodeInfo){squares[close - 1], (uint32_t)close, .parent = (uint32_t)node};
    }
    free(scratch.bytes);
    return STATUS_OK;
}

static uint32_t parent_of(const NodeInfo *infos, size_t node) {
    return atomic_load_explicit(&infos[node].parent, memory_order_relaxed);
}

// Halves the path. Whichever thread writes a parent last, it is an ancestor.
static uint32_t root_of(NodeInfo *infos, size_t node) {
    for (;;) {
        const uint32_t parent = parent_of(infos, node), above = parent_of(infos, parent);
        if (above == parent)
            return parent;
        atomic_store_explicit(&infos[node].parent, above, memory_order_relaxed);
        node = above;
    }
}

static void unite(NodeInfo *infos, size_t node, size_t other) {
    for (;;) {
        const uint32_t a = root_of(infos, node), b = root_of(infos, other);
        uint32_t later = a > b ? a : b;
        if (a == b || atomic_compare_exchange_weak(&infos[later].parent, &later, a > b ? b : a))
            return;
    }
}

// A lone point beside a group has that group for neighbours, but is not like its members.
static bool belongs_with(const NodeInfo *info, const NodeInfo *neighbour) {
    return info->close == neighbour->close &&
           info->squared_radius <= MOST_ALIKE_RATIO * neighbour->squared_radius;
}

static void join_components(const Edges *nearest, NodeInfo *infos) {
#pragma omp parallel for
    for (size_t node = 0; node < nearest->nodes; node++) {
        for (size_t i = 0; i < infos[node].close; i++) {
            const size_t other = (size_t)edges_of(nearest, node)[i];
            if (belongs_with(&infos[node], &infos[other]))
                unite(infos, node, other);
        }
    }
}

static void count_crossing_edges(const Edges *nearest, NodeInfo *infos, size_t node) {
    const NodeInfo *info = &infos[node];
    const size_t root = root_of(infos, node);
    size_t leaving = 0;
    for (size_t i = 0; i < info->close; i++) {
        const size_t other = (size_t)edges_of(nearest, node)[i], other_root = root_of(infos, other);
        if (other_root == root)
            continue;
        leaving++;
        if (info->squared_radius > LEAST_FAR_RATIO * infos[other].squared_radius)
            infos[other_root].entering_from_afar++;
    }
    if (leaving > 0)
        infos[root].leaving += leaving;
}

static void measure_components(const Edges *nearest, NodeInfo *infos) {
    for (size_t node = 0; node < nearest->nodes; node++)
        infos[root_of(infos, node)].size++;
#pragma omp parallel for
    for (size_t node = 0; node < nearest->nodes; node++)
        count_crossing_edges(nearest, infos, node);
}

static bool is_group(const Edges *nearest, const NodeInfo *root) {
    const size_t width = inspected(nearest);
    const bool closed = root->close < width || 4 * root->leaving <= root->size * width;
    return closed && (root->size <= MOST_GROUP_NODES ||
                      RARE * root->entering_from_afar > nearest->nodes * width);
}

// Counts the list entries in which a near-copy displaces another neighbour. A list that lies wholly
// within its own group does not count.
static size_t count_displaced(const Edges *nearest, NodeInfo *infos) {
    const size_t width = inspected(nearest);
    size_t displaced = 0;
#pragma omp parallel for reduction(+ : displaced)
    for (size_t node = 0; node < nearest->nodes; node++) {
        const size_t root = root_of(infos, node);
        for (size_t i = 0; i < width; i++) {
            const size_t other = (size_t)edges_of(nearest, node)[i];
            displaced += infos[other].is_copy &&
                         (infos[root].close < width || root_of(infos, other) != root);
        }
    }
    return displaced;
}

static void choose(const Edges *nearest, NodeInfo *infos, Representatives *chosen) {
    const size_t width = inspected(nearest);
    size_t count = 0, components = 0, reaching_out = 0;
    for (size_t node = 0; node < nearest->nodes; node++) {
        const NodeInfo *root = &infos[root_of(infos, node)];
        const bool grouped = is_group(nearest, root), is_root = root == &infos[node];
        infos[node].is_copy = grouped && !is_root;
        if (!infos[node].is_copy)
            chosen->nodes[count++] = (int32_t)node;
        components += grouped && is_root && root->close == width;
        reaching_out += !grouped || root->size <= nearest->width;
    }
    const bool pays =
        components > MOST_COMPONENTS ||
        ENTRIES_PER_DISPLACED * count_displaced(nearest, infos) > nearest->nodes * width;
    chosen->count = pays && count >= LEAST_REPRESENTATIVES ? count : 0;
    chosen->crowded = chosen->count > 0 && RARE * reaching_out > nearest->nodes;
}

Status near_copies_represent(const VectorStore *nodes, const Edges *nearest,
                             Representatives *chosen, Error *error) {
    *chosen = (Representatives){0};
    if (nodes->count <= LEAST_REPRESENTATIVES)
        return STATUS_OK;
    NodeInfo *infos = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE_ALIGNED(infos, nodes->count, error));
    TRY_OR_DONE(ALLOCATE(chosen->nodes, nodes->count, error));
    TRY_OR_DONE(find_close_neighbours(nodes, nearest, infos, error));
    join_components(nearest, infos);
    measure_components(nearest, infos);
    choose(nearest, infos, chosen);
done:
    free(infos);
    return status;
}
