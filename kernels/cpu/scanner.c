// The first half of an exact scan, which is arranged like a matrix product. It centres a batch of
// queries, packs the points into panels a cache-sized block at a time, and runs the filter of
// kernels/space.h on each tile of queries. ranking.c then ranks the few points that survive.
//
// Where the processor has it, the scan starts with the int16 filter, which is faster but lets more
// points through. It changes to the float32 filter if too many of those are false positives.
#include "kernels/cpu/scanner.h"

#include "base/memory.h"

#include <string.h>

// A block's panels stay in the second-level cache while every query passes over them.
#define BLOCK_BYTES (192 * KIB)
enum { MIN_BLOCK_PANELS = 4, LEAST_INT16_DIM = 8 };

// The int16 filter stops paying once more than one pair in PAIRS_PER_RANKING is a false positive.
enum { PAIRS_PER_RANKING = 32, TRIAL_PAIRS = 1 << 14 };

static size_t int16_pairs(const Scanner *scanner) {
    return divide_up(scanner->block.dim, 2);
}

// Rounding moves a vector by at most √dim / 2 units.
static float quantising_slack(size_t dim) {
    return 1.02F * sqrtf((float)dim) / QUANTISED_LENGTH;
}

// Each square may have underflowed.
static float quantising_unit(float squared_norm) {
    return sqrtf(squared_norm + FLT_MIN * MAX_DIM) * (1.0F / QUANTISED_LENGTH);
}

Status scanner_create(const CpuPoints *points, size_t capacity, size_t k, ScoreObserver observer,
                      Scanner *scanner, Error *error) {
    const size_t dim = points->rows.dim;
    const bool uses_int16 =
        points->kernels->filter_int16 && dim >= LEAST_INT16_DIM && !observer.see;
    const size_t panel_bytes = dim * PANEL_WIDTH * (uses_int16 ? sizeof(int16_t) : sizeof(float));
    const size_t panels =
        clamp_size(BLOCK_BYTES / panel_bytes / MIN_BLOCK_PANELS * MIN_BLOCK_PANELS,
                   MIN_BLOCK_PANELS, MAX_BLOCK_PANELS);
    const size_t rows = panels * PANEL_WIDTH;
    *scanner = (Scanner){.points = points,
                         .k = k,
                         .observer = observer,
                         .uses_int16 = uses_int16,
                         .space = *points->space,
                         .block.dim = dim,
                         .block_capacity = rows};
    scanner->space.slack += uses_int16 ? quantising_slack(dim) : 0;
    TRY(ALLOCATE_ALIGNED(scanner->queries, capacity, error));
    TRY(ALLOCATE_ALIGNED(scanner->best, capacity * k, error));
    TRY(ALLOCATE_ALIGNED(scanner->listed_estimates, capacity * shortlist_capacity(k), error));
    TRY(ALLOCATE_ALIGNED(scanner->listed_rows, capacity * shortlist_capacity(k), error));
    TRY(sorter_create(points->kernels, k + shortlist_capacity(k), &scanner->sorter, error));
    TRY(ALLOCATE_ALIGNED(scanner->centre, dim, error));
    TRY(ALLOCATE_ALIGNED(scanner->prepared, capacity, error));
    TRY(matrix_create(capacity, dim, &scanner->centred, error));
    TRY(ALLOCATE_ALIGNED(scanner->block.panels, rows * dim, error));
    TRY(ALLOCATE_ALIGNED(scanner->block.biases, rows, error));
    if (points->rows.element != ELEMENT_FLOAT32)
        TRY(ALLOCATE_ALIGNED(scanner->widened, PANEL_WIDTH * dim, error));
    if (!uses_int16)
        return STATUS_OK;
    TRY(ALLOCATE_ALIGNED(scanner->quantised, capacity * int16_pairs(scanner), error));
    TRY(ALLOCATE_ALIGNED(scanner->block.quantised, rows * int16_pairs(scanner), error));
    return ALLOCATE_ALIGNED(scanner->block.units, rows, error);
}

void scanner_destroy(Scanner *scanner) {
    free(scanner->queries);
    free(scanner->best);
    free(scanner->listed_estimates);
    free(scanner->listed_rows);
    sorter_destroy(&scanner->sorter);
    free(scanner->widened);
    free(scanner->centre);
    free(scanner->prepared);
    matrix_destroy(&scanner->centred);
    free(scanner->quantised);
    free(scanner->block.panels);
    free(scanner->block.biases);
    free(scanner->block.quantised);
    free(scanner->block.units);
}

