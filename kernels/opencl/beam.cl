// The beam of a search: the nearest nodes that one query has met so far, as a sorted list.
//
// Nodes enter a tile at a time: those that were not seen before are measured, and the near ones are
// merged into the beam. beam_gpu.cl and beam_cpu.cl each do that in their own way, and a program
// has one of the two. Every work-item of a group calls their functions together, and holds the same
// Beam.

// The address space of the query and the beam. SPILL is set if they do not fit local memory.
#if SPILL
#define STATE global
#else
#define STATE local
#endif

#define EXPANDED 1UL
#define NO_PLACE UINT_MAX

// The work-items that share one distance. It sets the order of the sums, so it does not follow the
// size of the group.
#define TEAM (GROUP > 1 ? 8 : 1)

// Nodes to visit: a list, or if that is null, nodes evenly spaced over the `span` from `start` on.
typedef struct {
    global const uint *list;
    uint count, start, span;
} NodeSource;

typedef struct {
    Link links[TILE];           // of the measured nodes that enter the beam
    uint places[TILE];          // where those belong among the beam's old links
    uint nodes[TILE];           // to be measured
    float sums[TEAM][TILE + 4]; // the padding spreads a team over the banks of local memory
    uint node_count, link_count;
    uint first_moved, first_old_open, first_open; // places: see beam_gpu.cl
} Tile;

typedef struct {
    Nodes nodes;
    global const uint *edges;
    uint degree;

    STATE float *query; // scaled, and filled up with zeros to a multiple of 4 values
    STATE Link *links;  // sorted, and filled up with NO_LINK
    uint width, filled;
    uint first_open; // no link before this place is left to expand
    uint expanding;  // the place of a link to mark as expanded, once all have read it

    // If several groups search for one query, each expands the first `common_places` of its beam,
    // and after those only some, by its `part` of all `parts`, a power of two: see is_open().
    uint common_places, part, parts;

    // A cache of the nodes that were measured, of 2^seen_bits words. Forgetting one costs a
    // distance, as the beam takes no node twice.
    local uint *seen;
    uint seen_bits;

    // The tile that will probably come next, and this work-item's node in it.
    global const uint *fetched_list;
    uint fetched_node;

    local Tile *tile;
    uint evaluations;
} Beam;

DEFINE_FIND_PLACE(find_in_beam, STATE)

uint source_node(NodeSource source, uint i) {
    return source.list ? source.list[i] : source.start + part_start(i, source.count, source.span);
}

global const uint *edges_of(const Beam *beam, Link link) {
    return beam->edges + (size_t)link_node(link) * beam->degree;
}

// Whether this group has yet to expand the link. With each doubling of the place, one more of the
// node's low bits has to be the part's.
bool is_open(const Beam *beam, Link link, uint place) {
    const uint common = beam->common_places;
    const uint bits = place < common ? 0 : place < 2 * common ? 1 : place < 4 * common ? 3 : ~0u;
    const bool own = GROUP == 1 || ((link_node(link) ^ beam->part) & bits & (beam->parts - 1)) == 0;
    return !(link & EXPANDED) && own;
}

// Adds one dimension, or one in each component, to a score.
#define ADD_TERM(sum, value, factor, query)                                                        \
    (IP ? fma(value, -(query), sum)                                                                \
        : fma(fma(value, factor, -(query)), fma(value, factor, -(query)), sum))

float measured_distance(const Beam *beam, uint place) {
    float sum = 0;
    for (uint member = 0; member < TEAM; member++)
        sum += beam->tile->sums[member][place];
    return IP ? link_fold(sum) : sum;
}
