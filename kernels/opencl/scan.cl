// What every scan kernel shares. A scan finds each query's k nearest among some rows, exactly.
//
// It computes a cheap score for every query and row, and filters the scores against a limit that
// follows from the query's k-th distance so far. Only the rows that survive are measured exactly.
// kernels/space.h explains why the filter loses no neighbour.

// How far apart the distances of a query are known to lie: see kernels/ties.h.
typedef struct {
    float anywhere, at_right_angle;
} Gaps;

typedef struct {
    Rows points, queries;
    global const uint *ids; // of the points; if null, first_id + row
    uint first_id;
    global Key *best;
    global Key *found;
    global uint *found_counts;
    global float *scores;    // null unless every score is to be kept
    global const Gaps *gaps; // of the queries; null if none has any
    uint score_pitch, query_count, k, dim;
    float slack;
} Scan;

// Mirrors CL_SCAN_ARGUMENTS on the host.
#define SCAN_PARAMETERS                                                                            \
    ROWS_PARAMETERS(points), ROWS_PARAMETERS(queries), global const uint *ids, uint first_id,      \
        global Key *best, global Key *found, global uint *found_counts, global float *kept_scores, \
        uint gaps_at, uint score_pitch, uint query_count, uint k, uint dim, float slack
#define SCAN                                                                                       \
    {                                                                                              \
        ROWS(points), ROWS(queries), ids, first_id, best, found, found_counts, kept_scores,        \
            gaps_at ? (global const Gaps *)((global const uint *)queries_values + gaps_at) : 0,    \
            score_pitch, query_count, k, dim, slack                                                \
    }

// In the GPU shape each query has a row of scores. In the CPU shape the pitch is 0, and scores lie
// in panels of 16 rows, so that neighbouring queries have theirs side by side.
global float *score_at(const Scan *scan, uint query, uint row) {
    if (scan->score_pitch)
        return scan->scores + (size_t)query * scan->score_pitch + row;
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

// Mirrors ties_gap_below().
float gap_below(Gaps gaps, float distance) {
    if (!IP && distance == 0)
        return INFINITY;
    const float product = IP ? distance : 1 - 0.5f * distance * distance;
    return 8 * fabs(product) < gaps.at_right_angle ? fmax(gaps.anywhere, gaps.at_right_angle)
                                                   : gaps.anywhere;
}

// The limits for the rows that may beat `worst`.
Limits limits_below(const Scan *scan, uint query, Key worst) {
    const float distance = key_distance(worst);
    const float limit =
        limit_from_distance(distance, scan->queries.biases[query], scan->slack, scan->dim);
    const float gap = scan->gaps ? gap_below(scan->gaps[query], distance) : 0;
    return (Limits){limit, limit - gap, (uint)worst};
}
