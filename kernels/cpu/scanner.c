#include "kernels/cpu/scanner.h"

#include "base/memory.h"

#include <string.h>

// A block's panels stay in the second-level cache while every query passes over them.
#define BLOCK_BYTES (192 * KIB)
enum { MIN_BLOCK_PANELS = 4, BISECTIONS = 6 };

Status scanner_create(const CpuPoints *points, size_t capacity, size_t k, Scanner *scanner,
                      Error *error) {
    const size_t dim = points->rows.dim;
    const size_t panels = clamp_size(BLOCK_BYTES / (dim * PANEL_WIDTH * sizeof(float)) /
                                         MIN_BLOCK_PANELS * MIN_BLOCK_PANELS,
                                     MIN_BLOCK_PANELS, MAX_BLOCK_PANELS);
    *scanner = (Scanner){
        .points = points, .k = k, .block.dim = dim, .block_capacity = panels * PANEL_WIDTH};
    TRY(ALLOCATE(scanner->queries, capacity, error));
    TRY(matrix_create(capacity, dim, &scanner->centred, error));
    TRY(ALLOCATE(scanner->best, capacity * k, error));
    TRY(ALLOCATE_ALIGNED(scanner->block.panels, scanner->block_capacity * dim, error));
    return ALLOCATE_ALIGNED(scanner->block.biases, scanner->block_capacity, error);
}

void scanner_destroy(Scanner *scanner) {
    free(scanner->queries);
    matrix_destroy(&scanner->centred);
    free(scanner->best);
    free(scanner->block.panels);
    free(scanner->block.biases);
}

// A scale that float32 cannot hold becomes NaN, which passes every filter.
static float filter_scale(double scale) {
    return scale == 0 || isnormal((float)scale) ? (float)scale : NAN;
}

void scanner_start(Scanner *scanner, size_t slot, const float *query) {
    const Space *space = scanner->points->space;
    const double scale = space_query_scale(space, query);
    const float rounded_scale = filter_scale(scale);
    float *centred = matrix_row(&scanner->centred, slot);
    float squared_norm = 0;
#pragma omp simd reduction(+ : squared_norm)
    for (size_t d = 0; d < space->dim; d++) {
        centred[d] = query[d] * rounded_scale - space->centre[d];
        squared_norm += centred[d] * centred[d];
    }
    scanner->queries[slot] =
        (ScannedQuery){query, scale, space_bias(space, squared_norm), INFINITY};
    for (size_t i = 0; i < scanner->k; i++)
        scanner->best[slot * scanner->k + i] = NO_CANDIDATE;
}

// Rounds to 36 bits, so that equal angles tie although normalising rounded them apart.
static double without_noise(double value) {
    const double spread = value * (0x1p17 + 1);
    return spread - (spread - value);
}

double cpu_points_distance(const CpuPoints *points, size_t row, const float *query, double scale) {
    const float *point = matrix_row(&points->rows, row);
    if (points->space->metric == METRIC_EUCLIDEAN)
        return points->kernels->distance(point, query, points->rows.dim);
    if (points->space->metric == METRIC_IP)
        return -points->kernels->product(point, query, points->rows.dim);
    if (points->scales[row] == 0 || scale == 0)
        return 2; // a zero vector is at a right angle to everything
    const double chord2 = points->kernels->scaled_distance(point, points->scales[row], query, scale,
                                                           points->rows.dim);
    return chord2 < PARALLEL_SQUARED_CHORD ? 0 : without_noise(chord2);
}

double cpu_distance(const CpuKernels *kernels, const Space *space, const float *a, const float *b) {
    double scale = space_scale(space, a);
    const CpuPoints one = {kernels, space, {(float *)a, 1, space->dim}, NULL, &scale};
    return cpu_points_distance(&one, 0, b, space_scale(space, b));
}

void scanner_offer(Scanner *scanner, size_t slot, size_t row) {
    const CpuPoints *points = scanner->points;
    ScannedQuery *query = &scanner->queries[slot];
    Candidate *best = scanner->best + slot * scanner->k;
    const uint32_t id = points->ids ? (uint32_t)points->ids[row] : (uint32_t)row;
    if (id == best[0].id) // a guess that was offered before the scan
        return;
    const Candidate candidate = {cpu_points_distance(points, row, query->vector, query->scale), id};
    if (!candidate_before(candidate, best[0]))
        return;
    top_k_replace_worst(best, scanner->k, candidate);
    query->limit = points->space->metric == METRIC_IP
                       ? (float)(best[0].distance * query->scale)
                       : space_limit(points->space, best[0].distance, query->bias);
}

// The last panel is padded with copies of the last row, whose infinite bias keeps them out.
static void pack_block(Scanner *scanner) {
    const CpuPoints *points = scanner->points;
    Block *block = &scanner->block;
    const size_t count = scanner->block_end - scanner->block_first;
    block->panel_count = divide_up(count, PANEL_WIDTH);
    for (size_t first = 0; first < count; first += PANEL_WIDTH) {
        const float *rows[PANEL_WIDTH];
        float scales[PANEL_WIDTH];
        for (size_t lane = 0; lane < PANEL_WIDTH; lane++) {
            const size_t row = scanner->block_first + min_size(first + lane, count - 1);
            rows[lane] = matrix_row(&points->rows, row);
            scales[lane] = points->scales ? filter_scale(points->scales[row]) : 1;
        }
        float *biases = block->biases + first;
        points->kernels->pack(rows, scales, points->space->centre, block->dim,
                              block->panels + first * block->dim, biases);
        for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
            biases[lane] =
                first + lane < count ? space_bias(points->space, biases[lane]) : INFINITY;
    }
}

