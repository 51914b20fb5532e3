// What the kernels of proximity graphs share: work-group helpers, the nodes' rows, and links.
//
// A graph is built and searched by scores, which are squared distances in float32. A link is a
// node and its score in one word. indices/proximity/nodes.h and link.h explain both.
//
// A work-group serves one join, list or query, and its work-items share every loop. On a GPU there
// are GROUP of them. The CPU shape has a group of one, which needs no barriers and no local
// atomics. The beam and the join have a form for each shape.

#define LANE (GROUP > 1 ? (uint)get_local_id(0) : 0)
#define FOR_SHARE(i, count) for (uint i = LANE; i < (count); i += GROUP)

// In a light pass over all lists, LIST_LANES adjacent work-items share a node.
#define LIST_NODE (get_global_id(0) / LIST_LANES)
#define FOR_LIST(i, count)                                                                         \
    for (uint i = get_global_id(0) % LIST_LANES; i < (count); i += LIST_LANES)

// The items of one launch among several: see indices/proximity/build/kernels.h.
#define RANGE_PARAMETERS uint first, uint end

#define NO_NODE 0xffffffffu

void group_sync(void) {
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE | (SPILL ? CLK_GLOBAL_MEM_FENCE : 0));
#endif
}

uint group_add(local uint *counter, uint amount) {
    if (GROUP > 1)
        return amount ? atomic_add(counter, amount) : 0;
    *counter += amount;
    return *counter - amount;
}

uint part_start(uint part, uint parts, uint total) {
    return (uint)((ulong)part * total / parts);
}

// Hashes the value to a place below `count`.
uint hash_place(uint value, uint count) {
    const uint mixed = value * 0x9e3779b1u;
    return mul_hi((mixed ^ mixed >> 15) * 0x85ebca6bu, count);
}

typedef struct {
    Rows rows;
    uint count, dim;
    float common_factor; // unless COSINE
} Nodes;

#define NODES_PARAMETERS ROWS_PARAMETERS(nodes), uint node_count, uint dim, float common_factor
#define NODES                                                                                      \
    { ROWS(nodes), node_count, dim, common_factor }

float score_factor(const Nodes *nodes, uint node) {
    const Scale scale = scale_of(nodes->rows, node);
    return !COSINE ? nodes->common_factor : scale.y == 0 ? NAN : scale.x * scale.y;
}

typedef ulong Link;
#define LINK_FLAGS 3UL
#define NO_LINK (~0UL)

Link make_link(float distance, uint node) {
    const float known = isnan(distance) ? (COSINE ? 2 : INFINITY) : distance;
    return (Link)as_uint(known) << 33 | (Link)node << 2;
}

uint link_node(Link link) {
    return (uint)(link >> 2) & INT_MAX;
}

float link_distance(Link link) {
    return as_float((uint)(link >> 33));
}

// Under IP a distance may be negative. These map it to the non-negative floats that a link holds,
// in the same order, and back.
float link_fold(float distance) {
    return as_float(distance_bits(distance) >> 1);
}

float link_unfold(float folded) {
    return distance_from_bits(as_uint(folded) << 1);
}

// Defines a function that finds where a link without flags belongs in a sorted list, or returns
// `count` if it is there already or too far. OpenCL 1.2 needs one for each address space.
#define DEFINE_FIND_PLACE(name, space)                                                             \
    uint name(space const Link *links, uint count, Link link) {                                    \
        if ((link | LINK_FLAGS) >= links[count - 1])                                               \
            return count;                                                                          \
        uint place = 0;                                                                            \
        for (uint left = count; left > 1; left -= left / 2)                                        \
            place += (left / 2) & -(uint)(links[place + left / 2 - 1] < link);                     \
        return (links[place] ^ link) <= LINK_FLAGS ? count : place;                                \
    }

// Mirrors Split in forest.h.
typedef struct {
    uint ends[2];
    float threshold;
} Split;
