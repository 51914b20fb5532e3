#include "harness/suites/ann/score.h"

#include "base/memory.h"
#include "datasets/reference.h"

#include <math.h>

#define Z_95 1.959964

typedef enum { FAULT_NONE, FAULT_ID, FAULT_DISTANCE, FAULT_ORDER } Fault;

typedef struct {
    uint16_t near, near_in_float32, same_ids, missing, repeated;
    uint16_t fault, fault_place;
    bool beats_truth;
    double ratio; // NaN if left out
} QueryScore;

// A small open-addressed set of valid ids, each stored plus one.
typedef struct {
    uint32_t slots[2 * MAX_K];
    size_t size;
} SeenIds;

static uint32_t *find_id(SeenIds *set, int32_t id) {
    size_t slot = (size_t)((uint64_t)((uint32_t)id * 2654435761U) * set->size >> 32);
    while (set->slots[slot] && set->slots[slot] != (uint32_t)id + 1)
        slot = slot + 1 == set->size ? 0 : slot + 1;
    return &set->slots[slot];
}

static Neighbours found_for(const Answer *answer, size_t query) {
    const Neighbours *all = answer->found;
    const size_t row = answer->found_rows ? (size_t)answer->found_rows[query] : query;
    return all->distances ? neighbours_slice(all, row, 1)
                          : (Neighbours){all->ids + row * all->k, NULL, 1, all->k};
}

// The distance between a query and a point, in float64.
typedef struct {
    Measurement exact; // to the true row
    Measurement coded; // to the row as the index keeps it
} Distances;

static Distances measure(const Answer *answer, const float *query, int32_t id) {
    const Vectors *base = &answer->base;
    float buffer[MAX_DIM];
    const Measurement exact =
        reference_measure(answer->metric, vectors_row(base, (size_t)id, buffer), query, base->dim);
    if (!codec_rounds(answer->store.codes, base->element))
        return (Distances){exact, exact};
    const float *coded = codec_row(answer->store.codes, base, (size_t)id, buffer);
    return (Distances){exact, reference_measure(answer->metric, coded, query, base->dim)};
}

static void note_fault(QueryScore *score, Fault fault, size_t place) {
    if (score->fault == FAULT_NONE) {
        score->fault = fault;
        score->fault_place = (uint16_t)place;
    }
}

static QueryScore score_query(const Answer *answer, size_t query) {
    const Neighbours found = found_for(answer, query);
    const int32_t *truth = answer->truth + query * answer->truth_k;
    double true_sum = 0, sum_rounding = 0, found_sum = 0;
    float buffer[MAX_DIM];
    const float *vector = vectors_row(&answer->queries, query, buffer);
    Distances farthest = {{.distance = -INFINITY}, {.distance = -INFINITY}};
    for (size_t i = 0; i < found.k; i++) {
        const Distances measured = measure(answer, vector, truth[i]);
        true_sum += measured.exact.distance;
        sum_rounding += measured.exact.rounding;
        if (measured.exact.distance > farthest.exact.distance)
            farthest.exact = measured.exact;
        if (measured.coded.distance > farthest.coded.distance)
            farthest.coded = measured.coded;
    }
    // A point counts if it is as near as the farthest true neighbour, and both distances round. An
    // exact search of coded rows has the true neighbours to choose from, so it returns none
    // farther.
    const double limit = farthest.exact.distance + 2 * farthest.exact.noise;
    const double float32_limit = farthest.coded.distance + 2 * farthest.coded.rounding;

    SeenIds seen;
    for (seen.size = 0; seen.size < 2 * found.k; seen.size++)
        seen.slots[seen.size] = 0;
    QueryScore score = {0};
    for (size_t i = 0; i < found.k; i++) {
        const int32_t id = found.ids[i];
        if ((size_t)id >= answer->base.rows) {
            score.missing++;
            if (id != NO_NEIGHBOUR)
                note_fault(&score, FAULT_ID, i);
            continue;
        }
        const Distances measured = measure(answer, vector, id);
        if (found.distances && answer->store.originals != ORIGINALS_NONE &&
            !reference_matches(answer->metric, measured.coded, found.distances[i]))
            note_fault(&score, FAULT_DISTANCE, i);
        if (found.distances && i > 0 && found.ids[i - 1] != NO_NEIGHBOUR &&
            found.distances[i] < found.distances[i - 1])
            note_fault(&score, FAULT_ORDER, i);
        uint32_t *slot = find_id(&seen, id);
        score.repeated += *slot != 0;
        score.near += *slot == 0 && measured.exact.distance <= limit;
        score.near_in_float32 += *slot == 0 && measured.coded.distance <= float32_limit;
        *slot = (uint32_t)id + 1;
        found_sum += measured.exact.distance;
    }
    for (size_t i = 0; i < found.k; i++)
        score.same_ids += *find_id(&seen, truth[i]) != 0;
    const bool complete = score.missing == 0 && score.repeated == 0;
    score.ratio =
        complete && true_sum > 0 && answer->metric != METRIC_IP ? found_sum / true_sum : NAN;
    score.beats_truth = complete && found_sum < true_sum - 2 * sum_rounding;
    return score;
}

