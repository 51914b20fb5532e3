// The second half of a scan: what becomes of the points that survive the filter. They wait on the
// query's shortlist, whose k-th best estimate tightens the query's limit and so drops others. In
// the end few more than k are measured exactly, in float64.
#include "kernels/cpu/scanner.h"

#include "base/memory.h"

#include <string.h>

// Rounds to 36 bits, so that equal angles tie although normalising rounded them apart.
static double round_to_36_bits(double value) {
    const double spread = value * (0x1p17 + 1);
    return spread - (spread - value);
}

double cpu_scaled_distance(const CpuKernels *kernels, const Space *space, const float *a,
                           double a_scale, const float *b, double b_scale) {
    if (space->metric == METRIC_EUCLIDEAN)
        return kernels->distance(a, b, space->dim);
    if (space->metric == METRIC_IP)
        return -kernels->product(a, b, space->dim);
    if (a_scale == 0 || b_scale == 0)
        return 2; // a zero vector is at a right angle to everything
    const double chord2 = kernels->scaled_distance(a, a_scale, b, b_scale, space->dim);
    return chord2 < PARALLEL_SQUARED_CHORD ? 0 : round_to_36_bits(chord2);
}

double cpu_distance(const CpuKernels *kernels, const Space *space, const float *a, const float *b) {
    return cpu_scaled_distance(kernels, space, a, space_scale(space, a), b, space_scale(space, b));
}

double cpu_points_distance(const CpuPoints *points, size_t place, const float *query, double scale,
                           float *buffer) {
    return cpu_scaled_distance(points->kernels, points->space,
                               cpu_points_row(points, place, buffer),
                               points->scales ? points->scales[place] : 1, query, scale);
}

static void tighten(ScannedQuery *query, float limit) {
    query->limit = limit < query->limit ? limit : query->limit;
}

// Tightens the limit, given that k points have estimates of at most this. Under ip, the margin is
// what rounding may add or take away.
static void tighten_by_estimate(const Scanner *scanner, ScannedQuery *query, float estimate) {
    const Space *space = &scanner->space;
    tighten(query, space->metric == METRIC_IP
                       ? estimate + 2.5F * query->margin
                       : space_limit(space, space_farthest(space, estimate, query->margin)));
}

// Empties the shortlist, and returns the query's k nearest so far.
static const Candidate *rank_shortlist(Scanner *scanner, size_t slot) {
    const CpuPoints *points = scanner->points;
    ScannedQuery *query = &scanner->queries[slot];
    Shortlist *list = &query->shortlist;
    Candidate *candidates = scanner->sorter.unsorted;
    size_t count = query->ranked;
    memcpy(candidates, scanner->best + slot * scanner->k, count * sizeof *candidates);
    const uint32_t guess = count ? candidates[0].id : NO_CANDIDATE.id;
    for (size_t i = 0; i < list->count; i++)
        cpu_points_prefetch(points, list->rows[i]);
    for (size_t i = 0; i < list->count; i++) {
        const size_t row = list->rows[i];
        const uint32_t id = cpu_points_id(points, row);
        if (id != guess)
            candidates[count++] = (Candidate){
                cpu_points_distance(points, row, query->vector, query->scale, scanner->widened),
                id};
    }
    list->count = 0;
    query->margin = 0;
    query->ranked = min_size(count, scanner->k);
    const Candidate *sorted = sorter_sort(&scanner->sorter, count, scanner->k);
    for (size_t i = query->ranked; i < count; i++) // floats would pass a tie as well
        scanner->false_positives += sorted[i].distance > sorted[scanner->k - 1].distance;
    return sorted;
}

static void rank_early(Scanner *scanner, size_t slot) {
    ScannedQuery *query = &scanner->queries[slot];
    const Candidate *best = rank_shortlist(scanner, slot);
    memcpy(scanner->best + slot * scanner->k, best, query->ranked * sizeof *best);
    const Space *space = &scanner->space;
    const Candidate kth = best[scanner->k - 1];
    const double estimate = kth.distance * (space->metric == METRIC_IP ? query->scale : 0.5);
    const float limit =
        space->metric == METRIC_IP ? (float)estimate : space_limit(space, kth.distance);
    const Gaps gaps = ties_gaps(space, &scanner->points->granularity, query->vector);
    tighten(query, limit);
    query->kth_id = kth.id;
    query->later_limit = limit - ties_gap_below(space, gaps, estimate);
}

