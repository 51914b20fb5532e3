#include "vectors/rerank.h"

// A pool is too small if it ends within this share of the margin.
#define DOUBTFUL_SHARE 0.4

// The error's deviation is estimated from at least so many candidates.
enum { LEAST_MEASURED = 8 };

// 8-bit codes move a vector by a hundredth of its distance from the mean. They order its neighbours
// well if those reach out to this share of that distance.
#define LEAST_RADIUS 0.125

// Rows are fetched this far ahead of the one that is being measured.
enum { PREFETCHED_BYTES = 4096 };

Reranker reranker_in(Arena *arena, const CpuPoints *originals, size_t k, double rerank,
                     double margin) {
    Reranker reranker = {.originals = originals, .rerank = rerank, .margin = margin};
    reranker.best = arena_take(arena, k, sizeof(Candidate));
    reranker.widened = arena_take(arena, originals->space->dim, sizeof(float));
    return reranker;
}

// Sums for the variance of some values, less the first, which keeps them from cancelling.
typedef struct {
    double first, sum, squares;
} Moments;

static void moments_add(Moments *moments, size_t before, double value) {
    moments->first = before ? moments->first : value;
    moments->sum += value - moments->first;
    moments->squares += (value - moments->first) * (value - moments->first);
}

static double variance_of(const Moments *moments, size_t count) {
    return fabs(moments->squares - moments->sum * moments->sum / (double)count) /
           (double)(count - 1);
}

// One query's progress through its pool.
typedef struct {
    Reranker *reranker;
    const float *vector;
    double scale; // the vector's, under cosine
    const CodedQuery *query;
    const Candidate *pool;
    size_t count, k, fetched, measured;
    Moments distances, errors; // of the measured candidates, in the unit of estimates
} Reranking;

static void offer(const Reranking *reranking, double distance, size_t place) {
    Candidate *best = reranking->reranker->best;
    const Candidate candidate = {distance, cpu_points_id(reranking->reranker->originals, place)};
    if (candidate_before(candidate, best[0]))
        top_k_replace_worst(best, reranking->k, candidate);
}

static void prefetch_row(const CpuPoints *points, size_t place, size_t bytes) {
    if (points->scales)
        __builtin_prefetch(points->scales + place);
    prefetch_all(vectors_address(&points->rows, cpu_points_row_number(points, place)), bytes);
    if (points->ids && !points->scattered)
        __builtin_prefetch(points->ids + place);
}

static void measure_until(Reranking *reranking, size_t end) {
    const CpuPoints *points = reranking->reranker->originals;
    const size_t bytes = points->rows.dim * element_bytes(points->rows.element);
    const size_t ahead = divide_up(PREFETCHED_BYTES, bytes);
    const size_t likely_end = min_size(reranking->count, end + 2); // a few more often follow
    for (size_t i = reranking->measured; i < end; i++) {
        for (; reranking->fetched < min_size(likely_end, i + 1 + ahead); reranking->fetched++)
            prefetch_row(points, reranking->pool[reranking->fetched].id, bytes);
        const Candidate candidate = reranking->pool[i];
        const double distance = cpu_points_distance(points, candidate.id, reranking->vector,
                                                    reranking->scale, reranking->reranker->widened);
        moments_add(&reranking->distances, i, distance * reranking->query->unit);
        moments_add(&reranking->errors, i, distance * reranking->query->unit - candidate.distance);
        offer(reranking, distance, candidate.id);
    }
    reranking->measured = end;
}

// The estimate that lies so many deviations beyond the k-th distance. It is NaN if a query
// overflows.
static double estimate_limit(const Reranking *reranking, double deviations) {
    const Moments *errors = &reranking->errors;
    return reranking->reranker->best[0].distance * reranking->query->unit -
           (errors->first + errors->sum / (double)reranking->measured) +
           deviations * sqrt(variance_of(errors, reranking->measured));
}

// Where the errors vary more than the distances, candidates came first by luck. Their errors are
// then alike, and say nothing about the others'.
static bool is_ordered_by_luck(const Reranking *reranking) {
    return variance_of(&reranking->errors, reranking->measured) >
           variance_of(&reranking->distances, reranking->measured);
}

// The limit falls as nearer candidates turn up, so they are measured a few at a time. The margin
// widens if many are: more then lie just beyond it, and those that came first had the luckiest
// errors.
static bool measure_while_doubtful(Reranking *reranking, size_t count) {
    size_t end = min_size(count, max_size(reranking->k, LEAST_MEASURED));
    while (end > reranking->measured) {
        measure_until(reranking, end);
        const double crowding = log2((double)end / (double)max_size(reranking->k, LEAST_MEASURED));
        const double limit =
            is_ordered_by_luck(reranking)
                ? INFINITY
                : estimate_limit(reranking, reranking->reranker->margin + fmax(0, crowding));
        const size_t most = min_size(count, end + end / 2);
        while (end < most && !(reranking->pool[end].distance > limit))
            end++;
    }
    if (end < count || count == 0)
        return true;
    const double least = estimate_limit(reranking, DOUBTFUL_SHARE * reranking->reranker->margin);
    return reranking->pool[count - 1].distance > least && !is_ordered_by_luck(reranking);
}

// The pool is in order already, except that ties have to be in order of id.
static void take_estimates(const Reranking *reranking, size_t count, Neighbours *row) {
    const CpuPoints *points = reranking->reranker->originals;
    const CodedQuery *query = reranking->query;
    const double least = points->space->metric == METRIC_IP ? -INFINITY : 0,
                 per_unit = 1 / query->unit;
    for (size_t i = 0; i < row->k; i++) {
        const double estimate = i < count ? reranking->pool[i].distance * per_unit : INFINITY;
        const float distance =
            space_reported_distance(points->space, estimate > least ? estimate : least);
        const uint32_t id =
            i < count ? cpu_points_id(points, reranking->pool[i].id) : NO_CANDIDATE.id;
        size_t place = i;
        for (; place > 0 && row->distances[place - 1] == distance &&
               (uint32_t)row->ids[place - 1] > id;
             place--)
            row->ids[place] = row->ids[place - 1];
        row->ids[place] = (int32_t)id;
        row->distances[i] = distance;
    }
}

bool rerank(Reranker *reranker, const float *vector, const CodedQuery *query, const Candidate *pool,
            size_t count, Neighbours *row) {
    const Space *space = reranker->originals->space;
    Reranking reranking = {reranker, vector,     space_scale(space, vector), query, pool,
                           count,    .k = row->k};
    const bool if_crowded = reranker->rerank == RERANK_IF_CROWDED && count == row->k;
    if (if_crowded || !reranker->originals->rows.values) {
        take_estimates(&reranking, count, row);
        return !if_crowded || pool[count - 1].distance > LEAST_RADIUS * LEAST_RADIUS * query->bias;
    }
    for (size_t i = 0; i < row->k; i++)
        reranker->best[i] = NO_CANDIDATE;
    bool enough = true;
    if (reranker->rerank > 0)
        measure_until(&reranking,
                      min_size(count, (size_t)ceil(fmax(1, reranker->rerank) * (double)row->k)));
    else
        enough = measure_while_doubtful(&reranking, count);
    reranker->evaluations += reranking.measured;
    top_k_drain(reranker->best, space, row);
    return enough;
}
