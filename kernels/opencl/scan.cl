// What every scan kernel shares. Pair number `slot * query_count + query` owns one found heap, and
// a launch gives each pair to one task at most, so no two work-groups write the same heap.

// Some pairs, against a range of rows. Mirrors ClTask on the host.
typedef struct {
    uint first_row, end_row, first_pair, pair_count;
} Task;

typedef struct {
    Rows points, queries;
    global const uint *ids; // of the points; if null, first_id + row
    uint first_id;
    global const Key *best;
    global Key *found;
    global uint *found_counts;
    global float *scores; // null unless every score is to be kept
    uint query_count, k, dim;
    float slack;
} Scan;

// Mirrors CL_SCAN_ARGUMENTS on the host.
#define SCAN_PARAMETERS                                                                            \
    ROWS_PARAMETERS(points), ROWS_PARAMETERS(queries), global const uint *ids, uint first_id,      \
        global const Key *best, global Key *found, global uint *found_counts,                      \
        global float *kept_scores, uint query_count, uint k, uint dim, float slack
#define SCAN                                                                                       \
    {                                                                                              \
        ROWS(points), ROWS(queries), ids, first_id, best, found, found_counts, kept_scores,        \
            query_count, k, dim, slack                                                             \
    }

// Scores lie in panels of 16 rows, so that neighbouring queries have theirs side by side.
global float *score_at(const Scan *scan, uint query, uint row) {
    return scan->scores + ((size_t)(row / 16) * scan->query_count + query) * 16 + row % 16;
}

// One work-item's hold on a pair.
typedef struct {
    uint pair, query, count;
    float limit;
    Key worst; // what a candidate has to beat
} Seeker;

float seeker_limit(const Scan *scan, const Seeker *seeker) {
    return limit_from_distance(key_distance(seeker->worst), scan->queries.biases[seeker->query],
                               scan->slack, scan->dim);
}

Seeker seeker_start(const Scan *scan, uint pair) {
    Seeker seeker = {pair, pair % scan->query_count, 0, 0, 0};
    seeker.worst = scan->best[(size_t)seeker.query * scan->k];
    seeker.limit = seeker_limit(scan, &seeker);
    return seeker;
}

void seeker_offer(const Scan *scan, Seeker *seeker, uint row, float distance) {
    const Key key = make_key(distance, scan->ids ? scan->ids[row] : scan->first_id + row);
    if (key >= seeker->worst)
        return;
    global Key *heap = scan->found + (size_t)seeker->pair * scan->k;
    if (seeker->count < scan->k)
        heap_push(heap, seeker->count++, key);
    else
        heap_replace_worst(heap, scan->k, key);
    if (seeker->count == scan->k) {
        seeker->worst = heap[0];
        seeker->limit = seeker_limit(scan, seeker);
    }
}

// Ranks a row if its score survives the filter, as NaN does.
void seeker_consider(const Scan *scan, Seeker *seeker, uint row, float score) {
    if (!(score > seeker->limit))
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
