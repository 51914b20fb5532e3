#include "indices/proximity/traversal.h"

#include <stdbool.h>

// About what the second-level cache holds.
enum { CACHED_NODES = 1024 };

typedef struct {
    const Edges *nearest;
    bool *reached;
    int32_t *queue; // every node reached so far
    size_t end;
} BreadthFirst;

static size_t followed_edges(const BreadthFirst *traversal) {
    return min_size(FOLLOWED_EDGES, traversal->nearest->width);
}

static void reach(BreadthFirst *traversal, int32_t node) {
    if (traversal->reached[node])
        return;
    traversal->queue[traversal->end++] = node;
    traversal->reached[node] = true;
    __builtin_prefetch(edges_of(traversal->nearest, node));
}

// Breadth first, until about `most` more nodes are reached. Returns how many were.
static size_t traverse_from(BreadthFirst *traversal, size_t seed, size_t most) {
    const size_t start = traversal->end;
    reach(traversal, (int32_t)seed);
    for (size_t next = start; next < traversal->end && traversal->end - start < most; next++)
        for (size_t i = 0; i < followed_edges(traversal); i++)
            reach(traversal, edges_of(traversal->nearest, traversal->queue[next])[i]);
    return traversal->end - start;
}

Status traversal_order(const Edges *nearest, int32_t *order, Error *error) {
    BreadthFirst traversal = {.nearest = nearest};
    traversal.queue = order;
    TRY(ALLOCATE(traversal.reached, nearest->nodes, error));
    for (size_t seed = 0; seed < nearest->nodes; seed++)
        traverse_from(&traversal, seed, CACHED_NODES);
    free(traversal.reached);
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
    bool borders = traversal->reached[node];
    for (size_t i = 0; i < followed_edges(traversal); i++)
        borders |= traversal->reached[edges_of(traversal->nearest, node)[i]];
    return borders;
}

// A node's state in Tarjan's search for strongly connected components. Times count from 1.
typedef struct {
    int32_t time, earliest, parent, edges_taken;
} Visit;

// Follows edges from an unvisited node into a group that none leaves. Returns a node of that group,
// or -1 on meeting an earlier search, which has led to one already.
static int32_t find_closed_group(const BreadthFirst *traversal, Visit *visits, int32_t *clock,
                                 int32_t node) {
    const int32_t start = ++*clock;
    visits[node] = (Visit){start, start, node, 0};
    for (;;) {
        Visit *visit = &visits[node];
        int32_t earliest = visit->earliest;
        if ((size_t)visit->edges_taken < followed_edges(traversal)) {
            const int32_t next = edges_of(traversal->nearest, node)[visit->edges_taken++];
            if (!visits[next].time) {
                ++*clock;
                visits[next] = (Visit){*clock, *clock, node, 0};
                node = next;
            } else if (visits[next].time < start) {
                return -1;
            }
            earliest = visits[next].time;
        } else if (earliest == visit->time) {
            return node;
        } else {
            node = visit->parent;
        }
        if (earliest < visits[node].earliest)
            visits[node].earliest = earliest;
    }
}

// Groups that no edge leaves come first, because a traversal from a stray point between two of them
// would merge them into one component.
static size_t find_components(BreadthFirst *traversal, Visit *visits, Component *components) {
    size_t count = 0;
    int32_t clock = 0;
    for (size_t node = 0; node < traversal->nearest->nodes; node++) {
        const int32_t seed =
            visits[node].time ? -1 : find_closed_group(traversal, visits, &clock, (int32_t)node);
        if (seed >= 0)
            components[count++] =
                (Component){seed, (int32_t)traverse_from(traversal, seed, SIZE_MAX)};
    }
    for (size_t seed = 0; seed < traversal->nearest->nodes; seed++) {
        const bool apart = !borders_reached(traversal, seed);
        const size_t size = traverse_from(traversal, seed, SIZE_MAX);
        if (apart)
            components[count++] = (Component){(int32_t)seed, (int32_t)size};
    }
    return count;
}

Status traversal_find_landmarks(const Edges *nearest, Landmarks *landmarks, Error *error) {
    BreadthFirst traversal = {.nearest = nearest};
    Visit *visits = NULL;
    Component *components = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(traversal.reached, nearest->nodes, error));
    TRY_OR_DONE(ALLOCATE(traversal.queue, nearest->nodes, error));
    TRY_OR_DONE(ALLOCATE(visits, nearest->nodes, error));
    TRY_OR_DONE(ALLOCATE(components, nearest->nodes, error));
    const size_t count = find_components(&traversal, visits, components);
    qsort(components, count, sizeof *components, largest_first);
    landmarks->count = min_size(count, MOST_LANDMARKS);
    for (size_t i = 0; i < landmarks->count; i++)
        landmarks->nodes[i] = components[i].seed;
done:
    free(traversal.reached);
    free(traversal.queue);
    free(visits);
    free(components);
    return status;
}
