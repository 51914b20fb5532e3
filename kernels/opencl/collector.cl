// How a scan in the CPU shape collects its survivors, in heaps.
//
// To fill the device, a query's rows are divided among slots. A pair is a query in one slot, and
// has the number `slot * query_count + query`. It owns one `found` heap. A launch gives each pair
// to one task at most, so no two work-items write the same heap.

// Some pairs, against a range of rows. Mirrors ClTask on the host.
typedef struct {
    uint first_row, end_row, first_pair, pair_count;
} Task;

// Collects the nearest rows of one pair, for the work-item that owns the pair.
typedef struct {
    uint pair, query, count;
    Key worst; // what a candidate has to beat
    Limits limits;
} Collector;

void collector_set_worst(const Scan *scan, Collector *collector, Key worst) {
    collector->worst = worst;
    collector->limits = limits_below(scan, collector->query, worst);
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
