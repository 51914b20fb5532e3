// Routines that wrap the functions which the indices and the graph algorithms use, so that the
// array suite measures that very code.
#include "primitives/routine.h"

#include "base/groups.h"
#include "base/matrix.h"
#include "base/prefix_sums.h"
#include "base/scratch.h"
#include "kernels/cpu/shortlist.h"
#include "kernels/cpu/sorting.h"

#include <string.h>

static bool offsets_32(const PrimitiveCall *call, Array *out) {
    prefix_sums_32(call->x.values, out->count, out->values);
    return true;
}

static bool offsets_64(const PrimitiveCall *call, Array *out) {
    prefix_sums(call->x.values, out->count, out->values);
    return true;
}

static bool select_rows(const PrimitiveCall *call, Array *out) {
    const Matrix table = {call->y.values, call->y.count / call->width, call->width};
    matrix_fill(&(Matrix){out->values, call->x.count, call->width}, &table, call->x.values);
    return true;
}

static bool group(const PrimitiveCall *call, Array *out) {
    int32_t *members = out->values;
    groups_fill(&(Groups){(uint32_t *)members + call->x.count, members, call->bound},
                call->x.values, call->x.count);
    return true;
}

static bool pack(const PrimitiveCall *call, Array *out) {
    static const float ones[PANEL_WIDTH] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    const size_t dim = call->width;
    for (size_t first = 0; first < out->count; first += PANEL_WIDTH * dim) {
        const float *rows[PANEL_WIDTH];
        float squared_norms[PANEL_WIDTH];
        for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
            rows[lane] = (const float *)call->x.values + first + lane * dim;
        call->cpu->pack(rows, ones, call->y.values, dim, (float *)out->values + first,
                        squared_norms);
    }
    return true;
}

// With no limit, every score survives.
static bool tile(const PrimitiveCall *call, Array *out) {
    static _Alignas(CACHE_LINE) float no_biases[MAX_BLOCK_PANELS * PANEL_WIDTH];
    const size_t dim = call->width, points = call->x.count / dim;
    Hits *hits = call->scratch;
    Tile queries = {0};
    for (size_t query = 0; query < TILE_QUERIES; query++) {
        queries.queries[query] = (const float *)call->y.values + query * dim;
        queries.limits[query] = INFINITY;
    }
    for (size_t first = 0; first < points; first += COUNT_OF(no_biases)) {
        const size_t count = min_size(COUNT_OF(no_biases), points - first);
        const Block block = {(float *)call->x.values + first * dim, no_biases, count / PANEL_WIDTH,
                             .dim = dim};
        for (size_t query = 0; query < TILE_QUERIES; query++)
            hits[query].count = 0;
        call->cpu->filter(&queries, &block, hits);
        for (size_t query = 0; query < TILE_QUERIES; query++)
            memcpy((float *)out->values + query * points + first, hits[query].scores,
                   count * sizeof(float));
    }
    return true;
}

// The table's first row is the query.
static bool distances(const PrimitiveCall *call, Array *out) {
    const ScaledRows rows = {call->y.values, &(const float){1}, call->width, 0, ELEMENT_FLOAT32};
    call->cpu->distances_to(rows.values, &rows, call->x.values, call->x.count, out->values);
    out->count = call->x.count;
    return true;
}

typedef struct {
    Shortlist list;
    Sorter sorter;
    float limit;
} TopKSelection;

static void select_least(const PrimitiveCall *call, const float *row, TopKSelection *selection,
                         int32_t *places) {
    Shortlist *list = &selection->list;
    list->count = 0;
    selection->limit = INFINITY;
    for (size_t first = 0; first < call->width; first += PANEL_WIDTH) {
        unsigned lanes = (1U << min_size(call->width - first, PANEL_WIDTH)) - 1;
        if (first + PANEL_WIDTH <= call->width) {
            _Alignas(CACHE_LINE) float scores[PANEL_WIDTH];
            lanes =
                call->cpu->survivors(memcpy(scores, row + first, sizeof scores), selection->limit);
        }
        size_t count = list->count;
        for (; lanes; lanes &= lanes - 1, count++) {
            list->rows[count] = (uint32_t)(first + (size_t)__builtin_ctz(lanes));
            list->estimates[count] = row[list->rows[count]];
        }
        list->count = count;
        if (count >= shortlist_full(call->k))
            selection->limit =
                shortlist_shorten(list, &selection->sorter, call->k, selection->limit);
    }
    const Candidate *sorted = shortlist_sort(list, &selection->sorter, 0);
    for (size_t i = 0; i < call->k; i++)
        places[i] = (int32_t)sorted[i].id;
}

static bool top_k(const PrimitiveCall *call, Array *out) {
    const size_t room = shortlist_capacity(call->k);
    Arena arena = {call->scratch, 0};
    TopKSelection selection;
    selection.list.estimates = arena_take(&arena, room, sizeof(float));
    selection.list.rows = arena_take(&arena, room, sizeof(uint32_t));
    selection.sorter = sorter_in(&arena, call->cpu, room);
    for (size_t row = 0; row < call->x.count / call->width; row++)
        select_least(call, (const float *)call->x.values + row * call->width, &selection,
                     (int32_t *)out->values + row * call->k);
    return true;
}

void routines_wrappers(Routines *routines) {
    routines->of[OP_OFFSETS][TYPE_I32] = offsets_32;
    routines->of[OP_OFFSETS][TYPE_I64] = offsets_64;
    routines->of[OP_GROUP][TYPE_I32] = group;
    routines->of[OP_SELECT_ROWS][TYPE_F32] = select_rows;
    routines->of[OP_PACK][TYPE_F32] = pack;
    routines->of[OP_TILE][TYPE_F32] = tile;
    routines->of[OP_DISTANCES][TYPE_F32] = distances;
    routines->of[OP_TOP_K][TYPE_F32] = top_k;
}
