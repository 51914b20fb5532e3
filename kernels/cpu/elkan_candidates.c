// Labels one row by its Elkan bounds. It loosens the bounds by how far the centroids have moved,
// lists the candidate centroids that they do not rule out, measures those, and renews their bounds.
#include "kernels/cpu/bounds_pass.h"

#include <string.h>

// A pair costs about this many times more on its own than in a tile.
enum { TILE_ADVANTAGE = 5 };

// Subtracts each group's drift from its lower bound, and returns the least bound.
static int16_t loosen_lower_bounds(int16_t *restrict lowers, const int16_t *restrict drifts,
                                   size_t groups) {
    int16_t least = FAR;
    for (size_t group = 0; group < groups; group++) {
        lowers[group] = (int16_t)(lowers[group] - least_of(lowers[group], drifts[group]));
        least = least_of(least, lowers[group]);
    }
    return least;
}

// Tests four bounds in one word: a lane keeps its top bit unless it has to borrow.
static uint64_t lanes_within(const int16_t lowers[4], int16_t reach) {
    const uint64_t ones = 0x0001000100010001, tops = ones << 15;
    uint64_t word;
    memcpy(&word, lowers, sizeof word);
    return (((uint64_t)reach * ones | tops) - word) & tops;
}

// Lists the groups whose bounds are within `reach`, and counts them.
static size_t list_groups(const int16_t *lowers, size_t groups, int16_t reach, int32_t *listed) {
    size_t count = 0, group = 0;
    for (; group + 4 <= groups; group += 4) {
        uint64_t lanes = lanes_within(lowers + group, reach);
        for (; lanes; lanes &= lanes - 1)
            listed[count++] = (int32_t)group + __builtin_ctzll(lanes) / 16;
    }
    for (; group < groups; group++)
        if (lowers[group] <= reach)
            listed[count++] = (int32_t)group;
    return count;
}

static size_t keep_groups(const int16_t *lowers, int16_t reach, int32_t *listed, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        listed[kept] = listed[i];
        kept += lowers[listed[i]] <= reach;
    }
    return kept;
}

// Replaces the listed groups by their members, from the last back so as to overwrite none early.
static size_t list_members(const BoundsPass *pass, int32_t *listed, size_t count) {
    const size_t size = pass->bounds->group_size;
    for (size_t i = count; size > 1 && i-- > 0;) {
        const size_t first = (size_t)listed[i] * size;
        for (size_t member = 0; member < size; member++)
            listed[i * size + member] = (int32_t)(first + member);
    }
    count *= size;
    while ((size_t)listed[count - 1] >= pass->centroids->rows.rows)
        count--;
    return count;
}

// The place of the nearest. Those that float32 cannot tell apart are ranked as a scan ranks them.
static size_t choose_nearest(const BoundsThread *thread, size_t count, const float *row,
                             double scale) {
    const BoundsPass *pass = thread->pass;
    float least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = thread->distances[i] < least ? thread->distances[i] : least;
    const float reach = distance_above(pass, least);
    size_t nearest = 0, close = 0;
    for (size_t i = 0; i < count; i++) {
        if (distance_below(pass, thread->distances[i]) <= reach) {
            nearest = i;
            close++;
        }
    }
    double best = INFINITY;
    for (size_t i = 0; close > 1 && i < count; i++) {
        if (distance_below(pass, thread->distances[i]) > reach)
            continue;
        const double distance =
            cpu_points_distance(pass->centroids, thread->candidates[i], row, scale, NULL);
        if (distance < best) {
            best = distance;
            nearest = i;
        }
    }
    return nearest;
}

static void renew_candidate_bounds(const BoundsThread *thread, size_t count, size_t nearest,
                                   int16_t *lowers) {
    const BoundsPass *pass = thread->pass;
    const uint32_t size = (uint32_t)pass->bounds->group_size;
    for (size_t first = 0; first < count; first += size) {
        int16_t least = FAR;
        for (size_t i = first; i < min_size(first + size, count); i++)
            if (i != nearest)
                least =
                    least_of(least, units_below(pass, distance_below(pass, thread->distances[i])));
        lowers[(uint32_t)thread->candidates[first] / size] = least;
    }
}

static const float *scale_row(BoundsThread *thread, const float *row, double scale) {
    const float factor = factor_of(scale);
    if (factor == 1)
        return row;
    for (size_t d = 0; d < thread->pass->bounds->rows.dim; d++)
        thread->scaled[d] = row[d] * factor;
    return thread->scaled;
}

bool elkan_label_row(BoundsThread *thread, size_t row) {
    const BoundsPass *pass = thread->pass;
    const CpuBounds *bounds = pass->bounds;
    const CpuPoints *centroids = pass->centroids;
    int16_t *lowers = bounds->lowers + row * bounds->groups;
    int32_t *label = &pass->labels[row];
    float *upper = &bounds->uppers[row];
    *upper = (*upper + pass->moves[*label]) * (1 + 2 * FLT_EPSILON);
    const int16_t least = loosen_lower_bounds(lowers, bounds->drifts, bounds->groups);
    if (least > units_above(pass, *upper))
        return true;

    const float *vector = matrix_row(&bounds->rows, row);
    const double scale = space_scale(centroids->space, vector);
    const float *scaled = scale_row(thread, vector, scale);
    const ScaledRows rows = {centroids->rows.values, bounds->factors, centroids->rows.dim, 1,
                             ELEMENT_FLOAT32};
    lowers[(size_t)*label / bounds->group_size] = 0; // so that its own centroid is listed
    size_t count =
        list_groups(lowers, bounds->groups, units_above(pass, *upper), thread->candidates);
    if (count * bounds->group_size > 2 * (size_t)PAIR_ROWS) { // a tight upper bound pays
        centroids->kernels->distances_to(scaled, &rows, label, 1, thread->distances);
        thread->evaluations++;
        count = keep_groups(lowers, units_above(pass, distance_above(pass, thread->distances[0])),
                            thread->candidates, count);
    }
    count = list_members(pass, thread->candidates, count);
    if (count * TILE_ADVANTAGE > round_up(centroids->rows.rows, PANEL_WIDTH))
        return false;
    centroids->kernels->distances_to(scaled, &rows, thread->candidates, count, thread->distances);
    thread->evaluations += count;
    const size_t nearest = choose_nearest(thread, count, vector, scale);
    renew_candidate_bounds(thread, count, nearest, lowers);
    *label = thread->candidates[nearest];
    *upper = distance_above(pass, thread->distances[nearest]);
    return true;
}
