// What every scan kernel shares. A scan finds each query's k nearest among some rows, exactly.
//
// It computes a cheap score for every query and row, and filters the scores against a limit that
// follows from the query's k-th distance so far. Only the rows that survive are measured exactly,
// and offered to a heap. kernels/space.h explains why the filter loses no neighbour.
//
// To fill the device, a query's rows are divided among slots. A pair is a query in one slot, and
// has the number `slot * query_count + query`. It owns one `found` heap. A launch gives each pair
// to one task at most, so no two work-groups write the same heap.

// Some pairs, against a range of rows. Mirrors ClTask on the host.
typedef struct {
    uint first_row, end_row, first_pair, pair_count;
} Task;

// How far apart the distances of a query are known to lie: see kernels/ties.h.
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

// The least id of some rows; or 0 if no query has a gap, since only gaps make ids matter to a
// limit.
uint least_id(const Scan *scan, uint first_row, uint end_row) {
    uint least = scan->gaps ? UINT_MAX : 0;
    for (uint row = first_row; row < end_row && least > 0; row++)
        least = min(least, id_of(scan, row));
    return least;
}

// The highest scores that survive. A row with a later id than the k-th neighbour's loses a tie, and
// so has a lower limit.
typedef struct {
    float any, later;
    uint kth_id;
} Limits;

float limit_for(Limits limits, uint id) {
    return id > limits.kth_id ? limits.later : limits.any;
}

// Collects the nearest rows of one pair, for the work-item that owns the pair.
typedef struct {
    uint pair, query, count;
    Key worst; // what a candidate has to beat
    Limits limits;
} Collector;

// Mirrors ties_gap_below().
float gap_below(Gaps gaps, float distance) {
    if (!IP && distance == 0)
        return INFINITY;
    const float product = IP ? distance : 1 - 0.5f * distance * distance;
    return 8 * fabs(product) < gaps.at_right_angle ? fmax(gaps.anywhere, gaps.at_right_angle)
                                                   : gaps.anywhere;
}

void collector_set_worst(const Scan *scan, Collector *collector, Key worst) {
    const float distance = key_distance(worst);
    const float limit = limit_from_distance(distance, scan->queries.biases[collector->query],
                                            scan->slack, scan->dim);
    const float gap = scan->gaps ? gap_below(scan->gaps[collector->query], distance) : 0;
    collector->worst = worst;
    collector->limits = (Limits){limit, limit - gap, (uint)worst};
}

Collector collector_start(const Scan *scan, uint pair) {
    Collector collector = {pair, pair % scan->query_count};
    collector_set_worst(scan, &collector, scan->best[(size_t)collector.query * scan->k]);
    return collector;
}

void collector_offer(const Scan *scan, Collector *collector, uint row, float distance) {
    const Key key = make_key(distance, id_of(scan, row));
    if (key >= collector->worst)
        return;
    global Key *heap = scan->found + (size_t)collector->pair * scan->k;
    if (collector->count < scan->k)
        heap_push(heap, collector->count++, key);
    else
        heap_replace_worst(heap, scan->k, key);
    if (collector->count == scan->k)
        collector_set_worst(scan, collector, heap[0]);
}

// Measures a row exactly if its score survives the filter. A score that is NaN survives.
void collector_consider(const Scan *scan, Collector *collector, uint row, float score) {
    if (!(score > collector->limits.any) &&
        !(score > limit_for(collector->limits, id_of(scan, row))))
        collector_offer(
            scan, collector, row,
            row_distance(scan->points, row, scan->queries, collector->query, scan->dim));
}

void collector_finish(const Scan *scan, const Collector *collector) {
    scan->found_counts[collector->pair] = collector->count;
}

// `pairs` lists the pairs of each task; if null, a task's pairs are consecutive.
uint task_pair(Task task, global const uint *pairs, uint position) {
    return pairs ? pairs[task.first_pair + position] : task.first_pair + position;
}