// A zero vector's scale, or one that float32 cannot hold, becomes NaN, which passes every filter.
static float filter_scale(double scale) {
    return isnormal((float)scale) ? (float)scale : NAN;
}

static const Space *filter_space(const Scanner *scanner) {
    return scanner->uses_int16 ? &scanner->space : scanner->points->space;
}

void scanner_start(Scanner *scanner, size_t slot, const float *query) {
    const size_t listed = slot * shortlist_capacity(scanner->k);
    scanner->queries[slot] = (ScannedQuery){
        query, space_query_scale(&scanner->space, query), INFINITY, .kth_id = NO_CANDIDATE.id,
        .shortlist = {scanner->listed_estimates + listed, scanner->listed_rows + listed}};
}

static void prepare_queries(Scanner *scanner, const int32_t *slots, size_t count) {
    const CpuKernels *kernels = scanner->points->kernels;
    const Space *space = filter_space(scanner);
    for (size_t place = 0; place < count; place++) {
        if (slots && place + 2 < count)
            prefetch(scanner->queries[slots[place + 2]].vector, space->dim * sizeof(float));
        PreparedQuery *prepared = &scanner->prepared[place];
        *prepared = (PreparedQuery){.slot = slots ? (size_t)slots[place] : place};
        const ScannedQuery *query = &scanner->queries[prepared->slot];
        float *centred = matrix_row(&scanner->centred, scanner->uses_int16 ? 0 : place);
        const float squared_norm = kernels->centre(query->vector, filter_scale(query->scale),
                                                   scanner->centre, space->dim, centred);
        if (space->metric != METRIC_IP) {
            prepared->bias = space_bias(space, squared_norm);
            prepared->margin = space->slack * squared_norm;
        }
        if (!scanner->uses_int16)
            continue;
        prepared->unit = quantising_unit(squared_norm);
        kernels->quantise_query(centred, prepared->unit, space->dim,
                                scanner->quantised + place * int16_pairs(scanner));
    }
}

// The last panel is padded with copies of the last row, whose infinite bias keeps them out.
static void pack_panel(Scanner *scanner, size_t first) {
    const CpuPoints *points = scanner->points;
    const Block *block = &scanner->block;
    const size_t count = min_size(PANEL_WIDTH, scanner->block_end - scanner->block_first - first);
    size_t places[PANEL_WIDTH];
    float scales[PANEL_WIDTH], squared_norms[PANEL_WIDTH];
    uint32_t least_id = UINT32_MAX;
    for (size_t lane = 0; lane < PANEL_WIDTH; lane++) {
        const size_t row = scanner->block_first + first + min_size(lane, count - 1);
        places[lane] = row;
        scales[lane] = points->scales ? filter_scale(points->scales[row]) : 1;
        least_id = (uint32_t)min_size(least_id, cpu_points_id(points, row));
    }
    scanner->panel_least_ids[first / PANEL_WIDTH] = least_id;
    scanner->block_least_id = (uint32_t)min_size(scanner->block_least_id, least_id);
    float *panel = block->panels + (scanner->uses_int16 ? 0 : first * block->dim);
    cpu_points_pack(points, places, scales, scanner->centre, scanner->widened, panel,
                    squared_norms);
    const Space space = *filter_space(scanner);
    float *biases = block->biases + first;
    for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
        biases[lane] = space_bias(&space, squared_norms[lane]);
    for (size_t lane = 0; lane < count && space.metric == METRIC_IP; lane++)
        scanner->block_margin = fmaxf(scanner->block_margin, -biases[lane]);
    for (size_t lane = count; lane < PANEL_WIDTH; lane++)
        biases[lane] = INFINITY;
    if (!scanner->uses_int16)
        return;
    for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
        block->units[first + lane] = quantising_unit(squared_norms[lane]);
    points->kernels->quantise_panel(panel, block->units + first, block->dim,
                                    block->quantised + first * int16_pairs(scanner));
}

// The processor prefetches rows that lie side by side, but not scattered ones.
static void prefetch_panel(const CpuPoints *points, size_t first, size_t end) {
    for (size_t place = first; points->scattered && place < min_size(first + PANEL_WIDTH, end);
         place++)
        cpu_points_prefetch(points, place);
}