static void rank_lanes(Scanner *scanner, size_t slot, const Hits *hits, size_t hit,
                       unsigned lanes) {
    const size_t first = scanner->block_first + (size_t)hits->panels[hit] * PANEL_WIDTH;
    for (; lanes; lanes &= lanes - 1) {
        const size_t lane = (size_t)__builtin_ctz(lanes);
        if (first + lane < scanner->block_end &&
            !(hits->scores[hit][lane] > scanner->queries[slot].limit))
            scanner_offer(scanner, slot, first + lane);
    }
}

// A score that k of the hits' scores reach, and not many more: about the k-th of the minima of
// `groups` times PANEL_WIDTH disjoint sets of them.
static float likely_score(const Hits *hits, size_t groups, size_t k) {
    float minima[MAX_BLOCK_PANELS * PANEL_WIDTH];
    for (size_t group = 0; group < groups; group++) {
        float least[PANEL_WIDTH];
        memcpy(least, hits->scores[group], sizeof least);
        for (size_t hit = group + groups; hit < hits->count; hit += groups) {
#pragma omp simd
            for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
                least[lane] =
                    hits->scores[hit][lane] < least[lane] ? hits->scores[hit][lane] : least[lane];
        }
        memcpy(minima + group * PANEL_WIDTH, least, sizeof least);
    }
    float low = FLT_MAX, high = -FLT_MAX;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < groups * PANEL_WIDTH; i++) {
        low = minima[i] < low ? minima[i] : low;
        high = minima[i] > high ? minima[i] : high;
    }
    for (size_t step = 0; step < BISECTIONS; step++) {
        const float middle = 0.5F * (low + high);
        unsigned reached = 0;
        for (size_t i = 0; i < groups * PANEL_WIDTH; i++)
            reached += minima[i] <= middle;
        *(reached >= k ? &high : &low) = middle;
    }
    return high;
}

// In a query's first block everything survives. Ranking the likeliest points first sets a tight
// limit at once, which spares most of the others. The order never changes the result.
static void rank_hits(Scanner *scanner, size_t slot, const Hits *hits) {
    const CpuKernels *kernels = scanner->points->kernels;
    const ScannedQuery *query = &scanner->queries[slot];
    const size_t groups = divide_up(2 * scanner->k, PANEL_WIDTH);
    const bool likeliest_first = query->limit == INFINITY && 2 * groups <= hits->count;
    unsigned ranked[MAX_BLOCK_PANELS];
    if (likeliest_first) {
        const float likely = likely_score(hits, groups, scanner->k);
        for (size_t hit = 0; hit < hits->count; hit++) {
            ranked[hit] = kernels->survivors(hits->scores[hit], likely);
            rank_lanes(scanner, slot, hits, hit, ranked[hit]);
        }
    }
    for (size_t hit = 0; hit < hits->count; hit++) {
        const unsigned lanes = kernels->survivors(hits->scores[hit], query->limit);
        rank_lanes(scanner, slot, hits, hit, likeliest_first ? lanes & ~ranked[hit] : lanes);
    }
}

// A short tile is padded with copies of its last query, whose hits are ignored.
static void scan_tile(Scanner *scanner, const int32_t *slots, size_t first, size_t count) {
    size_t tile_slots[TILE_QUERIES];
    Tile tile;
    for (size_t q = 0; q < TILE_QUERIES; q++) {
        const size_t position = first + min_size(q, count - 1);
        tile_slots[q] = slots ? (size_t)slots[position] : position;
        tile.queries[q] = matrix_row(&scanner->centred, tile_slots[q]);
        tile.limits[q] = scanner->witness.see ? INFINITY : scanner->queries[tile_slots[q]].limit;
        scanner->hits[q].count = 0;
        // A list's visitors lie scattered, so fetch what ranking will need while the filter runs.
        if (slots) {
            prefetch(scanner->queries[tile_slots[q]].vector, scanner->block.dim * sizeof(float));
            prefetch(scanner->best + tile_slots[q] * scanner->k, scanner->k * sizeof(Candidate));
        }
    }
    scanner->points->kernels->filter(&tile, &scanner->block, scanner->hits);
    for (size_t q = 0; scanner->witness.see && q < count; q++)
        scanner->witness.see(scanner->witness.context, tile_slots[q],
                             (const float *)scanner->hits[q].scores);
    for (size_t q = 0; q < count; q++)
        rank_hits(scanner, tile_slots[q], &scanner->hits[q]);
}

void scanner_scan(Scanner *scanner, size_t first, size_t end, const int32_t *slots, size_t count) {
    for (size_t row = first; row < end && count > 0; row = scanner->block_end) {
        scanner->block_first = row;
        scanner->block_end = min_size(end, row + scanner->block_capacity);
        pack_block(scanner);
        for (size_t position = 0; position < count; position += TILE_QUERIES)
            scan_tile(scanner, slots, position, min_size(TILE_QUERIES, count - position));
    }
}

void scanner_finish(Scanner *scanner, size_t slot, Neighbours *row) {
    top_k_drain(scanner->best + slot * scanner->k, scanner->points->space, row);
}
