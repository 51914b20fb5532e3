#include "indices/proximity/traversal.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

// About what the second-level cache holds.
enum { CACHED_NODES = 1024 };

// The nodes come in a tree's order, so a range of so many holds most of its nodes' neighbours.
enum { RANGE_NODES = 1 << 15 };

enum { LEAST_SHARED_FRONTIER = 1024, TASK_NODES = 64, MOST_SWEEPS = 32 };

// A traversal that keeps to the nodes from `first` to `last`.
typedef struct {
    const Edges *nearest;
    _Atomic bool *reached;
    int32_t *queue; // every node reached so far
    size_t end;
    size_t first, last;
} BreadthFirst;

static size_t followed_edges(const Edges *nearest) {
    return min_size(FOLLOWED_EDGES, nearest->width);
}

static bool is_reached(const BreadthFirst *traversal, size_t node) {
    return atomic_load_explicit(&traversal->reached[node], memory_order_relaxed);
}

static void reach(BreadthFirst *traversal, size_t node) {
    if (node < traversal->first || node > traversal->last || is_reached(traversal, node))
        return;
    traversal->queue[traversal->end++] = (int32_t)node;
    atomic_store_explicit(&traversal->reached[node], true, memory_order_relaxed);
    __builtin_prefetch(edges_of(traversal->nearest, node));
}

static void reach_neighbours(BreadthFirst *traversal, size_t position) {
    const int32_t *targets = edges_of(traversal->nearest, traversal->queue[position]);
    for (size_t i = 0; i < followed_edges(traversal->nearest); i++)
        reach(traversal, (size_t)targets[i]);
}

// Breadth first, until about `most` more nodes are reached. Returns how many were.
static size_t traverse_from(BreadthFirst *traversal, size_t seed, size_t most) {
    const size_t start = traversal->end;
    reach(traversal, seed);
    for (size_t next = start; next < traversal->end && traversal->end - start < most; next++)
        reach_neighbours(traversal, next);
    return traversal->end - start;
}

Status traversal_order(const Edges *nearest, int32_t *order, Error *error) {
    _Atomic bool *reached = NULL;
    TRY(ALLOCATE(reached, nearest->nodes, error));
    const size_t ranges = power_of_two_above(divide_up(nearest->nodes, RANGE_NODES));
#pragma omp parallel for schedule(dynamic)
    for (size_t range = 0; range < ranges; range++) {
        const size_t first = part_start(range, ranges, nearest->nodes),
                     end = part_start(range + 1, ranges, nearest->nodes);
        BreadthFirst traversal = {nearest, reached, NULL, first, first, end - 1};
        traversal.queue = order;
        for (size_t seed = first; seed < end; seed++)
            traverse_from(&traversal, seed, CACHED_NODES);
    }
    free(reached);
    return STATUS_OK;
}

typedef struct {
    int32_t seed, size;
} Component;

static int largest_first(const void *a, const void *b) {
    const Component *first = a, *second = b;
    return first->size != second->size ? second->size - first->size : first->seed - second->seed;
}

static bool borders_reached(const BreadthFirst *traversal, size_t node) {
    bool borders = is_reached(traversal, node);
    for (size_t i = 0; !borders && i < followed_edges(traversal->nearest); i++)
        borders = is_reached(traversal, edges_of(traversal->nearest, node)[i]);
    return borders;
}

// Gives each node the least node that it leads to, so the least node of a group that no edge leaves
// keeps its own number. If the sweeps run out first, the last pass of find_components() finds the
// group. Returns whichever of the two arrays has the result.
static const int32_t *find_least_reachable(const Edges *nearest, int32_t *least, int32_t *next) {
    for (size_t node = 0; node < nearest->nodes; node++)
        least[node] = (int32_t)node;
    bool changed = true;
    for (size_t sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
        changed = false;
#pragma omp parallel for reduction(| : changed)
        for (size_t node = 0; node < nearest->nodes; node++) {
            int32_t lowest = least[node];
            for (size_t i = 0; lowest > 0 && i < followed_edges(nearest); i++) {
                const int32_t onward = least[edges_of(nearest, node)[i]];
                lowest = onward < lowest ? onward : lowest;
            }
            next[node] = least[lowest];
            changed |= next[node] != least[node];
        }
        SWAP(least, next);
    }
    return least;
}

