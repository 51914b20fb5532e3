// The float64 distances by which every index is judged, each with a bound on how far a float32
// computation of it may be off. An answer is right if it differs from these by no more than that.
#include "datasets/reference.h"

#include <float.h>
#include <math.h>

static double length(const float *vector, size_t dim) {
    double sum = 0;
    for (size_t d = 0; d < dim; d++)
        sum += (double)vector[d] * vector[d];
    return sqrt(sum);
}

static double negated_product(const float *a, const float *b, size_t dim) {
    double sum = 0;
    for (size_t d = 0; d < dim; d++)
        sum -= (double)a[d] * b[d];
    return sum;
}

// 1 - cos is half the squared distance between unit vectors, a form that does not cancel.
double reference_distance(Metric metric, const float *a, const float *b, size_t dim) {
    if (metric == METRIC_IP)
        return negated_product(a, b, dim);
    const bool cosine = metric == METRIC_COSINE;
    const double a_length = cosine ? length(a, dim) : 1, b_length = cosine ? length(b, dim) : 1;
    if (a_length == 0 || b_length == 0)
        return 1;
    const double a_scale = 1 / a_length, b_scale = 1 / b_length;
    double sum = 0;
    for (size_t d = 0; d < dim; d++) {
        const double difference = a[d] * a_scale - b[d] * b_scale;
        sum += difference * difference;
    }
    if (!cosine)
        return sum;
    return sum < PARALLEL_SQUARED_CHORD ? 0 : sum / 2;
}

// `rounding` covers a float32 sum of `dim` squares taken in blocks, and the operations around it.
// The bound for one long sum, linear in `dim`, would let real misses pass at thousands of
// dimensions. Normalising moves the chord by some epsilon of float64, or epsilon² of float32.
static Measurement measure_squares(Metric metric, double distance, size_t dim) {
    const double chord = metric == METRIC_COSINE ? sqrt(2 * distance) : 0;
    return (Measurement){.distance = distance,
                         .rounding = (32 + 2 * sqrt((double)dim)) * (FLT_EPSILON / 2) * distance +
                                     4 * FLT_EPSILON * FLT_EPSILON * chord,
                         .noise = DBL_EPSILON * ((8 + (double)dim) * distance + 2 * chord)};
}

// Products may cancel, so their sum rounds by a share of their sizes, which add up to |a||b| at
// most. Far from the origin neighbours differ by a tiny share too, so this has less to spare.
static Measurement measure_products(const float *a, const float *b, size_t dim) {
    double sizes = 0;
    for (size_t d = 0; d < dim; d++)
        sizes += fabs((double)a[d] * b[d]);
    return (Measurement){.distance = negated_product(a, b, dim),
                         .rounding = (4 + sqrt((double)dim)) * (FLT_EPSILON / 2) * sizes,
                         .noise = (double)dim * (DBL_EPSILON / 2) * sizes};
}

Measurement reference_measure(Metric metric, const float *a, const float *b, size_t dim) {
    return metric == METRIC_IP
               ? measure_products(a, b, dim)
               : measure_squares(metric, reference_distance(metric, a, b, dim), dim);
}

double reference_reported(Metric metric, double distance) {
    if (metric == METRIC_IP)
        return distance;
    return metric == METRIC_COSINE ? fmax(0, distance) : sqrt(fmax(0, distance));
}

// Rounding both bounds to float32 covers its subnormals and its overflow as well.
bool reference_matches(Metric metric, Measurement measured, float reported) {
    return reported >= (float)reference_reported(metric, measured.distance - measured.rounding) &&
           reported <= (float)reference_reported(metric, measured.distance + measured.rounding);
}

static bool listed(const int32_t *ids, size_t count, size_t id) {
    for (size_t i = 0; i < count; i++)
        if ((size_t)ids[i] == id)
            return true;
    return false;
}

static inline double term(bool of_differences, double a, double b) {
    return of_differences ? (a - b) * (a - b) : a * b;
}

// The sum of a·b, or of (a - b)². It adds in several lanes, which is much quicker than one long sum
// and rounds a little differently.
static inline double sum_in_lanes(bool of_differences, const float *a, const float *b, size_t dim) {
    enum { LANES = 8 };
    double lanes[LANES] = {0}, sum = 0;
    size_t d = 0;
    for (; d + LANES <= dim; d += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += term(of_differences, a[d + lane], b[d + lane]);
    for (; d < dim; d++)
        sum += term(of_differences, a[d], b[d]);
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

// The reference distance but for float64 rounding, which spares most rows the slow sum. Under
// cosine this form cancels, so it is lowered by more than it can be wrong.
static double quick_distance(Metric metric, const float *row, const float *query,
                             double query_length, size_t dim) {
    if (metric == METRIC_EUCLIDEAN)
        return sum_in_lanes(true, row, query, dim);
    const double product = sum_in_lanes(false, row, query, dim);
    if (metric == METRIC_IP)
        return -product;
    const double lengths = sqrt(sum_in_lanes(false, row, row, dim)) * query_length;
    return (lengths > 0 ? 1 - product / lengths : 1) - 4 * (double)(dim + 4) * DBL_EPSILON;
}

bool reference_confirms(Metric metric, const Vectors *base, const float *query, const int32_t *ids,
                        size_t k) {
    float buffer[MAX_DIM];
    double least = -INFINITY; // no later neighbour, and no row left out, may be nearer than this
    for (size_t i = 0; i < k; i++) {
        if ((size_t)ids[i] >= base->rows || listed(ids, i, (size_t)ids[i]))
            return false;
        const Measurement measured =
            reference_measure(metric, vectors_row(base, (size_t)ids[i], buffer), query, base->dim);
        if (measured.distance < least)
            return false;
        least = fmax(least, measured.distance - measured.rounding);
    }
    const double query_length = length(query, base->dim);
    for (size_t id = 0; id < base->rows; id++) {
        const float *row = vectors_row(base, id, buffer);
        if (quick_distance(metric, row, query, query_length, base->dim) < least &&
            reference_distance(metric, row, query, base->dim) < least && !listed(ids, k, id))
            return false;
    }
    return true;
}
