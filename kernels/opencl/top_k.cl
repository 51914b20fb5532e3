// Keeps each query's k nearest candidates, in max-heaps in global memory so that any k fits.
//
// Each query has a heap called `best`, which is always full, and is only read while a scan runs. A
// scan collects the candidates that beat it in `found` heaps, one for each pair of a query and a
// slot. merge_found then moves those into `best`, and sort_best at last turns it into a list. A
// batch with no slots keeps `best` as a sorted list throughout: see select.cl.

// The distance's bits above the id: integer order is nearest first, ties by id.
typedef ulong Key;
#define NO_KEY make_key(INFINITY, UINT_MAX)

Key make_key(float distance, uint id) {
    return (ulong)distance_bits(distance) << 32 | id;
}

float key_distance(Key key) {
    return distance_from_bits((uint)(key >> 32));
}

void heap_push(global Key *heap, uint count, Key key) {
    uint place = count;
    for (; place > 0 && heap[(place - 1) / 2] < key; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = key;
}

void heap_replace_worst(global Key *heap, uint count, Key key) {
    uint place = 0;
    for (uint child = 1; child < count; place = child, child = 2 * child + 1) {
        if (child + 1 < count)
            child += heap[child] < heap[child + 1];
        if (key >= heap[child])
            break;
        heap[place] = heap[child];
    }
    heap[place] = key;
}

// One work-item a query, as in the kernels below. Also clears the query's count of visited rows,
// which follows the keys of all queries.
kernel void clear_best(global Key *best, global uint *found_counts, uint query_count, uint slots,
                       uint k) {
    const uint query = get_global_id(0);
    if (query >= query_count)
        return;
    for (uint i = 0; i < k; i++)
        best[(size_t)query * k + i] = NO_KEY;
    ((global uint *)(best + (size_t)query_count * k))[query] = 0;
    for (uint slot = 0; slot < slots; slot++)
        found_counts[slot * query_count + query] = 0;
}

// With k = 1: measures each query's last answer again, after the points have moved.
kernel void remeasure_best(ROWS_PARAMETERS(points), ROWS_PARAMETERS(queries), global Key *best,
                           uint query_count, uint dim) {
    const uint query = get_global_id(0);
    if (query >= query_count)
        return;
    const Rows points = ROWS(points), queries = ROWS(queries);
    const uint id = (uint)best[query];
    best[query] = make_key(row_distance(points, id, queries, query, dim), id);
}

kernel void merge_found(global Key *best, global const Key *found, global uint *found_counts,
                        uint query_count, uint slots, uint k) {
    const uint query = get_global_id(0);
    if (query >= query_count)
        return;
    global Key *heap = best + (size_t)query * k;
    for (uint pair = query; pair < slots * query_count; pair += query_count) {
        for (uint i = found_counts[pair]; i-- > 0;) {
            const Key key = found[(size_t)pair * k + i];
            if (key < heap[0])
                heap_replace_worst(heap, k, key);
        }
        found_counts[pair] = 0;
    }
}

kernel void sort_best(global Key *best, uint query_count, uint k) {
    const uint query = get_global_id(0);
    if (query >= query_count)
        return;
    global Key *heap = best + (size_t)query * k;
    for (uint left = k - 1; left > 0; left--) {
        const Key worst = heap[0];
        heap_replace_worst(heap, left, heap[left]);
        heap[left] = worst;
    }
}
