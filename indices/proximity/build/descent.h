// NN-Descent (Dong, Charikar and Li, 2011): a neighbour of a neighbour is likely a neighbour.
//
// Each node keeps a list of its nearest so far. In a round it samples a pool from its forward and
// reverse neighbours. A join then measures the pairs in the pool, and offers each node of a pair to
// the other's list.
//
// This departs from the paper in three ways.
// - The random start joins all pairs within the parts of two shuffles, as the start from trees does
//   within leaves. Each vector is then fetched once per shuffle, and not once per edge.
// - A round samples by hashing. Each forward and reverse neighbour of a node competes for one slot
//   of its pool, where a new one beats an old one. That needs no lock and no reverse lists.
// - A list holds the best of all that it was ever offered, in whatever order the offers came. So
//   the graph does not depend on the number of threads. OpenCL loses a few offers, but always the
//   same ones.
#pragma once

#include "indices/proximity/edges.h"
#include "indices/proximity/forest.h"

typedef struct {
    size_t degree, build_k, build_dim, build_nprobe, n_trees, max_iters;
    double delta, rho;
    size_t refine_knn, seed;
} DescentParams;

// Makes new lists of each node's build_k nearest, or of all other nodes if those are fewer, nearest
// first. The first trees that it grows replace `forest`, unless there is a build_dim or a
// build_nprobe. The caller has uploaded the nodes, and on OpenCL the lists are on the device.
MUST_CHECK Status descent_run(const VectorStore *nodes, const DescentParams *params, Edges *lists,
                              Forest *forest, Error *error);

// A join costs the square of the pool's size, and long lists converge without a larger pool.
enum { MOST_POOL_SIZE = 128 };

// The slots of a pool: the share `rho` of build_k forward and as many reverse neighbours, up
// to a limit.
size_t descent_pool_size(size_t build_k, double rho);

// The flags of a link in a list. Mirrored in lists.cl.
enum {
    LINK_NEW = 1,   // has not been in its node's pool yet
    LINK_FRESH = 2, // came in this round
};

// The heavy steps, on one device. `state` keeps the lists there.
typedef struct {
    // On failure `*state` may be half built, and still goes to `close`.
    Status (*open)(const VectorStore *nodes, size_t width, size_t pool_size, void **state,
                   Error *error);
    // Cuts the permutation into equal parts, and joins all pairs within each. A part has at most
    // MOST_LEAF_NODES or 2 * width + 1 nodes, whichever is more.
    Status (*join_parts)(void *state, const int32_t *order, size_t parts, Error *error);
    // Samples the pools, joins new with new and new with old in each, and counts the fresh links.
    Status (*round)(void *state, uint32_t salt, size_t *changes, Error *error);
    // Turns the lists into new Edges. This is the last step.
    Status (*read)(void *state, Edges *lists, Error *error);
    void (*close)(void *state);
} DescentSteps;

extern const DescentSteps descent_cpu_steps, descent_cl_steps;

// One more step, for the GPU shape: grows a tree on the device, and joins all pairs within each of
// its leaves. Unless `kept` is NULL, a copy becomes the tree `number` there.
MUST_CHECK Status descent_cl_join_tree(void *state, Random random, Forest *kept, size_t number,
                                       Error *error);