void scanner_guess(Scanner *scanner, size_t slot, size_t row) {
    Shortlist *list = &scanner->queries[slot].shortlist;
    list->rows[list->count++] = (uint32_t)row;
    rank_early(scanner, slot);
}

static void thin_out(const Scanner *scanner, ScannedQuery *query) {
    Shortlist *list = &query->shortlist;
    if (list->count > scanner->k)
        tighten_by_estimate(
            scanner, query,
            scanner->points->kernels->kth_bound(list->estimates, list->count, scanner->k));
    scanner->points->kernels->cut(list, query->limit);
}

// Where the estimates cannot tell the rows apart, exact distances have to.
static void make_room(Scanner *scanner, size_t slot) {
    ScannedQuery *query = &scanner->queries[slot];
    thin_out(scanner, query);
    if (2 * query->shortlist.count > shortlist_full(scanner->k) + scanner->k)
        rank_early(scanner, slot);
}

void scanner_take_hits(Scanner *scanner, const PreparedQuery *prepared, const Hits *hits,
                       float filtered_by) {
    ScannedQuery *query = &scanner->queries[prepared->slot];
    Shortlist *list = &query->shortlist;
    const size_t full = shortlist_full(scanner->k);
    const float bias = prepared->bias, margin = prepared->margin + scanner->block_margin;
    for (size_t hit = 0; hit < hits->count; hit++) {
        query->margin = margin > query->margin ? margin : query->margin;
        if (hit == 0 && query->limit == INFINITY && isfinite(bias))
            tighten_by_estimate(scanner, query,
                                hits_reached(scanner->points->kernels, hits, scanner->k) + bias);
        const size_t first = scanner->block_first + (size_t)hits->panels[hit] * PANEL_WIDTH;
        const float most = scanner_limit(query, scanner->panel_least_ids[hits->panels[hit]]);
        if (most == -INFINITY) // which NaN would pass
            continue;
        const float limit = most - bias;
        unsigned lanes = limit < filtered_by
                             ? scanner->points->kernels->survivors(hits->scores[hit], limit)
                             : hits->lanes[hit];
        lanes &= (1U << min_size(PANEL_WIDTH, scanner->block_end - first)) - 1;
        size_t count = list->count;
        for (; lanes; lanes &= lanes - 1, count++) {
            const size_t lane = (size_t)__builtin_ctz(lanes);
            list->estimates[count] = hits->scores[hit][lane] + bias;
            list->rows[count] = (uint32_t)(first + lane);
        }
        list->count = count;
        if (count >= full)
            make_room(scanner, prepared->slot);
    }
}

const Candidate *scanner_rank_remaining(Scanner *scanner, size_t slot) {
    thin_out(scanner, &scanner->queries[slot]);
    return rank_shortlist(scanner, slot);
}

// Distances that differ could tie once rounded to float32. So while the copies are inserted, each
// distance is replaced by the first rank that has it.
static void finish_with_copies(const Scanner *scanner, const Candidate *best, Neighbours *row) {
    for (size_t i = 0; i < row->k; i++) {
        const bool tied = i > 0 && best[i].distance == best[i - 1].distance;
        row->ids[i] = (int32_t)best[i].id;
        row->distances[i] = tied ? row->distances[i - 1] : (float)i;
    }
    duplicates_expand_row(scanner->points->duplicates, row);
    for (size_t i = 0; i < row->k; i++)
        row->distances[i] =
            space_reported_distance(&scanner->space, best[(size_t)row->distances[i]].distance);
}

void scanner_finish(Scanner *scanner, size_t slot, Neighbours *row) {
    const Candidate *best = scanner_rank_remaining(scanner, slot);
    if (scanner->points->duplicates) {
        finish_with_copies(scanner, best, row);
        return;
    }
    for (size_t i = 0; i < row->k; i++) {
        row->ids[i] = (int32_t)best[i].id;
        row->distances[i] = space_reported_distance(&scanner->space, best[i].distance);
    }
}