// A short tile is padded with copies of its last query, whose hits are ignored.
static void scan_tile(Scanner *scanner, size_t first, size_t count) {
    const CpuKernels *kernels = scanner->points->kernels;
    const ScoreObserver *observer = &scanner->observer;
    Tile tile;
    for (size_t q = 0; q < TILE_QUERIES; q++) {
        const size_t place = first + min_size(q, count - 1);
        const PreparedQuery *prepared = &scanner->prepared[place];
        const ScannedQuery *query = &scanner->queries[prepared->slot];
        tile.queries[q] = matrix_row(&scanner->centred, place);
        tile.quantised[q] =
            scanner->uses_int16 ? scanner->quantised + place * int16_pairs(scanner) : NULL;
        tile.units[q] = prepared->unit;
        tile.limits[q] = observer->see
                             ? INFINITY
                             : scanner_limit(query, scanner->block_least_id) - prepared->bias;
        scanner->hits[q].count = 0;
    }
    (scanner->uses_int16 ? kernels->filter_int16 : kernels->filter)(&tile, &scanner->block,
                                                                    scanner->hits);
    for (size_t q = 0; q < count; q++) {
        const PreparedQuery *prepared = &scanner->prepared[first + q];
        if (observer->see)
            observer->see(observer->context, prepared, (const float *)scanner->hits[q].scores);
        if (scanner->hits[q].count > 0)
            scanner_take_hits(scanner, prepared, &scanner->hits[q], tile.limits[q]);
    }
}

static void scan(Scanner *scanner, size_t first, size_t end, const int32_t *slots, size_t count) {
    for (size_t row = first; row < end && count > 0; row = scanner->block_end) {
        const bool changes_filter =
            scanner->uses_int16 &&
            scanner->false_positives * PAIRS_PER_RANKING > scanner->pairs + TRIAL_PAIRS;
        scanner->uses_int16 &= !changes_filter;
        if (row == first || changes_filter)
            prepare_queries(scanner, slots, count);
        const size_t rows = min_size(end - row, scanner->block_capacity);
        scanner->block_first = row;
        scanner->block_end = row + rows;
        scanner->block_margin = 0;
        scanner->block_least_id = UINT32_MAX;
        scanner->block.panel_count = divide_up(rows, PANEL_WIDTH);
        scanner->pairs += rows * count;
        for (size_t lane = 0; lane < rows; lane += PANEL_WIDTH) {
            prefetch_panel(scanner->points, row + lane + PANEL_WIDTH, end);
            pack_panel(scanner, lane);
        }
        for (size_t place = 0; place < count; place += TILE_QUERIES)
            scan_tile(scanner, place, min_size(TILE_QUERIES, count - place));
    }
}

void scanner_scan_all(Scanner *scanner, size_t count) {
    memcpy(scanner->centre, scanner->space.centre, scanner->space.dim * sizeof(float));
    scan(scanner, 0, scanner->points->count, NULL, count);
}

// The median of three rows, which one outlier cannot move far. Under ip, the origin.
static void centre_list(Scanner *scanner, size_t first, size_t end) {
    const CpuPoints *points = scanner->points;
    const size_t chosen[] = {first, (first + end) / 2, end - 1};
    const float *rows[COUNT_OF(chosen)];
    float scales[COUNT_OF(chosen)];
    for (size_t i = 0; i < COUNT_OF(chosen); i++) {
        rows[i] = cpu_points_row(points, chosen[i],
                                 scanner->widened ? scanner->widened + i * points->rows.dim : NULL);
        scales[i] = points->scales ? (float)fmin(points->scales[chosen[i]], FLT_MAX)
                                   : (float)(scanner->space.metric != METRIC_IP);
    }
    for (size_t d = 0; d < points->rows.dim; d++) {
        const float a = rows[0][d] * scales[0], b = rows[1][d] * scales[1],
                    c = rows[2][d] * scales[2];
        const float low = a < b ? a : b, high = a > b ? a : b, capped = c < high ? c : high;
        scanner->centre[d] = capped > low ? capped : low;
    }
}

void scanner_scan_list(Scanner *scanner, size_t first, size_t end, const int32_t *slots,
                       size_t count) {
    if (first == end || count == 0)
        return;
    centre_list(scanner, first, end);
    scan(scanner, first, end, slots, count);
}
