#include "tests/support/oracle.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

OracleMetric oracle_metric(const char *name) {
    static const char *const names[] = {"euclidean", "cosine", "ip"};
    for (OracleMetric metric = 0; metric <= ORACLE_IP; metric++)
        if (strcmp(name, names[metric]) == 0)
            return metric;
    abort();
}

// With r = a - (a·b / b·b) b, sin² = r·r / a·a and 1 - cos = sin² / (1 + cos), which keeps its
// digits at small angles.
static long double one_minus_cosine(const float *a, const float *b, size_t dim) {
    long double aa = 0, ab = 0, bb = 0, rr = 0;
    for (size_t d = 0; d < dim; d++) {
        aa += (long double)a[d] * a[d];
        ab += (long double)a[d] * b[d];
        bb += (long double)b[d] * b[d];
    }
    if (aa == 0 || bb == 0)
        return 1;
    const long double cosine = ab / sqrtl(aa * bb), along = ab / bb;
    for (size_t d = 0; d < dim; d++)
        rr += (a[d] - along * b[d]) * (a[d] - along * b[d]);
    return cosine > 0 ? rr / aa / (1 + cosine) : 1 - cosine;
}

long double oracle_distance(const Oracle *oracle, const float *query, size_t id) {
    const float *point = oracle->points + id * oracle->dim;
    if (oracle->metric == ORACLE_COSINE)
        return one_minus_cosine(point, query, oracle->dim);
    long double sum = 0;
    if (oracle->metric == ORACLE_IP) {
        for (size_t d = 0; d < oracle->dim; d++)
            sum -= (long double)point[d] * query[d];
        return sum;
    }
    for (size_t d = 0; d < oracle->dim; d++)
        sum += ((long double)point[d] - query[d]) * ((long double)point[d] - query[d]);
    return sqrtl(sum);
}

// Some float32 roundings that grow like a random walk; and for cosine, the resolution of an angle.
// A product is rounded once, however much its terms cancel.
static long double tolerance(const Oracle *oracle, long double distance) {
    if (oracle->metric == ORACLE_IP)
        return FLT_EPSILON * fabsl(distance);
    const long double angle =
        oracle->metric == ORACLE_COSINE ? 1e-13L * sqrtl(distance) + 1e-24L : 0;
    return (4 + sqrtl((long double)oracle->dim)) * FLT_EPSILON * distance + angle;
}

static bool holds(const int32_t *ids, size_t count, size_t id) {
    while (count > 0 && (size_t)ids[count - 1] != id)
        count--;
    return count > 0;
}

static bool same_point(const Oracle *oracle, size_t a, size_t b) {
    return memcmp(oracle->points + a * oracle->dim, oracle->points + b * oracle->dim,
                  oracle->dim * sizeof(float)) == 0;
}

static const char *judge_place(const Oracle *oracle, const float *query, const int32_t *ids,
                               const float *distances, size_t place) {
    if (ids[place] < 0 || (size_t)ids[place] >= oracle->n)
        return "an id is out of range";
    if (holds(ids, place, (size_t)ids[place]))
        return "an id is repeated";
    const long double distance = oracle_distance(oracle, query, (size_t)ids[place]);
    const bool saturated = distances[place] == (float)distance; // as beyond float32's range
    if (!saturated && !(fabsl(distances[place] - distance) <= tolerance(oracle, distance)))
        return "a distance is not its id's";
    if (place > 0 && distances[place] < distances[place - 1])
        return "the distances are out of order";
    if (place > 0 && ids[place] < ids[place - 1] && same_point(oracle, ids[place], ids[place - 1]))
        return "equal points are not in order of id";
    return NULL;
}

static const char *judge_left_out(const Oracle *oracle, const float *query, const int32_t *ids,
                                  size_t filled, size_t k, const bool *allowed) {
    const long double last = filled ? oracle_distance(oracle, query, (size_t)ids[filled - 1]) : 0;
    for (size_t id = 0; id < oracle->n; id++) {
        const bool returned = holds(ids, filled, id), candidate = !allowed || allowed[id];
        if (returned && !candidate)
            return "a point is not among the candidates";
        if (returned || !candidate)
            continue;
        if (filled < k || oracle_distance(oracle, query, id) < last - tolerance(oracle, last))
            return "a nearer point was missed";
        if (id < (size_t)ids[k - 1] && same_point(oracle, id, ids[k - 1]))
            return "a tie went to the higher id";
    }
    return NULL;
}

const char *oracle_judge(const Oracle *oracle, const float *query, const int32_t *ids,
                         const float *distances, size_t k, bool exact, const bool *allowed) {
    size_t filled = 0;
    for (; filled < k && ids[filled] != -1; filled++) {
        const char *fault = judge_place(oracle, query, ids, distances, filled);
        if (fault)
            return fault;
    }
    for (size_t place = filled; place < k; place++)
        if (ids[place] != -1 || distances[place] != INFINITY)
            return "an empty place is not -1 at infinity, or not last";
    return exact ? judge_left_out(oracle, query, ids, filled, k, allowed) : NULL;
}
