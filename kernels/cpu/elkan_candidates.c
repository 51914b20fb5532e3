// Measures one row against the centroids that its bounds leave in doubt.
#include "kernels/cpu/bounds_pass.h"

#include <string.h>

// A pair costs so much more on its own than in a tile.
enum { TILE_ADVANTAGE = 5 };

// Returns the least of them.
static int16_t lower_bounds(int16_t *restrict lowers, const int16_t *restrict drifts,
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
static size_t list_members(const Pass *pass, int32_t *listed, size_t count) {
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
static size_t choose_nearest(const Worker *worker, size_t count, const float *row, double scale) {
    const Pass *pass = worker->pass;
    float least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = worker->distances[i] < least ? worker->distances[i] : least;
    const float reach = above(pass, least);
    size_t nearest = 0, close = 0;
    for (size_t i = 0; i < count; i++) {
        if (below(pass, worker->distances[i]) <= reach) {
            nearest = i;
            close++;
        }
    }
    double best = INFINITY;
    for (size_t i = 0; close > 1 && i < count; i++) {
        if (below(pass, worker->distances[i]) > reach)
            continue;
        const double distance =
            cpu_points_distance(pass->centroids, worker->doubted[i], row, scale, NULL);
        if (distance < best) {
            best = distance;
            nearest = i;
        }
    }
    return nearest;
}

static void renew_doubted(const Worker *worker, size_t count, size_t nearest, int16_t *lowers) {
    const Pass *pass = worker->pass;
    const uint32_t size = (uint32_t)pass->bounds->group_size;
    for (size_t first = 0; first < count; first += size) {
        int16_t least = FAR;
        for (size_t i = first; i < min_size(first + size, count); i++)
            if (i != nearest)
                least = least_of(least, units_below(pass, below(pass, worker->distances[i])));
        lowers[(uint32_t)worker->doubted[first] / size] = least;
    }
}

static const float *scale_row(Worker *worker, const float *row, double scale) {
    const float factor = factor_of(scale);
    if (factor == 1)
        return row;
    for (size_t d = 0; d < worker->pass->bounds->rows.dim; d++)
        worker->scaled[d] = row[d] * factor;
    return worker->scaled;
}

bool doubts_settle(Worker *worker, size_t row) {
    const Pass *pass = worker->pass;
    const CpuBounds *bounds = pass->bounds;
    const CpuPoints *centroids = pass->centroids;
    int16_t *lowers = bounds->lowers + row * bounds->groups;
    int32_t *label = &pass->labels[row];
    float *upper = &bounds->uppers[row];
    *upper = (*upper + pass->moves[*label]) * (1 + 2 * FLT_EPSILON);
    const int16_t least = lower_bounds(lowers, bounds->drifts, bounds->groups);
    if (least > units_above(pass, *upper))
        return true;

    const float *vector = matrix_row(&bounds->rows, row);
    const double scale = space_scale(centroids->space, vector);
    const float *scaled = scale_row(worker, vector, scale);
    const ScaledRows rows = {centroids->rows.values, bounds->factors, centroids->rows.dim, 1,
                             ELEMENT_FLOAT32};
    lowers[(size_t)*label / bounds->group_size] = 0; // so that its own centroid is listed
    size_t count = list_groups(lowers, bounds->groups, units_above(pass, *upper), worker->doubted);
    if (count * bounds->group_size > 2 * (size_t)PAIR_ROWS) { // a tight upper bound pays
        centroids->kernels->distances_to(scaled, &rows, label, 1, worker->distances);
        worker->evaluations++;
        count = keep_groups(lowers, units_above(pass, above(pass, worker->distances[0])),
                            worker->doubted, count);
    }
    count = list_members(pass, worker->doubted, count);
    if (count * TILE_ADVANTAGE > round_up(centroids->rows.rows, PANEL_WIDTH))
        return false;
    centroids->kernels->distances_to(scaled, &rows, worker->doubted, count, worker->distances);
    worker->evaluations += count;
    const size_t nearest = choose_nearest(worker, count, vector, scale);
    renew_doubted(worker, count, nearest, lowers);
    *label = worker->doubted[nearest];
    *upper = above(pass, worker->distances[nearest]);
    return true;
}
