#include "indices/proximity/build/join_cpu.h"

JoinScratch join_scratch_in(Arena *arena, const NeighbourLists *lists, size_t most_members) {
    const size_t dim = lists->nodes->frame->space.dim;
    const size_t padded = round_up(min_size(most_members, lists->nodes->count), PANEL_WIDTH);
    JoinScratch scratch = {.lists = lists};
    scratch.scorer = scorer_in(arena, lists->nodes);
    scratch.panels = arena_take(arena, padded * dim, sizeof(float));
    scratch.distances = arena_take(arena, padded * PAIR_ROWS, sizeof(float));
    scratch.offers = arena_take(arena, padded, sizeof(Link));
    return scratch;
}

// Offers the first `columns` members to the list of the member `row`.
static void offer(const JoinScratch *scratch, const int32_t *members, size_t row, size_t columns,
                  const float *distances) {
    const NeighbourLists *lists = scratch->lists;
    const VectorStore *nodes = lists->nodes;
    const size_t width = lists->width;
    Link *list = lists_of(lists, members[row]);
    lock_take(&lists->locks[members[row]]);
    const float worst = link_distance(list[width - 1]);
    size_t count = 0;
    for (size_t first = 0; first < columns; first += MASKED_SCORES) {
        uint64_t lanes = cpu_survivors_among(&nodes->frame->device->cpu, distances + first,
                                             min_size(MASKED_SCORES, columns - first), worst);
        // A node is not offered to its own list.
        lanes &= ~((uint64_t)(row - first < MASKED_SCORES) << row % MASKED_SCORES);
        for (; lanes; lanes &= lanes - 1) {
            const size_t column = first + (size_t)__builtin_ctzll(lanes);
            scratch->offers[count++] =
                nodes_link(nodes, distances[column], members[column]) | LINK_NEW | LINK_FRESH;
        }
    }
    links_insert_all(&nodes->frame->device->cpu, list, width, width % LINKS_PER_LINE == 0,
                     scratch->offers, count);
    lock_release(&lists->locks[members[row]]);
}

// A pair is measured once for each of its lists. That costs less than locking a list for each pair.
void join(const JoinScratch *scratch, const int32_t *members, size_t count, size_t new_count) {
    const NeighbourLists *lists = scratch->lists;
    const size_t dim = lists->nodes->frame->space.dim;
    scorer_pack(&scratch->scorer, members, count, scratch->panels);
    for (size_t first = 0; first < count; first += PAIR_ROWS) {
        const size_t end = min_size(first + PAIR_ROWS, count);
        for (size_t row = first; row < end; row++)
            prefetch(lists_of(lists, members[row]), lists->width * sizeof(Link));
        const Block block = {.panels = scratch->panels,
                             .panel_count =
                                 divide_up(first < new_count ? count : new_count, PANEL_WIDTH),
                             .dim = dim};
        const size_t lane = first % PANEL_WIDTH;
        lists->nodes->frame->device->cpu.pair_distances(
            scratch->panels + (first - lane) * dim + lane, &block, scratch->distances);
        for (size_t row = first; row < end; row++)
            offer(scratch, members, row, row < new_count ? count : new_count,
                  scratch->distances + (row - first) * block.panel_count * PANEL_WIDTH);
    }
}
