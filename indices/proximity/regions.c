#include "indices/proximity/regions.h"

#include <stdbool.h>

// Farther edges may cross a gap, which a search from the other side would not find.
enum { FOLLOWED_EDGES = 8 };

// About what the second-level cache holds.
enum { REGION_NODES = 1024 };

typedef struct {
    const Edges *nearest;
    bool *reached;
    int32_t *queue; // every node reached so far
    size_t end;
} Flood;

static size_t followed_edges(const Flood *flood) {
    return min_size(FOLLOWED_EDGES, flood->nearest->width);
}

static void reach(Flood *flood, int32_t node) {
    if (!flood->reached[node])
        flood->queue[flood->end++] = node;
    flood->reached[node] = true;
}

// Breadth first, until about `most` more nodes are reached. Returns how many were.
static size_t spread(Flood *flood, size_t seed, size_t most) {
    const size_t start = flood->end;
    reach(flood, (int32_t)seed);
    for (size_t next = start; next < flood->end && flood->end - start < most; next++)
        for (size_t i = 0; i < followed_edges(flood); i++)
            reach(flood, edges_of(flood->nearest, flood->queue[next])[i]);
    return flood->end - start;
}

Status regions_order(const Edges *nearest, int32_t *order, Error *error) {
    Flood flood = {.nearest = nearest};
    flood.queue = order;
    TRY(ALLOCATE(flood.reached, nearest->nodes, error));
    for (size_t seed = 0; seed < nearest->nodes; seed++)
        spread(&flood, seed, REGION_NODES);
    free(flood.reached);
    return STATUS_OK;
}

typedef struct {
    int32_t seed, size;
} Island;

static int largest_first(const void *a, const void *b) {
    const Island *first = a, *second = b;
    return first->size != second->size ? second->size - first->size : first->seed - second->seed;
}

static bool borders_reached(const Flood *flood, size_t node) {
    bool borders = flood->reached[node];
    for (size_t i = 0; i < followed_edges(flood); i++)
        borders |= flood->reached[edges_of(flood->nearest, node)[i]];
    return borders;
}

// A node's place in Tarjan's search for strong components. Times count from 1.
typedef struct {
    int32_t time, earliest, parent, edges_taken;
} Visit;

// Follows edges from an unvisited node into a group that none leaves. Returns a node of that group,
// or -1 on meeting an earlier search, which has led to one already.
static int32_t find_closed_group(const Flood *flood, Visit *visits, int32_t *clock, int32_t node) {
    const int32_t start = ++*clock;
    visits[node] = (Visit){start, start, node, 0};
    for (;;) {
        Visit *visit = &visits[node];
        int32_t earliest = visit->earliest;
        if ((size_t)visit->edges_taken < followed_edges(flood)) {
            const int32_t next = edges_of(flood->nearest, node)[visit->edges_taken++];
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

// Closed groups come first: a flood from a stray point between two would take them for one.
static size_t find_islands(Flood *flood, Visit *visits, Island *islands) {
    size_t count = 0;
    int32_t clock = 0;
    for (size_t node = 0; node < flood->nearest->nodes; node++) {
        const int32_t seed =
            visits[node].time ? -1 : find_closed_group(flood, visits, &clock, (int32_t)node);
        if (seed >= 0)
            islands[count++] = (Island){seed, (int32_t)spread(flood, seed, SIZE_MAX)};
    }
    for (size_t seed = 0; seed < flood->nearest->nodes; seed++) {
        const bool apart = !borders_reached(flood, seed);
        const size_t size = spread(flood, seed, SIZE_MAX);
        if (apart)
            islands[count++] = (Island){(int32_t)seed, (int32_t)size};
    }
    return count;
}

Status regions_find_landmarks(const Edges *nearest, Landmarks *landmarks, Error *error) {
    Flood flood = {.nearest = nearest};
    Visit *visits = NULL;
    Island *islands = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(flood.reached, nearest->nodes, error));
    TRY_OR_DONE(ALLOCATE(flood.queue, nearest->nodes, error));
    TRY_OR_DONE(ALLOCATE(visits, nearest->nodes, error));
    TRY_OR_DONE(ALLOCATE(islands, nearest->nodes, error));
    const size_t count = find_islands(&flood, visits, islands);
    qsort(islands, count, sizeof *islands, largest_first);
    landmarks->count = min_size(count, MOST_LANDMARKS);
    for (size_t i = 0; i < landmarks->count; i++)
        landmarks->nodes[i] = islands[i].seed;
done:
    free(flood.reached);
    free(flood.queue);
    free(visits);
    free(islands);
    return status;
}
