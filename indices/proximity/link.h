// A link is a node, its score and two flags in one 64-bit word. Links sort as integers: nearest
// first, and ties by node. Since a link is written in one piece, no thread can see one node with
// another's score. kernels/opencl/graph.cl has the same layout.
#pragma once

#include "base/float_bits.h"
#include "kernels/cpu/kernels.h"

#include <stdbool.h>
#include <string.h>

typedef uint64_t Link;

enum { LINK_FLAG_BITS = 2, LINK_FLAGS = 3, LINK_DISTANCE_SHIFT = 33, LINKS_PER_LINE = 8 };

// After every real link. Its distance reads as NaN.
#define NO_LINK (~(Link)LINK_FLAGS)

// `distance` is not negative, and so has a bit to spare.
static inline Link link_create(float distance, int32_t node) {
    return (Link)float_bits(distance) << LINK_DISTANCE_SHIFT | (Link)node << LINK_FLAG_BITS;
}

static inline int32_t link_node(Link link) {
    return (int32_t)(link >> LINK_FLAG_BITS & INT32_MAX);
}

static inline float link_distance(Link link) {
    return float_from_bits((uint32_t)(link >> LINK_DISTANCE_SHIFT));
}

// Maps a distance of either sign to one that is not negative, in the same order, so that a link can
// hold it. It loses its last bit.
static inline float link_fold(float distance) {
    return float_from_bits(float_ordered(distance) >> 1);
}

static inline float link_unfold(float folded) {
    return float_from_ordered(float_bits(folded) << 1);
}

// The greatest distance that folds to this one. It is NaN for NO_LINK's.
static inline float link_unfold_up(float folded) {
    return float_from_ordered(float_bits(folded) << 1 | 1);
}

// Where a link without flags belongs in a sorted list whose last link is after it. The search
// has no branch that depends on the links.
static inline size_t links_place(const Link *links, size_t count, Link link) {
    size_t place = 0;
    for (size_t half; (half = count / 2) > 0; count -= half)
        place += links[place + half - 1] < link ? half : 0;
    return place;
}

// Adds a link to a sorted list, which loses its last, unless it is there already or too far.
// Returns its place, or `count`.
static inline size_t links_insert(Link *links, size_t count, Link link, Link flags) {
    if ((link | LINK_FLAGS) >= links[count - 1])
        return count;
    const size_t place = links_place(links, count, link);
    if ((links[place] ^ link) <= LINK_FLAGS)
        return count;
    memmove(links + place + 1, links + place, (count - 1 - place) * sizeof *links);
    links[place] = link | flags;
    return place;
}

// The same for several links, which have their flags. `padded` if the list starts on a cache line
// and goes on to a whole one. Returns the first place that changed, or at least `width`.
static inline size_t links_insert_all(const CpuKernels *kernels, Link *links, size_t width,
                                      bool padded, const Link *added, size_t count) {
    if (kernels->insert_sorted && padded && width <= MOST_SHIFTED_KEYS)
        return kernels->insert_sorted(links, width, added, count);
    size_t least = width;
    for (size_t i = 0; i < count; i++)
        least = min_size(
            least, links_insert(links, width, added[i] & ~(Link)LINK_FLAGS, added[i] & LINK_FLAGS));
    return least;
}
