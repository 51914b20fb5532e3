// What every scan kernel shares. Pair number `slot * query_count + query` owns one found heap, and
// a launch gives each pair to one task at most, so no two work-groups write the same heap.

// Some pairs, against a range of rows. Mirrors ClTask on the host.
typedef struct {
    uint first_row, end_row, first_pair, pair_count;
} Task;

// See kernels/ties.h.
typedef struct {
    float anywhere, at_right_angle;
} Gaps;

typedef struct {
    Rows points, queries;
    global const uint *ids; // of the points; if null, first_id + row
    uint first_id;
    global const Key *best;
    global Key *found;
    global uint *found_counts;
    global float *scores;    // null unless every score is to be kept
    global const Gaps *gaps; // of the queries; null if none has any
    uint query_count, k, dim;
    float slack;
} Scan;

// Mirrors CL_SCAN_ARGUMENTS on the host.
#define SCAN_PARAMETERS                                                                            \
    ROWS_PARAMETERS(points), ROWS_PARAMETERS(queries), global const uint *ids, uint first_id,      \
        global const Key *best, global Key *found, global uint *found_counts,                      \
        global float *kept_scores, global const Gaps *gaps, uint query_count, uint k, uint dim,    \
        float slack
#define SCAN                                                                                       \
    {                                                                                              \
        ROWS(points), ROWS(queries), ids, first_id, best, found, found_counts, kept_scores, gaps,  \
            query_count, k, dim, slack                                                             \
    }

// Scores lie in panels of 16 rows, so that neighbouring queries have theirs side by side.
global float *score_at(const Scan *scan, uint query, uint row) {
    return scan->scores + ((size_t)(row / 16) * scan->query_count + query) * 16 + row % 16;
}

uint id_of(const Scan *scan, uint row) {
    return scan->ids ? scan->ids[row] : scan->first_id + row;
}

// The least id of some rows; or 0 where no gap would make use of it.
uint least_id(const Scan *scan, uint first_row, uint end_row) {
    uint least = scan->gaps ? UINT_MAX : 0;
    for (uint row = first_row; row < end_row && least > 0; row++)
        least = min(least, id_of(scan, row));
    return least;
}

// On scores. A later id than the k-th's loses a tie, and so has a lower limit.
typedef struct {
    float any, later;
    uint kth_id;
} Limits;

float limit_for(Limits limits, uint id) {
    return id > limits.kth_id ? limits.later : limits.any;
}

// One work-item's hold on a pair.
typedef struct {
    uint pair, query, count;
    Key worst; // what a candidate has to beat
    Limits limits;
} Seeker;

// Mirrors ties_gap_below().
float gap_below(Gaps gaps, float distance) {
    if (!IP && distance == 0)
        return INFINITY;
    const float product = IP ? distance : 1 - 0.5f * distance * distance;
    return 8 * fabs(product) < gaps.at_right_angle ? fmax(gaps.anywhere, gaps.at_right_angle)
                                                   : gaps.anywhere;
}

void seeker_set_worst(const Scan *scan, Seeker *seeker, Key worst) {
    const float distance = key_distance(worst);
    const float limit =
        limit_from_distance(distance, scan->queries.biases[seeker->query], scan->slack, scan->dim);
    const float gap = scan->gaps ? gap_below(scan->gaps[seeker->query], distance) : 0;
    seeker->worst = worst;
    seeker->limits = (Limits){limit, limit - gap, (uint)worst};
}

Seeker seeker_start(const Scan *scan, uint pair) {
    Seeker seeker = {pair, pair % scan->query_count};
    seeker_set_worst(scan, &seeker, scan->best[(size_t)seeker.query * scan->k]);
    return seeker;
}

void seeker_offer(const Scan *scan, Seeker *seeker, uint row, float distance) {
    const Key key = make_key(distance, id_of(scan, row));
    if (key >= seeker->worst)
        return;
    global Key *heap = scan->found + (size_t)seeker->pair * scan->k;
    if (seeker->count < scan->k)
        heap_push(heap, seeker->count++, key);
    else
        heap_replace_worst(heap, scan->k, key);
    if (seeker->count == scan->k)
        seeker_set_worst(scan, seeker, heap[0]);
}

// Ranks a row if its score survives the filter, as NaN does.
void seeker_consider(const Scan *scan, Seeker *seeker, uint row, float score) {
    if (!(score > seeker->limits.any) && !(score > limit_for(seeker->limits, id_of(scan, row))))
        seeker_offer(scan, seeker, row,
                     row_distance(scan->points, row, scan->queries, seeker->query, scan->dim));
}

void seeker_finish(const Scan *scan, const Seeker *seeker) {
    scan->found_counts[seeker->pair] = seeker->count;
}

// `pairs` lists the pairs of each task; if null, a task's pairs are consecutive.
uint task_pair(Task task, global const uint *pairs, uint position) {
    return pairs ? pairs[task.first_pair + position] : task.first_pair + position;
}
