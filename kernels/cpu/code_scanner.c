// A scan of codes is arranged like the exact scan of scanner.c, but its panels are stored and not
// packed on the way. Scores that pass a query's limit wait on its shortlist. Whenever that is full,
// the limit drops to about the score that a whole pool has reached.
#include "kernels/cpu/code_scanner.h"

#include <string.h>

Status cpu_codes_create(CodeShape shape, size_t count, bool in_panels, CpuCodes *codes,
                        Error *error) {
    *codes = (CpuCodes){shape, NULL, count, in_panels};
    const size_t bytes = cpu_codes_bytes(codes) + CODE_PADDING;
    TRY(ALLOCATE_ALIGNED(codes->bytes, bytes, error));
#pragma omp parallel for if (bytes > MIB)
    for (size_t first = 0; first < bytes; first += MIB)
        memset(codes->bytes + first, 0, min_size(MIB, bytes - first));
    return STATUS_OK;
}

static uint8_t *word_address(const CpuCodes *codes, size_t place, size_t word) {
    const size_t size = code_size(codes->shape), lane = codes->in_panels ? place % PANEL_WIDTH : 0;
    const size_t before = word * (codes->in_panels ? PANEL_WIDTH : 1) + lane;
    return codes->bytes + (place - lane) * size + before * sizeof(uint32_t);
}

void cpu_codes_write(const CpuCodes *codes, size_t place, const uint8_t *code) {
    const CpuCodes to = *codes;
    for (size_t word = 0; word < code_size(to.shape) / sizeof(uint32_t); word++)
        memcpy(word_address(&to, place, word), code + word * sizeof(uint32_t), sizeof(uint32_t));
}

void cpu_codes_read(const CpuCodes *codes, size_t place, uint8_t *code) {
    for (size_t word = 0; word < code_size(codes->shape) / sizeof(uint32_t); word++)
        memcpy(code + word * sizeof(uint32_t), word_address(codes, place, word), sizeof(uint32_t));
}

size_t code_scanner_slot_bytes(size_t pool) {
    return sizeof(PooledQuery) + shortlist_capacity(pool) * (sizeof(float) + sizeof(uint32_t));
}

CodeScanner code_scanner_in(Arena *arena, const CpuKernels *kernels, const CpuCodes *codes,
                            size_t capacity, size_t pool) {
    const size_t listed = shortlist_capacity(pool);
    CodeScanner scanner = {.kernels = kernels, .codes = codes, .pool = pool};
    scanner.hits = arena_take(arena, min_size(capacity, TILE_QUERIES), sizeof(Hits));
    scanner.queries = arena_take(arena, capacity, sizeof(PooledQuery));
    scanner.listed_scores = arena_take(arena, capacity * listed, sizeof(float));
    scanner.listed_places = arena_take(arena, capacity * listed, sizeof(uint32_t));
    scanner.sorter = sorter_in(arena, kernels, listed);
    return scanner;
}

void code_scanner_start(const CodeScanner *scanner, size_t slot, const CodedQuery *query) {
    const size_t listed = slot * shortlist_capacity(scanner->pool);
    scanner->queries[slot] = (PooledQuery){
        query, INFINITY, {scanner->listed_scores + listed, scanner->listed_places + listed, 0}};
}

// The places of one call of the filter. Its first and last panels may hold others too.
typedef struct {
    size_t first, end;
} PlaceRange;

static size_t panel_start(PlaceRange range, size_t panel) {
    return (range.first / PANEL_WIDTH + panel) * PANEL_WIDTH;
}

static unsigned lanes_within(PlaceRange range, size_t panel) {
    const size_t start = panel_start(range, panel);
    return (1U << min_size(PANEL_WIDTH, range.end - start)) -
           (1U << (max_size(range.first, start) - start));
}

