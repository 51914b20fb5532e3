#include "indices/proximity/near_copies.h"

#include "base/scratch.h"

enum { MOST_INSPECTED = 32 }; // of a node's nearest

// A larger component is a cluster with an inside of its own, unless it fills the lists of nodes
// that are far outside.
enum { MOST_GROUP_NODES = 1024 };

// An upper layer pays once near-copies take one place in so many from other neighbours, or once
// islands have more landmarks than a search of it measures. A tiny one is never needed.
enum { PLACES_A_LOST = 6, MOST_ISLANDS = 2048, LEAST_REPRESENTATIVES = 64 };

// A share of less than one in so many is negligible.
enum { RARE = 64 };

// A jump after j neighbours is by the j-th root of the odds at least, so that even points on a line
// have one only so seldom.
#define JUMP_ODDS 32.0F
#define LEAST_JUMP 1.2F

// Between the squared radii of two nodes.
#define MOST_ALIKE_RATIO 4.0F
#define LEAST_FAR_RATIO 64.0F

// A node's close neighbours are those before the last jump, or else all that were inspected.
typedef struct {
    float squared_radius;
    uint32_t close;
    int32_t parent; // in a disjoint-set forest
    bool is_copy;   // another node represents it

    // Of the component, at its root.
    uint32_t size;
    size_t leaving, entering_from_afar; // edges to close neighbours
} Member;

static size_t inspected(const Edges *nearest) {
    return clamp_size(nearest->width, 1, MOST_INSPECTED);
}

static Status find_close_neighbours(const VectorStore *nodes, const Edges *nearest, Member *members,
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
        members[node] = (Member){squares[close - 1], (uint32_t)close, .parent = (int32_t)node};
    }
    free(scratch.bytes);
    return STATUS_OK;
}

static size_t root_of(Member *members, size_t node) {
    while ((size_t)members[node].parent != node) {
        members[node].parent = members[members[node].parent].parent;
        node = (size_t)members[node].parent;
    }
    return node;
}

// A lone point beside a group has that group for neighbours, but is not like its members.
static bool belongs_with(const Member *member, const Member *neighbour) {
    return member->close == neighbour->close &&
           member->squared_radius <= MOST_ALIKE_RATIO * neighbour->squared_radius;
}

static void join_components(const Edges *nearest, Member *members) {
    for (size_t node = 0; node < nearest->nodes; node++) {
        for (size_t i = 0; i < members[node].close; i++) {
            const size_t other = (size_t)edges_of(nearest, node)[i];
            if (!belongs_with(&members[node], &members[other]))
                continue;
            const size_t a = root_of(members, node), b = root_of(members, other);
            members[max_size(a, b)].parent = (int32_t)min_size(a, b);
        }
    }
}

static void measure_components(const Edges *nearest, Member *members) {
    for (size_t node = 0; node < nearest->nodes; node++) {
        const Member *member = &members[node];
        Member *root = &members[root_of(members, node)];
        root->size++;
        for (size_t i = 0; i < member->close; i++) {
            const size_t other = (size_t)edges_of(nearest, node)[i];
            Member *other_root = &members[root_of(members, other)];
            if (other_root == root)
                continue;
            root->leaving++;
            other_root->entering_from_afar +=
                member->squared_radius > LEAST_FAR_RATIO * members[other].squared_radius;
        }
    }
}

static bool is_group(const Edges *nearest, const Member *root) {
    const size_t width = inspected(nearest);
    const bool closed = root->close < width || 4 * root->leaving <= root->size * width;
    return closed && (root->size <= MOST_GROUP_NODES ||
                      RARE * root->entering_from_afar > nearest->nodes * width);
}

// A list that lies within its own group would hold nothing else in any case.
static size_t count_lost_places(const Edges *nearest, Member *members) {
    const size_t width = inspected(nearest);
    size_t lost = 0;
    for (size_t node = 0; node < nearest->nodes; node++) {
        const size_t root = root_of(members, node);
        for (size_t i = 0; i < width; i++) {
            const size_t other = (size_t)edges_of(nearest, node)[i];
            lost += members[other].is_copy &&
                    (members[root].close < width || root_of(members, other) != root);
        }
    }
    return lost;
}

static void choose(const Edges *nearest, Member *members, Representatives *chosen) {
    const size_t width = inspected(nearest);
    size_t count = 0, islands = 0, reaching_out = 0;
    for (size_t node = 0; node < nearest->nodes; node++) {
        const Member *root = &members[root_of(members, node)];
        const bool grouped = is_group(nearest, root), is_root = root == &members[node];
        members[node].is_copy = grouped && !is_root;
        if (!members[node].is_copy)
            chosen->nodes[count++] = (int32_t)node;
        islands += grouped && is_root && root->close == width;
        reaching_out += !grouped || root->size <= nearest->width;
    }
    const bool pays = islands > MOST_ISLANDS ||
                      PLACES_A_LOST * count_lost_places(nearest, members) > nearest->nodes * width;
    chosen->count = pays && count >= LEAST_REPRESENTATIVES ? count : 0;
    chosen->crowded = chosen->count > 0 && RARE * reaching_out > nearest->nodes;
}

Status near_copies_represent(const VectorStore *nodes, const Edges *nearest,
                             Representatives *chosen, Error *error) {
    *chosen = (Representatives){0};
    if (nodes->count <= LEAST_REPRESENTATIVES)
        return STATUS_OK;
    Member *members = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(members, nodes->count, error));
    TRY_OR_DONE(ALLOCATE(chosen->nodes, nodes->count, error));
    TRY_OR_DONE(find_close_neighbours(nodes, nearest, members, error));
    join_components(nearest, members);
    measure_components(nearest, members);
    choose(nearest, members, chosen);
done:
    free(members);
    return status;
}
