// NN-Descent's lists of nearest neighbours, and the proposals that wait to enter them.
//
// While many groups read the lists, none may change them. So a near pair becomes a proposal, in a
// hash table that each node has. What a table ends up with does not depend on the order in which
// the proposals came, and so neither does the graph.

#define LINK_NEW 1UL
#define LINK_FRESH 2UL
#define MOST_PROBES 8

// Every node's nearest so far, sorted, and a table of as many proposals.
typedef struct {
    Nodes nodes;
    global Link *links;
    uint width;
    global uint *proposals;
} Lists;

#define LISTS_PARAMETERS NODES_PARAMETERS, global Link *links, uint width, global uint *proposals
#define LISTS                                                                                      \
    { NODES, links, width, proposals }

// Up to TILE nodes of a join, the new ones first.
typedef struct {
    local const uint *nodes;
    uint count, new_count;
} Members;

// How many columns a row is joined with. Two old nodes have met before.
uint columns_for(Members rows, uint row, Members columns) {
    return row < rows.new_count ? columns.count : columns.new_count;
}

DEFINE_FIND_PLACE(find_in_list, global)

global Link *list_of(const Lists *lists, uint node) {
    return lists->links + (size_t)node * lists->width;
}

void insert_at(global Link *list, uint width, uint place, Link link) {
    for (uint i = width - 1; i > place; i--)
        list[i] = list[i - 1];
    list[place] = link | LINK_NEW | LINK_FRESH;
}

// A proposal has its node in these bits, and above them a rounded distance.
uint proposal_node_mask(const Lists *lists) {
    return UINT_MAX >> clz(lists->nodes.count);
}

// Linear probing, in which a slot keeps the least proposal that reaches it and sends the other on
// (Shun and Blelloch, 2014). A full table thus loses its farthest. `worst` is the distance of the
// list's last link.
void propose(const Lists *lists, uint node, Link link, float worst) {
    const uint width = lists->width, mask = proposal_node_mask(lists);
    global uint *table = lists->proposals + (size_t)node * width;
    uint proposal =
        (convert_uint_sat(link_distance(link) / worst * 0x1p32f) & ~mask) | link_node(link);
    for (uint slot = hash_place(link_node(link), width);; slot = slot + 1 == width ? 0 : slot + 1) {
        const uint held = atomic_min(table + slot, proposal);
        if (held == NO_NODE || held == proposal)
            return;
        proposal = max(held, proposal);
        const uint home = hash_place(proposal & mask, width);
        if (slot - home + (slot < home ? width : 0) + 1 == min(width, (uint)MOST_PROBES))
            return;
    }
}

INLINE float4 stored_four(const Nodes *nodes, uint node, uint d) {
    return load_up_to_four(row_values(nodes->rows, node, nodes->dim, POINTS), d, nodes->dim,
                           POINTS);
}

// A plain product might be fused into what follows it in one kernel, and not in another.
INLINE float4 times_factor(float4 values, float factor) {
    return fma(values, factor, 0);
}

// Adds four squared differences in order. A pair's distance must have the same bits wherever it is
// measured, because that is how a list recognises a link that it already has.
INLINE float add_four_squares(float4 a, float4 b, float sum) {
    const float4 step = a - b;
    sum = fma(step.y, step.y, fma(step.x, step.x, sum));
    return fma(step.w, step.w, fma(step.z, step.z, sum));
}

// Eight values at a time, so that a work-item that reads alone uses all that memory sends it.
float measure_pair(const Nodes *nodes, uint a, uint b) {
    const float a_factor = score_factor(nodes, a), b_factor = score_factor(nodes, b);
    global const void *a_row = row_values(nodes->rows, a, nodes->dim, POINTS);
    global const void *b_row = row_values(nodes->rows, b, nodes->dim, POINTS);
    float sum = 0;
    uint d = 0;
    for (; d + 8 <= nodes->dim; d += 8) {
        const float8 x = load_eight(a_row, d, POINTS), y = load_eight(b_row, d, POINTS);
        sum = add_four_squares(times_factor(x.lo, a_factor), times_factor(y.lo, b_factor), sum);
        sum = add_four_squares(times_factor(x.hi, a_factor), times_factor(y.hi, b_factor), sum);
    }
    for (; d < nodes->dim; d += 4)
        sum = add_four_squares(times_factor(stored_four(nodes, a, d), a_factor),
                               times_factor(stored_four(nodes, b, d), b_factor), sum);
    return sum;
}