static Status explain_fault(const Answer *answer, size_t query, const QueryScore *score,
                            Error *error) {
    const Neighbours found = found_for(answer, query);
    const int32_t id = found.ids[score->fault_place];
    if (score->fault == FAULT_ID || !found.distances)
        return FAIL(error, STATUS_WRONG, "query %zu got the id %d, and there are %zu points", query,
                    id, answer->base.rows);
    if (score->fault == FAULT_ORDER)
        return FAIL(error, STATUS_WRONG, "the neighbours of query %zu are not nearest first",
                    query);
    float buffer[MAX_DIM];
    const Distances measured = measure(answer, vectors_row(&answer->queries, query, buffer), id);
    return FAIL(error, STATUS_WRONG, "query %zu got the distance %.9g for id %d, which is at %.9g",
                query, found.distances[score->fault_place], id,
                reference_reported(answer->metric, measured.coded.distance));
}

// Wilson's interval. One query's neighbours are found or missed together, so a query counts
// as between 1 and k independent trials, depending on how much recall varies between queries.
static void set_interval(const QueryScore *scores, size_t count, size_t k, Score *score) {
    const double p = score->recall;
    double variance = 0;
    for (size_t i = 0; i < count; i++)
        variance += pow(scores[i].near / (double)k - p, 2) / (double)count;
    const double per_query =
        p == 0 || p == 1 || count == 1 ? 1 : fmin((double)k, p * (1 - p) / variance);
    const double weight = Z_95 * Z_95 / (per_query * (double)count);
    const double centre = (p + weight / 2) / (1 + weight);
    const double radius = sqrt(weight * p * (1 - p) + weight * weight / 4) / (1 + weight);
    score->recall_low = fmax(0, fmin(p, centre - radius));
    score->recall_high = fmin(1, fmax(p, centre + radius));
}

// Sums in order, so that no figure depends on the thread count.
static void summarise(const QueryScore *scores, size_t count, size_t k, Score *score) {
    size_t near = 0, same_ids = 0;
    double ratios = 0;
    *score = (Score){0};
    for (const QueryScore *query = scores; query < scores + count; query++) {
        near += query->near;
        score->hits[query->near]++;
        score->clear_misses += k - query->near_in_float32;
        same_ids += query->same_ids;
        score->missing += query->missing;
        score->beat_truth += query->beats_truth;
        score->repeated += query->repeated;
        score->left_out_of_ratio += isnan(query->ratio) != 0;
        ratios += isnan(query->ratio) ? 0 : query->ratio;
    }
    score->recall = (double)near / (double)(count * k);
    score->recall_ids = (double)same_ids / (double)(count * k);
    score->dist_ratio = score->left_out_of_ratio < count
                            ? ratios / (double)(count - score->left_out_of_ratio)
                            : NAN;
    set_interval(scores, count, k, score);
}

Status score_answer(const Answer *answer, Score *score, Error *error) {
    const size_t count = answer->queries.rows;
    QueryScore *scores = NULL;
    TRY(ALLOCATE(scores, count, error));
#pragma omp parallel for
    for (size_t query = 0; query < count; query++)
        scores[query] = score_query(answer, query);
    summarise(scores, count, answer->found->k, score);
    Status status = STATUS_OK;
    for (size_t query = 0; query < count && status == STATUS_OK; query++)
        if (scores[query].fault != FAULT_NONE)
            status = explain_fault(answer, query, &scores[query], error);
    free(scores);
    return status;
}

Status score_sample(const RecallSample *sample, const Neighbours *found, Score *score,
                    Error *error) {
    const Answer answer = {.metric = sample->space.metric,
                           .base = sample->base,
                           .queries = vectors_of(&sample->queries),
                           .truth = sample->truth.ids,
                           .truth_k = sample->truth.k,
                           .found = found,
                           .found_rows = sample->rows,
                           .store = sample->store};
    const Status status = score_answer(&answer, score, error);
    if (status == STATUS_WRONG)
        error_prefix(error, "the index answered wrongly: in a sample of %zu, ",
                     sample->queries.rows);
    return status;
}
