// Applies one batch of insertions or deletions to a dynamic graph. The host sorts the batch's arcs
// by source. The device searches the rows, to find the arcs that really change something. The host
// gives new blocks to the rows that need another size, and the device then edits all rows at once.
#include "analytics/dynamic/graph.h"

#include "base/radix.h"
#include "base/scratch.h"

// A row moves when it outgrows its block, or shrinks to a quarter of it; the distance between those
// keeps it from moving back and forth. The array is repacked when less than a third is in use.
enum { SHRUNK_ORDERS = 2, SPARSE_POOL = 3, PREFETCH_AHEAD = 16 };

typedef struct {
    DynamicGraph *graph;
    bool inserting;
    unsigned shift; // an arc is packed as source << shift | target
    uint64_t *arcs, *spare;
    Probe *probes;
    uint32_t *places, *vertices; // each arc's position in its row, and each edit's vertex
    ArcChange *changes;
    RowEdit *edits;
    size_t count, change_count, edit_count;
} Update;

static void take_arrays(Arena *arena, size_t count, Update *update) {
    update->arcs = arena_take(arena, count, sizeof *update->arcs);
    update->spare = arena_take(arena, count, sizeof *update->spare);
    update->probes = arena_take(arena, count, sizeof *update->probes);
    update->places = arena_take(arena, count, sizeof *update->places);
    update->vertices = arena_take(arena, count, sizeof *update->vertices);
    update->changes = arena_take(arena, count, sizeof *update->changes);
    update->edits = arena_take(arena, count, sizeof *update->edits);
}

static Status reserve(Update *update, size_t count, Error *error) {
    DynamicGraph *graph = update->graph;
    Arena measured = {0};
    take_arrays(&measured, count, update);
    if (!graph->scratch || measured.used > graph->scratch_bytes) {
        free(graph->scratch);
        graph->scratch_bytes = measured.used;
        TRY(ALLOCATE_ALIGNED(graph->scratch, measured.used, error));
    }
    take_arrays(&(Arena){graph->scratch, 0}, count, update);
    return STATUS_OK;
}

static Status sort_arcs(Update *update, const VertexPairs *batch, Error *error) {
    const bool directed = update->graph->initial->network.out.directed;
    TRY(reserve(update, batch->count * (directed ? 1 : 2), error));
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const uint64_t from = batch->ends[2 * i], to = batch->ends[2 * i + 1];
        if (from != to)
            update->arcs[count++] = from << update->shift | to;
        if (from != to && !directed)
            update->arcs[count++] = to << update->shift | from;
    }
    const uint64_t *sorted = radix_sort(update->arcs, update->spare, count, 0, 2 * update->shift);
    for (size_t i = 0; i < count; i++)
        if (update->count == 0 || sorted[i] != update->arcs[update->count - 1])
            update->arcs[update->count++] = sorted[i];
    return STATUS_OK;
}

static Status find_changes(Update *update, Error *error) {
    const DynamicGraph *graph = update->graph;
    const uint64_t mask = ((uint64_t)1 << update->shift) - 1;
    for (size_t i = 0; i < update->count; i++) {
        __builtin_prefetch(
            graph->rows +
            (update->arcs[min_size(i + PREFETCH_AHEAD, update->count - 1)] >> update->shift));
        const DynamicRow row = graph->rows[update->arcs[i] >> update->shift];
        update->probes[i] = (Probe){row.start, row.degree, (uint32_t)(update->arcs[i] & mask)};
    }
    TRY(graph->steps->search(graph->initial, &graph->slots, update->probes, update->count,
                             update->places, error));
    for (size_t i = 0; i < update->count; i++) {
        if ((update->places[i] >= PLACE_FOUND) == update->inserting)
            continue;
        const uint32_t vertex = (uint32_t)(update->arcs[i] >> update->shift);
        if (update->edit_count == 0 || update->vertices[update->edit_count - 1] != vertex) {
            update->vertices[update->edit_count] = vertex;
            update->edits[update->edit_count++] =
                (RowEdit){.first = update->change_count, .degree = update->probes[i].degree};
        }
        update->edits[update->edit_count - 1].count++;
        update->changes[update->change_count++] =
            (ArcChange){update->places[i] % PLACE_FOUND, update->probes[i].target};
    }
    return STATUS_OK;
}

// The degree and block order that an edit's row will have. Its start is still the old one.
static DynamicRow block_after(const Update *update, size_t number) {
    const RowEdit *edit = &update->edits[number];
    DynamicRow row = update->graph->rows[update->vertices[number]];
    row.degree = update->inserting ? edit->degree + edit->count : edit->degree - edit->count;
    const unsigned order = block_order(row.degree);
    if (order > row.order || order + SHRUNK_ORDERS <= row.order || order == 0)
        row.order = order;
    return row;
}

static Status reserve_slots(const Update *update, Error *error) {
    DynamicGraph *graph = update->graph;
    size_t wanted[ORDERS] = {0};
    for (size_t i = 0; i < update->edit_count; i++) {
        const unsigned order = block_after(update, i).order;
        wanted[order] += order != graph->rows[update->vertices[i]].order;
    }
    if (pool_end_after(&graph->pool, wanted) <= graph->slots.capacity)
        return STATUS_OK;
    return dynamic_repack(graph, pool_end_after(&(BlockPool){0}, wanted), error);
}

// Old blocks are freed only after all new ones have been taken, because the device has yet to read
// the rows from them.
static Status assign_blocks(const Update *update, Error *error) {
    DynamicGraph *graph = update->graph;
    for (size_t i = 0; i < update->edit_count; i++) {
        const DynamicRow row = graph->rows[update->vertices[i]];
        const unsigned order = block_after(update, i).order;
        update->edits[i].from = row.start;
        update->edits[i].to = order == row.order ? row.start : pool_take(&graph->pool, order);
    }
    for (size_t i = 0; i < update->edit_count; i++) {
        DynamicRow *row = &graph->rows[update->vertices[i]], after = block_after(update, i);
        if (after.order != row->order)
            TRY(pool_free(&graph->pool, row->order, row->start, error));
        after.start = update->edits[i].to;
        *row = after;
    }
    return STATUS_OK;
}

Status dynamic_update(DynamicGraph *graph, const VertexPairs *batch, bool inserting, Error *error) {
    Update update = {graph, inserting, .shift = bits_below(graph->initial->network.out.vertices)};
    TRY(sort_arcs(&update, batch, error));
    if (update.count > 0)
        TRY(find_changes(&update, error));
    if (update.edit_count == 0)
        return STATUS_OK;
    TRY(reserve_slots(&update, error));
    TRY(assign_blocks(&update, error));
    const RowEdits edits = {update.edits, update.changes, update.edit_count, update.change_count,
                            inserting};
    TRY(graph->steps->edit(graph->initial, &graph->slots, &graph->slots, &edits, error));
    return graph->pool.live * SPARSE_POOL < graph->slots.capacity ? dynamic_repack(graph, 0, error)
                                                                  : STATUS_OK;
}