// The threads share the queue from `first` on. Which nodes they reach does not depend on their
// timing.
static void reach_from_frontier(BreadthFirst *traversal, size_t first) {
    const size_t last = traversal->end;
    _Atomic size_t end = last;
#pragma omp parallel for
    for (size_t start = first; start < last; start += TASK_NODES) {
        int32_t found[TASK_NODES * FOLLOWED_EDGES];
        size_t count = 0;
        for (size_t at = start; at < min_size(last, start + TASK_NODES); at++) {
            for (size_t i = 0; i < followed_edges(traversal->nearest); i++) {
                const int32_t node = found[count] =
                    edges_of(traversal->nearest, traversal->queue[at])[i];
                count += !is_reached(traversal, node) &&
                         !atomic_exchange(&traversal->reached[node], true);
            }
        }
        memcpy(traversal->queue + atomic_fetch_add(&end, count), found, count * sizeof *found);
    }
    traversal->end = end;
}

static void reach_all_from_queue(BreadthFirst *traversal) {
    for (size_t next = 0; next < traversal->end;) {
        const size_t end = traversal->end;
        if (end - next < LEAST_SHARED_FRONTIER) {
            reach_neighbours(traversal, next++);
        } else {
            reach_from_frontier(traversal, next);
            next = end;
        }
    }
}

// An edge leaves the node's group if a neighbour does not lead back to it.
static bool heads_closed_group(const Edges *nearest, const int32_t *least, size_t node) {
    bool heads = (size_t)least[node] == node;
    for (size_t i = 0; heads && i < followed_edges(nearest); i++)
        heads = (size_t)least[edges_of(nearest, node)[i]] == node;
    return heads;
}

// Groups that no edge leaves come first, because a traversal from a stray point between two of them
// would merge them into one component. `components` starts as zeros.
static size_t find_components(BreadthFirst *traversal, const int32_t *least,
                              Component *components) {
    const size_t nodes = traversal->nearest->nodes;
    size_t count = 0;
    for (size_t node = 0; node < nodes; node++)
        components[least[node]].size++;
    for (size_t node = 0; node < nodes; node++) {
        if (!heads_closed_group(traversal->nearest, least, node))
            continue;
        components[count++] = (Component){(int32_t)node, components[node].size};
        reach(traversal, node);
    }
    reach_all_from_queue(traversal);
    for (size_t seed = 0; seed < nodes; seed++) {
        const bool apart = !borders_reached(traversal, seed);
        const size_t size = traverse_from(traversal, seed, SIZE_MAX);
        if (apart)
            components[count++] = (Component){(int32_t)seed, (int32_t)size};
    }
    return count;
}

Status traversal_find_landmarks(const Edges *nearest, Landmarks *landmarks, Error *error) {
    BreadthFirst traversal = {.nearest = nearest, .last = SIZE_MAX};
    int32_t *labels = NULL;
    Component *components = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(traversal.reached, nearest->nodes, error));
    TRY_OR_DONE(ALLOCATE(traversal.queue, nearest->nodes, error));
    TRY_OR_DONE(ALLOCATE(labels, 2 * nearest->nodes, error));
    TRY_OR_DONE(ALLOCATE(components, nearest->nodes, error));
    const size_t count = find_components(
        &traversal, find_least_reachable(nearest, labels, labels + nearest->nodes), components);
    qsort(components, count, sizeof *components, largest_first);
    landmarks->count = min_size(count, MOST_LANDMARKS);
    for (size_t i = 0; i < landmarks->count; i++)
        landmarks->nodes[i] = components[i].seed;
done:
    free(traversal.reached);
    free(traversal.queue);
    free(labels);
    free(components);
    return status;
}