static void take_hits(const CodeScanner *scanner, PooledQuery *query, Hits *hits,
                      PlaceRange range) {
    const size_t full = shortlist_full(scanner->pool), ends[] = {0, hits->count - 1};
    const bool first_hits = query->limit == INFINITY;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const unsigned within = lanes_within(range, hits->panels[ends[i]]);
        hits->lanes[ends[i]] &= (uint16_t)within;
        for (unsigned outside = within ^ UINT16_MAX; first_hits && outside; outside &= outside - 1)
            hits->scores[ends[i]][__builtin_ctz(outside)] = INFINITY;
    }
    if (first_hits)
        query->limit = hits_reached(scanner->kernels, hits, scanner->pool);
    for (size_t hit = 0; hit < hits->count;) {
        hit = scanner->kernels->list_hits(hits, hit, panel_start(range, 0), query->limit, full,
                                          &query->shortlist);
        if (query->shortlist.count >= full)
            query->limit =
                shortlist_shorten(&query->shortlist, &scanner->sorter, scanner->pool, query->limit);
    }
}

static PooledQuery *query_at(const CodeScanner *scanner, const int32_t *slots, size_t position) {
    return &scanner->queries[slots ? (size_t)slots[position] : position];
}

static void scan_block(const CodeScanner *scanner, PlaceRange range, const int32_t *slots,
                       size_t count) {
    const CpuCodes *codes = scanner->codes;
    const size_t start = panel_start(range, 0);
    for (size_t first = 0; first < count; first += TILE_QUERIES) {
        const CodedQuery *queries[TILE_QUERIES];
        float limits[TILE_QUERIES];
        const CodedTile tile = {queries, limits, min_size(TILE_QUERIES, count - first)};
        for (size_t q = 0; q < tile.count; q++) {
            queries[q] = query_at(scanner, slots, first + q)->query;
            limits[q] = query_at(scanner, slots, first + q)->limit;
            scanner->hits[q].count = 0;
        }
        const size_t next = first + tile.count;
        for (size_t q = 0; q < min_size(TILE_QUERIES, count - next); q++)
            prefetch(query_at(scanner, slots, next + q)->query->values, code_dim(codes->shape));
        scanner->kernels->codes.filter(&tile, codes->shape,
                                       (const uint32_t *)word_address(codes, start, 0),
                                       divide_up(range.end - start, PANEL_WIDTH), scanner->hits);
        for (size_t q = 0; q < tile.count; q++)
            if (scanner->hits[q].count > 0)
                take_hits(scanner, query_at(scanner, slots, first + q), &scanner->hits[q], range);
    }
}

void code_scanner_scan(const CodeScanner *scanner, size_t first, size_t end, const int32_t *slots,
                       size_t count) {
    for (PlaceRange range = {first, first}; range.end < end && count > 0; range.first = range.end) {
        range.end = min_size(end, panel_start(range, MAX_BLOCK_PANELS));
        scan_block(scanner, range, slots, count);
    }
}

// A tile reads several panels side by side, so each gets a start.
void code_scanner_prefetch(const CodeScanner *scanner, size_t first) {
    enum { PANELS = 4, LINES = 4 };
    const size_t start = first / PANEL_WIDTH * PANEL_WIDTH;
    for (size_t place = start;
         place < min_size(scanner->codes->count, start + (size_t)PANELS * PANEL_WIDTH);
         place += PANEL_WIDTH)
        prefetch(word_address(scanner->codes, place, 0), (size_t)LINES * CACHE_LINE);
}

const Candidate *code_scanner_finish(const CodeScanner *scanner, size_t slot, size_t *count) {
    PooledQuery *query = &scanner->queries[slot];
    if (query->shortlist.count > scanner->pool)
        shortlist_shorten(&query->shortlist, &scanner->sorter, scanner->pool, query->limit);
    *count = min_size(query->shortlist.count, scanner->pool);
    return shortlist_sort(&query->shortlist, &scanner->sorter, query->query->bias);
}
